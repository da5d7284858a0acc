"""The addresses of pages, and a search as the parameters of one. Any id or name can be part of an address."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, cast
from urllib.parse import quote, urlencode

from starlette.datastructures import QueryParams

from indexer.errors import InputError
from indexer.library.searching import Search, results

PAGE_SIZES = (10, 20, 50, 100)
_DEFAULTS = {"field": "all", "sort": "relevance", "size": 20, "page": 1}
# Browsers and proxies tidy these away in a path, even when they are percent-encoded.
_UNSAFE_IN_PATH = re.compile(r"(^|/)\.{0,2}(/|$)|[\x00-\x1f\\]")


def whole_number(params: QueryParams, name: str) -> int | None:
    text = params.get(name, "").strip()
    if text and not re.fullmatch(r"-?\d{1,30}", text):
        raise InputError(f'"{name}" must be a whole number, and "{text[:40]}" is not. Correct it.')
    return int(text) if text else None


def page_number(params: QueryParams) -> int:
    return max(whole_number(params, "page") or 1, 1)


def read_search(params: QueryParams) -> Search:
    size = min(max(whole_number(params, "size") or 20, 1), PAGE_SIZES[-1])
    first, last = whole_number(params, "from"), whole_number(params, "to")
    if first is not None and last is not None and first > last:
        first, last = last, first
    return Search(
        query=params.get("q", "").strip(),
        field=cast(results.SearchField, params.get("field") or "all"),
        categories=tuple(dict.fromkeys(filter(None, params.getlist("category")))),
        authors=tuple(dict.fromkeys(filter(None, params.getlist("author")))),
        language=params.get("language", ""),
        year_from=first,
        year_to=last,
        sort=cast(results.SortOrder, params.get("sort") or "relevance"),
        offset=(page_number(params) - 1) * size,
        limit=size,
    )


def parameters(search: Search, *without: str) -> list[tuple[str, str]]:
    """What `read_search` reads back. Defaults are left out."""
    pairs: list[tuple[str, Any]] = [
        ("q", search.query),
        ("field", search.field),
        *(("category", category) for category in search.categories),
        *(("author", author) for author in search.authors),
        ("language", search.language),
        ("from", search.year_from),
        ("to", search.year_to),
        ("sort", search.sort),
        ("size", search.limit),
        ("page", search.offset // search.limit + 1),
    ]
    kept = (pair for pair in pairs if pair[1] not in (None, "", _DEFAULTS.get(pair[0])))
    return [(name, str(value)) for name, value in kept if name not in without]


def with_query(address: str, query: str) -> str:
    return f"{address}{'&' if '?' in address else '?'}{query}" if query else address


def narrowed(search: Search, facet: results.FacetName, value: str) -> dict[str, Any]:
    """The change to a search that choosing a facet's value makes."""
    if facet == "year":
        first, _, last = value.partition("..")
        return {"year_from": int(first), "year_to": int(last or first)}
    if facet == "category":
        return {"categories": (*search.categories, value)}
    return {"authors": (*search.authors, value)} if facet == "author" else {"language": value}


@lru_cache(maxsize=20_000)
def _escaped(name: str) -> str:
    return quote(name, safe="")


class Tag(NamedTuple):
    """A record's category as a link."""

    address: str
    label: str
    is_machine: bool
    matches: bool


@dataclass(frozen=True, slots=True)
class Links:
    """The pages of one library."""

    home: str

    def page(self, name: str = "", **params: Any) -> str:
        query = urlencode({key: value for key, value in params.items() if value}, doseq=True)
        return with_query(f"{self.home}/{name}" if name else self.home, query)

    def search(self, search: Search, page: str = "", **changes: Any) -> str:
        """A search with some things changed, on its first page unless `offset` is one of them."""
        changed = replace(search, **{"offset": 0, **changes})
        return with_query(self.page(page), urlencode(parameters(changed)) or "q=")

    def narrow(self, search: Search, facet: results.FacetName, value: str) -> str:
        """A search that has all the filters it can take drops its first category or author."""
        changes = narrowed(search, facet, value)
        if len(search.categories) + len(search.authors) == results.MAX_FILTERS and facet in (
            "category",
            "author",
        ):
            oldest = "categories" if search.categories else "authors"
            changes[oldest] = changes.get(oldest, getattr(search, oldest))[1:]
        return self.search(search, **changes)

    def category(self, category_id: str) -> str:
        return f"{self.home}?category={_escaped(category_id)}"

    def tags(self, record: results.PublicRecord, matched: Collection[str] = ()) -> list[Tag]:
        """Those that the query matches come first, so that a shortened list has them."""
        labels = {**record.category_labels, **{each.id: each.label for each in record.machine_categories}}
        tags = [
            Tag(self.category(each), label, each not in record.category_labels, each in matched)
            for each, label in labels.items()
        ]
        return sorted(tags, key=lambda tag: not tag.matches)

    def subject(self, heading: str) -> str:
        words = re.sub('["“”„«»]', " ", heading[:500])
        return self.page(q=f'"{words}"', field="subject")

    def record(self, record_id: str, query: str = "") -> str:
        separator = "?id=" if _UNSAFE_IN_PATH.search(record_id) else "/"
        return with_query(f"{self.home}/records{separator}{_escaped(record_id)}", query)
