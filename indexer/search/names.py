"""Find categories by the words of their names, in memory: a look-up takes microseconds and no request."""

import heapq
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from analyzers.terms import stems
from indexer.search.results import Completion
from indexer.search.syntax import Term
from indexer.search.words import WORD, folded, folded_words, shared_start, stem
from indexer.vocabulary import Category, Vocabulary


class CategoryNames:
    """An inverted index of one vocabulary's labels, synonyms and notations."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._names: list[tuple[Category, str]] = [
            (category, name)
            for category in vocabulary
            for name in dict.fromkeys((*category.names, category.notation))
            if name
        ]
        # One call for all names is many times faster than one for each.
        lines = folded("\n".join(name.replace("\n", " ") for _, name in self._names)).split("\n")
        self._words = [(line,) if line.isascii() and line.isalnum() else WORD.findall(line) for line in lines]
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(self._words):
            for word in words:
                self._rows[word].append(row)
        self._sorted = sorted(self._rows)
        self._forms = lru_cache(maxsize=10_000)(self._find_forms)

    def words_starting(self, start: str) -> list[str]:
        first, last = (bisect_left(self._sorted, bound) for bound in (start, start + chr(sys.maxunicode)))
        return self._sorted[first:last]

    def _find_forms(self, word: str, languages: tuple[str, ...], is_prefix: bool) -> frozenset[str]:
        """The vocabulary's words that are this one, inflected or not."""
        forms = set(self.words_starting(word) if is_prefix else self._rows.keys() & {word})
        for language in languages:
            near, wanted = self.words_starting(shared_start(word, language)), stem(word, language)
            forms.update(form for form, its in zip(near, stems(near, language), strict=True) if its == wanted)
        return frozenset(forms)

    def _rows_with(self, forms: Collection[str]) -> set[int]:
        return set().union(*(self._rows[form] for form in forms))

    def _rows_matching(self, term: Term, languages: tuple[str, ...]) -> set[int]:
        forms = [self._forms(word, languages, term.is_prefix) for word in term.words]
        rows = set.intersection(*map(self._rows_with, forms))
        if len(forms) == 1:
            return rows

        def has_phrase(words: Sequence[str]) -> bool:
            places = range(len(words) - len(forms) + 1)
            return any(all(words[at + n] in form for n, form in enumerate(forms)) for at in places)

        return {row for row in rows if has_phrase(self._words[row])}

    def matching(
        self, terms: Sequence[Term], languages: tuple[str, ...], limit: int
    ) -> tuple[dict[Term, list[str]], list[str]]:
        """For each term, the categories with a name that holds it; and those that all the terms name exactly.

        Past `limit` categories for a term, the names with the fewest words outside the query are kept.
        """
        rows = {term: self._rows_matching(term, languages) for term in terms}

        def other_words(row: int) -> tuple[int, int]:
            return len(self._words[row]) - sum(len(term.words) for term in rows if row in rows[term]), row

        def ids(chosen: Collection[int]) -> list[str]:
            best = chosen if len(chosen) <= limit else heapq.nsmallest(limit, chosen, key=other_words)
            return sorted({self._names[row][0].id for row in best})

        with_all = set.intersection(*rows.values()) if rows else set()
        exact = ids([row for row in with_all if other_words(row)[0] <= 0])
        return {term: ids(found) for term, found in rows.items()}, exact

    def complete(self, text: str, limit: int, among: Collection[str] | None = None) -> list[Completion]:
        """Categories with a name in which each typed word starts a word. Names that start so come first.

        Only those `among` the given ids, if there are any; else all that are not deprecated.
        """
        typed = folded_words(text)
        if not typed:
            return []
        rows = set.intersection(*(self._rows_with(self.words_starting(word)) for word in set(typed)))
        start = " ".join(typed)

        def order(row: int) -> tuple[bool, int, str]:
            name = " ".join(self._words[row])
            return not name.startswith(start), len(name), name

        found: dict[str, Completion] = {}
        for row in sorted(rows, key=order):
            category, name = self._names[row]
            if len(found) == limit:
                break
            if not category.deprecated if among is None else category.id in among:
                found.setdefault(
                    category.id, Completion(category.id, category.label, category.notation, name)
                )
        return list(found.values())
