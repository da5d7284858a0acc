"""MARCMaker text, as MarcEdit saves it in `.mrk` files. Records keep their MARC in this form."""

import re
from collections.abc import Iterator
from html.entities import html5

from indexer.formats import limits
from indexer.formats.marc.structure import SUBFIELD, Field, MarcRecord, sound_leader
from indexer.formats.sources import Source

_ESCAPES = {"$": "{dollar}", "\\": "{bsol}", "{": "{lcub}", "}": "{rcub}", "\n": "{0A}", "\r": "{0D}"}
_TO_ESCAPE = re.compile(r"[$\\{}\n\r]")
_LINE = re.compile(r"=(\w{3})(?:\s\s(.*))?", re.DOTALL)
_WRAPPED = re.compile(r"\n(?!=\w{3}(?:\s\s|$))")
_MNEMONIC = re.compile(r"\{(\w{2,8})\}([^\W\d]?)")
# As in MARC-8, these stand before their letter.
_ACCENTS = {
    "grave": "\u0300", "acute": "\u0301", "circ": "\u0302", "tilde": "\u0303", "macr": "\u0304",
    "breve": "\u0306", "dot": "\u0307", "uml": "\u0308", "ring": "\u030a", "dblac": "\u030b",
    "caron": "\u030c", "dotb": "\u0323", "cedil": "\u0327", "ogon": "\u0328",
}  # fmt: skip


def to_text(record: MarcRecord) -> str:
    text = "\x1e".join([f"=LDR  {record.leader}", *[f"={tag}  {data}" for tag, data in record.fields]])
    return _TO_ESCAPE.sub(lambda found: _ESCAPES[found[0]], text).replace(SUBFIELD, "$").replace("\x1e", "\n")


def from_text(text: str) -> MarcRecord:
    leader = ""
    fields: list[Field] = []
    for found in filter(None, map(_LINE.fullmatch, _WRAPPED.sub(" ", text).split("\n"))):
        if found[1] in ("LDR", "000"):
            leader = _data(found[2] or "")
        else:
            fields.append(Field(found[1], _data(found[2] or "")))
    return MarcRecord(sound_leader(leader), fields)


def read(source: Source) -> Iterator[tuple[str, MarcRecord | str]]:
    for position, lines in source.blocks(lambda line: line.startswith(("=LDR", "=000"))):
        yield position, limits.TOO_LONG if lines is None else from_text("\n".join(lines))


def _data(text: str) -> str:
    before, mark, subfields = text.partition("$")
    data = (before.replace("\\", " ") + mark + subfields).replace("$", SUBFIELD)
    return _MNEMONIC.sub(_character, data) if "{" in data else data


def _character(found: re.Match[str]) -> str:
    name, letter = found.groups()
    if name in _ACCENTS:
        return letter + _ACCENTS[name]
    if name in ("0A", "0D"):
        return chr(int(name, 16)) + letter
    return html5.get(f"{name};", f"{{{name}}}") + letter
