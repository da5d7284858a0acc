"""The measures on a case worked out by hand, and against an independent scorer."""

import importlib.util
from math import log2

import numpy as np
import pytest

from analyzers.sparse import from_rows, starts_of
from indexer.evaluation.measures import Trial, measures


def trial_of(suggested, truth, width=8):
    """`suggested` has (column, confidence, assigned) for each record, best first."""
    columns, confidences, assigned = (
        np.array([each for own in suggested for each in own], float).reshape(-1, 3).T
    )
    return Trial(
        from_rows(starts_of(list(map(len, suggested))), columns, confidences, width),
        from_rows(starts_of(list(map(len, truth))), np.concatenate(truth), None, width),
        assigned > 0,
    )


def test_on_paper():
    suggested = [[(0, 0.9, True), (1, 0.6, True), (2, 0.3, False)], [(1, 0.8, True)], []]
    found = measures(trial_of(suggested, [[0, 2], [3], [0]]))
    expected = {
        "ndcg@10": (1 + 1 / log2(4)) / (1 + 1 / log2(3)) / 3,
        "p@1": 1 / 3,
        "f1@5": 2 * 2 / 7 / 3,
        "ap10": (5 * 1 + 5 * 2 / 3) / 10 / 3,
        "recall@precision0.8": 1 / 4,
        "calibration_error": (0.1 + 0.6 + 0.7 + 0.8) / 4,
        "micro_precision": 1 / 3,
        "micro_recall": 1 / 4,
        "micro_f1": 2 / 7,
        "macro_precision": 1 / 4,
        "macro_recall": 0.5 / 4,
        "macro_f1": 2 / 3 / 4,
        "P": 0.5 / 3,
        "R": 0.5 / 3,
        "P*": 0.5,
        "R*": 0.5,
        "rho": 2 / 3,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_no_suggestions_score_zero_and_nothing_is_nan():
    found = measures(trial_of([[], []], [[1], [2]]))
    assert found.pop("rho") == 1
    assert set(found.values()) == {0}


@pytest.mark.shared
@pytest.mark.parametrize("seed", range(20))
def test_agreement_with_the_independent_scorer(shared, seed):
    spec = importlib.util.spec_from_file_location("score", shared / "score.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    random = np.random.default_rng(seed)
    truth = [random.permutation(16)[: random.integers(1, 14)].tolist() for _ in range(12)]
    suggested = []
    for _ in truth:
        confidences = sorted(random.integers(1, 21, random.integers(0, 16)) / 20, reverse=True)
        suggested.append(
            [(c, p, p > 0.5) for c, p in zip(random.permutation(16).tolist(), confidences, strict=False)]
        )
    expected = scorer.score(
        [{"id": n, "categories": own} for n, own in enumerate(truth)],
        [
            {"id": n, "suggestions": [{"id": c, "confidence": p, "assigned": a} for c, p, a in own]}
            for n, own in enumerate(suggested)
        ],
    )
    found = measures(trial_of(suggested, truth, 16))
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1.1e-4)
