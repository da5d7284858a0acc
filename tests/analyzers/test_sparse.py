"""The fast row operations against dense arithmetic, interpreted and compiled."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from analyzers import sparse
from analyzers.kernels import Kernel

sizes = st.integers(0, 6)


def small_numbers(rows, columns):
    """Few distinct values, so that ties are common and float sums are exact."""
    return arrays(np.float32, (rows, columns), elements=st.sampled_from([0, 0, 1, 2, -1, 0.5]))


@pytest.fixture(params=["interpreted", "compiled"], scope="module")
def form(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "for_steps", lambda kernel, steps: getattr(kernel, request.param))
        yield


def dense_top(dense, wanted):
    kept = np.zeros_like(dense)
    for row, values in enumerate(dense):
        for column in sorted(range(len(values)), key=lambda column: -values[column])[:wanted]:
            kept[row, column] = max(values[column], 0)
    return kept


@given(st.data(), sizes, sizes, sizes, st.integers(1, 7))
def test_top_product_keeps_the_largest_positive_entries(form, data, rows, inner, width, wanted):
    a, b = data.draw(small_numbers(rows, inner)), data.draw(small_numbers(inner, width))
    found = sparse.top_product(csr_array(a), csr_array(b), wanted)
    assert np.array_equal(found.toarray(), dense_top(a @ b, wanted))


@given(st.data(), sizes, st.integers(1, 200), st.integers(1, 4))
def test_largest_of_narrow_and_wide_rows(form, data, rows, width, wanted):
    dense = data.draw(small_numbers(rows, width))
    assert np.array_equal(sparse.largest(csr_array(dense), wanted).toarray(), dense_top(dense, wanted))


@given(st.data(), st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), max_size=12))
def test_pair_products_are_dot_products_and_zero_past_the_end(form, data, pairs):
    a, b = data.draw(small_numbers(4, 5)), data.draw(small_numbers(4, 5))
    first, second = np.array(pairs, int).reshape(-1, 2).T
    expected = [a[i] @ b[j] if j < 4 else 0 for i, j in pairs]
    assert sparse.pair_products(csr_array(a), csr_array(b), first, second).tolist() == expected


def test_a_product_split_over_threads_is_whole():
    random = np.random.default_rng(0)
    a, b = ((random.random(shape) < 0.2).astype(np.float32) for shape in [(5000, 12), (12, 9)])
    assert np.array_equal(sparse.top_product(csr_array(a), csr_array(b), 3).toarray(), dense_top(a @ b, 3))


@given(st.data(), sizes)
def test_best_first_orders_rows_and_breaks_ties_by_column(data, rows):
    dense = data.draw(small_numbers(rows, 6))
    ordered = sparse.best_first(csr_array(dense))
    for row, values in enumerate(dense):
        expected = sorted(np.flatnonzero(values), key=lambda column: -values[column])
        assert ordered.indices[ordered.indptr[row] : ordered.indptr[row + 1]].tolist() == expected


@given(st.data(), st.lists(st.integers(-1, 5), max_size=8))
def test_take_rows_gives_empty_rows_outside(data, rows):
    dense = data.draw(small_numbers(4, 3))
    expected = np.array([dense[row] if 0 <= row < 4 else np.zeros(3) for row in rows]).reshape(-1, 3)
    assert np.array_equal(sparse.take_rows(csr_array(dense), np.array(rows, int)).toarray(), expected)
