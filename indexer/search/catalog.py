"""A library as patrons see it at one moment: no suppressed record, and no field that is not public."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary

from indexer.errors import NotFoundError
from indexer.identifiers import authority_of, canonical_id
from indexer.records import Record
from indexer.search.fields import Fields, attached_fields, own_fields
from indexer.search.names import CategoryNames
from indexer.search.results import CategoryDetails, NamedCategory, PublicRecord
from indexer.search.tree import CategoryTree
from indexer.storage.layout import Json
from indexer.storage.searchable import public_values
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary

# Each lives as long as the store keeps that version of the vocabulary.
_names: WeakKeyDictionary[Vocabulary, CategoryNames] = WeakKeyDictionary()
_trees: WeakKeyDictionary[Vocabulary, CategoryTree] = WeakKeyDictionary()
_building = Lock()
_own_fields: WeakKeyDictionary[Store, tuple[float, Fields]] = WeakKeyDictionary()
_LARGE = 20_000


def _authority_url(category_id: str) -> str:
    name = canonical_id(category_id)
    if authority_of(name)[0] == "mesh":
        return f"https://id.nlm.nih.gov/mesh/{name}"
    return name if name.startswith(("http://", "https://")) else ""


class Catalog:
    """Make one for each question, so that it sees the library's present state."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.state = store.state()
        self.vocabulary = store.vocabulary(self.state)
        self.records = store.records

    @cached_property
    def fields(self) -> Fields:
        if self.state.attachment is not None:
            return attached_fields(self._store.engine, self.state.attachment, self.state.public_fields)
        expires, fields = _own_fields.get(self._store, (0.0, None))
        if fields is None or expires <= time.monotonic():
            records, fields = own_fields(self._store.engine, self.records.index)
            # A large library seldom gains a language, and then finds its first record a second late.
            _own_fields[self._store] = (time.monotonic() + (records >= _LARGE), fields)
        return fields

    @property
    def names(self) -> CategoryNames:
        with _building:
            if self.vocabulary not in _names:
                _names[self.vocabulary] = CategoryNames(self.vocabulary)
            return _names[self.vocabulary]

    @property
    def tree(self) -> CategoryTree:
        with _building:
            if self.vocabulary not in _trees:
                _trees[self.vocabulary] = CategoryTree(self.vocabulary)
            return _trees[self.vocabulary]

    @property
    def label_languages(self) -> list[str]:
        return sorted({language for category in self.vocabulary for language in category.labels})

    def visible(self, query: Json, filters: Sequence[Json] = ()) -> Json:
        return {"bool": {"must": query, "filter": filters, "must_not": self.fields.hidden}}

    def ask(self, body: Json) -> Json:
        """The engine's answer to a search, whose query must come from `visible`."""
        body = {"_source": self.records.source_filter, **body}
        # One preference keeps equal scores in one order from page to page where there are replicas.
        # The cache, which each write clears, spares counting the facets of all records for every visitor.
        return self._store.engine.search(self.records.index, body, preference="patrons", request_cache=True)

    def found(self, answer: Json) -> list[Record]:
        return [record for record in self.records.from_hits(answer["hits"]["hits"]) if not record.suppressed]

    def under(self, category_id: str) -> Json:
        """The records of a category and of its descendants."""
        return self.fields.with_categories(self.tree.with_descendants([category_id]))

    def count_under(self, query: Json, ids: Sequence[str]) -> dict[str, int]:
        """How many of a query's records are under each category."""
        counts: dict[str, int] = {}
        for at in range(0, len(ids), 200):
            batch = ids[at : at + 200]
            aggs = {"under": {"filters": {"filters": [self.under(category) for category in batch]}}}
            buckets = self.ask({"size": 0, "query": query, "aggs": aggs})["aggregations"]["under"]["buckets"]
            counts.update(zip(batch, (bucket["doc_count"] for bucket in buckets), strict=True))
        return counts

    def get(self, ids: Iterable[str], suppressed: bool = False) -> list[Record]:
        """Those of the records that exist, in the order asked for."""
        wanted = list(dict.fromkeys(filter(None, ids)))
        found = self.records.get(wanted)
        return [
            found[each] for each in wanted if each in found and (suppressed or not found[each].suppressed)
        ]

    def one(self, record_id: str, suppressed: bool = False) -> Record:
        for record in self.get([record_id], suppressed):
            return record
        raise NotFoundError(f'Library "{self._store.name}" has no record "{record_id}". Try a search.')

    def named(self, category_id: str, label: str = "") -> NamedCategory:
        if category_id not in self.vocabulary:
            return NamedCategory(category_id, label or category_id)
        category = self.vocabulary[category_id]
        return NamedCategory(category.id, category.label, category.notation)

    def details(self, category_id: str) -> CategoryDetails:
        if category_id not in self.vocabulary:
            return CategoryDetails(category_id, category_id)
        category = self.vocabulary[category_id]
        return CategoryDetails(
            category.id,
            category.label,
            category.notation,
            _authority_url(category.id),
            category.labels,
            category.synonyms,
            tuple(map(self.named, self.tree.parents.get(category.id, ()))),
        )

    def public(self, record: Record) -> PublicRecord:
        return PublicRecord(
            id=record.id,
            title=record.title,
            abstract=record.abstract,
            keywords=record.keywords,
            authors=record.authors,
            year=record.year,
            language=record.language,
            publisher=record.publisher,
            journal=record.journal,
            url=record.url,
            isbn=record.isbn,
            doi=record.doi,
            headings=record.headings,
            categories=record.categories,
            category_labels={c: self.named(c, record.labels.get(c, "")).label for c in record.categories},
            machine_categories=record.machine_categories,
            fields=public_values(record, self.state.public_fields),
        )

    def citable(self, record: Record) -> Record:
        """The record with nothing private, and with the names of people's categories."""
        labels = self.public(record).category_labels
        return replace(
            record, extra={}, marc="", labels=labels, machine_categories=(), rejected_categories=()
        )
