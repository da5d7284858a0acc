"""The fields of the records index that patrons search, and how text is prepared for them.

Each piece of text is analyzed once, in its own language's field, with no word dropped. Only the title is
analyzed a second time, without stemming, for spelling suggestions and to rank exact titles first.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from indexer.identifiers import bare_doi
from indexer.records import Record, texts_in

PLAIN = "plain"
"""The field and analyzer of languages that the engine cannot stem."""

# Only stemmers that OpenSearch 2 and Elasticsearch 7.10 have too. The light ones are faster and more precise.
STEMMERS = {
    "ar": "arabic", "bg": "bulgarian", "bn": "bengali", "ca": "catalan", "cs": "czech", "da": "danish",
    "de": "light_german", "el": "greek", "en": "porter2", "es": "light_spanish", "et": "estonian",
    "eu": "basque", "fi": "finnish", "fr": "light_french", "ga": "irish", "gl": "galician", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "light_italian", "lt": "lithuanian",
    "lv": "latvian", "nl": "dutch", "no": "norwegian", "pt": "light_portuguese", "ro": "romanian",
    "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a word's end is not marked by a space.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"  # noqa: E501
# Accents (й is a letter of its own), Hebrew and Arabic vowel points, and invisible characters.
_IGNORED = re.compile(
    "(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f\ufe20-\ufe2f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0655\u0640"
    "\u02b9-\u02bf\xad\x98\x9c\u200b-\u200f\u202a-\u202e\u2060\ufeff]"
)
_BEYOND_THE_ENGINE = re.compile("[^\t-~À-ſ‐-‟§«»°€]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_LANGUAGE_NAME = re.compile(r"\b([A-Za-z])(\+\+|#)")
_ISBN = re.compile(r"(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9Xx]")
_LEADING_SIGNS = re.compile(r"^[\W_]+")
_ARTICLES = {
    "de": ("der ", "die ", "das ", "ein ", "eine "),
    "en": ("the ", "a ", "an "),
    "es": ("el ", "la ", "los ", "las "),
    "fr": ("le ", "la ", "les ", "l'", "l’", "un ", "une "),
    "it": ("il ", "lo ", "la ", "gli ", "le ", "l'", "l’"),
    "nl": ("de ", "het ", "een "),
}
_SORT_KEY_LENGTH = 60


def without_accents(text: str) -> str:
    """Text with no accents, ligatures, full-width forms or invisible characters."""
    return unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text)))


def searchable_text(text: str) -> str:
    """Text as the analyzers expect it, in records and in queries alike.

    The engine folds case and Latin accents. This does what needs its ICU plugin, and makes each character
    of a script without spaces a word, so that a phrase query finds any part of a sentence.
    """
    if "++" in text or "#" in text:
        text = _LANGUAGE_NAME.sub(lambda name: name[1] + ("sharp" if name[2] == "#" else "plusplus"), text)
    if text.isascii() or not _BEYOND_THE_ENGINE.search(text):
        return text
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", without_accents(text.replace("™", " ")))


def language_field(language: str) -> str:
    """The object under `search` that holds a language's `title`, `abstract` and `subjects`."""
    return language if language in STEMMERS else PLAIN


def identifiers(text: str) -> list[str]:
    """The ISBNs in a text, each as 12 digits without the check digit, so both lengths match. Else its DOI."""
    bare = bare_doi(text.strip())
    if bare.startswith("10.") and "/" in bare:
        return [bare.lower()]
    numbers = (re.sub("[- ]", "", number) for number in _ISBN.findall(text))
    return [("978" + number)[-13:-1] for number in numbers]


def public_values(record: Record, public_fields: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The values of those of the source's other fields that the library has made public."""
    values = {name: tuple(texts_in(record.extra.get(name))) for name in public_fields}
    return {name: texts for name, texts in values.items() if texts}


def other_text(record: Record, public_fields: Sequence[str]) -> list[str]:
    """The value of `search.other`: publisher, journal, year and the public fields."""
    texts = [record.publisher, record.journal, str(record.year or "")]
    for values in public_values(record, public_fields).values():
        texts.extend(values)
    return [searchable_text(text) for text in texts if text]


def _sort_key(text: str, language: str = "") -> str:
    key = _LEADING_SIGNS.sub("", text[: 2 * _SORT_KEY_LENGTH].lower())
    article = next((article for article in _ARTICLES.get(language, ()) if key.startswith(article)), "")
    return key[len(article) :][:_SORT_KEY_LENGTH]


def search_fields(record: Record, public_fields: Sequence[str] = ()) -> dict[str, Any]:
    """The value of a record's `search` field. It does not depend on the record's categories."""
    title = searchable_text(record.title)
    fields = {
        language_field(record.language): {
            "title": title,
            "abstract": searchable_text(record.abstract),
            "subjects": [searchable_text(subject) for subject in (*record.keywords, *record.headings)],
        },
        "authors": [searchable_text(author) for author in record.authors],
        "other": other_text(record, public_fields),
        "identifiers": [key for text in (record.isbn, record.doi) if text for key in identifiers(text)],
        "title_sort": _sort_key(title, record.language),
        "author_sort": record.authors and _sort_key(searchable_text(record.authors[0])),
    }
    return {name: value for name, value in fields.items() if value}


def _analyzer(*filters: str) -> dict[str, Any]:
    return {"tokenizer": "search_words", "filter": ["search_lowercase", "asciifolding", *filters]}


def _language_mapping(language: str) -> dict[str, Any]:
    text = {"type": "text", "analyzer": f"search_{language}"}
    return {"properties": {"title": {**text, "copy_to": "search.exact"}, "abstract": text, "subjects": text}}


ANALYSIS: dict[str, Any] = {
    "tokenizer": {
        "search_words": {"type": "char_group", "tokenize_on_chars": ["whitespace", "punctuation", "symbol"]}
    },
    "filter": {
        # The Greek variant is the ordinary one, and also equates the two forms of sigma.
        "search_lowercase": {"type": "lowercase", "language": "greek"},
        **{f"search_stem_{code}": {"type": "stemmer", "language": name} for code, name in STEMMERS.items()},
    },
    "analyzer": {
        f"search_{PLAIN}": _analyzer(),
        **{f"search_{code}": _analyzer(f"search_stem_{code}") for code in STEMMERS},
        "search_de": _analyzer("german_normalization", "search_stem_de"),
    },
    "normalizer": {"search_sort": {"type": "custom", "filter": ["asciifolding"]}},
}
"""The records index's `settings.analysis`."""

_PLAIN_TEXT = {"type": "text", "analyzer": f"search_{PLAIN}"}
_SORT_KEY = {"type": "keyword", "index": False, "normalizer": "search_sort"}

SEARCH_MAPPING: dict[str, Any] = {
    "properties": {
        **{language: _language_mapping(language) for language in (PLAIN, *STEMMERS)},
        "exact": _PLAIN_TEXT,
        "authors": _PLAIN_TEXT,
        "other": _PLAIN_TEXT,
        "identifiers": {"type": "keyword", "doc_values": False, "ignore_above": 300},
        "categories": {"type": "keyword"},
        "title_sort": _SORT_KEY,
        "author_sort": _SORT_KEY,
    }
}
"""The mapping of `search`. People's and machine categories reach `search.categories` by `copy_to`."""
