"""Writes the live model's categories to the records that need them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from indexer.batching import BATCH, batches
from indexer.errors import EngineError, InputError, NotTrainedError, StoredDataError
from indexer.loads import CategorizeReport
from indexer.options import SuggestOptions
from indexer.progress import Advance, Reporter
from indexer.records import MachineCategory, Record
from indexer.storage.changes import FOLLOWED, Mark
from indexer.storage.entries import Entry
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.records import EVERYTHING, TRAINING, Stored
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.suggestions import RecordSuggestions
from indexer.workflows.revising import revise, teach
from indexer.workflows.vocabulary import settle_records

_WRITE_BATCH = 500
_MOST_SLICES = 1024


def _stamp(state: State, method: str) -> str:
    """What a record's `seen_by` is once it needs no more work."""
    return f"{state.model}/{state.edition}/{method}"


def _pending(seen: Json) -> Json:
    return {"bool": {"must_not": [TRAINING, seen]}}


def pending_count(store: Store) -> int:
    """How many records the live model has yet to see, by any method."""
    return store.records.count(_pending({"prefix": {f"{ANNOTATION}.seen_by": _stamp(store.state(), "")}}))


def categorize(
    store: Store, method: str, part: tuple[int, int] | None, reporter: Reporter
) -> CategorizeReport:
    """Categorize what is new or changed, or part (which, from 1, of how many) of it.

    Each record notes which model has seen it, so a rerun goes on where the last one stopped.
    """
    if part is not None and not 1 <= part[0] <= part[1] <= _MOST_SLICES:
        raise InputError(
            f"There is no slice {part[0]}/{part[1]}. Give I/N, with 1 ≤ I ≤ N ≤ {_MOST_SLICES:,}."
        )
    options = SuggestOptions(method=method, limit=1, all_assigned=True)
    state = store.state()
    if not state.model:
        raise NotTrainedError(
            f'Library "{store.name}" has no model yet. Run `catalogist train {store.name}`.'
        )
    store.records.check_writable()
    settle_records(store, reporter)
    while True:
        try:
            return _Run(store, state, options, reporter).run(part)
        except (EngineError, StoredDataError):
            # Two trainings during one run delete its model. It begins again with the live one.
            model, state = state.model, store.state()
            if model in (state.model, state.previous_model):
                raise


class _Run:
    """Categorizing by one model, which stays the same even if another is trained meanwhile."""

    def __init__(self, store: Store, state: State, options: SuggestOptions, reporter: Reporter) -> None:
        self._store, self._records, self._reporter = store, store.records, reporter
        self._model, self._options = state.model, options
        self._stamp = _stamp(state, options.method)
        self._writes = 0
        self._report = CategorizeReport()

    def run(self, part: tuple[int, int] | None) -> CategorizeReport:
        if self._records.paths is None:
            self._categorize_pending(part)
        elif part is None:
            self._follow()
        else:
            # No query finds what an attached index's owner has changed, so each worker reads its whole part.
            self._records.refresh()
            self._categorize_matching(EVERYTHING, part)
        return self._report

    def _categorize_pending(self, part: tuple[int, int] | None = None) -> None:
        self._records.refresh()
        self._categorize_matching(_pending({"term": {f"{ANNOTATION}.seen_by": self._stamp}}), part)

    def _categorize_matching(self, query: Json, part: tuple[int, int] | None) -> None:
        which, parts = part or (1, 1)
        if total := self._records.count(query):
            self._categorize(self._records.find(query, (which - 1, parts)), total // parts)

    def _follow(self) -> None:
        """Read only the documents that an attached index's owner has written since the last round."""
        note = self._store.note(FOLLOWED)
        earlier: Mark = note.get("mark", {})
        if (self._records.position(), self._stamp) == (earlier, note.get("stamp")):
            return
        now = self._records.mark()
        self._categorize(
            self._records.written_between(earlier, now), None if earlier else self._records.count()
        )
        if earlier and note["stamp"] != self._stamp:
            self._categorize_pending()
        # Each write takes one sequence number. If ours account for them all, there is nothing to read back.
        after = self._records.position(begun=True)
        if after.keys() == now.keys() and sum(after.values()) - sum(now.values()) == self._writes:
            now = after
        surplus = self._forget_deleted(note.get("surplus", 0) if note.get("stamp") == self._stamp else 0)
        self._store.write_note(FOLLOWED, {"mark": now, "stamp": self._stamp, "surplus": surplus})

    def _forget_deleted(self, earlier_surplus: int) -> int:
        """Take the documents that the owner has deleted out of the neighbours index.

        No search finds a deletion, but it changes how many more neighbours there are than training records.
        Only then are the ids compared. The new surplus is returned.
        """
        engine, index = self._store.engine, self._store.models.neighbours_index(self._model)
        training = self._records.count(TRAINING)
        if engine.count(index) - training != earlier_surplus:
            hits = engine.scan(index, {"size": BATCH, "_source": False})
            for ids in batches(hit["_id"] for hit in hits):
                teach(self._store, [], set(ids) - self._records.get(ids).keys())
        return engine.count(index) - training

    def _categorize(self, items: Iterable[Stored], total: int | None) -> None:
        writes = self._writes
        with self._reporter.task("Categorizing", total) as advance:
            unseen = self._unseen(items, advance)
            if first := next(unseen, None):  # else the model need not be loaded
                for batch in batches(self._suggested(chain([first], unseen)), _WRITE_BATCH):
                    self._write(batch)
                    advance(len(batch))
        if self._writes > writes:
            self._records.refresh()

    def _unseen(self, items: Iterable[Stored], advance: Advance) -> Iterator[Stored]:
        """The records for the model. Of the others, those whose annotation lags behind are corrected."""
        for batch in batches(items):
            lagging, unseen = [], []
            for item in batch:
                annotation = item.entry.annotation
                if not annotation.training and annotation.seen_by != self._stamp:
                    unseen.append(item)
                elif annotation != item.written:
                    lagging.append(item)
            self._writes += len(revise(self._store, lagging))
            advance(len(batch) - len(unseen))
            yield from unseen

    def _suggested(self, items: Iterable[Stored]) -> Iterator[tuple[Stored, RecordSuggestions]]:
        from indexer.workflows.suggest import suggest

        waiting: deque[Stored] = deque()

        def records() -> Iterator[Record]:
            for item in items:
                waiting.append(item)
                # Rejections are applied to the proposal, not before it, so that undoing one restores it.
                yield replace(item.entry.given, rejected_categories=())

        for result in suggest(self._store, records(), self._options, model_id=self._model):
            yield waiting.popleft(), result

    def _write(self, batch: list[tuple[Stored, RecordSuggestions]]) -> None:
        answers = defaultdict(list)  # behind an alias, several documents can have one id
        for item, result in batch:
            answers[item.entry.given.id].append((item.entry.given, result))

        def change(entry: Entry) -> Entry:
            for asked, result in answers[entry.given.id]:
                if asked is entry.given or asked == replace(entry.given, marc=""):
                    return self._proposed(entry, result)
            return entry  # it has changed since the model saw it, and is left for the next run

        for _, after in revise(self._store, [item for item, _ in batch], change):
            self._writes += 1
            if after.annotation.seen_by == self._stamp:
                self._report.records += 1
                self._report.categorized += bool(after.annotation.machine_categories)
                self._report.categories += len(after.annotation.machine_categories)
                self._report.needs_review += after.annotation.needs_review

    def _proposed(self, entry: Entry, result: RecordSuggestions) -> Entry:
        assigned = (suggestion for suggestion in result.suggestions if suggestion.assigned)
        annotation = replace(
            entry.annotation,
            seen_by=self._stamp,
            proposed=tuple(MachineCategory(s.id, s.label, round(s.confidence, 4)) for s in assigned),
            doubtful=result.needs_review,
            review_value=round(result.review_value, 4),
        )
        return Entry(entry.given, annotation, entry.loaded_as)
