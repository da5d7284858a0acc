"""Subject headings and class numbers as categories, and who made them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.formats.fields import clean
from indexer.formats.marc.marc8 import without_escapes
from indexer.formats.marc.provenance import link_numbers, machine_links
from indexer.formats.marc.selection import Selection, is_class_tag
from indexer.formats.marc.structure import LOCAL, Field, MarcRecord
from indexer.identifiers import authority_of, canonical_id

THESAURI = {"0": "lcsh", "1": "lcshac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}
"""By the second indicator."""
SUBDIVISIONS = "vxyz"

_CHAIN_TAGS = {"s": "650", "g": "651", "p": "600", "b": "610", "f": "611", "u": "630"}
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x98\x9c\ufe21\ufe23]|<<|>>")
_ABBREVIATED = re.compile(
    r"(?:\.\w|\. \w|\.\.|\b(?:etc|Inc|Co|Corp|Ltd|Dept|Bros|Jr|Sr|St|cent|Calif|Mass|Wash))\.$"
)
_MACHINE = re.compile(
    r"(?:\(\w+\) ?)?(?:AI|KI)$|\b(?:annif|finto ai|machine|maschinell|automat|artificial intell)",
    re.IGNORECASE,
)
_DEWEY = re.compile(r"[A-Za-z\[ ]{0,3}(\d{3})(?:\.(\d+))?(?!\d)")
_LC_CLASS = re.compile(r"([A-Z]{1,3}) ?(\d*)")


class Heading(NamedTuple):
    """A category as one field names it."""

    id: str
    label: str
    alias: str
    """The id that it has where no authority number is given."""
    field: Field
    """The field without its links, and without subdivisions where those are not part of the category."""


def text_of(value: str) -> str:
    """A subfield as plain text: without sorting marks, and with the halves of a double accent made one."""
    return clean(
        _NOT_TEXT.sub("", without_escapes(value)).replace("\ufe20", "\u0361").replace("\ufe22", "\u0360")
    )


def without_punctuation(text: str) -> str:
    """The text without the mark that closes a field, unless it is the full stop of an abbreviation."""
    text = text.rstrip(" /:;=,")
    if not text.endswith(".") or _ABBREVIATED.search(text[-8:]) or ("," in text and text[-3:-2] == " "):
        return text
    return text[:-1].rstrip()


def fields_by_people(record: MarcRecord) -> list[Field]:
    """The subject and class fields, but for those that a machine made and nobody accepted."""
    by_machine = machine_links(record)
    return [
        field
        for field in record.fields
        if field.tag[0] in "069"
        and field.tag >= "050"
        and not (by_machine and by_machine & link_numbers(field, "p"))
        and not ("\x1f7" in field.data and any(map(_MACHINE.search, field.values("7"))))
    ]


def selected_headings(fields: list[Field], selection: Selection) -> Iterator[Heading]:
    for field in fields:
        chosen = field.tag in selection.tags
        if field.tag == "689":
            field = _from_chain(field)
            chosen = chosen or field.tag in selection.tags
        elif field.tag == "650" and "653" in selection.tags:
            chosen = chosen or LOCAL in field.data  # where a keyword was assigned as a category
        if chosen and selection.thesaurus in ("", thesaurus_of(field)):
            yield from headings_of(field, selection)


def headings_of(field: Field, selection: Selection) -> Iterator[Heading]:
    local = [value.removeprefix(LOCAL) for value in field.values("0") if value.startswith(LOCAL)]
    if is_class_tag(field.tag) or field.tag == "653":
        scheme = "" if selection.thesaurus or field.tag != "084" else thesaurus_of(field)
        kept = [(code, value) for code, value in field.subfields if code == "2"]
        for value in field.values("a"):
            if name := _name_in(field.tag, text_of(value), selection.depth):
                plain = f"{scheme}:{name}" if scheme else name
                bare = Field.of(field.tag, field.indicators, [("a", name), *kept])
                yield Heading(local[0] if local else plain, name, plain, bare)
        return
    subfields = [(code, value) for code, value in field.subfields if code not in "6789"]
    first = next((at for at, (code, _) in enumerate(subfields) if code in SUBDIVISIONS), None)
    if first is not None:
        # A number after the subdivisions may stand for the whole string, and one before them does not.
        main, rest = subfields[:first], subfields[first:]
        if not selection.subdivisions:
            subfields = main + [part for part in rest if part[0] == "2"]
        elif any(code == "0" for code, _ in main):
            subfields = [part for part in subfields if part[0] != "0"]
    bare = Field.of(field.tag, field.indicators, subfields)
    thesaurus, label = thesaurus_of(field), whole_heading(bare)
    plain = label if thesaurus in ("", "lcsh") else f"{thesaurus}:{label}"
    number = local[0] if local else _authority_number(bare.values("0"))
    if label or number:
        yield Heading(number or plain, label, plain if label else "", bare)


def whole_heading(field: Field) -> str:
    """The heading with its subdivisions, as `Main--Subdivision`."""
    parts = [""]
    relator = "j" if field.tag[1:] == "11" else "e"
    for code, value in field.subfields:
        if code in SUBDIVISIONS:
            parts.append(value)
        elif code == "g":
            parts[-1] += f" ({value})"
        elif code.islower() and code not in "hiuw" and code != relator:
            parts[-1] += f" {value}"
    return "--".join(filter(None, (without_punctuation(text_of(part)) for part in parts)))


def thesaurus_of(field: Field) -> str:
    indicator = field.indicators[1]
    if indicator in THESAURI and field.tag[0] == "6" and field.tag < "690" and field.tag != "653":
        return THESAURI[indicator]
    named = next(iter(field.values("2")), "").strip(" .").lower()
    return named or next(filter(None, (authority_of(value.strip())[0] for value in field.values("0"))), "")


def _from_chain(field: Field) -> Field:
    """A member of a German subject chain as the 6XX field that says the same."""
    kind = next(iter(field.values("D")), "")
    subfields = [(code, value) for code, value in field.subfields if code not in "AD25"]
    return Field.of(_CHAIN_TAGS.get(kind, "689"), " 7", [*subfields, ("2", "gnd")])


def _authority_number(numbers: list[str]) -> str:
    """The best of a field's `$0`: that of a known authority, else a URI, else `(agency)number`."""
    # The marks of "(uri) http://..." and of a closing full stop are not part of a number.
    numbers = [number.removeprefix("(uri)").strip(" .") for number in numbers]
    best = max(numbers, key=lambda n: (bool(authority_of(n)[0]), "://" in n), default="")
    return canonical_id(best)


def _name_in(tag: str, value: str, depth: int) -> str:
    """The keyword, or the class number cut to its depth; empty if the value is none."""
    if tag == "653":
        return without_punctuation(value)
    if tag in ("082", "083", "092"):
        found = _DEWEY.match(re.sub("[/'′]", "", value))
        if not found or value.endswith(" s"):  # the number of the series
            return ""
        digits = (found[1] + (found[2] or ""))[: depth or None].ljust(3, "0")
        return f"{digits[:3]}.{digits[3:]}".rstrip("0").rstrip(".")
    if tag in ("050", "090"):
        found = _LC_CLASS.match(value)
        if not found or not (found[2] or found[0] == value):  # such as "IN PROCESS"
            return ""
        return {0: value, 1: value[0], 2: found[1]}.get(depth, found[1] + found[2])
    cut = re.match(rf"(?:\W*\w){{1,{depth}}}", value) if depth else None
    return cut[0] if cut else value
