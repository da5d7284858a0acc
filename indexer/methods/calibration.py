"""Fit the fusion and each method's confidence on records that the methods did not see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from analyzers.kernels import CORES, in_parallel, spans
from analyzers.sparse import Array, Matrix, best_first, row_lengths, row_of_entries, stacked, where
from indexer.engine.client import Engine
from indexer.evaluation.measures import Trial, ndcg
from indexer.methods.base import Evidence, TrainingSet
from indexer.methods.fusion import (
    FUSION,
    GUESSES,
    PROPOSALS,
    Fusion,
    Panel,
    Scorer,
    in_ranked_order,
    standing,
)
from indexer.methods.judge import ALWAYS, fit_judge
from indexer.progress import Advance
from indexer.quality import MethodGain
from indexer.ranking import Candidates, Ranking

_BATCH = 500
_NETWORKS = 4
_OPTIONAL = "itemsets"
_WORTH_ITS_TIME = 0.003
_COMPARED_RECORDS = 2500


@dataclass(frozen=True)
class HeldOut:
    """What the members, trained without them, make of the held-out records."""

    truth: Matrix
    rankings: Mapping[str, Ranking]
    candidates: Candidates
    evidence: Evidence
    newest: int
    """So many records, from the first, are the newest fold."""


def hold_out(
    fusion: Fusion,
    training: TrainingSet,
    folds: Sequence[int],
    engine: Engine,
    advance: Advance,
    listed: bool,
) -> HeldOut:
    """Train without each fold in turn, and rank its records.

    Unless a vocabulary `listed` the categories, they are only those that the records have. A new record's new
    category could then not be matched by name, so neither may one that only the hidden fold has.
    """

    def examine(panel: Panel, rows: Array) -> tuple[dict[str, Matrix], Matrix, Evidence]:
        batch = training.batch.take(rows)
        rankings = panel.rank(batch, engine, fusion.members)
        worded = row_lengths(batch.vectors.stems) > 0  # a new record with no word gets no confident category
        for name, each in rankings.items():
            rankings[name] = Ranking(where(each.scores, worded[row_of_entries(each.scores)]), each.workings)
        if not listed:
            matched = rankings["wbm"].scores
            rankings["wbm"] = Ranking(where(matched, panel.relations.sizes[matched.indices] > 0))
        candidates, evidence = panel.gather(batch, rankings)
        advance(len(batch))
        return {name: each.scores for name, each in rankings.items()}, candidates.matrix(None), evidence

    rows, parts = [], []
    for fold in folds:
        own = np.flatnonzero(training.folds == fold)
        rows.append(own)
        batches = [own[at] for at in spans(len(own), _BATCH)]
        parts += in_parallel(partial(examine, fusion.train(training.without(fold))), batches, CORES + 1)
    return HeldOut(
        training.categories[np.concatenate(rows)],
        {name: Ranking(stacked([scores[name] for scores, _, _ in parts])) for name in fusion.members},
        Candidates([stacked([candidates for _, candidates, _ in parts])], len(fusion.table)),
        {name: np.concatenate([evidence[name] for _, _, evidence in parts]) for name in parts[0][2]},
        len(rows[0]),
    )


def _parts(candidates: Candidates, count: int) -> Array:
    """A record's candidates stay together."""
    return np.asarray(candidates.rows % count)


def fit_single(name: str, ranking: Ranking, truth: Matrix) -> tuple[Scorer, Matrix]:
    """One method's scorer, and its confidences for the held-out records."""
    candidates = Candidates([ranking.scores], truth.shape[1])
    right = candidates.values(truth) > 0
    evidence = standing(name, ranking, candidates)
    judge, found = fit_judge(
        GUESSES[name], evidence, right, _parts(candidates, 2), width=16, epochs=6, pace=6
    )
    return Scorer((name,), judge), in_ranked_order(ranking, candidates, found)


def fit_fusion(held: HeldOut, members: Sequence[str]) -> tuple[Scorer, Matrix]:
    """The scorer for these members together, and its confidences for the held-out records."""
    left_out = tuple(f"{name} " for name in held.rankings if name not in members)
    evidence = {name: values for name, values in held.evidence.items() if not name.startswith(left_out)}
    candidates = held.candidates
    right = candidates.values(held.truth) > 0
    judge, found = fit_judge(
        GUESSES[FUSION], evidence, right, _parts(candidates, _NETWORKS), width=48, epochs=8
    )
    return Scorer(tuple(members), judge), best_first(candidates.matrix(found))


def _quality_of(held: HeldOut, members: Sequence[str]) -> float:
    """nDCG@10 of a quick fit on what these members alone propose and know."""
    candidates, prefixes = held.candidates, tuple(f"{name} " for name in members)
    proposing = [name for name in members if name in PROPOSALS]
    proposed = np.any(
        [held.evidence[f"{name} place"] < np.log1p(PROPOSALS[name] - 0.5) for name in proposing], axis=0
    )
    kept = proposed & (candidates.rows < _COMPARED_RECORDS)
    evidence = {name: values[kept] for name, values in held.evidence.items() if name.startswith(prefixes)}
    guess = {name: weight for name, weight in GUESSES[FUSION].items() if name == ALWAYS or name in evidence}
    right = candidates.values(held.truth)[kept] > 0
    found = np.zeros(len(kept), np.float32)
    found[kept] = fit_judge(guess, evidence, right, _parts(candidates, 2)[kept], width=16, epochs=4)[1]
    scores = where(candidates.matrix(found), kept)[:_COMPARED_RECORDS]
    return ndcg(Trial(best_first(scores), held.truth[:_COMPARED_RECORDS]))


def method_gains(held: HeldOut) -> tuple[MethodGain, ...]:
    """What each member does alone and adds to the others. Itemsets are used only where they add something."""
    members = list(held.rankings)
    together, gains = _quality_of(held, members), []
    for name in members:
        adds = round(together - _quality_of(held, [other for other in members if other != name]), 3) + 0.0
        alone = ndcg(Trial(held.rankings[name].scores, held.truth))
        gains.append(MethodGain(name, round(alone, 4), adds, name != _OPTIONAL or adds >= _WORTH_ITS_TIME))
    return tuple(gains)
