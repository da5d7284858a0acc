"""What the stoplist and itemsets commands report."""

from collections.abc import Mapping
from dataclasses import dataclass

from indexer.options import ItemsetOptions
from indexer.quality import Evaluation


@dataclass(frozen=True, slots=True)
class WordStrength:
    """One word of a trained library."""

    word: str
    language: str
    strength: float | None
    """None for a standard stop word, which is dropped before strengths are found."""
    chance: float | None
    """Two standard deviations above the strength of a random word of the same frequency."""
    records: int
    occurrences: int
    stopped: str
    """By `standard` (that list or the user's) or by `strength`; or `no`."""


@dataclass(frozen=True, slots=True)
class Rule:
    """An itemset that characterizes a category."""

    category: str
    label: str
    words: tuple[str, ...]
    """The commonest word for each of its stems."""
    weight: float
    records: int
    """The training records that hold the itemset."""
    in_category: int
    """Those of them that have the category."""
    category_records: int


@dataclass(frozen=True)
class CutResult:
    """One method with one stoplist. Savings are shares of the cost with no stoplist."""

    stoplist: str | float
    """`none`, `standard`, a threshold on strength, or `chance`."""
    method: str
    unique_cut: float
    """The share of the distinct words that is removed."""
    occurrence_cut: float
    ap10: float
    time_saving: float
    memory_saving: float
    seconds: float
    memory_bytes: int
    words: int
    """The distinct words that are left."""
    fallbacks: int
    """The records that took a milder list, since this one would have emptied them."""
    variant: str
    """How the method was set up."""


@dataclass(frozen=True)
class Split:
    """The records of an experiment."""

    training: int
    test: int
    held_out: bool
    """The test records are some of the library's own, not a file's."""


@dataclass(frozen=True)
class StoplistSweep:
    """Yang and Wilbur's experiment."""

    split: Split
    strength_records: int
    """The records that word strengths were computed on."""
    related_pairs: int
    results: tuple[CutResult, ...]
    details: tuple[Evaluation, ...]
    """Each method with the standard list alone."""


@dataclass(frozen=True)
class ItemsetsResult:
    """One column of Hynek, Ježek and Rohlík's table."""

    column: str
    """Its number in the paper; `own` for the user's setting; `fusion`."""
    options: ItemsetOptions | None
    frequencies: tuple[float, ...]
    """The minimum for each size, as it was used."""
    frequent: tuple[int, ...]
    """How many itemsets of each size are frequent."""
    measures: Mapping[str, float]
    """rho, P, R, P*, R*, the means of either two, F1 and nDCG@10."""


@dataclass(frozen=True)
class ItemsetsSweep:
    """Hynek, Ježek and Rohlík's experiment."""

    split: Split
    min_records: int
    categories: int
    """Those with `min_records` or more training records. No other is assigned or counted."""
    results: tuple[ItemsetsResult, ...]
    best: ItemsetsResult
    """The itemsets setting with the highest F1 of P and R."""
    details: tuple[Evaluation, ...]
    """Of the best setting, and of the fusion."""
