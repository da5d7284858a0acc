"""Frequent itemsets by the apriori algorithm: join, prune and transaction reduction (Agrawal and others)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    column_counts,
    find,
    from_rows,
    ranges,
    row_lengths,
    row_of_entries,
    stacked,
    transposed,
    where,
    with_values,
)
from analyzers.vectors import in_columns

_STEPS_AT_ONCE = 2_000_000
_ITEMSET_COST = 10
"""An itemset takes as much memory as this many of its occurrences."""


@dataclass(frozen=True)
class Limits:
    """What mining may spend on itemsets of two items and more."""

    occurrences: int
    """Memory: how often the frequent itemsets may occur in the records, in all."""
    steps: int
    """Time: the pairs of itemsets that one join may meet in the records."""


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one size."""

    itemsets: Array
    """(itemsets, size): items ascending in each row, and the rows in lexicographic order."""
    prefixes: Array
    """Each itemset without its last item, by its row in the level before."""
    held: Matrix
    """(records, itemsets): 1 where the record has every item. Columns ascend in each row."""
    least: int
    """The fewest records that hold an itemset: more than was asked for, if the limits required it."""


def _blocks(costs: Array) -> Iterator[slice]:
    """Consecutive rows whose costs add up to about one helping of work; one empty block if there are none."""
    helping = np.cumsum(costs) // _STEPS_AT_ONCE
    ends = [0, *(np.flatnonzero(np.diff(helping)) + 1).tolist(), len(costs)]
    return (slice(start, end) for start, end in pairwise(ends))


def holding(held_starts: Matrix, items: Matrix, starts: Array, rest: Array) -> Matrix:
    """(records, itemsets): 1 where a record holds an itemset's start and all the rest of its items.

    `starts` has each itemset's column in `held_starts`, ascending; `rest` has a row of columns of `items`.
    Only the records that hold a start are looked at, which is the transaction reduction.
    """
    firsts = starts.searchsorted(np.arange(held_starts.shape[1] + 1))
    counts, width, parts = np.diff(firsts), items.shape[1], []
    for rows in _blocks(held_starts @ counts + width // 8):
        begun, own = held_starts[rows], items[rows]
        has = np.zeros(own.shape[0] * width, bool)
        has[row_of_entries(own) * width + own.indices] = True
        lengths = counts[begun.indices]
        record, tried = row_of_entries(begun).repeat(lengths), ranges(firsts[begun.indices], lengths)
        for item in rest.T:
            found = np.flatnonzero(has[record * width + item[tried]])
            record, tried = record[found], tried[found]
        parts.append(from_rows(record.searchsorted(np.arange(own.shape[0] + 1)), tried, None, len(starts)))
    return stacked(parts)


def _joinable(level: Level, least: int, steps: int) -> tuple[Matrix, int]:
    """A row for each record and prefix, with the record's itemsets that have it; and the `least` that fits.

    Any two itemsets of a row join. An itemset in fewer than `least` records has no frequent extension.
    """
    held, supports = level.held, column_counts(level.held)
    while True:
        held = where(held, supports[held.indices] >= least)
        prefixes, records = level.prefixes[held.indices], row_of_entries(held)
        starts = np.flatnonzero((np.diff(prefixes, prepend=-1) != 0) | (np.diff(records, prepend=-1) != 0))
        runs = from_rows(np.append(starts, held.nnz), held.indices, held.data, held.shape[1])
        needed = float(np.square(row_lengths(runs), dtype=np.float64).sum())
        if needed <= steps:
            return runs, least
        least = ceil(least * max(1.15, (needed / steps) ** 0.25))


def _sortable(itemsets: Array) -> Array:
    """Each row as one value that sorts as the row does."""
    return np.ascontiguousarray(itemsets, ">u4").view(f"S{4 * itemsets.shape[1]}").ravel()


def _survive_pruning(candidates: Array, frequent: Array) -> Array:
    """Whether all of a candidate's subsets are frequent. The two that were joined need no look."""
    survive = np.ones(len(candidates), bool)
    for left_out in range(candidates.shape[1] - 2):
        survive &= find(frequent, _sortable(np.delete(candidates, left_out, axis=1))) >= 0
    return survive


def _least_within(supports: Array, occurrences: int) -> int:
    """The lowest support from which the itemsets fit into this many occurrences."""
    counts = np.bincount(supports)
    from_here_up = (counts * (np.arange(len(counts)) + _ITEMSET_COST))[::-1].cumsum()
    return int(np.count_nonzero(from_here_up > occurrences))


def _next_level(level: Level, items: Matrix, least: int, limits: Limits) -> Level:
    """One product joins the itemsets that differ in their last item, and counts the records of each join."""
    runs, least = _joinable(level, least, limits.steps)
    by_itemset, frequent = transposed(runs), _sortable(level.itemsets)

    def joined(first: Array, second: Array) -> Array:
        return np.column_stack([level.itemsets[first], level.itemsets[second, -1]])

    found = np.empty((3, 0), np.int32)
    for rows in _blocks(by_itemset @ row_lengths(runs)):
        counts = by_itemset[rows] @ runs
        counts = where(counts, counts.data >= least)
        new = np.array([row_of_entries(counts) + rows.start, counts.indices, counts.data], np.int32)
        new = new[:, new[0] < new[1]]
        found = np.hstack([found, new[:, _survive_pruning(joined(new[0], new[1]), frequent)]])
        least = max(least, _least_within(found[2], limits.occurrences))
        found = found[:, found[2] >= least]
    del runs, by_itemset
    first, second, _ = found[:, np.lexsort((found[1], found[0]))]
    itemsets = joined(first, second)
    return Level(itemsets, first, holding(level.held, items, first, itemsets[:, -1:]), least)


def frequent_itemsets(terms: Matrix, leasts: Sequence[int], limits: Limits) -> tuple[Array, list[Level]]:
    """Each term's number as an item (-1 if it is not frequent), and a level for each size.

    `terms` is (records, terms), and `leasts` has the fewest records for each size. Items are numbered from
    the rarest, so that an itemset's prefix is in few records.
    """
    supports = column_counts(terms)
    frequent = np.flatnonzero(supports >= leasts[0])
    numbers, count = np.full(len(supports), -1, np.int32), len(frequent)
    numbers[frequent[np.argsort(supports[frequent], kind="stable")]] = np.arange(count)
    items = with_values(in_columns(terms, numbers, count), None).sorted_indices()
    levels = [Level(np.arange(count, dtype=np.int32)[:, None], np.zeros(count, np.int32), items, leasts[0])]
    left = limits.occurrences
    for size, least in enumerate(leasts[1:], 2):
        room = left if size == len(leasts) else 3 * left // 4  # the larger sizes need some too
        levels.append(_next_level(levels[-1], items, least, Limits(room, limits.steps)))
        left -= levels[-1].held.nnz + _ITEMSET_COST * len(levels[-1].itemsets)
    return numbers, levels
