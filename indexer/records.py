"""A catalog entry, and what else a file of entries can hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class MachineCategory:
    """A category that a model gave to a record."""

    id: str
    label: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Record:
    """One catalog entry."""

    id: str
    title: str = ""
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    year: int | None = None
    language: str = ""
    """An ISO 639-1 code where there is one, else ISO 639-3; empty when unknown."""
    publisher: str = ""
    journal: str = ""
    url: str = ""
    isbn: str = ""
    doi: str = ""
    suppressed: bool = False
    categories: tuple[str, ...] = ()
    """What people gave or accepted. Training sees nothing else."""
    machine_categories: tuple[MachineCategory, ...] = ()
    accepted_categories: tuple[str, ...] = ()
    """Those of `categories` that a cataloger accepted in review."""
    rejected_categories: tuple[str, ...] = ()
    needs_review: bool = False
    headings: tuple[str, ...] = ()
    """The source's whole subject strings, with subdivisions, for display."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The names that the source gives to ids in `categories`."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """For an authority number in `categories`, the id that its heading has in records that give no number."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The source's other fields, kept and exported but not public."""
    marc: str = ""
    """The original record, where the source is MARC, as MARCMaker text."""
    source: str = field(default="", compare=False)
    """The file or address that the record was just read from. It is not stored."""
    position: str = field(default="", compare=False)
    """Its place in `source`, such as `line 12`."""


@dataclass(frozen=True, slots=True)
class Deletion:
    """A source's word that a record is withdrawn."""

    id: str


@dataclass(frozen=True, slots=True)
class Refusal:
    """A record that could not be read or stored."""

    source: str
    position: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}, {self.position}: {self.reason}"


def texts_in(value: object) -> Iterator[str]:
    """Each value, as text, in one of a record's `extra` fields, which may hold lists and objects."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
    elif value is not None and value != "":
        yield str(value)
