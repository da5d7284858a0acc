"""Search and browse a library as its patrons do, with no suppressed record and no private field."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from indexer.library.base import LibraryBase
from indexer.search import results
from indexer.search.results import (
    CategoryDetails,
    Completion,
    PublicRecord,
    ReviewSheet,
    Search,
    SearchResults,
    TreePage,
)

if TYPE_CHECKING:
    from indexer.search.catalog import Catalog
    from indexer.vocabulary import Vocabulary

__all__ = ["Search", "Searching", "results"]


class Searching(LibraryBase):
    def _catalog(self) -> "Catalog":
        from indexer.search.catalog import Catalog

        return Catalog(self._store)

    def search(
        self, query: str | Search = "", category: str | Sequence[str] = (), limit: int = 20
    ) -> SearchResults:
        """Find records by words, and under a category. A `Search` has more filters, sorting and facets."""
        from indexer.search.finding import find

        search = Search(query, limit=limit) if isinstance(query, str) else query
        more = (category,) if isinstance(category, str) else category
        return find(self._catalog(), replace(search, categories=(*search.categories, *filter(None, more))))

    def public_record(self, record_id: str) -> PublicRecord:
        catalog = self._catalog()
        return catalog.public(catalog.one(record_id))

    def public_records(self, ids: Iterable[str]) -> list[PublicRecord]:
        """Those of the records that there are, in order."""
        catalog = self._catalog()
        return list(map(catalog.public, catalog.get(ids)))

    def similar_records(self, record_id: str, limit: int = 5) -> list[PublicRecord]:
        from indexer.workflows.presenting import similar_records

        return similar_records(self._store, record_id, limit)

    def citations(self, ids: Iterable[str], style: Literal["ris", "bibtex"] = "ris") -> list[str]:
        """For each of the records that there is, an entry for a reference manager."""
        from indexer.formats import citation

        catalog = self._catalog()
        return [citation(catalog.citable(record), style) for record in catalog.get(ids)]

    def complete_categories(self, text: str, limit: int = 10, unused: bool = False) -> list[Completion]:
        """Categories by the start of a name's words. With `unused`, also those that no record has."""
        from indexer.search.browsing import complete

        return complete(self._catalog(), text, limit, unused)

    def browse_categories(
        self,
        parent: str = "",
        offset: int = 0,
        limit: int = 100,
        order: results.TreeOrder | None = None,
        find: str = "",
    ) -> TreePage:
        """The categories at the top of the tree, under `parent` or named like `find`, with counts."""
        from indexer.search.browsing import browse

        return browse(self._catalog(), parent, offset, limit, order, find)

    def category_details(self, ids: Iterable[str]) -> list[CategoryDetails]:
        return list(map(self._catalog().details, ids))

    def label_languages(self) -> list[str]:
        """The library's own language first, then the others in which its categories have names."""
        catalog = self._catalog()
        return list(dict.fromkeys(filter(None, (catalog.state.language, *catalog.label_languages))))

    def recent_vocabulary(self) -> "Vocabulary":
        """The categories as of the last thing that this object did. It costs no request."""
        return self._store.vocabulary(self._store.last_state())

    def review_sheet(self, record_id: str, limit: int = 10) -> ReviewSheet:
        """For staff: a record, even a suppressed one, with ranked suggestions and the verdicts so far."""
        from indexer.workflows.presenting import review_sheet

        return review_sheet(self._store, record_id, limit)

    def public_fields(self) -> tuple[str, ...]:
        """The source's other fields that patrons may see and search."""
        return self._store.state().public_fields

    def set_public_fields(self, names: Iterable[str]) -> None:
        """Make these fields public, and no others. Every record is indexed again."""
        from indexer.storage.own import OwnRecords

        chosen = tuple(dict.fromkeys(name.strip() for name in names if name.strip()))
        self._store.update_state(lambda state: replace(state, public_fields=chosen))
        if isinstance(records := self._store.records, OwnRecords):
            records.reindex()
