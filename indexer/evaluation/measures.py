"""Measures of ranked suggestions against people's categories."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    column_counts,
    places,
    reduce_rows,
    row_lengths,
    row_of_entries,
    values_at,
)


@dataclass(frozen=True)
class Trial:
    """Suggestions for records whose categories are known. Every record has at least one."""

    suggested: Matrix
    """(records, categories): scores or confidences, each row in ranked order."""
    truth: Matrix
    """(records, categories)."""
    assigned: Array | None = None
    """Whether each entry of `suggested` is assigned."""

    @cached_property
    def right(self) -> Array:
        """Whether each entry of `suggested` is right."""
        return values_at(self.truth, row_of_entries(self.suggested), self.suggested.indices) > 0

    @cached_property
    def relevant(self) -> Array:
        return row_lengths(self.truth)

    @cached_property
    def chosen(self) -> Array:
        return np.zeros(len(self.right), bool) if self.assigned is None else self.assigned

    def per_record(self, values: Array) -> Array:
        """The sum, for each record, of a value of each of its suggestions."""
        return np.bincount(row_of_entries(self.suggested), values, self.suggested.shape[0])

    def per_category(self) -> tuple[Array, Array, Array]:
        """For each category: the records that have it, those it was assigned to, and those that are both."""
        columns, width = self.suggested.indices, self.truth.shape[1]
        assigned = np.bincount(columns[self.chosen], minlength=width)
        return (
            column_counts(self.truth),
            assigned,
            np.bincount(columns[self.chosen & self.right], minlength=width),
        )


def ratio(part: Array | float, whole: Array | float) -> Array:
    """part / whole, and 0 where the whole is 0."""
    return np.asarray(part / np.where(whole, whole, 1))


def _mean(values: Array) -> float:
    return float(ratio(values.sum(), len(values)))


def ndcg(trial: Trial, k: int = 10) -> float:
    """The mean of Σ right(i) / log₂(i + 1) over the first k places, as a share of the best possible."""
    place = places(trial.suggested)
    gains = trial.per_record(trial.right * (place < k) / np.log2(place + 2))
    best = np.concatenate([[0], np.cumsum(1 / np.log2(np.arange(k) + 2))])
    return _mean(ratio(gains, best[np.minimum(trial.relevant, k)]))


def ten_point_precision(trial: Trial) -> float:
    """The mean, over recall 0.1 to 1, of the precision where a ranking first reaches it."""
    rows, right = row_of_entries(trial.suggested), trial.right
    so_far = np.concatenate([[0], right.cumsum()])
    found, relevant = so_far[1:] - so_far[trial.suggested.indptr[rows]], trial.relevant[rows]
    tenths_reached = 10 * found // relevant - 10 * (found - 1) // relevant
    return _mean(trial.per_record(right * tenths_reached * found / (places(trial.suggested) + 1)) / 10)


def precision_curve(confidences: Array, right: Array) -> tuple[Array, Array, Array]:
    """Each distinct confidence, falling; the suggestions that reach it; and how many of them are right."""
    order = np.argsort(-confidences, kind="stable")
    ranked = confidences[order]
    ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
    return ranked[ends], ends + 1, right[order].cumsum()[ends]


def recall_at_precision(trial: Trial, precision: float) -> float:
    """The most recall that one cut-off on confidence gives at this precision."""
    _, reaching, right = precision_curve(trial.suggested.data, trial.right)
    return float(ratio(right[right / reaching >= precision].max(initial=0), trial.truth.nnz))


def calibration_bins(trial: Trial) -> tuple[Array, Array, Array]:
    """For each tenth of confidence from 0.1: its suggestions, their summed confidence, the right ones."""
    confidences = trial.suggested.data.astype(np.float64).round(6)
    tenth = np.minimum((confidences * 10).astype(int), 9)
    count, claimed, right = (np.bincount(tenth, each, 10)[1:] for each in (None, confidences, trial.right))
    return count, claimed, right


def calibration_error(trial: Trial) -> float:
    """The mean gap between confidence and the share that is right, over confidences of 0.1 and more."""
    count, claimed, right = calibration_bins(trial)
    return float(ratio(np.abs(claimed - right).sum(), count.sum()))


def f1(right: Array, assigned: Array, relevant: Array) -> Array:
    """The harmonic mean of precision and recall."""
    return ratio(2 * right, assigned + relevant)


def measures(trial: Trial) -> dict[str, float]:
    """All the measures, by name.

    P, R, P*, R* and rho are Hynek, Ježek and Rohlík's: means over records, the share rho of records with no
    right category assigned, and the means without those.
    """
    place = places(trial.suggested)
    in_five = trial.per_record(trial.right & (place < 5))
    relevant, assigned, right = trial.per_category()
    met = (relevant > 0) | (assigned > 0)
    right_each = trial.per_record(trial.right & trial.chosen)
    precisions = ratio(right_each, trial.per_record(trial.chosen))
    recalls = ratio(right_each, trial.relevant)
    precision, recall = ratio(right.sum(), assigned.sum()), ratio(right.sum(), relevant.sum())
    found: dict[str, float | Array] = {
        "ndcg@5": ndcg(trial, 5),
        "ndcg@10": ndcg(trial),
        "p@1": _mean(reduce_rows(np.maximum, trial.suggested, trial.right & (place == 0))),
        "f1@5": _mean(2 * in_five / (5 + trial.relevant)),
        "ap10": ten_point_precision(trial),
        "recall@precision0.8": recall_at_precision(trial, 0.8),
        "calibration_error": calibration_error(trial),
        "assigned_precision": precision,
        "assigned_recall": recall,
        "micro_precision": precision,
        "micro_recall": recall,
        "micro_f1": f1(right.sum(), assigned.sum(), relevant.sum()),
        "macro_precision": _mean(ratio(right, assigned)[met]),
        "macro_recall": _mean(ratio(right, relevant)[met]),
        "macro_f1": _mean(f1(right, assigned, relevant)[met]),
        "P": _mean(precisions),
        "R": _mean(recalls),
        "P*": _mean(precisions[right_each > 0]),
        "R*": _mean(recalls[right_each > 0]),
        "rho": _mean(right_each == 0),
    }
    return {name: round(float(value), 4) for name, value in found.items()}
