"""The records of a library that has its own index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING

import msgspec

from indexer.batching import batches
from indexer.engine.client import Action, Outcome
from indexer.records import Record
from indexer.storage.entries import Annotation, Entry
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.records import EVERYTHING, TRAINING, Records, Revision, Stored, stored
from indexer.storage.searchable import search_fields

if TYPE_CHECKING:
    from indexer.storage.store import Store

_LARGE_RECORD = 16_000
_FEW_LARGE_BYTES = 16 << 20
_GIVEN_FIELDS = [field.name for field in fields(Record) if field.compare]
_ANNOTATION_FIELDS = [field.name for field in fields(Annotation)]
_SETTLED_FIELDS = [name for name in _ANNOTATION_FIELDS if name in _GIVEN_FIELDS]


def _record(source: Json) -> Record:
    if "extra" in source:
        source = {**source, "extra": msgspec.json.decode(source["extra"])}
    return msgspec.convert(source, Record)


def _entry(source: Json) -> Entry:
    return Entry(
        _record(source), msgspec.convert(source[ANNOTATION], Annotation), source.get("loaded_as", "")
    )


class OwnRecords(Records):
    """Also adds, replaces and removes records."""

    def __init__(self, store: "Store") -> None:
        super().__init__(store)
        self.index = store.index("records")
        self.source_filter = self._source(marc=False)
        self._public_fields: Sequence[str] | None = None

    def from_hits(self, hits: Sequence[Json]) -> list[Record]:
        records = []
        for hit in hits:
            source = {name: value for name, value in hit["_source"].items() if name not in _SETTLED_FIELDS}
            annotation = hit["_source"][ANNOTATION]
            source.update((name, annotation[name]) for name in _SETTLED_FIELDS if name in annotation)
            records.append(_record(source))
        return records

    def fetch(self, ids: Sequence[str], marc: bool = False) -> list[Stored]:
        excluded = ",".join(self._source(marc)["excludes"])
        pages = batches(ids, self._page_for(len(ids)))
        found = (self._engine.mget(self.index, page, _source_excludes=excluded) for page in pages)
        return [item for documents in found for item in self._read(list(documents.values()))]

    def training(self) -> Iterator[tuple[int, Record]]:
        body = {"query": TRAINING, "_source": self.source_filter}
        for hits in self._pages(body):
            arrivals = (hit["_source"][ANNOTATION].get("arrival", 0) for hit in hits)
            yield from zip(arrivals, self.from_hits(hits), strict=True)

    def check_writable(self) -> None:
        """The library's own index always is."""

    def entries(self) -> Iterator[Entry]:
        """All that is stored of every record."""
        pages = self._pages({"_source": self._source(marc=True)})
        return (_entry(hit["_source"]) for hits in pages for hit in hits)

    def ids(self, loaded_as: str) -> Iterator[str]:
        """The ids of the records that were loaded under one source's name, or under none."""
        if loaded_as:
            return self._ids({"term": {"loaded_as": loaded_as}})
        return self._ids({"bool": {"must_not": {"exists": {"field": "loaded_as"}}}})

    def create(self, entries: Iterable[Entry]) -> Iterator[Outcome]:
        """Write new records. Each outcome's tag is its entry; status 409 says that the id is taken."""
        return self._engine.bulk(
            Action("create", self.index, entry.given.id, self._document(entry), tag=entry)
            for entry in entries
        )

    def restore(self, entries: Iterable[Entry]) -> None:
        """Write entries as they are."""
        self._engine.write(Action("index", self.index, e.given.id, self._document(e)) for e in entries)
        self.refresh()

    def reindex(self) -> None:
        """Derive every record's searchable fields again, as after a change of the public fields."""
        self.refresh()
        for ids in batches(self._ids(EVERYTHING)):
            self.revise(self.fetch(ids, marc=True), lambda entry: replace(entry, given=replace(entry.given)))
        self.refresh()

    def remove(self, ids: Iterable[str]) -> None:
        self._engine.write(Action("delete", self.index, record_id) for record_id in ids)

    def _document(self, entry: Entry) -> Json:
        if self._public_fields is None:
            self._public_fields = self._store.state().public_fields
        given, annotation = entry.given, entry.annotation
        document = {name: value for name in _GIVEN_FIELDS if (value := getattr(given, name))}
        if given.year is not None:
            document["year"] = given.year
        if given.extra:  # as text, because the engine reorders and drops keys of objects that it filters
            document["extra"] = msgspec.json.encode(given.extra).decode()
        if (size := len(given.abstract) + len(given.marc) + len(document.get("extra", ""))) > _LARGE_RECORD:
            document["large"] = size
        if entry.loaded_as:
            document["loaded_as"] = entry.loaded_as
        document["search"] = search_fields(given, self._public_fields)
        document[ANNOTATION] = {
            name: value for name in _ANNOTATION_FIELDS if (value := getattr(annotation, name))
        }
        return document

    def _write(self, revision: Revision) -> Action:
        item, after = revision
        if after.given is item.entry.given:
            return super()._write(revision)
        return Action("index", self.index, item.document_id, self._document(after), item.version, revision)

    def _read(self, hits: Sequence[Json]) -> list[Stored]:
        entries = (_entry(hit["_source"]) for hit in hits)
        return [stored(hit, entry, entry.annotation) for hit, entry in zip(hits, entries, strict=True)]

    def _record_bytes(self) -> float:
        """Large records may all lie together, so their mean counts, unless they would all fit in one page."""
        body = {
            "size": 0,
            "query": {"exists": {"field": "large"}},
            "aggs": {"large": {"stats": {"field": "large"}}},
        }
        large = self._engine.search(self.index, body)["aggregations"]["large"]
        return float(large["avg"]) if large["sum"] > _FEW_LARGE_BYTES else 0

    def _source(self, marc: bool) -> Json:
        return {"excludes": ["search"] if marc else ["search", "marc"]}
