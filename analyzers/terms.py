"""Split, fold and stem text into terms."""

import re
import unicodedata
from collections.abc import Sequence

import regex
import Stemmer

WORD_PATTERN = r"[\p{L}\p{M}\p{N}]{1,64}"
LETTERS_PATTERN = r"[\p{L}\p{M}]{1,64}"

SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali",
    "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish", "ta": "tamil",
    "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"[[{_UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{M}}]]+", regex.VERSION1)
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u1fff\u2e80-\U0010ffff]+")  # far faster to find
_WORD_OR_LINE_END = {
    True: regex.compile(WORD_PATTERN + r"|\n"),
    False: regex.compile(LETTERS_PATTERN + r"|\n"),
}
LINE_END = "\n"


def _character_pairs(run: "regex.Match[str]") -> str:
    text = run[0]
    return " " + " ".join(text[at : at + 2] for at in range(max(len(text) - 1, 1))) + " "


def words_and_line_ends(text: str, digits: bool = True) -> list[str]:
    """The words of a text as it spells them, and its line ends.

    Scripts without spaces give overlapping pairs of characters.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xad", "")
        text = _MAY_BE_UNSPACED.sub(lambda run: _UNSPACED_RUN.sub(_character_pairs, run[0]), text)
    found: list[str] = _WORD_OR_LINE_END[digits].findall(text)
    return found


def spellings(text: str, digits: bool = True) -> list[str]:
    """The words of a text as it spells them."""
    return words_and_line_ends(text.replace(LINE_END, " "), digits)


def fold(text: str) -> str:
    """Lower case as the engine does it: letter by letter, so İ gives i and Σ never gives ς."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").replace("Σ", "σ").lower()


def words(text: str, digits: bool = True) -> list[str]:
    """The lower-case words of a text, in order."""
    return spellings(fold(text), digits)


def stems(distinct_words: Sequence[str], language: str) -> list[str]:
    """Each word's Snowball stem, or the word itself in a language with no stemmer."""
    if language not in SNOWBALL:
        return list(distinct_words)
    stemmed: list[str] = Stemmer.Stemmer(SNOWBALL[language], 0).stemWords(distinct_words)
    return stemmed
