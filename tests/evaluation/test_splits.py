"""Which records are held out."""

import numpy as np

from analyzers.sparse import from_entries, from_rows
from indexer.evaluation.splits import chronological_order, folds_to_hold_out, make_folds

COUNT = 400
ARRIVAL = np.arange(COUNT)
UNDATED, NONE = np.full(COUNT, np.nan), np.empty(0)
RANDOM = np.random.default_rng(1)
MIXED_YEARS = RANDOM.integers(1980, 2020, COUNT).astype(float)


def one_each(columns):
    return from_rows(np.arange(len(columns) + 1), columns, None, 10)


MIXED = one_each(RANDOM.integers(0, 10, COUNT))


def is_shuffled(order):
    return sorted(order) == ARRIVAL.tolist() and abs(np.corrcoef(order, ARRIVAL)[0, 1]) < 0.2


def test_arrival_is_time_unless_contradicted():
    assert np.array_equal(chronological_order(UNDATED, NONE, MIXED), ARRIVAL)
    assert np.array_equal(chronological_order(np.sort(MIXED_YEARS), NONE, MIXED), ARRIVAL)
    assert is_shuffled(chronological_order(MIXED_YEARS, NONE, MIXED))


def test_a_file_sorted_by_class_is_shuffled():
    assert is_shuffled(chronological_order(UNDATED, NONE, one_each(ARRIVAL // 40)))


def test_years_decide_when_the_uncategorized_records_are_newer():
    order = chronological_order(MIXED_YEARS, np.full(50, 2025.0), MIXED)
    assert np.array_equal(MIXED_YEARS[order], np.sort(MIXED_YEARS))


def test_the_first_fold_has_each_language_s_newest_and_no_copy_of_an_older_record():
    near = from_entries(np.array([399, 398]), np.array([0, 1]), np.array([0.99, 0.5]), (COUNT, COUNT))
    folds = make_folds(ARRIVAL, np.array(["de"] * 320 + ["en"] * 80), near)
    assert np.flatnonzero(folds == 0).tolist() == [*range(280, 320), *range(390, 399)]
    assert folds[399] == folds[0]


def test_small_libraries_hold_out_every_fold_and_large_ones_few():
    assert folds_to_hold_out(ARRIVAL % 8, MIXED) == list(range(8))
    assert folds_to_hold_out(np.arange(40_000) % 8, one_each(np.zeros(40_000))) == [0, 1]
