"""ExpNet: a record's nearest categorized records vote for their categories (Yang, 1994)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    from_rows,
    largest,
    pair_products,
    pick,
    places,
    reduce_rows,
    row_lengths,
    row_of_entries,
    row_shares,
    starts_of,
    take_rows,
    top_product,
    where,
    with_values,
)
from analyzers.strings import Strings
from indexer.methods.base import Batch, Evidence, Hit, Ranker, Search, TrainingSet
from indexer.methods.neighbours import LATER, QUERY_TERMS, Neighbours, later_record
from indexer.ranking import Candidates, CategoryTable, Ranking
from indexer.suggestions import Reasons, SimilarRecord

NEIGHBOURS = 30
_REASON_RECORDS = 3
_HEAVIEST_STEMS = 60


def votes(similarities: Matrix, power: float) -> Matrix:
    """Each neighbour's vote is its similarity to a power; a record's votes sum to 1."""
    return row_shares(with_values(similarities, similarities.data**power))


@dataclass(frozen=True)
class Found:
    """A batch's neighbours. Every hit has a column of its own."""

    similarities: Matrix
    """(records, hits), best first."""
    categories: Matrix
    """(hits, categories)."""
    rows: Array
    later_ids: Mapping[int, str]


@dataclass(frozen=True)
class ExpNet:
    """The engine finds the neighbours, through the stoplist."""

    neighbours: Neighbours
    table: CategoryTable
    ids: Strings
    """Of the training records."""
    size: int = NEIGHBOURS
    power: float = 2
    query_terms: int = QUERY_TERMS

    def train(self, training: TrainingSet) -> "ExpNetRanker":
        vectors = training.batch.vectors
        stems = training.batch.once("heaviest stems", lambda: largest(vectors.stems, _HEAVIEST_STEMS))
        # A record may find itself or a hidden one. Dropping those is far cheaper than a filter in the query.
        spare = 1 + 2 * self.size * int((~training.visible).sum()) // max(len(training.folds), 1)
        return ExpNetRanker(self, training.categories, stems, training.batch.identities, spare)


@dataclass(frozen=True)
class ExpNetRanker(Ranker):
    """Holds what is known of each row of the neighbours index, so that a hit need only name its row."""

    method: ExpNet
    categories: Matrix
    stems: Matrix
    identities: Array
    spare_hits: int

    def searches(self, batch: Batch) -> list[Search | None]:
        method = self.method
        return method.neighbours.searches(batch, method.size + self.spare_hits, method.query_terms)

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        found = self._found(batch, hits)
        return Ranking.of(
            top_product(votes(found.similarities, self.method.power), found.categories, depth), found
        )

    def _found(self, batch: Batch, hits: Sequence[Sequence[Hit]]) -> Found:
        flat, table = [hit for own in hits for hit in own], self.method.table
        scores, rows = np.array([hit["sort"] for hit in flat], np.float64).reshape(-1, 2).T
        rows = rows.astype(np.int64)
        found = from_rows(starts_of(list(map(len, hits))), np.arange(len(flat)), scores, len(flat))
        identities, categories = pick(self.identities, rows), take_rows(self.categories, rows, len(table))
        later = {int(at): later_record(flat[at]) for at in np.flatnonzero(rows == LATER)}
        if later:
            identities[list(later)] = [record.identity for record in later.values()]
            keys = [later[at].category_keys if at in later else [] for at in range(len(flat))]
            columns = table.columns_of_keys(np.array([key for own in keys for key in own], np.int64))
            added = from_rows(starts_of(list(map(len, keys))), np.maximum(columns, 0), None, len(table))
            categories = categories + where(added, columns >= 0)
        others = identities != batch.identities[row_of_entries(found)]
        found = where(found, others & (row_lengths(categories) > 0))
        found = where(found, places(found) < self.method.size)
        similarities = self._similarities(batch, found, rows[found.indices])
        return Found(best_first(similarities), categories, rows, {at: each.id for at, each in later.items()})

    def _similarities(self, batch: Batch, found: Matrix, rows: Array) -> Matrix:
        """The geometric mean of a hit's cosine and its score, with a record's scores scaled to its cosines.

        The engine's scores differ between its releases, and say which neighbour is nearer but not how near.
        A record that joined later has no vector here, and goes by its scaled score alone.
        """
        record, known = row_of_entries(found), rows != LATER
        cosines = pair_products(batch.vectors.stems, self.stems, record, np.maximum(rows, 0)) * known
        best, summed = (
            reduce_rows(np.maximum, found, found.data),
            reduce_rows(np.add, found, found.data * known),
        )
        scale = (reduce_rows(np.add, found, cosines) + 0.25) / (summed + 0.5 * best + 1e-9)
        scaled = np.minimum(found.data * scale[record], 1)
        return with_values(found, np.sqrt(scaled * np.where(known, np.maximum(cosines, 1e-3), scaled)))

    def evidence(self, batch: Batch, ranking: Ranking, candidates: Candidates) -> Evidence:
        found: Found = ranking.workings
        near = found.similarities
        # One entry for each neighbour and category, the nearest neighbours first.
        carried = take_rows(found.categories, near.indices, candidates.width)
        hit = row_of_entries(carried)
        by_record = from_rows(carried.indptr[near.indptr], carried.indices, None, candidates.width)
        candidate = candidates.positions(by_record)
        hit, candidate = hit[candidate >= 0], candidate[candidate >= 0]
        nearest = np.full(len(candidates), len(near.data))
        np.minimum.at(nearest, candidate, hit)

        def total(weights: Array | None) -> Array:
            return np.bincount(candidate, None if weights is None else weights[hit], len(candidates))

        mean = reduce_rows(np.add, near, near.data) / self.method.size
        return {
            "carriers": np.log1p(total(None)),
            "sharp votes": total(votes(near, 8).data),
            "summed cosines": np.log1p(5 * total(near.data**2)),
            "nearest carrier": pick(near.data, nearest),
            "its place": pick(1 / (1 + places(near)), nearest),
            "its categories": pick(1 / np.maximum(row_lengths(carried), 1), nearest),
            "nearest record": reduce_rows(np.maximum, near, near.data)[candidates.rows],
            "mean cosine": mean[candidates.rows],
            "usual categories": np.log1p(
                reduce_rows(np.add, near, votes(near, 2).data * row_lengths(carried))
            )[candidates.rows],
        }

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        found: Found = ranking.workings
        own = votes(take_rows(found.similarities, np.array([row])), self.method.power)
        carried = take_rows(found.categories, own.indices)
        carrier = row_of_entries(carried)

        def similar(at: int) -> SimilarRecord:
            hit = int(own.indices[at])
            record_id = found.later_ids.get(hit) or self.method.ids[found.rows[hit]]
            return SimilarRecord(record_id, "", round(float(own.data[at]), 4))

        return [
            Reasons(similar_records=tuple(map(similar, carrier[carried.indices == column][:_REASON_RECORDS])))
            for column in columns
        ]
