"""What the other candidates of a record say about a category, and what its own records look like."""

from dataclasses import dataclass

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    pair_products,
    pick,
    places,
    reduce_rows,
    row_of_entries,
    top_product,
    transposed,
    unit_rows,
    where,
    with_values,
)
from indexer.methods.base import Batch, Evidence, TrainingSet
from indexer.ranking import Candidates, CategoryTable

_COMPANIONS = 60
_LEADERS = 12
_PROFILE_TERMS = 120


@dataclass(frozen=True)
class Relations:
    """Learnt from the training records' categories."""

    sizes: Array
    trends: Array
    """Whether each category has been given more or less often of late."""
    companions: Matrix
    """(categories, categories): about the share of the row's records that have the column too."""
    profiles: Matrix
    """(categories, stems): the direction of the sum of each category's records."""
    fact_shares: Matrix
    """(facts, categories): about the share of the records with a fact that have each category."""

    @classmethod
    def learn(cls, training: TrainingSet) -> "Relations":
        vectors, categories = training.batch.vectors, training.categories
        members = transposed(categories)
        together = top_product(members, categories, _COMPANIONS + 1)
        rows = row_of_entries(together)
        companions = where(
            with_values(together, together.data / (training.sizes[rows] + 1)), together.indices != rows
        )
        holders = transposed(where(vectors.facts, training.visible[row_of_entries(vectors.facts)]))
        by_fact = top_product(with_values(holders, None), categories, _COMPANIONS)
        by_fact = with_values(by_fact, by_fact.data / (np.diff(holders.indptr)[row_of_entries(by_fact)] + 1))
        return cls(
            training.sizes,
            training.trends(categories),
            companions,
            unit_rows(top_product(members, vectors.stems, _PROFILE_TERMS)),
            by_fact,
        )

    def evidence(
        self, batch: Batch, candidates: Candidates, guesses: Array, table: CategoryTable
    ) -> Evidence:
        """`guesses` are rough probabilities for the candidates."""
        rows, columns, texts = candidates.rows, candidates.columns, batch.vectors.texts
        guessed = candidates.matrix(guesses)
        ranked = best_first(guessed)
        leaders = where(ranked, places(ranked) < _LEADERS)
        own = candidates.values(leaders)
        known = where(leaders, leaders.indices < len(self.sizes))
        parents = top_product(leaders, table.broader, 100)
        has_parents = table.broader.indptr[columns + 1] - table.broader.indptr[columns]
        return {
            "size": np.log1p(pick(self.sizes, columns)),
            "trend": pick(self.trends, columns),
            "never given": pick(self.sizes, columns) == 0,
            "profile": np.sqrt(pair_products(batch.vectors.stems, self.profiles, rows, columns)),
            "facts": np.sqrt(
                candidates.values(top_product(with_values(batch.vectors.facts, None), self.fact_shares, 200))
            ),
            "guess place": np.log1p(places(ranked)[candidates.locate(ranked)]),
            "guess share": guesses / reduce_rows(np.maximum, guessed, guesses)[rows],
            "guesses": np.log1p(reduce_rows(np.add, guessed, guesses))[rows],
            "comes with leaders": np.sqrt(candidates.values(top_product(known, self.companions, 300))),
            "brings leaders": np.sqrt(pair_products(guessed, self.companions, rows, columns)),
            "narrower": np.sqrt(candidates.values(parents)),
            "broader": np.sqrt(pair_products(guessed, table.broader, rows, columns)),
            "siblings": np.sqrt(
                np.maximum(pair_products(parents, table.broader, rows, columns) - own * has_parents, 0)
            ),
            "words": np.log1p(np.diff(texts.starts))[rows],
            "known words": reduce_rows(np.add, batch.vectors.stems, batch.vectors.stems.data**2)[rows],
        }
