"""What users can set when they train and suggest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeAlias, TypeVar

from indexer.errors import InputError

Options = TypeVar("Options", "ItemsetOptions", "TrainOptions", "SweepOptions")
Threshold: TypeAlias = float | Literal["chance"]
"""Words of at most this strength are stopped; or those that are no stronger than a random word could be."""

SWEPT_METHODS = ("expnet", "wbm", "llsf")
PAPER_CUTS = tuple(tenths / 10 for tenths in range(10))
METHODS = ("fusion", "expnet", "wbm", "llsf", "itemsets")
MOST_SUGGESTIONS = 1000
USUAL_FREQUENCIES = (0.006, 0.021)
USUAL_MIN_RECORDS = 10
_LARGEST_ITEMSET = 50
_MOST_KEPT = 2000
_WEIGHTING = re.compile(r"[nbla][nt][nc](\.[nbla][nt][nc])?")


def require(condition: bool, message: str) -> None:
    """Refuse an option's value."""
    if not condition:
        raise InputError(message)


def _check_cut(cut: Threshold) -> None:
    valid = cut == "chance" if isinstance(cut, str) else 0 <= cut < 1
    require(valid, 'A cut is a word strength from 0 to below 1, or "chance".')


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

    Each tuple has a value for each size of itemset. The last of `beta` and of `weight_factors` also serves
    the larger sizes.
    """

    min_frequencies: tuple[float, ...] = ()
    """The share of the training records that must hold an itemset. Its length is the largest size.

    With none, they are `USUAL_FREQUENCIES`, and that for pairs rises where there would be too many.
    """
    alpha: int = 100
    """How many single terms characterize a category."""
    beta: tuple[int, ...] = (20,)
    """How many pairs do, how many triples, and so on."""
    weight_factors: tuple[float, ...] = (10, 1)
    theta: float = 0.75
    """A category is assigned if it scores at least this share of the record's best."""
    min_records: int | None = None
    """Smaller categories get no itemsets. None is `USUAL_MIN_RECORDS`, or less where most are smaller."""

    def __post_init__(self) -> None:
        require(
            all(0 < each <= 1 for each in self.min_frequencies),
            "A minimum frequency is a share of the records, above 0 and at most 1, such as 0.006 for 0.6%.",
        )
        require(
            len(self.min_frequencies) <= _LARGEST_ITEMSET, f"An itemset has at most {_LARGEST_ITEMSET} terms."
        )
        require(
            bool(self.beta)
            and all(isinstance(n, int) and 0 <= n <= _MOST_KEPT for n in (self.alpha, *self.beta)),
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
        require(
            self.min_records is None or self.min_records >= 1,
            "The least records in a category must be 1 or more.",
        )

    @property
    def largest(self) -> int:
        """The most terms in an itemset."""
        return len(self.min_frequencies or USUAL_FREQUENCIES)

    @property
    def kept_by_size(self) -> tuple[int, ...]:
        return (self.alpha, *self.beta, *self.beta[-1:] * self.largest)[: self.largest]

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
    cut: Threshold | Literal["standard"] | None = None
    """`standard` stops the listed words alone. None leaves the choice of a strength to held-out records."""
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
        if self.cut is not None and self.cut != "standard":
            _check_cut(self.cut)
        require(self.cosine is None or 0 < self.cosine < 1, "The cosine must be between 0 and 1.")
        require(0 < self.related <= 100, "Related records must be above 0 and at most 100 for each record.")

    def changed(self, **changes: Any) -> "TrainOptions":
        """These options with other values. `itemsets` may be a mapping of the values to change there."""
        if isinstance(changes.get("itemsets"), Mapping):
            changes["itemsets"] = with_changes(self.itemsets, changes["itemsets"])
        return with_changes(self, changes)


@dataclass(frozen=True)
class SweepOptions:
    """Which stoplists and methods the word-cut experiment tries."""

    cuts: tuple[Threshold, ...] = PAPER_CUTS
    """Besides no stoplist and the standard one."""
    methods: tuple[str, ...] = SWEPT_METHODS
    neighbours: int = 30
    """How many vote in ExpNet."""
    svd: bool | None = None
    """Solve LLSF exactly. None does so under the paper's conditions, or with a rank or a ridge."""
    rank: int | None = None
    """How many singular values the exact solution keeps."""
    ridge: float = 0
    weighting: str | None = None
    """A SMART weighting for WBM, such as `atc` or `lnc.ltc`. The paper's conditions make it `atc`."""

    def __post_init__(self) -> None:
        for cut in self.cuts:
            _check_cut(cut)
        require(
            bool(self.methods) and set(self.methods) <= set(SWEPT_METHODS),
            f"Choose the methods to sweep from {', '.join(SWEPT_METHODS)}.",
        )
        require(1 <= self.neighbours <= 1000, "The neighbours must be from 1 to 1,000.")
        require(self.rank is None or self.rank >= 1, "The rank must be 1 or more.")
        require(0 <= self.ridge <= 1e6, "The ridge must be from 0 to 1,000,000.")
        require(
            self.svd is not False or not (self.rank or self.ridge),
            "A rank and a ridge belong to the solution by SVD. Leave them out, or ask for the SVD.",
        )
        require(
            self.weighting is None or bool(_WEIGHTING.fullmatch(self.weighting)),
            f'"{self.weighting}" is no SMART weighting. Give three letters such as atc: n, b, l or a for the '
            "term frequency, n or t for the idf, and n or c for the length. lnc.ltc weights names and "
            "records differently.",
        )


def with_changes(options: Options, changes: Mapping[str, Any]) -> Options:
    """Options with other values. Any list, or a lone value, will do for a tuple."""
    kinds, values = {each.name: str(each.type) for each in fields(options)}, dict(changes)
    for name, value in changes.items():
        require(name in kinds, f'There is no option "{name}". The options are: {", ".join(kinds)}.')
        if kinds[name].startswith("tuple") and value is not None:
            values[name] = (value,) if isinstance(value, str | int | float) else tuple(value)
    return replace(options, **values)
