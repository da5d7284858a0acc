"""The reports of `status`, `backup` and `restore`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LibraryStatus:
    """What a library holds, and how far its records are categorized."""

    name: str
    records: int
    categorized_by_people: int
    categorized_by_machine: int
    needs_review: int
    pending: int
    """Records without people's categories that the live model has not seen."""
    categories: int
    blocked: tuple[str, ...]
    decisions: int
    model: str | None
    previous_model: str | None
    trained_at: str | None
    expected_precision: float | None
    expected_recall: float | None
    attached_to: str | None
    language: str
    shards: int
    replicas: int | None
    """None means one, as soon as the cluster has a second node."""
    format_version: int


@dataclass(frozen=True, slots=True)
class BackupReport:
    """What a backup holds."""

    library: str
    """The name that the library had."""
    made: str
    records: int
    """0 for an attached library, whose records are their owner's to keep."""
    decisions: int
    categories: int
    trained: bool
    """The library had a model."""
