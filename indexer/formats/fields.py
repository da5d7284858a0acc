"""Loosely typed field values to a checked `Record`. Every reader ends here."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from unicodedata import normalize

import msgspec

from indexer.errors import InputError
from indexer.formats import limits
from indexer.identifiers import bare_doi, without_brackets
from indexer.records import MachineCategory, Record

_YEAR = re.compile(r"(?<!\d)(1\d{3}|2[01]\d\d)(?:[01]\d[0-3]\d\d*)?(?!\d)")
_GROUPED_YEAR = re.compile(r"([12])[,.' \xa0\u202f](\d{3})(?:[.,]0+)?")
_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "on", "ja", "wahr", "oui", "vrai", "suppressed", "hidden"}
NO_WORDS = {"", "false", "f", "no", "n", "0", "0.0", "off", "nein", "falsch", "non", "faux"}
_DAY_NUMBERS = range(22_000, 60_000)  # a spreadsheet's dates from 1960 on, where it has lost their format
_TITLE_LENGTH = 300
_encode = msgspec.json.Encoder().encode


def make_record(
    fields: Mapping[str, Any], extra: Mapping[str, Any], source: str = "", position: str = ""
) -> Record:
    """A record from values named as `Record`'s fields. An `InputError` gives the reason for refusing it.

    `subtitle` continues the title. `text` is the title if it is short and there is none, else the abstract.
    """
    get = fields.get
    title, abstract = _text(get("title"), "title"), _text(get("abstract"), "abstract")
    if subtitle := _text(get("subtitle"), "subtitle"):
        title = f"{title.rstrip(' :')} : {subtitle}" if title else subtitle
    if (text := _text(get("text"), "text")) and not abstract:
        title, abstract = (title, text) if title or len(text) > _TITLE_LENGTH else (text, "")
    limits.check_nesting(extra.values())
    record = Record(
        id=_text(get("id"), "id"),
        title=title,
        abstract=abstract,
        keywords=_names(get("keywords"), "keywords"),
        authors=_names(get("authors"), "authors"),
        year=year_in(get("year")),
        language=_language(_text(get("language"), "language")),
        publisher=_text(get("publisher"), "publisher"),
        journal=_text(get("journal"), "journal"),
        url=_text(get("url"), "url"),
        isbn=_text(get("isbn"), "isbn"),
        doi=bare_doi(_text(get("doi"), "doi")),
        suppressed=_flag(get("suppressed"), "suppressed"),
        categories=_categories(get("categories")),
        machine_categories=_machine_categories(get("machine_categories")),
        accepted_categories=_names(get("accepted_categories"), "accepted_categories"),
        rejected_categories=_names(get("rejected_categories"), "rejected_categories"),
        needs_review=_flag(get("needs_review"), "needs_review"),
        headings=_names(get("headings"), "headings"),
        labels=_by_category(get("labels"), "category_labels"),
        aliases=_by_category(get("aliases"), "category_aliases"),
        extra=extra,
        marc=get("marc") or "",
        source=source.encode(errors="replace").decode(),
        position=position,
    )
    if not (record.title or record.abstract or record.keywords):
        raise InputError("it has no title, abstract or keywords")
    _check_text(record)
    return record if record.id else replace(record, id=derived_id(record))


def clean(name: str) -> str:
    """A name or title on one line, with its letters composed, so that equal ones compare equal."""
    return normalize("NFC", " ".join(name.split()))


def year_in(value: object) -> int | None:
    """The year in a number or in a date of any spelling, such as `c1999.` or `12/03/1999`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 3000:
        return int(value) or None
    text = normalize("NFKC", str(value or "")).strip()
    if text.isdecimal() and len(text) == 3:
        return int(text) or None
    if text.isdecimal() and len(text) == 5 and int(text) in _DAY_NUMBERS:
        return (date(1899, 12, 30) + timedelta(int(text))).year
    if grouped := _GROUPED_YEAR.fullmatch(text):
        text = grouped[1] + grouped[2]
    found = _YEAR.search(text)
    return int(found[1]) if found else None


def _text(value: object, name: str) -> str:
    if isinstance(value, str):
        return normalize("NFC", value).strip()
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f'its "{name}" is not text')
    return str(value).removesuffix(".0") if name == "id" else str(value)


def _names(values: object, name: str) -> tuple[str, ...]:
    if values is None:
        return ()
    listed = values if isinstance(values, list | tuple) else [values]
    return tuple(dict.fromkeys(filter(None, [" ".join(_text(value, name).split()) for value in listed])))


def _categories(values: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(without_brackets, _names(values, "categories"))))


def _by_category(values: object, name: str) -> dict[str, str]:
    if not values:
        return {}
    if not isinstance(values, Mapping):
        raise InputError(f'its "{name}" is not an object')
    return {clean(key): clean(_text(value, name)) for key, value in values.items() if value}


def _language(spelling: str) -> str:
    if not spelling:
        return ""
    from analyzers.languages import language_code

    return language_code(normalize("NFKC", spelling).rstrip("."))


def _flag(value: object, name: str) -> bool:
    word = "" if value is None else str(value).strip().lower()
    if word not in _YES and word not in NO_WORDS:
        raise InputError(f'its "{name}" is "{word[:40]}", and must be true or false')
    return word in _YES


def _machine_categories(values: object) -> tuple[MachineCategory, ...]:
    try:
        return msgspec.convert(values, tuple[MachineCategory, ...]) if values else ()
    except msgspec.ValidationError:
        raise InputError('each of its "machine_categories" needs an id, a label and a confidence') from None


def _check_text(record: Record) -> None:
    try:
        encoded = _encode(record)
    except UnicodeEncodeError:
        raise InputError("it holds bytes that are not text in the file's encoding (see --encoding)") from None
    if len(encoded) > limits.RECORD_SIZE and len(encoded.decode()) > limits.RECORD_SIZE:
        raise InputError(limits.TOO_LONG)


def derived_id(record: Record) -> str:
    """A digest of all but the categories. Stored records depend on it: it must never change."""
    described = (
        *(record.title, record.abstract, record.keywords, record.authors, record.year, record.language),
        *(record.publisher, record.journal, record.url, record.isbn, record.doi, record.suppressed),
        record.extra,
    )
    return hashlib.blake2b(msgspec.json.encode(described, order="sorted"), digest_size=10).hexdigest()
