"""A MARC record for a record that came in another format."""

import re
from datetime import date

from indexer.formats.marc.structure import DEFAULT_LEADER, TRANSCRIBED, Field, MarcRecord
from indexer.records import Record

_CONTROLS = re.compile("[\x00-\x1f]+")


def subfield_text(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def describe(record: Record) -> MarcRecord:
    """All that `marc.records` reads, but for the categories."""
    year = f"s{record.year:04}" if record.year and 0 < record.year < 10_000 else "nuuuu"
    fixed = f"{date.today():%y%m%d}{year}    xx {'|' * 17}{_language(record.language)} d"
    fields = [Field("001", subfield_text(record.id)), Field("008", fixed)]

    def add(tag: str, indicators: str, *subfields: tuple[str, str]) -> None:
        if filled := [(code, subfield_text(value)) for code, value in subfields if value]:
            fields.append(Field.of(tag, indicators, filled))

    add("020", "  ", ("a", record.isbn))
    add("024", "7 ", ("a", record.doi), ("2", record.doi and "doi"))
    fields.append(TRANSCRIBED)
    for author in record.authors[:1]:
        add("100", "1 ", ("a", author))
    add("245", "10" if record.authors else "00", ("a", record.title))
    add("264", " 1", ("b", record.publisher), ("c", str(record.year or "")))
    add("520", "3 ", ("a", record.abstract))
    for keyword in record.keywords:
        add("653", "  ", ("a", keyword))
    for author in record.authors[1:]:
        add("700", "1 ", ("a", author))
    add("773", "0 ", ("t", record.journal))
    add("856", "40", ("u", record.url))
    add("942", "  ", ("n", "1" if record.suppressed else ""))
    level = "a" if record.journal else "m"
    return MarcRecord(DEFAULT_LEADER[:7] + level + DEFAULT_LEADER[8:], fields)


def _language(code: str) -> str:
    from iso639 import Lang, is_language

    return (Lang(code).pt2b or Lang(code).pt3 or "und") if code and is_language(code) else "und"
