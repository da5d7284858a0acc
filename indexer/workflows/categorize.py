"""Writes the live model's categories to the records that need them."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from indexer.errors import InputError, NotTrainedError
from indexer.loads import CategorizeReport
from indexer.options import SuggestOptions
from indexer.progress import Advance, Reporter
from indexer.records import MachineCategory, Record
from indexer.storage.entries import Entry
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.records import TRAINING, Stored, batches
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.suggestions import RecordSuggestions
from indexer.workflows.revising import revise
from indexer.workflows.vocabulary import settle_records

_WRITE_BATCH = 500


def stamp(state: State, method: str) -> str:
    """What a record's `seen_by` is once it needs no more work."""
    return f"{state.model}/{state.edition}/{method}"


def _pending(seen_by: Json) -> Json:
    return {"bool": {"must_not": [TRAINING, seen_by]}}


def pending_count(store: Store) -> int:
    """How many records the live model has yet to see, by any method."""
    return store.records.count(_pending({"prefix": {f"{ANNOTATION}.seen_by": stamp(store.state(), "")}}))


def categorize(
    store: Store, method: str, part: tuple[int, int] | None, reporter: Reporter
) -> CategorizeReport:
    """Categorize what is new or changed, or part (which, from 1, of how many) of it.

    Each record notes which model has seen it, so a rerun goes on where the last one stopped.
    """
    if part is not None and not 1 <= part[0] <= part[1] <= 1024:
        raise InputError(
            f"There is no slice {part[0]}/{part[1]}. Give I/N, with I from 1 to N and N up to 1,024."
        )
    options = SuggestOptions(method=method, limit=1, all_assigned=True)
    state, records = store.state(), store.records
    if not state.model:
        raise NotTrainedError(
            f'Library "{store.name}" has no model yet. Run `catalogist train {store.name}`.'
        )
    records.check_writable()
    settle_records(store, reporter)
    run = _Run(store, state, options)
    zero_based = part and (part[0] - 1, part[1])
    if state.attachment is None:
        records.refresh()
        query = _pending({"term": {f"{ANNOTATION}.seen_by": run.stamp}})
        if total := records.count(query):
            with reporter.task("Categorizing", total // part[1] if part else total) as advance:
                run.categorize(records.find(query, zero_based), advance)
    else:
        from indexer.workflows.following import follow

        with follow(store, run.stamp, zero_based, reporter) as following:
            run.categorize(following.unseen(), following.advance)
            following.own_writes += run.writes
    if run.writes:
        records.refresh()
    return run.report


class _Run:
    """Categorizing by one model, which stays the same even if another is trained meanwhile."""

    def __init__(self, store: Store, state: State, options: SuggestOptions) -> None:
        self._store, self._model, self._options = store, state.model, options
        self.stamp = stamp(state, options.method)
        self.report = CategorizeReport()
        self.writes = 0

    def categorize(self, items: Iterator[Stored], advance: Advance) -> None:
        first = next(items, None)
        if first is None:
            return  # without the cost of loading the model
        from indexer.workflows.suggest import suggest

        waiting: deque[Stored] = deque()

        def records() -> Iterator[Record]:
            for item in chain([first], items):
                waiting.append(item)
                yield item.entry.record

        results = suggest(self._store, records(), self._options, model_id=self._model)
        for batch in batches(results, _WRITE_BATCH):
            self._write([(waiting.popleft(), result) for result in batch])
            advance(len(batch))

    def _write(self, batch: Iterable[tuple[Stored, RecordSuggestions]]) -> None:
        items, answers = [], {}
        for item, result in batch:
            items.append(item)
            answers[item.entry.given.id] = (item.entry.given, result)

        def change(entry: Entry) -> Entry:
            asked, result = answers[entry.given.id]
            if entry.given is not asked and replace(entry.given, marc="") != asked:
                return entry  # its text has changed meanwhile; the next run sees it
            before = entry.annotation
            assigned = (s for s in result.suggestions if s.assigned)
            proposed = tuple(MachineCategory(s.id, s.label, round(s.confidence, 4)) for s in assigned)
            # The model is not shown rejected categories, but undoing a rejection should bring one back.
            rejected = tuple(c for c in before.proposed if c.id in before.rejected_categories)
            annotation = replace(
                before,
                seen_by=self.stamp,
                proposed=proposed + rejected,
                doubtful=result.needs_review,
                review_value=round(result.review_value, 4),
            )
            return Entry(entry.given, annotation, entry.loaded_as)

        for _, after in revise(self._store, items, change):
            self.writes += 1
            if after.annotation.seen_by == self.stamp:
                self.report.records += 1
                self.report.categorized += bool(after.annotation.machine_categories)
                self.report.categories += len(after.annotation.machine_categories)
                self.report.needs_review += after.annotation.needs_review
