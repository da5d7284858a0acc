"""LLSF as in the paper: the exact least-squares solution, by singular value decomposition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from analyzers.kernels import spans
from analyzers.sparse import Array, Matrix, from_entries, largest, stacked, transposed
from indexer.errors import InputError
from indexer.methods.base import Batch, Hit, Ranker, TrainingSet
from indexer.ranking import Ranking
from indexer.suggestions import Reasons

LARGEST_SIDE = 12_000
"""Of the matrix to decompose. It then takes 2.3 GB, and the time grows with the cube."""
_NEGLIGIBLE = 1e-11
"""A squared singular value below this share of the largest is rounding error, and counts as 0."""
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class ExactLlsfRanker(Ranker):
    """Holds W = before · basis · diag(gains) · basisᵀ · after as its factors, since W itself is dense."""

    before: Matrix
    basis: Array
    gains: Array
    after: Matrix

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        features = batch.vectors.features

        def part(rows: slice) -> Matrix:
            projected = (features[rows] @ self.before).toarray() @ self.basis
            scores = (projected * self.gains) @ self.basis.T @ self.after
            return largest(csr_array(np.maximum(scores, 0).astype(np.float32)), depth)

        return Ranking.of(stacked([part(rows) for rows in spans(len(batch), _ROWS_AT_ONCE)]))

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        """It serves experiments alone, and gives no reasons."""
        return [Reasons()] * len(columns)


@dataclass(frozen=True)
class ExactLlsf:
    """With the records' terms A = U S Vᵀ and their categories B: W = V diag(s / (s² + ridge)) Uᵀ B.

    With no ridge this is the shortest W that minimizes ‖A W − B‖. The singular vectors of A's shorter side
    are the eigenvectors of A Aᵀ or Aᵀ A, so A is never made dense.
    """

    rank: int | None = None
    """Keep only this many of the largest singular values."""
    ridge: float = 0

    def train(self, training: TrainingSet) -> ExactLlsfRanker:
        rows = np.flatnonzero(training.visible)
        terms, categories = (
            training.batch.vectors.features[rows].astype(np.float64),
            training.categories[rows],
        )
        used = np.unique(terms.indices)
        if min(len(rows), len(used)) > LARGEST_SIDE:
            raise InputError(
                f"LLSF by SVD takes at most {LARGEST_SIDE:,} records or terms, and there are {len(rows):,} "
                f"and {len(used):,}. Take a sample with --max-records, or use --no-svd."
            )
        if len(rows) <= len(used):
            side, before, after = terms, transposed(terms), categories
        else:
            before = from_entries(used, np.arange(len(used)), None, (terms.shape[1], len(used)))
            side = transposed(terms[:, used])
            after = side @ categories
        squares, basis = eigh(_inner_products(side).T, overwrite_a=True, check_finite=False)
        zeros = int(np.count_nonzero(squares <= _NEGLIGIBLE * squares.max(initial=0)))
        first = max(zeros, len(squares) - self.rank if self.rank else 0)  # they ascend
        return ExactLlsfRanker(before, basis[:, first:], 1 / (squares[first:] + self.ridge), after)


def _inner_products(matrix: Matrix) -> Array:
    """Of every two rows. It is filled in parts, since the whole would be twice as large in sparse form."""
    products, columns = np.empty((matrix.shape[0],) * 2), transposed(matrix)
    for rows in spans(len(products), _ROWS_AT_ONCE):
        products[rows] = (matrix[rows] @ columns).toarray()
    return products
