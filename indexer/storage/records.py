"""A library's records behind one interface, whoever owns their index."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from indexer.batching import BATCH, batches
from indexer.engine.client import Action
from indexer.engine.failures import refusal
from indexer.errors import ConflictError
from indexer.records import Record
from indexer.storage import changes
from indexer.storage.changes import Mark
from indexer.storage.entries import Annotation, Entry, Rules, settle
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.state import State

if TYPE_CHECKING:
    from indexer.storage.store import Store

TRAINING = {"term": {f"{ANNOTATION}.training": True}}
NEEDS_REVIEW = {"term": {f"{ANNOTATION}.needs_review": True}}
MACHINE_CATEGORIZED = {"exists": {"field": f"{ANNOTATION}.machine_categories.id"}}
EVERYTHING: Json = {"match_all": {}}
_ATTEMPTS = 50
_PAGE_BYTES = 16 << 20
_SMALLEST_PAGE = 10


class Stored(NamedTuple):
    """An entry as it was read, with what it takes to change that very version."""

    entry: Entry
    written: Annotation | None
    """What the document holds. In an attached index that can lag behind the entry, or be missing."""
    index_name: str
    document_id: str
    version: Mapping[str, Any]


class Revision(NamedTuple):
    """One write that was made."""

    before: Stored
    after: Entry


@dataclass(frozen=True, slots=True)
class RecordCounts:
    """How far a library's records are categorized."""

    records: int
    categorized_by_people: int
    categorized_by_machine: int
    needs_review: int


def stored(hit: Json, entry: Entry, written: Annotation | None) -> Stored:
    version = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    if "_routing" in hit:
        version["routing"] = hit["_routing"]
    return Stored(entry, written, hit["_index"], hit["_id"], version)


class Records(ABC):
    """Reads records, and writes their annotations."""

    index: str
    """The index or alias to search."""
    paths: Mapping[str, tuple[str, ...]] | None = None
    """In an attached index, where each field of a record is."""
    source_filter: Json
    """The `_source` of a search whose hits go to `from_hits`."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._engine = store.engine

    @abstractmethod
    def from_hits(self, hits: Sequence[Json]) -> list[Record]:
        """The record of each hit."""

    @abstractmethod
    def fetch(self, ids: Sequence[str], marc: bool = False) -> list[Stored]:
        """The latest version of those of the records that exist."""

    @abstractmethod
    def training(self) -> Iterator[tuple[int, Record]]:
        """The records that people have categorized, each after a number that sorts them oldest first."""

    @abstractmethod
    def check_writable(self) -> None:
        """Raise if writing an annotation could harm the documents."""

    @abstractmethod
    def _read(self, hits: Sequence[Json]) -> list[Stored]:
        """The entries of hits that came with their versions."""

    @abstractmethod
    def _record_bytes(self) -> float:
        """About how large the records of a page can be, each."""

    @cached_property
    def _page(self) -> int:
        """How many records one request may cover. A thousand full texts would overfill the engine."""
        return max(_SMALLEST_PAGE, min(BATCH, int(_PAGE_BYTES / max(self._record_bytes(), 1))))

    def _page_for(self, count: int) -> int:
        return _SMALLEST_PAGE if count <= _SMALLEST_PAGE else self._page

    def _pages(self, body: Json, part: tuple[int, int] | None = None) -> Iterator[list[Json]]:
        return batches(self._engine.scan(self.index, {**body, "size": self._page}, part), self._page)

    def count(self, query: Json | None = None) -> int:
        return self._engine.count(self.index, query)

    def counts(self) -> RecordCounts:
        """The figures of a status page, in one request."""
        kinds = {"all": EVERYTHING, "people": self._categorized(), "machine": MACHINE_CATEGORIZED}
        body = {"size": 0, "aggs": {"kinds": {"filters": {"filters": {**kinds, "review": NEEDS_REVIEW}}}}}
        buckets = self._engine.search(self.index, body)["aggregations"]["kinds"]["buckets"]
        return RecordCounts(*(buckets[kind]["doc_count"] for kind in (*kinds, "review")))

    def get(self, ids: Iterable[str], marc: bool = False) -> dict[str, Record]:
        """Those of the records that exist, by id."""
        found = (item.entry for batch in batches(ids) for item in self.fetch(batch, marc))
        return {entry.given.id: entry.record for entry in found}

    def scan(
        self, marc: bool = False, since: datetime | None = None, in_order: bool = False
    ) -> Iterator[Record]:
        """Every record, or those that changed at or after a time; `in_order` of their first arrival."""
        body: Json = {"_source": self._source(marc)}
        if since is not None:
            body["query"] = {
                "range": {f"{ANNOTATION}.changed": {"gte": max(0, int(since.timestamp() * 1000))}}
            }
        if in_order:
            body["sort"] = [{f"{ANNOTATION}.arrival": {"order": "asc", "unmapped_type": "long"}}, "_doc"]
        for hits in self._pages(body):
            yield from self.from_hits(hits)

    def find(self, query: Json = EVERYTHING, part: tuple[int, int] | None = None) -> Iterator[Stored]:
        """The entries that match, or one part (which, from 0, of how many) of them."""
        for hits in self._pages({**self._versioned(), "query": query}, part):
            yield from self._read(hits)

    def written_between(self, earlier: Mark, later: Mark) -> Iterator[Stored]:
        """The entries whose documents were written between two marks, and perhaps some written since."""
        body = {**self._versioned(), "size": self._page}
        for hits in batches(
            changes.written_between(self._engine, self.index, body, earlier, later), self._page
        ):
            yield from self._read(hits)

    def review_queue(self, limit: int, skip: Collection[str]) -> list[Record]:
        """The records that need review, those with the most right categories to be found first."""
        order = [
            {f"{ANNOTATION}.review_value": {"order": "desc", "unmapped_type": "float"}},
            {f"{ANNOTATION}.arrival": {"order": "asc", "unmapped_type": "long"}},
        ]
        query = {"bool": {"filter": NEEDS_REVIEW, "must_not": self._with_ids(list(skip))}}
        body = {"size": limit, "query": query, "sort": order, "_source": self.source_filter}
        records = self.from_hits(self._engine.search(self.index, body)["hits"]["hits"])
        return [record for record in records if record.needs_review]

    def refresh(self) -> None:
        self._engine.refresh(self.index)

    def position(self, begun: bool = False) -> Mark:
        """How far the index's writes have got: those that are done, or also those `begun`."""
        return changes.position(self._engine, self.index, begun)

    def mark(self) -> Mark:
        """This moment, as plain JSON. Every write before it can be found once this returns."""
        moment = self.position()
        self.refresh()
        return moment

    def training_changed_since(self, mark: Mark, trained: Collection[str]) -> tuple[list[Record], list[str]]:
        """The training records written since a mark, and the ids among `trained` that are no more."""
        now = self.mark()
        if now == mark:
            return [], []
        entries = (item.entry for item in self.written_between(mark, now))
        joined, gone = [], set(trained).difference(self._ids(EVERYTHING))
        for entry in entries:
            if entry.annotation.training:
                joined.append(entry.record)
            elif entry.given.id in trained:
                gone.add(entry.given.id)
        return joined, sorted(gone)

    def rules(self, state: State | None = None) -> Rules:
        state = state or self._store.state()
        return Rules(self._store.vocabulary(state), frozenset(state.blocked))

    def revise(
        self,
        items: Sequence[Stored],
        change: Callable[[Entry], Entry] | None = None,
        always: bool = False,
        before_writing: Callable[[Sequence[Revision]], None] | None = None,
    ) -> list[Revision]:
        """Apply a change to a batch, settle each entry's categories, and write those that differ.

        No write made meanwhile is lost: a record that has changed since it was read is read and changed
        again, and one that has been deleted stays so. A review writes `always`, so that a slower writer,
        which read the decisions before it, must begin again.
        """
        revisions: list[Revision] = []
        rules = self.rules()
        for _ in range(_ATTEMPTS):
            reviews = self._store.decisions.reviews([item.entry.given.id for item in items])
            planned = []
            for item in items:
                changed = change(item.entry) if change else item.entry
                after = settle(changed, reviews.get(changed.given.id), rules)
                if always or after.annotation != item.written or after.given is not item.entry.given:
                    planned.append(Revision(item, after))
            if planned:
                self.check_writable()
                if before_writing:
                    before_writing(planned)
            written, again = [], []
            for outcome in self._engine.bulk(map(self._write, planned), self._page_for(len(planned))):
                if not outcome.error:
                    written.append(outcome.action.tag)
                elif outcome.status in (404, 409):
                    again.append(outcome.action.tag.after.given.id)
                else:
                    raise refusal(outcome.status, {"type": outcome.error, "reason": outcome.reason})
            revisions += written
            # A block or a vocabulary that came during the write may have missed it.
            if written and (latest := self.rules()) != rules:
                rules = latest
                again += [revision.after.given.id for revision in written]
            if not again:
                return revisions
            items = self._fetch_again(again)
        raise ConflictError(
            f'Record "{again[0]}" is being changed without pause. Run the command again later.'
        )

    def _write(self, revision: Revision) -> Action:
        item, after = revision
        # An update merges objects, so the annotation is always sent with all its keys.
        body = {"doc": {ANNOTATION: after.annotation}, "detect_noop": False}
        return Action("update", item.index_name, item.document_id, body, item.version, revision)

    def _fetch_again(self, ids: Sequence[str]) -> list[Stored]:
        return self.fetch(ids, marc=True)

    def _ids(self, query: Json) -> Iterator[str]:
        body = {"size": 10_000, "query": query, "_source": False}
        return (hit["_id"] for hit in self._engine.scan(self.index, body))

    def _categorized(self) -> Json:
        return TRAINING

    def _with_ids(self, ids: Sequence[str]) -> Json:
        return {"ids": {"values": ids}}

    def _source(self, marc: bool) -> Json:
        return self.source_filter

    def _versioned(self) -> Json:
        return {"_source": self.source_filter, "seq_no_primary_term": True}
