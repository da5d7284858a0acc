"""The methods' formulas, against arithmetic by hand or the slow and obvious way."""

from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array

from analyzers.sparse import best_first
from indexer.evaluation.measures import Trial
from indexer.methods.base import Batch, TrainingSet
from indexer.methods.expnet import votes
from indexer.methods.judge import ALWAYS, fit_judge
from indexer.methods.llsf import Llsf
from indexer.methods.network import Network, sigmoid
from indexer.methods.thresholds import Policy, lowest_threshold, telling_records
from indexer.workflows.corpus import fair_chances


def matrix(rows):
    return csr_array(np.array(rows, np.float32))


def test_neighbours_vote_with_their_squared_similarity():
    assert votes(matrix([[0.6, 0.3, 0], [0, 0, 0]]), 2).toarray().ravel() == pytest.approx(
        [0.8, 0.2, 0, 0, 0, 0]
    )


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    x = (random.random((30, 12)) * (random.random((30, 12)) < 0.4)).astype(np.float32)
    y = random.random((30, 3)) < 0.3
    batch = Batch(SimpleNamespace(features=matrix(x)), np.arange(30))
    return x, y, TrainingSet(batch, matrix(y), matrix(np.ones((30, 30))), np.arange(30) % 2)


def slow_llsf(x, given, penalty):
    def loss(weights):
        scores = x @ weights
        errors = np.where(given, np.maximum(1 - scores, 0), np.maximum(scores, 0))
        return errors @ errors + penalty @ weights**2

    return minimize(loss, np.zeros(x.shape[1])).x


def test_llsf_minimizes_its_penalized_squares(problem):
    x, y, training = problem
    penalty = 0.4 + 0.1 * (x**2).sum(0)
    expected = np.column_stack([slow_llsf(x, given, penalty) for given in y.T])
    assert Llsf(passes=60).train(training).weights.toarray() == pytest.approx(expected, abs=0.02)
    assert np.corrcoef(Llsf().train(training).weights.toarray().ravel(), expected.ravel())[0, 1] > 0.9


def test_llsf_learns_nothing_of_a_hidden_fold(problem):
    x, y, training = problem
    expected = np.column_stack([slow_llsf(x[::2], given, 0.4 + 0.1 * (x**2).sum(0)) for given in y[::2].T])
    assert Llsf(passes=60).train(training.without(1)).weights.toarray() == pytest.approx(expected, abs=0.02)


def test_a_trend_compares_recent_use_with_usual_use():
    given = matrix([[1, 0], [0, 1], [0, 1]])
    training = TrainingSet(None, given, None, folds=np.arange(3))
    # The weights are 1, 1/2 and 1/4, so an average record weighs 7/12.
    assert training.trends(given) == pytest.approx(np.log([2 / (1 + 7 / 12), 1.75 / (1 + 14 / 12)]))


def test_the_network_s_gradient_matches_small_differences():
    random = np.random.default_rng(0)
    shapes = [(3, 4), (4,), (4, 2), (2,), (2,), (3,), (1,)]
    network, slope = (Network(*(random.normal(size=shape) for shape in shapes)) for _ in range(2))
    inputs, guesses, weights = random.normal(size=(9, 3)), random.normal(size=9), random.random(9)
    right = (random.random(9) < 0.5).astype(float)

    def loss():
        log_odds = guesses + network(inputs)
        return weights @ (np.logaddexp(0, log_odds) - right * log_odds)

    network.gradient(inputs, guesses, right, weights, slope)
    for field in fields(network):
        values = getattr(network, field.name)
        for at in np.ndindex(values.shape):
            before = loss()
            values[at] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(getattr(slope, field.name)[at], abs=1e-3)
            values[at] -= 1e-6


def test_a_judge_finds_the_true_probabilities_from_a_wrong_guess():
    random = np.random.default_rng(0)
    evidence = {
        "a": random.normal(5, 2, 30_000).astype(np.float32),
        "b": random.random(30_000).astype(np.float32),
    }
    true = sigmoid(np.abs(evidence["a"] - 5) - 4 * evidence["b"])
    judge, unseen = fit_judge(
        {ALWAYS: -3}, evidence, random.random(30_000) < true, np.arange(30_000) % 2, 16, 16
    )
    assert np.abs(judge.confidences(evidence) - true).mean() < 0.03
    assert np.abs(unseen - true).mean() < 0.03


def threshold_of(right, relevant, precision):
    return lowest_threshold(np.linspace(0.99, 0.60, 40), np.array(right, bool), relevant, precision)


def test_the_threshold_is_the_lowest_that_gives_the_precision():
    # After 10 right ones, every other is right: 15 of the first 20, and 16 of the first 21.
    assert threshold_of([1] * 10 + [1, 0] * 15, 100, 0.76) == pytest.approx(0.785)


def test_an_easy_library_is_not_diluted_down_to_the_precision():
    assert threshold_of([1] * 20 + [0] * 20, 20, 0.5) == pytest.approx(0.795)


def test_a_precision_out_of_reach_or_reached_by_a_handful_gives_no_threshold():
    assert threshold_of([0, 1] * 20, 40, 0.7) is None
    assert threshold_of([1] * 3 + [0] * 37, 40, 0.7) is None


def test_review_is_for_records_with_nothing_or_little_assigned():
    confidences = best_first(
        matrix([[0.9, 0.1, 0, 0, 0], [0.7, 0.5, 0.5, 0.5, 0.5], [0.4, 0, 0, 0, 0], [0] * 5])
    )
    policy = Policy(0.6)
    needs_review, value = policy.review(confidences, policy.assigned(confidences))
    assert needs_review.tolist() == [False, True, True, True]
    assert value == pytest.approx([0.1, 2, 0.4, 0])


def test_a_single_class_policy_assigns_at_most_one():
    assert Policy(0.3, single=True).assigned(matrix([[0.5, 0.4]])).tolist() == [True, False]


@pytest.mark.parametrize(("newest_right", "telling"), [(0.5, 300), (0.8, 1200)])
def test_after_drift_only_the_newest_records_tell(newest_right, telling):
    right = np.arange(1200) % 10 < np.where(np.arange(1200) < 300, 10 * newest_right, 8)
    trial = Trial(matrix([[0.8, 0]] * 1200), matrix(np.column_stack([right, ~right])))
    assert len(telling_records(trial, 300, 0.7, single=False)) == telling


@given(st.lists(st.integers(1, 500), min_size=2, max_size=30), st.floats(0.05, 0.95))
def test_a_sample_fits_its_budget_and_favours_small_categories(sizes, share):
    smallest = np.sort(sizes)
    chances = fair_chances(smallest, np.ones(len(sizes)), share * len(sizes))
    assert chances.sum() == pytest.approx(share * len(sizes), rel=1e-4)
    assert (np.diff(chances) <= 0).all()
