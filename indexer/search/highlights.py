"""Mark where a query matches a record's text.

This is done here and not by the engine: it is quicker, it works whatever an attached index stores, and
its result is positions in plain text, which can never be mistaken for markup.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from indexer.search.results import Passage
from indexer.search.syntax import Term
from indexer.search.words import WORD, folded, shared_start, stem

SNIPPET_LENGTH = 240
_LEAD_IN = 50

Span = tuple[int, int]


@lru_cache(maxsize=100_000)
def _folded_word(word: str) -> str:
    return folded(word).strip()


class Highlighter:
    """Finds the terms of one query in texts of one language."""

    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._language = language
        self._terms = list(terms)
        self._starts = tuple(shared_start(term.words[0], language) for term in self._terms)

    def _matches_at(self, term: Term, words: Sequence[str], at: int) -> bool:
        if term.is_prefix and words[at].startswith(term.words[0]):
            return True
        found = words[at : at + len(term.words)]
        return len(found) == len(term.words) and all(
            stem(one, self._language) == stem(other, self._language)
            for one, other in zip(found, term.words, strict=True)
        )

    def passage(self, text: str) -> Passage:
        """The whole text with its matches."""
        if not self._terms or not text:
            return Passage(text)
        words = list(map(_folded_word, WORD.findall(text)))
        found = [
            (at, at + len(term.words) - 1)
            for at, word in enumerate(words)
            if word.startswith(self._starts)
            for term in self._terms
            if self._matches_at(term, words, at)
        ]
        places = [word.span() for word in WORD.finditer(text)] if found else []
        spans: list[Span] = []
        for first, last in found:
            start, end = places[first][0], places[last][1]
            if spans and not text[spans[-1][1] : start].strip():
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return Passage(text, tuple(spans))


def snippet(passage: Passage) -> Passage:
    """The few lines of a long passage in which most text matches."""
    text, matches = passage.text, passage.matches
    if len(text) <= SNIPPET_LENGTH:
        return passage

    def matched_after(start: int) -> int:
        near = {text[a:b].lower() for a, b in matches if start <= a and b <= start + SNIPPET_LENGTH}
        return sum(map(len, near))

    start = max([0, *(max(first - _LEAD_IN, 0) for first, _ in matches[:20])], key=matched_after)
    if start:
        start = text.find(" ", start - 1, start + _LEAD_IN) + 1 or start
    end = start + SNIPPET_LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - _LEAD_IN, end + 1), 0) or end
    before, after = "… " if start else "", " …" if end < len(text) else ""
    shift = len(before) - start
    inside = tuple((max(a, start) + shift, min(b, end) + shift) for a, b in matches if a < end and b > start)
    return Passage(before + text[start:end] + after, inside)
