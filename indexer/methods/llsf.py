"""LLSF: the least-squares map W from terms to categories, with scores X W (Yang and Chute)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analyzers.kernels import Kernel, in_parallel
from analyzers.sparse import (
    LAST_COLUMN,
    Array,
    Matrix,
    cutoff,
    from_rows,
    kernel_arrays,
    reduce_rows,
    row_lengths,
    starts_of,
    top_product,
    transposed,
    with_values,
)
from indexer.methods.base import Batch, Hit, Ranker, TrainingSet
from indexer.ranking import Ranking
from indexer.suggestions import Reasons

_REASON_WORDS = 5
_PARTS = 16
_SMALL_CATEGORY = 10
_SMALLEST_STEP = 0.003


@dataclass(frozen=True)
class LlsfRanker(Ranker):
    """Scores by a weight for each term and category."""

    weights: Matrix
    """(features, categories)."""

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        return Ranking.of(top_product(batch.vectors.features, self.weights, depth))

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        """Each feature's part of a score goes to the words that it came from."""
        features, words, shares = batch.vectors.origins(row)
        wanted = np.minimum(columns, self.weights.shape[1] - 1)
        parts = shares @ self.weights[features][:, wanted].toarray() * (columns == wanted)
        heaviest = np.argsort(-parts, axis=0, kind="stable")[:_REASON_WORDS].T
        return [
            Reasons(words=tuple(spellings[words[at]] for at in order if part[at] > 0.05 * part[order[0]] > 0))
            for order, part in zip(heaviest, parts.T, strict=True)
        ]


def _solve(
    starts: Array, columns: Array, values: Array, squares: Array, width: int,
    member_starts: Array, members: Array, near_starts: Array, near: Array, kept: Array, passes: int,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """Each category's ridge problem, by dual coordinate descent on its records and their neighbours."""
    weights, taken = np.zeros(width, np.float32), np.full(len(squares), -1)
    rows, duals = np.empty(len(squares), np.int64), np.empty(len(squares), np.float32)
    keys, signed = np.empty(width + 1, np.int64), np.empty(width + 1, np.float32)
    bits = weights.view(np.int32)
    lengths = np.zeros(len(kept), np.int64)
    out_columns, out_values = np.empty(kept.sum() + 1, np.int32), np.empty(kept.sum() + 1, np.float32)
    written = 0
    for category in range(len(kept)):
        count = 0
        for row in members[member_starts[category] : member_starts[category + 1]]:
            rows[count], taken[row] = row, category
            count += 1
        positives = count
        for at in range(positives):
            for row in near[near_starts[rows[at]] : near_starts[rows[at] + 1]]:
                if taken[row] != category:
                    rows[count], taken[row] = row, category
                    count += 1
        duals[:count] = 0
        order, seed = np.arange(count), 1
        for turn in range(passes if positives < _SMALL_CATEGORY else 2 * passes):
            # A small category's own records go first at the start: before them, no other has an error.
            first = positives if turn == 0 and positives < _SMALL_CATEGORY else 0
            for at in range(first + 1, count):
                seed = seed * 48271 % 2147483647
                other = first + seed % (at - first + 1)
                order[at], order[other] = order[other], order[at]
            for place in range(count):
                at = int(order[place])
                row, score = rows[at], np.float32(0)
                entries = range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
                for entry in entries:
                    score += weights[columns[entry]] * values[entry]
                step = ((at < positives) - score - duals[at]) / (1 + squares[row])
                # A score past its target, above 1 or below 0, is no error.
                step = np.float32(max(step, -duals[at]) if at < positives else min(step, -duals[at]))
                if abs(step) > _SMALLEST_STEP:
                    duals[at] += step
                    for entry in entries:
                        weights[columns[entry]] += step * values[entry]
        used = 0
        for row in rows[:count]:
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                column = columns[entry]
                size = np.int64(bits[column]) & LAST_COLUMN
                keys[used], signed[used] = size << 32 | np.int64(column), weights[column]
                used += size != 0
                weights[column] = 0
        least, before = cutoff(keys, used, kept[category], kept[category] // 8), written
        for at in range(used):
            out_columns[written], out_values[written] = keys[at] & LAST_COLUMN, signed[at]
            written += keys[at] >= least
        lengths[category] = written - before
    return lengths, out_columns[:written], out_values[:written]


SOLVE = Kernel(_solve, cutoff, fastmath=True)


@dataclass(frozen=True)
class Llsf:
    """LLSF for any number of categories: a small ridge problem for each.

    A category is fitted on its records and their neighbours. The records left out would all ask for a score
    of 0, so a penalty of `ridge + mass × Σx²` on each term's weight stands in for them.
    """

    ridge: float = 0.4
    mass: float = 0.1
    passes: int = 2
    """Over a small category's records. A larger category gets twice as many."""
    weights_kept: float = 150
    """A category of n records keeps its largest `weights_kept × n^0.6` weights."""

    def train(self, training: TrainingSet) -> LlsfRanker:
        scale, features = training.batch.once(self, lambda: self._scaled(training.batch.vectors.features))
        width, squares = features.shape[1], reduce_rows(np.add, features, features.data**2)
        members = transposed(training.categories)
        sizes = row_lengths(members)
        kept = np.minimum(self.weights_kept * sizes**0.6, width).astype(np.int64)
        solve = SOLVE.for_steps(50 * features.nnz)
        arrays, near = kernel_arrays(features), kernel_arrays(training.near)[:2]
        member_starts, member_rows, _ = kernel_arrays(members)
        ends = members.indptr.searchsorted(np.linspace(0, members.nnz, _PARTS + 1))
        ends[-1] = len(sizes)

        def part(at: int) -> tuple[Array, Array, Array]:
            first, last = ends[at], ends[at + 1]
            own = member_starts[first : last + 1], member_rows
            solved: tuple[Array, Array, Array] = solve(
                *arrays, squares, width, *own, *near, kept[first:last], self.passes
            )
            return solved

        lengths, columns, values = map(np.concatenate, zip(*in_parallel(part, range(_PARTS)), strict=True))
        return LlsfRanker(transposed(from_rows(starts_of(lengths), columns, values * scale[columns], width)))

    def _scaled(self, features: Matrix) -> tuple[Array, Matrix]:
        """Dividing each column by the root of its penalty turns the problem into plain ridge."""
        mass = np.bincount(features.indices, features.data**2, features.shape[1])
        scale = ((self.ridge + self.mass * mass) ** -0.5).astype(np.float32)
        return scale, with_values(features, features.data * scale[features.indices])
