"""What a cataloger can say of a record, and the sums of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

WHOLE_RECORD = ""
"""The category of a decision that finishes or reopens a record's review."""

Verdict = Literal["accepted", "rejected", "done", "open"]


@dataclass(frozen=True, slots=True)
class Decision:
    """One verdict on a record's category, or on its review as a whole."""

    record: str
    category: str
    verdict: Verdict
    by: str
    at: int
    """Milliseconds since 1970."""
    step: str
    """Shared by the decisions that were made together. Undo takes back one step."""
    assigned: bool = False
    """A model had assigned the category to the record."""


@dataclass(frozen=True, slots=True)
class Acceptance:
    """How catalogers have judged some categories: all of them, and those that a model had assigned."""

    accepted: int = 0
    rejected: int = 0
    assigned_accepted: int = 0
    assigned_rejected: int = 0

    def __add__(self, other: "Acceptance") -> "Acceptance":
        return Acceptance(
            self.accepted + other.accepted,
            self.rejected + other.rejected,
            self.assigned_accepted + other.assigned_accepted,
            self.assigned_rejected + other.assigned_rejected,
        )

    @property
    def rate(self) -> float | None:
        """The share of all verdicts that accepted; None before the first."""
        judged = self.accepted + self.rejected
        return self.accepted / judged if judged else None

    @property
    def assigned_rate(self) -> float | None:
        """The same among assigned categories: the precision that catalogers have seen."""
        judged = self.assigned_accepted + self.assigned_rejected
        return self.assigned_accepted / judged if judged else None


@dataclass(frozen=True, slots=True)
class AcceptanceReport:
    """The verdicts that hold now."""

    total: Acceptance
    by_category: Mapping[str, Acceptance]
    records_done: int
