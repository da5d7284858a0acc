"""What a load is asked to do, and the reports of loading and categorizing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from indexer.errors import ConflictError, InputError
from indexer.records import Refusal

Confirm = bool | Callable[[str], bool]
"""The answer to any question before data is lost or an index closed, or a function that asks it."""


def require_consent(confirm: Confirm, situation: str, question: str) -> None:
    if not (confirm(f"{situation} {question}") if callable(confirm) else confirm):
        raise ConflictError(f"{situation} Nothing was changed. To go ahead, confirm it.")


@dataclass(frozen=True, slots=True)
class LoadOptions:
    """What a load does beyond adding and replacing records."""

    language: str = ""
    """The language of records that state none; without it, each one's is detected."""
    full: bool = False
    """The load is the whole of its source, so records that it lacks are removed."""
    shards: int | None = None
    replicas: int | None = None
    confirm: Confirm = False

    def __post_init__(self) -> None:
        if self.shards is not None and not 1 <= self.shards <= 1024:
            raise InputError(f"An index cannot have {self.shards} shards. Give a number from 1 to 1,024.")
        if self.replicas is not None and self.replicas < 0:
            raise InputError(f"An index cannot have {self.replicas} replicas. Give 0 or more.")


@dataclass(frozen=True, slots=True)
class VocabularyReport:
    """How a vocabulary differs from the one before it."""

    categories: int
    added: int
    changed: int
    removed: int
    deprecated: int
    records_corrected: int
    unknown_categories: Mapping[str, int]
    """The names in records that the vocabulary lacks, and in how many records each is."""


@dataclass(slots=True)
class IngestReport:
    """What a load did."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    refused: int = 0
    duplicates: int = 0
    """Records whose id came a second time in the load."""
    categories_removed: int = 0
    """How many of people's categories the load took from records that stay."""
    unknown_categories: Mapping[str, int] = field(default_factory=dict)
    """The names in the load that the vocabulary lacks, and in how many records each is."""
    refusals: list[Refusal] = field(default_factory=list)
    """The first thousand. The reporter is told of every one."""
    vocabulary: VocabularyReport | None = None


@dataclass(slots=True)
class CategorizeReport:
    """What a round of categorizing did."""

    records: int = 0
    """Those that were new or changed, or that this model had not seen."""
    categorized: int = 0
    """Those of them that got at least one category."""
    categories: int = 0
    needs_review: int = 0


@dataclass(frozen=True, slots=True)
class AttachReport:
    """What an attached index holds."""

    index: str
    records: int
    categorized_by_people: int
    categories: int
    writable: bool


@dataclass(frozen=True, slots=True)
class PushReport:
    """Where the word-strength analyzers were installed."""

    changed: tuple[str, ...]
    """The indexes or the template; none if they had this stoplist already."""
    analyzers: tuple[str, ...]
