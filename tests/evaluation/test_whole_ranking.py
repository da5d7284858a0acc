"""Ten-point precision when the categories with no score are ranked too."""

import numpy as np
import pytest

from analyzers.sparse import from_rows
from indexer.evaluation.measures import Trial
from indexer.evaluation.whole_ranking import whole_ranking_precision


def row(columns):
    return from_rows(np.array([0, len(columns)]), np.array(columns, int), None, 10)


@pytest.mark.parametrize(
    ("ranked", "right", "expected"),
    [
        ([3, 1, 2], [3, 2], (1 + 2 / 3) / 2),
        ([3], [3, 2], (1 + 2 / 6) / 2),  # 2 is expected fifth of the nine that are left
        ([], [4], 1 / 5.5),
        ([0, 1], [5, 6], (1 / 5 + 2 / 8) / 2),
        ([0, 1, 2, 3, 4, 5, 6, 7, 8], [9], 1 / 10),
    ],
)
def test_by_hand(ranked, right, expected):
    assert whole_ranking_precision(Trial(row(ranked), row(right))) == pytest.approx(expected)
