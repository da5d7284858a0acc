"""The records of a library that is attached to someone else's index.

The owner may change or replace a document at any time, so its annotation is never trusted: each read settles
the record again from the owner's fields and the decisions.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from indexer.records import Record
from indexer.storage.entries import Annotation, Entry, carried_over, settle
from indexer.storage.languages import detected_language
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.met import MetCategories
from indexer.storage.owner import mean_document_bytes, prepare_for_writing
from indexer.storage.paths import read_document
from indexer.storage.records import TRAINING, Records, Stored, stored
from indexer.storage.state import Attachment, State

if TYPE_CHECKING:
    from indexer.storage.store import Store


def _written(hit: Json) -> Annotation | None:
    with suppress(KeyError, msgspec.ValidationError):
        return msgspec.convert(hit["_source"][ANNOTATION], Annotation)
    return None


class AttachedRecords(Records):
    """Reads the owner's fields, and writes nothing but the annotation."""

    def __init__(self, store: "Store", state: State, attachment: Attachment) -> None:
        super().__init__(store)
        self._state, self._attachment = state, attachment
        self.index = attachment.index
        self.paths = attachment.paths
        places = [path for paths in attachment.paths.values() for path in paths]
        self.source_filter = {"includes": [*places, ANNOTATION]}

    def from_hits(self, hits: Sequence[Json]) -> list[Record]:
        return [entry.record for entry in self._settled(hits, [self._given(hit) for hit in hits])]

    def fetch(self, ids: Sequence[str], marc: bool = False) -> list[Stored]:
        # By search, since a document's routing and its index behind an alias are not known from its id.
        body = {**self._versioned(), "size": self._page_for(len(ids)), "query": self._with_ids(ids)}
        return self._read(list(self._engine.scan(self.index, body))) if ids else []

    def training(self) -> Iterator[tuple[int, Record]]:
        self.refresh()
        entries = (item.entry for item in self.find())
        return ((entry.annotation.arrival, entry.record) for entry in entries if entry.annotation.training)

    def check_writable(self) -> None:
        prepare_for_writing(self._engine, self.index)

    def given(self) -> Iterator[Record]:
        """Every record as the owner gives it."""
        return (self._given(hit) for hits in self._pages({"_source": self.source_filter}) for hit in hits)

    def meet(self, records: Iterable[Record]) -> None:
        """Without a vocabulary file, make the owner's new categories part of the vocabulary."""
        state = self._store.state()
        if not state.vocabulary_loaded:
            met = MetCategories(self._store.vocabulary(state))
            for record in records:
                met.meet(record)
            self._store.categories.amend(state, met.changes)

    def _given(self, hit: Json) -> Record:
        return read_document(hit, self._attachment.paths)

    def _settled(self, hits: Sequence[Json], records: Sequence[Record]) -> Iterator[Entry]:
        rules = self.rules()
        reviews = self._store.decisions.reviews([record.id for record in records])
        for hit, record in zip(hits, records, strict=True):
            # With the library's birth in it, what a deleted library left behind does not pass for ours.
            content = msgspec.json.encode([self._state.created, record], order="sorted")
            fingerprint = hashlib.sha256(content).hexdigest()[:16]
            annotation = _written(hit) or Annotation(arrival=hit.get("_seq_no", 0))
            if annotation.fingerprint != fingerprint:
                annotation = replace(carried_over(annotation, same_text=False), fingerprint=fingerprint)
            if not record.language:
                language = self._attachment.language or detected_language(
                    record, self._attachment.likely_languages
                )
                record = replace(record, language=language)
            yield settle(Entry(record, annotation), reviews.get(record.id), rules)

    def _read(self, hits: Sequence[Json]) -> list[Stored]:
        records = [self._given(hit) for hit in hits]
        self.meet(records)
        entries = self._settled(hits, records)
        return [stored(hit, entry, _written(hit)) for hit, entry in zip(hits, entries, strict=True)]

    def _record_bytes(self) -> float:
        return mean_document_bytes(self._engine, self.index)

    def _fetch_again(self, ids: Sequence[str]) -> list[Stored]:
        self.refresh()
        return self.fetch(ids)

    def _ids(self, query: Json) -> Iterator[str]:
        if not self._attachment.id_field:
            return super()._ids(query)
        hits = self._engine.scan(self.index, {"query": query, "_source": self._attachment.paths["id"]})
        return (self._given(hit).id for hit in hits)

    def _with_ids(self, ids: Sequence[str]) -> Json:
        field = self._attachment.id_field
        if not field:
            return super()._with_ids(ids)
        by_field = {"terms": {field: list(ids)}}
        without = {"bool": {"filter": super()._with_ids(ids), "must_not": {"exists": {"field": field}}}}
        return {"bool": {"should": [by_field, without]}}

    def _categorized(self) -> Json:
        given = [{"exists": {"field": path}} for path in self._attachment.paths.get("categories", ())]
        annotated = {"exists": {"field": f"{ANNOTATION}.training"}}
        unannotated = [{"bool": {"filter": each, "must_not": annotated}} for each in given]
        return {"bool": {"should": [TRAINING, *unannotated]}}
