"""Folds of the training records, made so that a held-out fold resembles the records still to come."""

import numpy as np

from analyzers.sparse import Array, Matrix, from_entries, pair_products, row_lengths, row_of_entries

_FOLDS = 8
_LARGEST_FOLD = 6000
_ENOUGH_ASSIGNMENTS = 8000
_ENOUGH_RECORDS = 2500
_SAME_TEXT = 0.97


def _sorted_by_subject(categories: Matrix, order: Array, shuffled: Array) -> bool:
    """Whether records that follow each other share their categories far more than chance would have it."""

    def shared(rows: Array) -> float:
        common = pair_products(categories, categories, rows[:-1], rows[1:])
        return float(np.mean(common / row_lengths(categories)[rows[1:]]))

    return shared(order) > shared(shuffled) + 0.25


def chronological_order(years: Array, years_to_come: Array, categories: Matrix) -> Array:
    """The records from oldest to newest where that is known and matters, and else in a random order.

    The records stand in order of arrival. Years are NaN where unknown; `years_to_come` are those of the
    uncategorized records. Arrival is taken for time unless the years or the subjects contradict it.
    """
    shuffled = np.random.default_rng(0).permutation(len(years))
    order, dated, to_come = np.arange(len(years)), ~np.isnan(years), years_to_come[~np.isnan(years_to_come)]
    if dated.mean() > 0.5 and np.ptp(years[dated]) > 0:
        ranks = np.sort(years[dated]).searchsorted(years[dated])
        if len(to_come) >= 20 and np.median(to_come) > np.quantile(years[dated], 0.75):
            order = shuffled[np.argsort(np.nan_to_num(years[shuffled]), kind="stable")]
        elif np.corrcoef(ranks, order[dated])[0, 1] < 0.5:
            return shuffled
    return shuffled if _sorted_by_subject(categories, order, shuffled) else order


def make_folds(order: Array, languages: Array, near: Matrix) -> Array:
    """Each record's fold. Fold 0 has each language's last records, and copies of a text stay together."""
    from scipy.sparse.csgraph import connected_components

    count, folds = max(_FOLDS, len(order) // _LARGEST_FOLD), np.zeros(len(order), np.int32)
    for language in np.unique(languages):
        own = order[languages[order] == language][::-1]
        folds[own] = np.arange(len(own)) * count // len(own)
    same = near.data >= _SAME_TEXT
    _, groups = connected_components(
        from_entries(row_of_entries(near)[same], near.indices[same], None, near.shape), False
    )
    oldest = np.zeros(len(order), np.int32)
    np.maximum.at(oldest, groups, folds)
    return np.asarray(oldest[groups])


def folds_to_hold_out(folds: Array, categories: Matrix) -> list[int]:
    """The first folds, until they have enough to fit the fusion on. Each costs a training."""
    records, assignments = np.bincount(folds), np.bincount(folds, row_lengths(categories))
    enough = (assignments.cumsum() >= _ENOUGH_ASSIGNMENTS) & (records.cumsum() >= _ENOUGH_RECORDS)
    return [fold for fold in range(len(records) - max(enough.sum() - 1, 0)) if records[fold]]
