"""A library's name, and the one document that says what the library is now."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from indexer.errors import InputError, StoredDataError

FORMAT_VERSION = 1
# No dot, so that one library's index prefix is never the start of another's.
_LIBRARY_NAME = re.compile(r"[a-z0-9_-]{1,100}")
_RESERVED_NAME = "_all"


def check_name(name: str) -> str:
    """The name, if it can mean only one library."""
    if not _LIBRARY_NAME.fullmatch(name) or name == _RESERVED_NAME:
        raise InputError(
            f'"{name}" cannot be the name of a library. Choose one such as "theses-2026": '
            "up to 100 lower-case letters, digits, - and _."
        )
    return name


@dataclass(frozen=True, slots=True)
class Attachment:
    """The index that someone else fills, and where its documents keep a record's fields."""

    index: str
    paths: Mapping[str, tuple[str, ...]]
    id_field: str = ""
    """The keyword field that finds a record by its id, where that is not the document's `_id`."""
    language: str = ""
    """The language of documents that state none. If empty, it is detected."""
    likely_languages: tuple[str, ...] = ("en",)


@dataclass(frozen=True, slots=True)
class Lease:
    """A process's claim on indexes that it is still building."""

    kind: str
    host: str
    pid: int
    process_started: float
    renewed: float


@dataclass(frozen=True, slots=True)
class State:
    """A library's settings, and which of its vocabularies and models are live."""

    format_version: int = FORMAT_VERSION
    created: str = ""
    language: str = ""
    """The language of records that state none and are too short to tell."""
    subjects: str = ""
    """Which of a MARC record's fields give the categories, as the last load chose them."""
    shards: int = 1
    replicas: int | None = None
    """None gives each index one replica as soon as the cluster has a second node."""
    attachment: Attachment | None = None
    public_fields: tuple[str, ...] = ()
    """The source's other fields that patrons may see and search."""

    vocabulary: str = ""
    """Changes whenever the categories change."""
    vocabulary_loaded: bool = False
    """The categories come from a vocabulary file, not from the records."""
    categories_index: str = ""
    previous_categories_index: str = ""
    blocked: tuple[str, ...] = ()
    edition: int = 0
    """Goes up when categories become available, so that `categorize` looks at every record again."""
    unsettled: str = ""
    """A vocabulary version that the stored records have not all been corrected for yet."""

    model: str = ""
    previous_model: str = ""
    training: Mapping[str, Any] = field(default_factory=dict)
    """The user's training settings."""
    leases: Mapping[str, Lease] = field(default_factory=dict)

    harvests: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each source name and choice of subjects, and each OAI-PMH address, the time last harvested."""


def decode_state(name: str, source: Mapping[str, Any]) -> State:
    """The state in a stored document, if this release can read it."""
    version = source.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise StoredDataError(
            f'Library "{name}" is stored in format {version}, and this catalogist reads up to format '
            f"{FORMAT_VERSION}. Upgrade catalogist."
        )
    try:
        return msgspec.convert(source, State)
    except msgspec.ValidationError as error:
        raise StoredDataError(
            f'The settings of library "{name}" are damaged ({error}). Restore it from a backup.'
        ) from error
