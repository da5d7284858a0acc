"""SMART's weightings, by hand."""

from math import log

import numpy as np
import pytest
from scipy.sparse import csr_array

from analyzers.smart import smart_idf, smart_weights

IDF = np.array([2.0, 1.0, 5.0])


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("nnn", [1, 4]),
        ("bnn", [1, 1]),
        ("lnn", [1, 1 + log(4)]),
        ("ann", [0.625, 1]),
        ("btn", [2, 1]),
        ("bnc", [0.5**0.5, 0.5**0.5]),
        ("atc", [1.25 / 2.5625**0.5, 1 / 2.5625**0.5]),
    ],
)
def test_weightings(letters, expected):
    counts = csr_array(np.array([[0, 0, 0], [1, 4, 0], [0, 0, 9]], np.float32))
    assert smart_weights(counts, IDF, letters).toarray()[:2].ravel() == pytest.approx([0, 0, 0, *expected, 0])


def test_idf():
    assert smart_idf(np.array([1, 4, 8]), 8) == pytest.approx([log(8), log(2), 0])
