"""Count the records found by category, year, language and author."""

import re
from collections import Counter
from collections.abc import Sequence

from indexer.search.catalog import Catalog
from indexer.search.fields import Fields
from indexer.search.queries import Query
from indexer.search.results import Facet, FacetName, FacetValue, Search, language_name
from indexer.storage.layout import Json

_MOST_YEARS = 5000
_YEAR = re.compile(r"-?\d{1,4}")


def _counted(fields: Fields, name: FacetName) -> list[str]:
    others = {"year": fields.year, "language": fields.language, "author": fields.author}
    return fields.counted_categories if name == "category" else list(filter(None, [others[name]]))


def aggregations(fields: Fields, search: Search) -> Json:
    """One for each field of each facet. A value beyond those shown tells that there are more."""
    size = search.facet_size + 1 + len(search.categories) + len(search.authors)
    aggs: Json = {}
    for name in search.facets:
        for number, field in enumerate(_counted(fields, name)):
            agg: Json = {"terms": {"field": field, "size": _MOST_YEARS if name == "year" else size}}
            if name == "year" and fields.year_is_date:
                by_year = {"calendar_interval": "year", "format": "uuuu", "min_doc_count": 1}
                agg = {"date_histogram": {"field": field, **by_year}}
            aggs[f"{name}{number}"] = agg
    return aggs


def _years(counts: Counter[str], size: int) -> list[FacetValue]:
    """Newest first: single years if they all fit, else decades. A value is `1968` or `1960..1969`."""
    years: Counter[int] = Counter()
    for key, count in counts.items():
        if year := _YEAR.match(key):
            years[int(year[0])] += count
    if len(years) <= max(size, 10):
        return [FacetValue(str(year), str(year), years[year]) for year in sorted(years, reverse=True)]
    decades: Counter[int] = Counter()
    for number, count in years.items():
        decades[number // 10 * 10] += count
    return [
        FacetValue(f"{at}..{at + 9}", f"{at}–{at + 9}", decades[at]) for at in sorted(decades, reverse=True)
    ]


def _commonest(counts: Counter[str], chosen: Sequence[str]) -> list[tuple[str, int]]:
    left = (item for item in counts.items() if item[0] not in chosen and item[1])
    return sorted(left, key=lambda item: (-item[1], item[0]))


def facets(catalog: Catalog, search: Search, query: Query, answer: Json) -> list[Facet]:
    """Each count is what a patron gets by choosing that value. Values already chosen are left out."""
    result = []
    for name in search.facets:
        found = [answer[f"{name}{n}"]["buckets"] for n in range(len(_counted(catalog.fields, name)))]
        counts: Counter[str] = Counter()
        for bucket in (bucket for buckets in found for bucket in buckets):
            counts[str(bucket.get("key_as_string", bucket["key"]))] += bucket["doc_count"]
        if name == "year":
            values = _years(counts, search.facet_size)
        elif name == "category":
            # A field's own count leaves out a category's descendants, and the other fields.
            parents = catalog.tree.children
            inexact = [category for category in counts if len(found) > 1 or category in parents]
            for category, count in catalog.count_under(query.body, inexact).items():
                counts[category] = count
            pairs = _commonest(counts, query.categories)
            values = [FacetValue(value, catalog.named(value).label, count) for value, count in pairs]
        elif name == "language":
            pairs = _commonest(counts, [search.language])
            values = [FacetValue(value, language_name(value), count) for value, count in pairs]
        else:
            values = [FacetValue(value, value, count) for value, count in _commonest(counts, search.authors)]
        size = max(search.facet_size, 10) if name == "year" else search.facet_size
        result.append(Facet(name, tuple(values[:size]), len(values) > size))
    return result
