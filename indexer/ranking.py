"""Scores for a batch of records, and the categories that their columns stand for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    entry_keys,
    find,
    from_entries,
    from_rows,
    pick,
    reduce_rows,
    row_of_entries,
    starts_of,
    where,
)
from analyzers.strings import Strings
from indexer.vocabulary import Vocabulary, category_key


@dataclass(frozen=True)
class CategoryTable:
    """The column of each category. A new vocabulary version only adds columns, so a model's stay valid."""

    ids: Strings
    labels: Strings
    current: Array
    """False for a category that was removed or deprecated."""
    broader: Matrix
    """(categories, categories): 1 where the column is directly broader than the row."""
    keys: Array
    """Of the ids, ascending."""
    key_columns: Array

    @classmethod
    def of(cls, vocabulary: Vocabulary, first_ids: Sequence[str] = ()) -> "CategoryTable":
        """Columns for `first_ids` in that order, and then for the vocabulary's other categories."""
        ids = list(dict.fromkeys([*first_ids, *(category.id for category in vocabulary)]))
        column = {category_id: at for at, category_id in enumerate(ids)}
        links = [
            (column[c.id], column[parent])
            for c in vocabulary
            for parent in set(c.broader)
            if parent in column
        ]
        narrow, broad = np.array(links, np.int32).reshape(-1, 2).T
        keys = np.fromiter(map(category_key, ids), np.int64, len(ids))
        order = keys.argsort()
        return cls(
            Strings.of(ids),
            Strings.of(map(vocabulary.label, ids)),
            np.fromiter(map(vocabulary.is_current, ids), bool, len(ids)),
            from_entries(narrow, broad, None, (len(ids), len(ids))),
            keys[order],
            order.astype(np.int32),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def columns_of_keys(self, keys: Array) -> Array:
        """The column of each `category_key`, or -1."""
        return pick(self.key_columns, find(self.keys, keys), -1)

    def columns(self, ids: Iterable[str]) -> Array:
        """The column of each id, or -1."""
        return self.columns_of_keys(np.fromiter(map(cache(category_key), ids), np.int64))

    def matrix(self, categories: Sequence[Iterable[str]]) -> Matrix:
        """(records, categories): 1 for each of a record's ids that is a current category."""
        distinct = [tuple(dict.fromkeys(ids)) for ids in categories]
        columns = self.columns(each for ids in distinct for each in ids)
        given = from_rows(starts_of(list(map(len, distinct))), np.maximum(columns, 0), None, len(self))
        return where(given, pick(self.current, columns, False))


@dataclass(frozen=True)
class Ranking:
    """A method's scores for a batch of records."""

    scores: Matrix
    """(records, categories), positive, each row best first; equal scores go by column."""
    workings: Any = None
    """What the method found on the way, for its evidence and reasons."""

    @classmethod
    def of(cls, scores: Matrix, workings: Any = None) -> "Ranking":
        return cls(best_first(scores), workings)

    @cached_property
    def best(self) -> Array:
        """Each record's highest score."""
        return reduce_rows(np.maximum, self.scores, self.scores.data)


class Candidates:
    """The pairs of a record and a category that are worth a closer look, by record and then by column."""

    def __init__(self, matrices: Sequence[Matrix], width: int) -> None:
        """The entries of any of these (records, categories) matrices."""
        keys = np.sort(np.concatenate([entry_keys(row_of_entries(m), m.indices) for m in matrices]))
        self._keys = keys[np.diff(keys, prepend=-1) != 0]
        self.rows = (self._keys >> 32).astype(np.int32)
        self.columns = self._keys.astype(np.int32)
        self.width = width
        self.starts = self.rows.searchsorted(np.arange(matrices[0].shape[0] + 1))

    def __len__(self) -> int:
        return len(self.rows)

    def positions(self, matrix: Matrix) -> Array:
        """Which candidate each entry of a (records, categories) matrix is, or -1."""
        return find(self._keys, entry_keys(row_of_entries(matrix), matrix.indices))

    def locate(self, matrix: Matrix) -> Array:
        """Which of a (records, categories) matrix's entries each candidate is, or -1."""
        candidate = self.positions(matrix)
        entries = np.full(len(self) + 1, -1)
        entries[candidate] = np.arange(len(candidate))
        return entries[:-1]

    def values(self, matrix: Matrix) -> Array:
        """A (records, categories) matrix's value for each candidate; 0 where it has none."""
        return pick(matrix.data, self.locate(matrix))

    def matrix(self, values: Array | None) -> Matrix:
        """(records, categories), with a value for each candidate, or else 1."""
        return from_rows(self.starts, self.columns, values, self.width)
