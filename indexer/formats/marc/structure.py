"""A MARC record as a leader and a list of fields, which are kept exactly as they came."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

SUBFIELD = "\x1f"
DEFAULT_LEADER = "00000nam a2200000 c 4500"
LOCAL = "(catalogist)"
"""Stands before an id of the library's own, in a subfield that takes `(agency)number`."""


class Field(NamedTuple):
    """`data` is a control field's text, or two indicators and then each subfield after `SUBFIELD`."""

    tag: str
    data: str

    @classmethod
    def of(cls, tag: str, indicators: str, subfields: Iterable[tuple[str, str]]) -> "Field":
        return cls(tag, indicators + "".join(SUBFIELD + code + value for code, value in subfields))

    @property
    def is_control(self) -> bool:
        return self.tag.startswith("00") or SUBFIELD not in self.data

    @property
    def indicators(self) -> str:
        return self.data.partition(SUBFIELD)[0].ljust(2)[:2]

    @property
    def subfields(self) -> list[tuple[str, str]]:
        return [(part[0], part[1:]) for part in self.data.split(SUBFIELD)[1:] if part]

    def values(self, codes: str) -> list[str]:
        """The subfields with any of these codes, in their order."""
        return [part[1:] for part in self.data.split(SUBFIELD)[1:] if part and part[0] in codes]


TRANSCRIBED = Field.of("040", "  ", [("c", "catalogist")])
"""Marks a record that catalogist made from another format. Its punctuation is part of its text."""


@dataclass(frozen=True, slots=True)
class MarcRecord:
    leader: str
    fields: list[Field]

    def tagged(self, *tags: str) -> Iterator[Field]:
        return (field for field in self.fields if field.tag in tags)

    def control(self, tag: str) -> str:
        return next((field.data for field in self.fields if field.tag == tag), "")

    def values(self, tag: str, codes: str) -> list[str]:
        return [value for field in self.fields if field.tag == tag for value in field.values(codes)]


def sound_leader(leader: str) -> str:
    """The leader with blanks for what is not printable ASCII, and filled up if it is short."""
    if len(leader) == 24 and leader.isascii() and leader.isprintable():
        return leader
    return "".join(c if " " <= c <= "~" else " " for c in leader[:24]) + DEFAULT_LEADER[len(leader) :]
