"""What training and evaluation report."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Cut:
    """One language's stoplist."""

    language: str
    threshold: float | str | None
    """Words up to this strength, or up to "chance", are stopped. With None, only the standard list is."""
    words: int
    unique_cut: float
    occurrence_cut: float


@dataclass(frozen=True)
class MethodGain:
    """What one method does on held-out records, in nDCG@10."""

    method: str
    alone: float
    adds: float
    """How much worse the other methods do together without it."""
    used: bool
    """Whether the fusion uses it."""


@dataclass(frozen=True)
class TrainingReport:
    """What a model was trained on, and what to expect of it. Expectations come from held-out records."""

    model: str
    trained_at: str
    records: int
    """Trained on."""
    categorized: int
    """More than `records` where a sample was taken."""
    categories: int
    """That the training records use."""
    cuts: tuple[Cut, ...]
    target_precision: float
    estimated: bool = True
    """There were too few categorized records to learn from: names are matched, and nothing is assigned."""
    held_out: int = 0
    threshold: float | None = None
    """The confidence from which a category is assigned. None where the target precision is out of reach."""
    precision: float | None = None
    recall: float = 0
    review_share: float = 1
    ndcg: float | None = None
    single_category: bool = False
    methods: tuple[MethodGain, ...] = ()


@dataclass(frozen=True)
class CategoryResult:
    """How well one category was assigned."""

    id: str
    label: str
    records: int
    assigned: int
    right: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Evaluation:
    """A method's suggestions, measured against people's categories."""

    method: str
    held_out: bool
    """The records are those that training held out, not a file's."""
    records: int
    trained_on: int
    """Records left out because the model had learnt from them."""
    uncategorized: int
    """Records left out because they have no categories to compare with."""
    measures: Mapping[str, float]
    categories: tuple[CategoryResult, ...]
    """The largest first."""
    precision_recall: tuple[tuple[float, float, float], ...]
    """Cut-offs on confidence, each with its precision and recall."""
    calibration: tuple[tuple[float, float, int], ...]
    """For each tenth of confidence: the mean confidence, the share that is right, and the suggestions."""
