"""What a MARC bibliographic record says, as a `Record`."""

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from indexer.errors import InputError
from indexer.formats.fields import year_in
from indexer.formats.marc import maker, provenance
from indexer.formats.marc.headings import (
    fields_by_people,
    selected_headings,
    text_of,
    whole_heading,
    without_punctuation,
)
from indexer.formats.marc.selection import HEADING_TAGS, Selection
from indexer.formats.marc.structure import LOCAL, TRANSCRIBED, Field, MarcRecord, sound_leader
from indexer.formats.sources import Entry, Source
from indexer.records import Deletion

_MAPPED_FIELD = re.compile(r"(\d{3})((?: ?\$?[a-z0-9])*)")
_LISTS = ("keywords", "authors", "categories")


def read_binary(source: Source) -> Iterator[Entry]:
    from indexer.formats.marc import binary

    return (to_entry(source, position, record) for position, record in binary.read(source))


def read_text(source: Source) -> Iterator[Entry]:
    return (to_entry(source, position, record) for position, record in maker.read(source))


def from_marc_json(source: Source, position: str, form: dict[str, Any]) -> Entry:
    """The record of a MARC-in-JSON object."""
    try:
        fields = [_json_field(*next(iter(field.items()))) for field in form["fields"]]
    except (AttributeError, KeyError, TypeError, StopIteration):
        return source.refusal(position, "its fields are not MARC-in-JSON")
    return to_entry(source, position, MarcRecord(sound_leader(str(form["leader"])), fields))


def _json_field(tag: str, value: Any) -> Field:
    if isinstance(value, str):
        return Field(tag, value)
    subfields = [pair for subfield in value["subfields"] for pair in subfield.items()]
    return Field.of(tag, (value.get("ind1") or " ") + (value.get("ind2") or " "), subfields)


def to_entry(source: Source, position: str, marc: MarcRecord | str, harvest_id: str = "") -> Entry:
    """`marc` may be the reason why there is no record. `harvest_id` is what its deletion will name."""
    if isinstance(marc, str):
        return source.refusal(position, marc)
    if marc.leader[6] == "z":
        return source.refusal(position, "it is an authority record; give its file as --vocabulary")
    mapped = {name: _mapped(marc, name, place) for name, place in source.options.mapping.items()}
    record_id = mapped.pop("id", "") or harvest_id or id_of(marc)
    if marc.leader[5] == "d":
        return Deletion(record_id)
    subjects = fields_by_people(marc)
    selection = Selection.parse(source.options.subjects)
    found = [] if "categories" in mapped else list(selected_headings(subjects, selection))
    uncontrolled = [] if "653" in selection.tags else [field for field in subjects if field.tag == "653"]
    trim = str if TRANSCRIBED in marc.fields else without_punctuation
    fields = _description(marc, trim) | {
        "id": record_id,
        "keywords": [trim(text_of(value)) for field in uncontrolled for value in field.values("a")],
        "categories": [heading.id for heading in found],
        "labels": {heading.id: heading.label for heading in found},
        "aliases": {heading.id: heading.alias for heading in found if heading.alias != heading.id},
        "headings": [whole_heading(field) for field in subjects if field.tag in HEADING_TAGS],
        "marc": maker.to_text(marc),
    }
    if marc.control("883"):
        fields |= _decisions(marc, subjects, selection, [heading.id for heading in found])
    return source.record(position, fields | mapped, {})


def _decisions(
    marc: MarcRecord, subjects: list[Field], selection: Selection, given: list[str]
) -> dict[str, Any]:
    """What catalogers decided, as an export noted it."""
    accepted: list[str] = []
    in_review = False
    for note in provenance.own_notes(marc, provenance.ACCEPTED):
        links = provenance.links_of([note])
        linked = [field for field in subjects if links & provenance.link_numbers(field, "p")]
        if found := [heading.id for heading in selected_headings(linked, selection)]:
            accepted += found
            in_review = in_review or provenance.has_ending(note, provenance.IN_REVIEW)
    rejected = [
        name.removeprefix(LOCAL)
        for note in provenance.own_notes(marc, provenance.BY_PERSON)
        if provenance.has_ending(note, provenance.REJECTED)
        for name in note.values("0")
    ]
    return {
        "categories": [name for name in given if name not in rejected],
        "accepted_categories": accepted,
        "rejected_categories": [name for name in given if name in rejected],
        "needs_review": in_review,
    }


def id_of(marc: MarcRecord) -> str:
    """The id that an export noted, else `(003)001`, else Koha's number, else a digest of the description."""
    for noted in marc.values("035", "a"):
        if noted.startswith(LOCAL):
            return noted.removeprefix(LOCAL)
    if number := marc.control("001").strip():
        agency = marc.control("003").strip()
        return f"({agency}){number}" if agency and not number.startswith("(") else number
    if (numbers := marc.values("999", "c")) and marc.values("999", "d") and numbers[0].isdecimal():
        return numbers[0]
    described = [field for field in marc.fields if not re.match("005|0[5-9]|6|883", field.tag)]
    return hashlib.blake2b(ascii(list(map(tuple, described))).encode(), digest_size=10).hexdigest()


def _description(marc: MarcRecord, trim: Callable[[str], str]) -> dict[str, Any]:
    by_tag: dict[str, list[Field]] = {}
    for field in marc.fields:
        by_tag.setdefault(field.tag, []).append(field)

    def values(tag: str, codes: str) -> list[str]:
        return [value for field in by_tag.get(tag, ()) for value in field.values(codes)]

    def plain(parts: list[str]) -> str:
        return trim(text_of(" ".join(parts)))

    fixed = marc.control("008")
    published = [field for field in by_tag.get("264", ()) if field.indicators[1] == "1"] + by_tag.get(
        "260", []
    )
    dates = [fixed[7:11], *(date for field in published for date in field.values("c")), *values("264", "c")]
    names = (field for tag in ("100", "110", "111", "700", "710", "711") for field in by_tag.get(tag, ()))
    return {
        "title": plain([_title(by_tag.get("245", []))]),
        "abstract": text_of(" ".join(values("520", "ab"))),
        "authors": [plain(name.values("a" if name.tag[1] == "0" else "ab")) for name in names],
        "year": next(filter(None, map(year_in, dates)), None),
        "language": _language([fixed[35:38], *(code[:3] for code in values("041", "a"))]),
        "publisher": plain([name for field in published for name in field.values("b")][:1]),
        "journal": plain(values("773", "t")[:1]),
        "url": next(iter(values("856", "u")), ""),
        "isbn": next((number.split()[0] for number in values("020", "a") if number.strip()), ""),
        "doi": next((plain(f.values("a")) for f in by_tag.get("024", ()) if f.values("2") == ["doi"]), ""),
        "suppressed": "1" in values("942", "n"),  # Koha's
    }


def _title(fields: list[Field]) -> str:
    title = ""
    for code, value in (subfield for field in fields for subfield in field.subfields):
        if code == "h":
            title += value.rpartition("]")[2]  # the mark that leads to the next part
        elif code in "abnp" or (code == "k" and not title):
            unmarked = code == "b" and title and title.rstrip()[-1:] not in ":;=.,/?!"
            title += (" : " if unmarked else " ") + text_of(value)
    return title


def _language(codes: list[str]) -> str:
    from analyzers.languages import language_code

    return next(filter(None, map(language_code, codes)), "")


def _mapped(marc: MarcRecord, name: str, place: str) -> Any:
    """The value that `--map name=035$a` chooses."""
    values: list[str] = []
    for part in filter(None, place.split("+")):
        found = _MAPPED_FIELD.fullmatch(part.strip())
        if not found:
            raise InputError(f"--map {name}={place} names no MARC field. Write it as in {name}=500a.")
        for field in marc.tagged(found[1]):
            values += [field.data] if field.is_control else [" ".join(field.values(found[2] or "a"))]
    values = list(filter(None, map(text_of, values)))
    if name in _LISTS:
        return list(map(without_punctuation, values))
    return " ".join(values if name == "abstract" else values[:1])
