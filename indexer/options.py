"""What users can set when they train and suggest."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from indexer.errors import InputError

METHODS = ("fusion", "expnet", "wbm", "llsf", "itemsets")
MOST_SUGGESTIONS = 1000
USUAL_FREQUENCIES = (0.006, 0.021)
_LARGEST_ITEMSET = 50
_MOST_KEPT = 2000


def require(condition: bool, message: str) -> None:
    """Refuse an option's value."""
    if not condition:
        raise InputError(message)


@dataclass(frozen=True)
class SuggestOptions:
    """How to rank categories."""

    method: str = "fusion"
    limit: int = 10
    explain: bool = False
    exclude: tuple[str, ...] = ()
    all_assigned: bool = False
    """Give every assigned category, even past `limit`."""

    def __post_init__(self) -> None:
        require(
            self.method in METHODS, f'There is no method "{self.method}". Choose from {", ".join(METHODS)}.'
        )
        require(0 <= self.limit <= MOST_SUGGESTIONS, f"The limit must be from 0 to {MOST_SUGGESTIONS}.")


@dataclass(frozen=True)
class ItemsetOptions:
    """The parameters of Hynek, Ježek and Rohlík.

    Each tuple has a value for itemsets of size 1, 2 and so on. The last of `kept` and of `weight_factors`
    also serves the larger sizes.
    """

    min_frequencies: tuple[float, ...] = ()
    """The share of the training records that must hold an itemset. Its length is the largest size.

    With none, they are `USUAL_FREQUENCIES`, and that for pairs rises where there would be too many.
    """
    kept: tuple[int, ...] = (100, 20)
    """α, β, …: how many itemsets characterize a category."""
    weight_factors: tuple[float, ...] = (10, 1)
    theta: float = 0.75
    """A category is assigned if it scores at least this share of the record's best."""
    min_records: int = 3
    """Smaller categories get no itemsets."""

    def __post_init__(self) -> None:
        require(
            all(0 < each <= 1 for each in self.min_frequencies),
            "A minimum frequency is a share of the records, above 0 and at most 1, such as 0.006 for 0.6%.",
        )
        require(
            len(self.min_frequencies) <= _LARGEST_ITEMSET, f"An itemset has at most {_LARGEST_ITEMSET} terms."
        )
        require(
            bool(self.kept) and all(each == int(each) and 0 <= each <= _MOST_KEPT for each in self.kept),
            f"A category keeps from 0 to {_MOST_KEPT:,} itemsets of each size (alpha, beta).",
        )
        require(
            bool(self.weight_factors) and all(0 <= each <= 1e6 for each in self.weight_factors),
            "A weight factor must be from 0 to 1,000,000.",
        )
        require(
            any(
                kept and factor for kept, factor in zip(self.kept_by_size, self.factors_by_size, strict=True)
            ),
            "No itemset would count. Keep some of a size whose weight factor is above 0.",
        )
        require(
            0 < self.theta <= 1, "Theta is a share of the best score, above 0 and at most 1, such as 0.75."
        )
        require(self.min_records >= 1, "The least records in a category must be 1 or more.")

    @property
    def largest(self) -> int:
        """The most terms in an itemset."""
        return len(self.min_frequencies or USUAL_FREQUENCIES)

    @property
    def kept_by_size(self) -> tuple[int, ...]:
        return (self.kept + self.kept[-1:] * self.largest)[: self.largest]

    @property
    def factors_by_size(self) -> tuple[float, ...]:
        return (self.weight_factors + self.weight_factors[-1:] * self.largest)[: self.largest]


@dataclass(frozen=True)
class TrainOptions:
    """How to train. A library remembers them for its next training."""

    precision: float = 0.7
    """The share of the assigned categories that should be right."""
    fields: tuple[str, ...] = ()
    """Further fields of the source that count as evidence."""
    max_records: int = 750_000
    """With more categorized records than this, a sample is trained on."""
    cut: float | None = None
    """The strength at or below which words are stopped. None leaves the choice to held-out records."""
    cosine: float | None = None
    """Records above this cosine are related. None takes the closest, `related` for each record."""
    related: float = 10
    stop: tuple[str, ...] = ()
    """Words to stop as well."""
    protect: tuple[str, ...] = ()
    """Words never to stop."""
    standard: tuple[str, ...] | None = None
    """A list to use in place of each language's standard stop words."""
    paper: bool = False
    """Yang and Wilbur's conditions: no stemming, no digits, plain words."""
    itemsets: ItemsetOptions = field(default_factory=ItemsetOptions)

    def __post_init__(self) -> None:
        require(0 < self.precision <= 1, "The precision must be above 0 and at most 1, such as 0.8.")
        require(self.max_records >= 100, "Training needs room for at least 100 records.")
        require(self.cut is None or 0 <= self.cut < 1, "The cut must be a word strength from 0 to below 1.")
        require(self.cosine is None or 0 < self.cosine < 1, "The cosine must be between 0 and 1.")
        require(0 < self.related <= 100, "Related records must be above 0 and at most 100 for each record.")

    def changed(self, **changes: Any) -> "TrainOptions":
        """These options with other values. Any list will do for a tuple."""
        names = [each.name for each in fields(self)]
        for name, value in changes.items():
            require(name in names, f'Training has no option "{name}". It has: {", ".join(names)}.')
            if name in ("fields", "stop", "protect", "standard") and value is not None:
                changes[name] = (value,) if isinstance(value, str) else tuple(value)
        return replace(self, **changes)
