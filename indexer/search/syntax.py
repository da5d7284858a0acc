"""What a patron typed, as a tree of terms. The engine's own query syntax is never used.

query  = all ("OR" all)*
all    = single ("AND"? single)*
single = "NOT"? ("(" query ")" | '"' words '"' | word | word "*")
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from indexer.search.words import COMPOUND, folded_words

MAX_NESTING = 8
_OPERATORS = {"AND", "OR", "NOT"}
_QUOTES = '"“”„«»'
_TOKEN = re.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]|[(){_QUOTES}]|[^\s(){_QUOTES}]+")
_LONGEST_UNSPACED_WORD = 4
_SHORTEST_PREFIX = 2


@dataclass(frozen=True, slots=True)
class Term:
    """A word, a phrase, or the start of a word."""

    text: str
    words: tuple[str, ...]
    """Folded."""
    is_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    """At least `needed` of the parts: all for AND, one for OR."""

    parts: tuple["Node", ...]
    needed: int


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"


Node = Term | Group | Not


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    root: Node
    has_operators: bool = False
    notice: str = ""


class _SyntaxError(Exception):
    pass


def all_of(parts: list[Node]) -> Node:
    """The parts joined by AND, as one flat group without repeats."""
    flat: dict[Node, None] = {}
    for part in parts:
        is_and = isinstance(part, Group) and part.needed == len(part.parts)
        flat.update(dict.fromkeys(part.parts if is_and and isinstance(part, Group) else [part]))
    return next(iter(flat)) if len(flat) == 1 else Group(tuple(flat), len(flat))


NOTHING = all_of([])
"""The parse of a text with no words."""


def term(text: str, is_prefix: bool = False) -> Node:
    """A text's words as one phrase."""
    words = folded_words(text)
    is_prefix = is_prefix and len(words) == 1 and len(words[0]) >= _SHORTEST_PREFIX
    return Term(text, words, is_prefix) if words else NOTHING


def _plain(text: str) -> Node:
    parts: list[Node] = []
    for compound in COMPOUND.finditer(text):
        if len(compound[1] or "") > _LONGEST_UNSPACED_WORD:
            # This may be several words, with others between them in the record, so most pairs will do.
            pairs = tuple(term(first + second) for first, second in pairwise(compound[0]))
            parts.append(Group(pairs, len(pairs) * 7 // 10))
        else:
            parts.append(term(compound[0], is_prefix=text.startswith("*", compound.end())))
    return all_of(parts)


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._rest = tokens[::-1]

    def _take(self, token: str) -> bool:
        return self._rest[-1:] == [token] and bool(self._rest.pop())

    def whole(self) -> Node:
        root = self._query(0)
        if self._rest:
            raise _SyntaxError("A bracket is closed but never opened")
        return root

    def _query(self, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise _SyntaxError(f"Brackets are nested more than {MAX_NESTING} deep")
        choices = [self._all(depth)]
        while self._take("OR"):
            choices.append(self._all(depth))
        real = tuple(choice for choice in choices if choice != NOTHING)
        return Group(real, 1) if len(real) > 1 else all_of(list(real))

    def _all(self, depth: int) -> Node:
        parts = [self._single(depth)]
        while self._rest and self._rest[-1] not in ("OR", ")"):
            self._take("AND")
            parts.append(self._single(depth))
        return all_of(parts)

    def _single(self, depth: int) -> Node:
        negated = self._take("NOT")
        if not self._rest or self._rest[-1] in (*_OPERATORS, ")"):
            raise _SyntaxError("AND, OR, NOT or a bracket has no word beside it")
        token = self._rest.pop()
        if token == "(":
            node = self._query(depth + 1)
            if not self._take(")"):
                raise _SyntaxError("A bracket is opened but never closed")
        elif token in _QUOTES:
            raise _SyntaxError("A quotation mark has no partner")
        elif token[0] in _QUOTES:
            node = term(token[1:-1])
        else:
            node = _plain(token)
        return Not(node) if negated and node != NOTHING else node


def parse(text: str) -> ParsedQuery:
    """Parse any text. One that breaks the syntax is taken as plain words, with a notice."""
    text = unicodedata.normalize("NFC", text)
    tokens = _TOKEN.findall(text)
    if not tokens:
        return ParsedQuery(NOTHING)
    has_operators = not _OPERATORS.isdisjoint(tokens)
    try:
        return ParsedQuery(_Parser(tokens).whole(), has_operators)
    except _SyntaxError as error:
        words = _plain(" ".join(token for token in tokens if token not in _OPERATORS))
        notice = f"{error}, so the words were searched without operators."
        return ParsedQuery(_plain(text) if words == NOTHING else words, has_operators, notice)


def terms(node: Node, wanted_only: bool = False) -> Iterator[Term]:
    """The tree's terms. With `wanted_only`, not those under NOT."""
    if isinstance(node, Term):
        yield node
    elif isinstance(node, Group):
        for part in node.parts:
            yield from terms(part, wanted_only)
    elif not wanted_only:
        yield from terms(node.part)


def shortened(node: Node, most_terms: int) -> Node | None:
    """A tree that finds all that this one does with fewer terms, or None if there is none.

    Long words are kept, being the rarest: a few of them identify a pasted title.
    """
    size = sum(1 for _ in terms(node))
    if size <= most_terms:
        return node
    if not isinstance(node, Group):
        return None
    longest = sorted(node.parts, key=lambda part: -len(part.text) if isinstance(part, Term) else 0)
    if node.needed < len(node.parts):
        needed = node.needed - (size - most_terms)
        flat = size == len(node.parts)
        return Group(tuple(longest[:most_terms]), max(needed, 1)) if flat and node.needed > 1 else None
    kept: list[Node] = []
    for part in longest:
        short = shortened(part, most_terms)
        if short is not None and most_terms:
            kept.append(short)
            most_terms -= sum(1 for _ in terms(short))
    return all_of(kept) if kept else None
