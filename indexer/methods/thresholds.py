"""Which suggestions are assigned, and which records are left for review."""

from dataclasses import dataclass

import numpy as np

from analyzers.sparse import Array, Matrix, places, reduce_rows, row_of_entries
from indexer.evaluation.measures import Trial, f1, precision_curve

_FEWEST_ASSIGNED = 10
_ENOUGH_TO_SEE_DRIFT = 200
_COMPLETE_ENOUGH = 0.4


def lowest_threshold(confidences: Array, right: Array, relevant: int, precision: float) -> float | None:
    """The lowest threshold that gives this precision, but none below that of the best F1; None if none does.

    A handful of lucky suggestions proves nothing, so a threshold must pass at least ten.
    """
    thresholds, reaching, found = precision_curve(confidences, right)
    if not len(thresholds):
        return None
    best = int(f1(found, reaching, np.array(relevant)).argmax())
    precise = (found >= precision * reaching) & (reaching >= _FEWEST_ASSIGNED)
    allowed = np.flatnonzero(precise[: best + 1])
    if not len(allowed):
        return None
    # Halfway to the next suggestion down, where there is a gap: the held-out records cannot tell those apart.
    chosen = allowed[-1]
    return float(thresholds[chosen : chosen + 2].astype(np.float64).mean())


@dataclass(frozen=True)
class Policy:
    """How one method's confidences become decisions."""

    threshold: float | None = None
    """None assigns nothing."""
    single: bool = False
    """Each record has exactly one category."""
    unranked: float = 0
    """How many of a record's categories are, on average, not among its candidates."""

    @classmethod
    def tune(cls, trial: Trial, precision: float, single: bool) -> "Policy":
        """From confidences that were not fitted on these records."""
        eligible = (places(trial.suggested) == 0) | (not single)
        threshold = lowest_threshold(
            trial.suggested.data[eligible], trial.right[eligible], trial.truth.nnz, precision
        )
        return cls(
            threshold, single, float(trial.truth.nnz - trial.right.sum()) / max(trial.truth.shape[0], 1)
        )

    def assigned(self, confidences: Matrix) -> Array:
        """Whether each entry is assigned. Rows are in ranked order."""
        passing: Array = confidences.data >= (np.inf if self.threshold is None else self.threshold)
        return passing & (places(confidences) == 0) if self.single else passing

    def review(self, confidences: Matrix, assigned: Array) -> tuple[Array, Array]:
        """Whether each record needs review, and how many right categories its other suggestions should hold.

        It does with nothing assigned, or when the assigned are expected to be under 40% of its categories.
        """
        found = reduce_rows(np.add, confidences, confidences.data * assigned)
        missing = reduce_rows(np.add, confidences, confidences.data * ~assigned)
        shown = reduce_rows(np.add, confidences, confidences.data * (~assigned & (confidences.data >= 0.1)))
        nothing = np.bincount(row_of_entries(confidences)[assigned], minlength=confidences.shape[0]) == 0
        incomplete = found < _COMPLETE_ENOUGH * (found + missing + self.unranked)
        return nothing | (incomplete & (not self.single)), shown


def telling_records(trial: Trial, newest: int, precision: float, single: bool) -> Array:
    """The held-out records that tell what to expect: all, unless the catalog has drifted.

    It has if the first `newest` fall short of the precision by more than chance, at the threshold of all.
    Records still to come will then be like the newest.
    """
    assigned = Policy.tune(trial, precision, single).assigned(trial.suggested)
    right = trial.right[assigned & (row_of_entries(trial.suggested) < newest)]
    shortfall, spread = (
        precision * len(right) - right.sum(),
        np.sqrt(len(right) * precision * (1 - precision)),
    )
    drifted = newest >= _ENOUGH_TO_SEE_DRIFT and shortfall > 2 * spread
    return np.arange(newest if drifted else trial.truth.shape[0])
