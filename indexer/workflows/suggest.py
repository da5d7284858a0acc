"""Rank categories for a stream of records. Nothing is written."""

import mmap
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from analyzers.kernels import CORES, always_compile
from analyzers.languages import language_shares
from analyzers.sparse import Array, Matrix, find, places, row_of_entries, values_at, where
from indexer.batching import sized_batches
from indexer.errors import NotFoundError
from indexer.methods.base import Batch
from indexer.methods.fusion import DEPTH, FUSION
from indexer.options import SuggestOptions
from indexer.records import Record
from indexer.storage.plain import flatten
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.suggestions import RecordSuggestions, Suggestion
from indexer.workflows.model import Model, open_model

_BATCH_RECORDS = 400
_BATCH_CHARACTERS = 2_000_000
_STRANGE_CONFIDENCE = 0.09
"""The most that is said of a text with no known word, or in a language that the library lacks."""


def suggest(
    store: Store, records: Iterable[Record], options: SuggestOptions | None = None, *, model_id: str = ""
) -> Iterator[RecordSuggestions]:
    """Each record's suggestions, in input order. An untrained library is refused at once."""
    options, state = options or SuggestOptions(), store.state()
    model = open_model(store, state, model_id)
    suggester = _Suggester(store, model, options, _barred(store, state, model, options.exclude))
    batches = sized_batches(records, _BATCH_RECORDS, _BATCH_CHARACTERS, _characters)
    return chain.from_iterable(_pipelined(suggester.suggest, batches))


def warm_up(store: Store) -> None:
    """Read the model and compile its loops, so that the first request is as fast as the rest."""
    always_compile()
    for array in flatten(open_model(store, store.state()))[1].values():
        array.reshape(-1)[:: mmap.PAGESIZE // array.itemsize].sum()  # maps each page in
    for _ in suggest(store, [Record("", "catalog")]):
        pass


def _barred(store: Store, state: State, model: Model, excluded: Sequence[str]) -> Array:
    """The columns of the blocked and the excluded categories."""
    table, ids = model.panel.table, list(state.blocked)
    for name, column in zip(excluded, table.columns(excluded), strict=True):
        category_id = name if column >= 0 else store.vocabulary(state).resolve(name)
        if category_id is None:
            raise NotFoundError(
                f'Library "{store.name}" has no category "{name}" to exclude. Give its id or label.'
            )
        ids.append(category_id)
    return table.columns(ids)


def _characters(record: Record) -> int:
    return len(record.title) + len(record.abstract)


def _pipelined(
    work: Callable[[list[Record]], list[RecordSuggestions]], batches: Iterator[list[Record]]
) -> Iterator[list[RecordSuggestions]]:
    """Work on a few batches at a time, so that the engine answers one while Python scores another."""
    first, second = next(batches, None), next(batches, None)
    if first is None or second is None:
        yield work(first) if first else []
        return
    from threadpoolctl import threadpool_limits

    threads = min(CORES, 4) + 1
    pending: deque[Future[list[RecordSuggestions]]] = deque()
    # Threads of the BLAS library would spin on the cores that the engine needs.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        for batch in chain([first, second], batches):
            pending.append(pool.submit(work, batch))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@dataclass(frozen=True)
class _Suggester:
    store: Store
    model: Model
    options: SuggestOptions
    barred: Array

    def suggest(self, records: list[Record]) -> list[RecordSuggestions]:
        model, options, table = self.model, self.options, self.model.panel.table
        if not table.current.any():
            return [RecordSuggestions(record.id, (), needs_review=True) for record in records]
        scorer, policy, batch = (
            model.scorers[options.method],
            model.policies[options.method],
            model.batch(records),
        )
        members = (
            list(model.panel.rankers) if options.explain and options.method == FUSION else scorer.members
        )
        depth = DEPTH if len(scorer.members) > 1 else max(DEPTH, options.limit + min(len(self.barred), DEPTH))
        rankings = model.panel.rank(batch, self.store.engine, members, depth)
        confidences = self._allowed(records, scorer.confidences(model.panel, batch, rankings))
        strange = self._strange(records, batch)[row_of_entries(confidences)]
        confidences.data[strange] *= _STRANGE_CONFIDENCE
        assigned = (
            model.assigned(options.method, policy, confidences, rankings) & ~strange & bool(model.trials)
        )
        needs_review, value = policy.review(confidences, assigned)
        shown = (places(confidences) < options.limit) | (assigned & options.all_assigned)
        confidences = where(confidences, shown)
        columns = confidences.indices
        rounded = confidences.data.astype(np.float64).round(4).tolist()
        fields: list[Sequence[object]] = [
            table.ids.take(columns),
            table.labels.take(columns),
            rounded,
            assigned[shown].tolist(),
        ]
        if options.explain:
            from indexer.workflows.explain import reasons

            fields.append(reasons(self.store, model, records, batch, rankings, confidences))
        flat = list(map(Suggestion, *fields))
        trained_on = find(model.trained_identities, batch.identities) >= 0
        each = zip(
            records,
            pairwise(confidences.indptr.tolist()),
            needs_review.tolist(),
            value.tolist(),
            trained_on.tolist(),
            strict=True,
        )
        return [
            RecordSuggestions(
                record.id, tuple(flat[start:end]), review, round(worth, 3), known, not model.trials
            )
            for record, (start, end), review, worth, known in each
        ]

    def _allowed(self, records: Sequence[Record], confidences: Matrix) -> Matrix:
        """Without the removed, blocked, excluded and rejected categories."""
        table, columns = self.model.panel.table, confidences.indices
        allowed = table.current[columns]
        if len(self.barred):
            allowed &= ~np.isin(columns, self.barred)
        if any(record.rejected_categories for record in records):
            rejected = table.matrix([record.rejected_categories for record in records])
            allowed &= values_at(rejected, row_of_entries(confidences), columns) == 0
        return where(confidences, allowed)

    def _strange(self, records: Sequence[Record], batch: Batch) -> Array:
        """Whether each record has no word that the library knows, or is in a language that it lacks."""
        texts, languages = batch.vectors.texts, tuple(self.model.reader.analysis.standard)
        known = self.model.known_words(texts) & ~texts.standard
        counted = np.bincount(texts.token_rows, ~texts.standard[texts.tokens], len(texts))
        shares = np.bincount(texts.token_rows, known[texts.tokens], len(texts)) / np.maximum(counted, 1)
        strange: Array = shares == 0
        for row, record in enumerate(records):
            if languages == ("",) or (record.language in languages and shares[row] >= 0.5):
                continue
            # What a record states may be the item's language and not its description's, so the text decides.
            text = f"{record.title}\n{record.abstract}"
            found = language_shares(text) or (
                language_shares(text, guess=True) if shares[row] < 0.5 and not record.language else {}
            )
            found = found or {record.language or languages[0]: 1}
            strange[row] |= sum(found.get(language, 0) for language in languages) < 0.2
        return strange
