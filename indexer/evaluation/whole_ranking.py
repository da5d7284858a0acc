"""Ten-point average precision over a ranking of all the categories."""

import numpy as np

from analyzers.sparse import ranges, row_lengths
from indexer.evaluation.measures import Trial, ten_point_precision


def whole_ranking_precision(trial: Trial) -> float:
    """The paper ranks every category, so recall always reaches 1.

    The categories with no score follow the others in no order. So the i-th of the m right ones among those u
    takes its expected place, i × (u + 1) / (m + 1) after the last that has a score.
    """
    scored, found = row_lengths(trial.suggested), trial.per_record(trial.right).astype(int)
    missing = trial.relevant - found
    rows, nth = np.arange(len(missing)).repeat(missing), ranges(np.ones_like(missing), missing)
    place = scored[rows] + nth * (trial.truth.shape[1] - scored[rows] + 1) / (missing[rows] + 1)
    so_far, relevant = found[rows] + nth, trial.relevant[rows]
    tenths_reached = 10 * so_far // relevant - 10 * (so_far - 1) // relevant
    return ten_point_precision(trial) + float((tenths_reached * so_far / place).sum() / 10 / len(missing))
