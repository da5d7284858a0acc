"""Answer a search with a page of records, and a record with others like it."""

from collections.abc import Sequence
from dataclasses import replace

from indexer.records import Record
from indexer.search import facets
from indexer.search.catalog import Catalog
from indexer.search.fields import Fields
from indexer.search.highlights import Highlighter, snippet
from indexer.search.queries import Query
from indexer.search.results import MAX_DEPTH, Hit, Passage, PublicRecord, Search, SearchResults
from indexer.search.spelling import respelled
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.searchable import language_field, searchable_text

_MOST_LIKE_CHARACTERS = 5000


def _order(fields: Fields, search: Search) -> list[Json]:
    """With no words to be relevant to, the newest come first."""
    sort = "newest" if search.sort == "relevance" and not search.query.strip() else search.sort
    keys = {
        "relevance": [],
        "newest": [(fields.year, "desc"), (f"{ANNOTATION}.arrival", "desc")],
        "oldest": [(fields.year, "asc"), (f"{ANNOTATION}.arrival", "asc")],
        "author": [(fields.author_sort, "asc"), (fields.title_sort, "asc")],
        "added": [(f"{ANNOTATION}.arrival", "desc")],
        "title": [(fields.title_sort, "asc")],
    }[sort]
    return [{name: {"order": order, "unmapped_type": "long"}} for name, order in keys if name]


def _elsewhere(record: PublicRecord, search: Search) -> dict[str, str]:
    """The searched fields that a list of results does not show whole."""
    subjects = {"keywords": "; ".join(record.keywords), "headings": "; ".join(record.headings)}
    if search.field != "all":
        return subjects if search.field == "subject" else {}
    public = {name: "; ".join(values) for name, values in record.fields.items()}
    return {"abstract": record.abstract, **subjects, "journal": record.journal, **public}


def _hit(record: PublicRecord, search: Search, query: Query, highlighter: Highlighter) -> Hit:
    def marked(text: str, field: str) -> Passage:
        return highlighter.passage(text) if search.field in ("all", field) else Passage(text)

    passages = ((name, highlighter.passage(text)) for name, text in _elsewhere(record, search).items())
    field, passage = next((p for p in passages if p[1].matches), ("abstract", Passage(record.abstract)))
    ids = (*record.categories, *(category.id for category in record.machine_categories))
    return Hit(
        record,
        marked(record.title, "title"),
        tuple(marked(author, "author") for author in record.authors),
        snippet(passage),
        field,
        tuple(category for category in ids if category in query.matched_categories),
    )


def find(catalog: Catalog, search: Search) -> SearchResults:
    """A page that lies too deep, or past the end, gives the last page there is."""
    query = Query(catalog, search)
    size = max(search.limit, 1)
    offset = search.offset if search.offset + size <= MAX_DEPTH else (MAX_DEPTH // size - 1) * size
    body = {"query": query.body, "from": offset, "size": search.limit, "track_total_hits": True}
    if order := _order(catalog.fields, search):
        body["sort"] = order
    answer = catalog.ask({**body, "aggs": facets.aggregations(catalog.fields, search)})
    total = answer["hits"]["total"]["value"]

    notices = query.notices
    if offset and offset >= total:
        last = find(catalog, replace(search, offset=max(total - 1, 0) // size * size))
        notice = ["The results end before that page, so this is the last one."] if total else []
        return replace(last, notices=(*last.notices, *notice))
    if offset != search.offset:
        notices.append(f"Only the first {MAX_DEPTH:,} results can be shown. Narrow the search to see others.")
    unknown = [category for category in query.categories if category not in catalog.vocabulary and not total]
    notices += [f'This library has no category "{category}".' for category in unknown]

    records = catalog.found(answer)
    default = catalog.state.language
    highlighters = {
        language: Highlighter(query.terms, language or default) for language in {r.language for r in records}
    }
    return SearchResults(
        total,
        offset,
        tuple(_hit(catalog.public(r), search, query, highlighters[r.language]) for r in records),
        tuple(facets.facets(catalog, search, query, answer.get("aggregations", {}))),
        tuple(map(catalog.named, query.categories)),
        "" if total else respelled(catalog, search, query),
        tuple(notices),
    )


def similar(catalog: Catalog, record: Record, words: Sequence[str], limit: int) -> list[PublicRecord]:
    """More-like-this among all records, by the given words or else by the record's whole text."""
    fields = catalog.fields
    text = " ".join(words or (record.title, *record.keywords, record.abstract))[:_MOST_LIKE_CHARACTERS]
    names = [name for kind in ("title", "abstract", "subjects") for name in fields.texts[kind]]
    if fields.is_own:
        text = searchable_text(text)
        names = [name for name in names if name.startswith(f"search.{language_field(record.language)}.")]
    options = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1, "boost_terms": 1}
    # A query over several fields would look for each word in only one of them.
    likes = [
        {"more_like_this": {"fields": [name], "like": text, "fail_on_unsupported_field": False, **options}}
        for name in names
    ]
    if not likes or not text.strip():
        return []
    body = {
        "size": limit + 1,
        "track_total_hits": False,
        "query": catalog.visible({"bool": {"should": likes}}),
    }
    return [catalog.public(other) for other in catalog.found(catalog.ask(body)) if other.id != record.id][
        :limit
    ]
