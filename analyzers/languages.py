"""Language codes, and the language of a text."""

from collections.abc import Sequence
from functools import lru_cache

import pycld2
import regex

_NO_LANGUAGE = {"und", "mul", "zxx", "mis", "un", "xx", "xxx"}
_RENAMED = {"iw": "he", "jw": "jv", "in": "id", "ji": "yi", "nb": "no", "nn": "no"}
_NOT_TEXT = regex.compile(r"\p{C}+")  # the detector refuses control characters
_ENOUGH_CHARACTERS = 2000


@lru_cache(maxsize=1024)
def language_code(spelling: str) -> str:
    """The ISO 639-1 code (else 639-3) for `ger`, `deu`, `de_AT` or `German`; empty if it names none."""
    code = spelling.strip().lower().replace("_", "-").partition("-")[0]
    if not code or code in _NO_LANGUAGE:
        return ""
    if not (len(code) == 2 and code.isascii() and code.isalpha()):
        import iso639  # its tables are slow to load, and most sources use two letters

        known = next(filter(iso639.is_language, (code, spelling.strip().title())), None)
        if known is None:
            return ""
        language = iso639.Lang(known)
        code = language.pt1 or language.pt3
    return _RENAMED.get(code, code)


def language_shares(text: str, guess: bool = False) -> dict[str, float]:
    """The share of the text in each language found, largest first.

    A text too short to be sure of has none, unless `guess` is set.
    """
    sample = _NOT_TEXT.sub(" ", text[:_ENOUGH_CHARACTERS])
    reliable, _, found = pycld2.detect(sample, isPlainText=True, bestEffort=guess)
    shares = ((language_code(code), percent / 100) for _, code, percent, _ in found if reliable or guess)
    return {code: share for code, share in shares if code and share}


def detect_language(text: str, likely: Sequence[str] = ()) -> str:
    """The text's language. Where it is unclear, the best guess among `likely`, else the first of those."""
    sure = language_shares(text)
    if sure:
        return next(iter(sure))
    guesses = language_shares(text, guess=True) if len(likely) > 1 else {}
    return next((code for code in guesses if code in likely), likely[0] if likely else "")
