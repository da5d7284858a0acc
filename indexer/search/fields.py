"""Which of an index's fields hold what a patron searches, filters and sorts by."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.engine.client import Engine, path
from indexer.search.results import SearchField
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.searchable import language_field
from indexer.storage.state import Attachment

NO_RECORD: Json = {"match_none": {}}
_MOST_TERMS = 60_000  # the engine refuses a terms query of more than 65,536
_MOST_LANGUAGES = 500
_WEIGHTS = {"title": 3.0, "subjects": 2.0, "authors": 2.0, "abstract": 1.0, "other": 0.5}
_SEARCHED: dict[SearchField, tuple[str, ...]] = {
    "all": tuple(_WEIGHTS),
    "title": ("title",),
    "author": ("authors",),
    "subject": ("subjects",),
    "isbn": (),
}


def any_of(queries: Iterable[Json]) -> Json:
    choices = list(queries)
    if len(choices) < 2:
        return choices[0] if choices else NO_RECORD
    return {"bool": {"should": choices, "minimum_should_match": 1}}


@dataclass(frozen=True, slots=True)
class Fields:
    """An index may lack any of them. A name is then empty, and what needs it is not offered."""

    texts: Mapping[str, Sequence[str]]
    """For each kind of text that has a weight, its fields."""
    exact: Sequence[str]
    """Titles without stemming."""
    identifiers: Sequence[str]
    categories: Sequence[str]
    language: str
    year: str
    author: str
    author_sort: str
    title_sort: str
    hidden: Json
    languages: tuple[str, ...]
    """The records' languages, commonest first."""
    is_own: bool = True
    """The index has catalogist's analyzers, and its text went through `searchable_text`."""
    year_is_date: bool = False
    owners_categories: str = ""
    """Stands in for `categories` in the documents of an attached index that are not annotated yet."""
    nested: Sequence[str] = ()
    """Paths of type `nested`, longest first."""

    def weighted(self, choice: SearchField) -> list[str]:
        return [f"{name}^{_WEIGHTS[kind]}" for kind in _SEARCHED[choice] for name in self.texts[kind]]

    def match(self, names: Sequence[str], **options: Any) -> Json:
        """A `multi_match` over fields, some of which may lie in nested objects."""
        by_parent: dict[str, list[str]] = {}
        for name in names:
            parent = next((parent for parent in self.nested if name.startswith(parent + ".")), "")
            by_parent.setdefault(parent, []).append(name)
        queries = {
            parent: {"multi_match": {"fields": inside, "lenient": True, "tie_breaker": 0.3, **options}}
            for parent, inside in by_parent.items()
        }
        return any_of(
            {"nested": {"path": parent, "query": query, "score_mode": "max"}} if parent else query
            for parent, query in queries.items()
        )

    def with_categories(self, ids: Collection[str]) -> Json:
        """The records that have any of these categories, from people or from the machine."""
        ordered = sorted(ids)
        chunks = [ordered[at : at + _MOST_TERMS] for at in range(0, len(ordered), _MOST_TERMS)]
        queries: list[Json] = [{"terms": {name: chunk}} for name in self.categories for chunk in chunks]
        if self.owners_categories:
            annotated = {"exists": {"field": f"{ANNOTATION}.changed"}}
            for chunk in chunks:
                given = {"terms": {self.owners_categories: chunk}}
                queries.append({"bool": {"filter": given, "must_not": annotated}})
        return any_of(queries)

    @property
    def counted_categories(self) -> list[str]:
        return [name for name in (*self.categories, self.owners_categories) if name]


def own_fields(engine: Engine, index: str) -> tuple[int, Fields]:
    """How many records there are, and the fields of the languages that they are in."""
    body = {"size": 0, "aggs": {"languages": {"terms": {"field": "language", "size": _MOST_LANGUAGES}}}}
    buckets = engine.search(index, body)["aggregations"]["languages"]["buckets"]
    languages = tuple(bucket["key"] for bucket in buckets)
    parts = dict.fromkeys(map(language_field, (*languages, "")))
    stemmed = {
        kind: [f"search.{part}.{kind}" for part in parts] for kind in ("title", "abstract", "subjects")
    }
    return sum(bucket["doc_count"] for bucket in buckets), Fields(
        texts={**stemmed, "authors": ["search.authors"], "other": ["search.other"]},
        exact=["search.exact"],
        identifiers=["search.identifiers"],
        categories=["search.categories"],
        language="language",
        year="year",
        author="authors",
        author_sort="search.author_sort",
        title_sort="search.title_sort",
        hidden={"term": {"suppressed": True}},
        languages=languages,
    )


def _flagged(name: str, kind: str) -> Json:
    """The documents in which a field has a value that does not mean no."""
    from indexer.formats.fields import NO_WORDS

    words = sorted({spelt for word in NO_WORDS for spelt in (word, word.title(), word.upper())})
    no = {"boolean": [False], "keyword": words, "text": words}.get(kind, [0])
    return {"bool": {"filter": {"exists": {"field": name}}, "must_not": {"terms": {name: no}}}}


def attached_fields(engine: Engine, attachment: Attachment, public: Sequence[str]) -> Fields:
    """The owner's fields, as far as their mapping lets them be searched and counted."""
    paths = attachment.paths
    wanted = ",".join(sorted({name.partition(".")[0] + "*" for names in paths.values() for name in names}))
    answer = engine.request("GET", path(attachment.index, "_field_caps"), params={"fields": wanted})["fields"]
    # A field whose type differs between the indexes of an alias cannot be sorted or counted.
    abilities = {name: next(iter(types.values())) for name, types in answer.items() if len(types) == 1}
    nested = sorted((name for name, types in answer.items() if "nested" in types), key=len, reverse=True)

    def variants(names: Iterable[str]) -> list[str]:
        """Each field, and its subfields such as `title.keyword`."""
        return [
            other for name in names for other in sorted(answer) if name in (other, other.rpartition(".")[0])
        ]

    def searched(*kinds: str) -> list[str]:
        found = []
        for name in (name for kind in kinds for name in paths.get(kind, ())):
            texts = [other for other in variants([name]) if "text" in answer[other]]
            found += texts or [name] * (name in answer)
        return [name for name in found if all(each["searchable"] for each in answer[name].values())]

    def counted(kind: str) -> str:
        for name in variants(paths.get(kind, ())):
            flat = not name.startswith(tuple(parent + "." for parent in nested))
            if (
                flat
                and name in abilities
                and abilities[name]["aggregatable"]
                and abilities[name]["searchable"]
            ):
                return name
        return ""

    suppressed = counted("suppressed") or next(iter(searched("suppressed")), "")
    hidden = _flagged(suppressed, next(iter(answer[suppressed]))) if suppressed else NO_RECORD
    return Fields(
        texts={
            "title": searched("title"),
            "abstract": searched("abstract"),
            "subjects": searched("keywords", "headings"),
            "authors": searched("authors"),
            "other": searched("publisher", "journal", *public),
        },
        exact=searched("title"),
        identifiers=searched("isbn", "doi"),
        categories=[f"{ANNOTATION}.categories", f"{ANNOTATION}.machine_categories.id"],
        language=counted("language"),
        year=counted("year"),
        author=counted("authors"),
        author_sort=counted("authors"),
        title_sort=counted("title"),
        hidden=hidden,
        languages=(attachment.language,) if attachment.language else attachment.likely_languages,
        is_own=False,
        year_is_date=abilities.get(counted("year"), {}).get("type") == "date",
        owners_categories=counted("categories"),
        nested=nested,
    )
