"""The fusion: several methods propose candidates, and a judge weighs all that is known of each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from analyzers.sparse import Array, Matrix, best_first, pick, places, row_of_entries, where, with_values
from indexer.engine.client import Engine
from indexer.methods.base import Batch, Evidence, Method, Ranker, TrainingSet, rank_with
from indexer.methods.judge import ALWAYS, Judge, first_guess
from indexer.methods.network import sigmoid
from indexer.methods.relations import Relations
from indexer.ranking import Candidates, CategoryTable, Ranking

FUSION = "fusion"
DEPTH = 50
"""How far down a member's ranking the fusion looks."""
PROPOSALS = {"llsf": 30, "expnet": 25, "wbm": 20}
"""How many of a member's best categories become candidates. Itemsets find none that the others miss."""

# Logistic regressions on held-out training records of six collections in four languages, rounded.
GUESSES: Mapping[str, Mapping[str, float]] = {
    FUSION: {
        ALWAYS: -4.9,
        "llsf root": 4.8,
        "llsf place": -0.3,
        "expnet root": 2.7,
        "wbm whole and right": 1.8,
        "wbm grams in text": 1.3,
        "wbm gram cosine": 3.5,
    },
    "llsf": {ALWAYS: -5.1, "llsf root": 9, "llsf place": -0.5},
    "expnet": {ALWAYS: -4.9, "expnet root": 7, "expnet place": -0.1},
    "wbm": {ALWAYS: -5, "wbm root": 4.5, "wbm place": -0.2},
    "itemsets": {ALWAYS: -3, "itemsets share": 2, "itemsets place": -0.5},
}


def standing(name: str, ranking: Ranking, candidates: Candidates) -> Evidence:
    """How each candidate stands in one method's ranking."""
    entries, best = candidates.locate(ranking.scores), ranking.best[candidates.rows]
    scores = pick(ranking.scores.data, entries)
    return {
        f"{name} score": np.log1p(scores),
        f"{name} log": np.log(scores + np.float32(1e-4)),
        f"{name} root": np.sqrt(np.minimum(scores, 2)),
        f"{name} place": np.log1p(pick(places(ranking.scores), entries, 2 * DEPTH).astype(np.float32)),
        f"{name} share": scores / np.maximum(best, 1e-12),
        f"{name} best": np.log(best + np.float32(1e-4)),
    }


def in_ranked_order(ranking: Ranking, candidates: Candidates, confidences: Array) -> Matrix:
    """A method's confidences in the order of its own scores, none above the one before it."""
    ordered = confidences[candidates.positions(ranking.scores)].astype(np.float64)
    row_drop = 2.0 * row_of_entries(ranking.scores)  # so that the running minimum starts afresh in each row
    return with_values(ranking.scores, np.minimum.accumulate(ordered - row_drop) + row_drop)


@dataclass(frozen=True)
class Panel:
    """The trained members."""

    rankers: Mapping[str, Ranker]
    relations: Relations
    table: CategoryTable

    def rank(
        self, batch: Batch, engine: Engine, names: Collection[str], depth: int = DEPTH
    ) -> dict[str, Ranking]:
        return rank_with({name: self.rankers[name] for name in names}, batch, engine, depth)

    def gather(self, batch: Batch, rankings: Mapping[str, Ranking]) -> tuple[Candidates, Evidence]:
        """The candidates, and the evidence on them. A member's evidence has its name in front."""
        scores = {name: rankings[name].scores for name in PROPOSALS}
        candidates = Candidates(
            [where(m, places(m) < PROPOSALS[name]) for name, m in scores.items()], len(self.table)
        )
        evidence: Evidence = {}
        for name, ranking in rankings.items():
            evidence |= standing(name, ranking, candidates)
            own = self.rankers[name].evidence(batch, ranking, candidates)
            evidence |= {f"{name} {figure}": values for figure, values in own.items()}
        guess = first_guess(GUESSES[FUSION], evidence)
        evidence |= {"guess": guess, **self.relations.evidence(batch, candidates, sigmoid(guess), self.table)}
        return candidates, evidence


@dataclass(frozen=True)
class Fusion:
    """Trains its members."""

    members: Mapping[str, Method]
    table: CategoryTable

    def train(self, training: TrainingSet) -> Panel:
        rankers = {name: method.train(training) for name, method in self.members.items()}
        return Panel(rankers, Relations.learn(training), self.table)


@dataclass(frozen=True)
class Scorer:
    """One method, or the fusion, with a confidence for each category that it ranks."""

    members: tuple[str, ...]
    judge: Judge

    def confidences(self, panel: Panel, batch: Batch, rankings: Mapping[str, Ranking]) -> Matrix:
        """(records, categories), each row best first."""
        if len(self.members) == 1:
            (name,) = self.members
            candidates = Candidates([rankings[name].scores], len(panel.table))
            found = self.judge.confidences(standing(name, rankings[name], candidates))
            return in_ranked_order(rankings[name], candidates, found)
        candidates, evidence = panel.gather(batch, {name: rankings[name] for name in self.members})
        return best_first(candidates.matrix(self.judge.confidences(evidence)))
