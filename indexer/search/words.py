"""The words of a text as the search analyzers see them, for work that is done outside the engine."""

from functools import lru_cache

import regex

from analyzers.terms import stems
from indexer.storage.searchable import UNSPACED, searchable_text, without_accents

_UNSPACED_LETTER = rf"[[{UNSPACED}]&&[\p{{L}}\p{{M}}\p{{N}}]]"
_SPACED_WORD = rf"(?:\b[A-Za-z](?:\+\+|#)|[[\p{{L}}\p{{M}}\p{{N}}\xad\u200c\u200d]--[{UNSPACED}]]+)"
WORD = regex.compile(f"{_UNSPACED_LETTER}|{_SPACED_WORD}", regex.VERSION1)
# Words that belong together: a run of a script without spaces (group 1), O'Brien or 4.12.
COMPOUND = regex.compile(f"({_UNSPACED_LETTER}+)|{_SPACED_WORD}(?:['’._]{_SPACED_WORD})*", regex.VERSION1)
# Letters that the engine folds although Unicode gives them no accent to remove.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_SPECIAL_LETTER = regex.compile(f"[{''.join(_PLAIN_LETTERS)}]")


def folded(text: str) -> str:
    """Text in lower case and without accents."""
    text = searchable_text(text).casefold()
    if text.isascii():
        return text
    return _SPECIAL_LETTER.sub(lambda letter: _PLAIN_LETTERS[letter[0]], without_accents(text))


def folded_words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(folded(text)))


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    """The stem of a folded word."""
    return stems([word], language)[0]


def shared_start(word: str, language: str) -> str:
    """What the forms of a folded word start with. A stemmer may rewrite the stem's last letter."""
    start = stem(word, language)
    while not word.startswith(start):
        start = start[:-1]
    return start[:-1] if len(start) > 3 else start
