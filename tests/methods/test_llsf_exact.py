"""The exact LLSF against numpy's dense solvers."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

from indexer.errors import InputError
from indexer.methods import llsf_exact
from indexer.methods.base import Batch, TrainingSet
from indexer.methods.llsf_exact import ExactLlsf


def batch(terms):
    return Batch(SimpleNamespace(features=csr_array(terms.astype(np.float32))), np.arange(len(terms)))


def scores(method, a, b, asked):
    training = TrainingSet(batch(a), csr_array(b.astype(np.float32)), None, np.zeros(len(a)))
    return method.train(training).rank(batch(asked), [], 10).scores.toarray()


@pytest.fixture(params=[(12, 30), (30, 12)], ids=["more terms", "more records"])
def problem(request):
    """With a repeated record and a term that no record has, so that some singular values are 0."""
    random, shape = np.random.default_rng(0), request.param
    a = (random.random(shape) * (random.random(shape) < 0.5)).astype(np.float32).astype(np.float64)
    a[1], a[:, 2], a[:, 3] = a[0], 0, 0
    a[:, 5] = a[:, 4]
    return a, (random.random((shape[0], 4)) < 0.4) * 1.0, random.random((300, shape[1]))


def test_it_is_the_pseudoinverse(problem):
    a, b, asked = problem
    expected = np.maximum(asked @ np.linalg.pinv(a, 1e-9) @ b, 0)
    assert scores(ExactLlsf(), *problem) == pytest.approx(expected, abs=1e-4)


def test_truncation_keeps_the_largest_singular_values(problem):
    a, b, asked = problem
    u, s, vt = np.linalg.svd(a)
    expected = np.maximum(asked @ (vt[:3].T / s[:3]) @ u[:, :3].T @ b, 0)
    assert scores(ExactLlsf(rank=3), *problem) == pytest.approx(expected, abs=1e-4)
    assert scores(ExactLlsf(rank=999), *problem) == pytest.approx(scores(ExactLlsf(), *problem))


def test_ridge_solves_the_normal_equations(problem):
    a, b, asked = problem
    expected = np.maximum(asked @ np.linalg.solve(a.T @ a + 0.7 * np.eye(a.shape[1]), a.T @ b), 0)
    assert scores(ExactLlsf(ridge=0.7), *problem) == pytest.approx(expected, abs=1e-4)


def test_records_with_no_terms_give_no_scores(problem):
    a, b, asked = problem
    assert not scores(ExactLlsf(), 0 * a, b, asked).any()


def test_too_large_a_matrix_is_refused(problem, monkeypatch):
    monkeypatch.setattr(llsf_exact, "LARGEST_SIDE", 5)
    with pytest.raises(InputError, match="--max-records"):
        scores(ExactLlsf(), *problem)
