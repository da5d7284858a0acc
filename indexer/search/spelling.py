"""A query like one that found nothing, made of words that the catalog has."""

from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from indexer.search.catalog import Catalog
from indexer.search.queries import Query
from indexer.search.results import MAX_QUERY_LENGTH, Search
from indexer.search.words import WORD, folded

_MOST_WORDS = 8
_SHORTEST_WORD = 3
_SAMPLE = 30
_CLOSE_ENOUGH = 0.7


def _finds(catalog: Catalog, search: Search) -> bool:
    body = {"size": 0, "terminate_after": 1, "query": Query(catalog, search).body}
    return bool(catalog.ask(body)["hits"]["total"]["value"])


def _closest(catalog: Catalog, word: str, search: Search) -> str:
    """The index holds stems, so the word itself is taken from records that have a stem near it."""
    fields = catalog.fields
    names = [*fields.weighted(search.field), *fields.exact]
    near = fields.match(names, query=word, fuzziness="AUTO", max_expansions=max(500 // len(names), 1))
    records = catalog.found(catalog.ask({"size": _SAMPLE, "query": catalog.visible(near)}))
    texts = (" ".join((r.title, r.abstract[:5000], *r.keywords, *r.headings, *r.authors)) for r in records)
    counts = Counter(WORD.findall(" ".join(texts).lower()))
    counts.update(catalog.names.words_starting(folded(word)[:2]))

    matcher = SequenceMatcher(b=folded(word), autojunk=False)
    best = (_CLOSE_ENOUGH, 0, word)
    for other, count in counts.items():
        if abs(len(other) - len(word)) <= 2:
            matcher.set_seq1(folded(other))
            if matcher.quick_ratio() >= best[0] and (ratio := matcher.ratio()) < 1:
                best = max(best, (ratio, count, other))
    return best[2]


def respelled(catalog: Catalog, search: Search, query: Query) -> str:
    """The query with each word that no record has replaced by the closest one, if that finds records."""
    typed = {word for term in query.terms if not term.is_prefix for word in WORD.findall(term.text)}
    words = [word for word in typed if len(word) >= _SHORTEST_WORD and word.isalpha()]
    if len(words) > _MOST_WORDS or search.field == "isbn":
        return ""
    unknown = [word for word in words if not _finds(catalog, Search(f'"{word}"', search.field))]
    better = {word: _closest(catalog, word, search) for word in unknown}
    text = WORD.sub(lambda word: better.get(word[0], word[0]), search.query)[:MAX_QUERY_LENGTH]
    return text if text != search.query and _finds(catalog, replace(search, query=text)) else ""
