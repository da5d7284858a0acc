"""The category tree, with the number of records under each branch."""

import time
from collections import Counter
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from indexer.errors import NotFoundError
from indexer.search.catalog import Catalog
from indexer.search.results import Branch, Completion, TreeOrder, TreePage
from indexer.search.words import folded
from indexer.storage.layout import Json
from indexer.storage.records import EVERYTHING
from indexer.vocabulary import Vocabulary

_PAGE_OF_BUCKETS = 50_000  # the engine gives at most 65,535 in one answer
_CATEGORIES_A_SECOND = 300


@dataclass(frozen=True, slots=True)
class _Usage:
    counts: Counter[str]
    """The records that have each category itself."""
    used: set[str]
    """The categories with a record, and their ancestors."""
    expires: float


_usages: WeakKeyDictionary[Vocabulary, _Usage] = WeakKeyDictionary()


def _count_all(catalog: Catalog) -> Counter[str]:
    counts: Counter[str] = Counter()
    for field in catalog.fields.counted_categories:
        page: Json = {"size": _PAGE_OF_BUCKETS, "sources": [{"id": {"terms": {"field": field}}}]}
        while True:
            body = {"size": 0, "query": catalog.visible(EVERYTHING), "aggs": {"all": {"composite": page}}}
            answer = catalog.ask(body)["aggregations"]["all"]
            counts.update({str(bucket["key"]["id"]): bucket["doc_count"] for bucket in answer["buckets"]})
            if len(answer["buckets"]) < _PAGE_OF_BUCKETS:
                break
            page["after"] = answer["after_key"]
    return counts


def _usage(catalog: Catalog) -> _Usage:
    """Which categories have records. A large answer is slow to get, so it is kept for up to a minute."""
    usage = _usages.get(catalog.vocabulary)
    if usage is None or usage.expires <= time.monotonic():
        counts = _count_all(catalog)
        used = catalog.tree.with_ancestors(category for category in counts if category in catalog.vocabulary)
        usage = _Usage(counts, used, time.monotonic() + min(len(counts) // _CATEGORIES_A_SECOND, 60))
        _usages[catalog.vocabulary] = usage
    return usage


def complete(catalog: Catalog, text: str, limit: int, unused: bool) -> list[Completion]:
    return catalog.names.complete(text, limit, None if unused else _usage(catalog).used)


def browse(
    catalog: Catalog, parent: str, offset: int, limit: int, order: TreeOrder | None, find: str
) -> TreePage:
    """With no order given, categories that fit on one page go by name, and more than that by size."""
    vocabulary, tree = catalog.vocabulary, catalog.tree
    if parent and parent not in vocabulary:
        raise NotFoundError(f'This library has no category "{parent}". Start from the top of the tree.')
    usage = _usage(catalog)
    if find.strip():
        ids = [completion.id for completion in catalog.names.complete(find, len(vocabulary), usage.used)]
    elif parent:
        ids = [child for child in tree.children.get(parent, ()) if child in usage.used]
    else:
        ids = tree.tops(usage.used)

    def size(category: str) -> int:
        """Too high where a record has several of the descendants, so it only picks the page."""
        if category not in tree.children:
            return usage.counts[category]
        return sum(usage.counts[each] for each in tree.with_descendants([category]))

    order = order or ("size" if len(ids) > limit else "name")
    if order == "size":
        ids.sort(key=lambda category: (-size(category), category))
    elif not find.strip():
        ids.sort(key=lambda each: (vocabulary[each].notation, folded(vocabulary[each].label), each))
    shown = ids[offset : offset + limit]
    counts = catalog.count_under(catalog.visible(EVERYTHING), [*shown, parent] if parent else shown)
    if order == "size":
        shown.sort(key=lambda category: -counts[category])
    branches = tuple(
        Branch(catalog.named(each), counts[each], len(usage.used.intersection(tree.children.get(each, ()))))
        for each in shown
    )
    path = tuple(map(catalog.named, tree.path(parent)))
    return TreePage(
        catalog.details(parent) if parent else None, counts.get(parent, 0), path, branches, len(ids), order
    )
