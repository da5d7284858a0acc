"""What a model says of a record."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SimilarRecord:
    """A categorized record that resembles this one and carries the category."""

    id: str
    title: str
    share: float
    """Its part of the neighbours' vote, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Reasons:
    """Why a category was suggested. Words are spelt as in the record."""

    similar_records: tuple[SimilarRecord, ...] = ()
    matched_name: str = ""
    matched_words: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """The words that weighed most in the least-squares fit, heaviest first."""
    itemsets: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A ranked category."""

    id: str
    label: str
    confidence: float
    """The probability that a cataloger would give this category."""
    assigned: bool
    """Whether `categorize` would write it."""
    reasons: Reasons | None = None


@dataclass(frozen=True, slots=True)
class RecordSuggestions:
    """One record's suggestions, best first."""

    id: str
    suggestions: tuple[Suggestion, ...]
    needs_review: bool
    """Nothing is assigned, or what is assigned is probably far from complete."""
    review_value: float = 0.0
    """How many right categories a cataloger can expect to find among the unassigned suggestions."""
    trained_on: bool = False
    """The model learnt from this record, so its confidences flatter it."""
    estimated: bool = False
    """The library has too few categorized records to measure the confidences."""
