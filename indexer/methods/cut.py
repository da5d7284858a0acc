"""Word strengths for each language, and the most aggressive cut that held-out records allow."""

from collections.abc import Sequence

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    largest,
    pick,
    row_of_entries,
    stacked,
    top_product,
    where,
)
from analyzers.strength import QUERY_TERMS, postings, related_pairs, word_strengths
from analyzers.texts import Texts
from indexer.evaluation.measures import Trial, ndcg
from indexer.methods.base import TrainingSet
from indexer.methods.expnet import NEIGHBOURS, votes

THRESHOLDS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
ALLOWED_LOSS = 0.012
"""Of ExpNet's nDCG@10, against the standard list alone."""
_TRIED_RECORDS = 2500
_FEWEST_RECORDS = 20
_ENOUGH_TO_GO_FURTHER = 100


def related_in(
    language: str, texts: Texts, near: Matrix, cosine: float | None, each: float
) -> tuple[Array, Array]:
    """The pairs of related records in one language."""
    own = np.array(texts.languages) == language
    return related_pairs(where(near, own[row_of_entries(near)] & own[near.indices]), cosine, each)


def choose_cut(
    training: TrainingSet, held_out: Sequence[int], language: str, texts: Texts, pairs: tuple[Array, Array]
) -> float | None:
    """The highest threshold before ExpNet, by local cosine, loses too much; None if even 0 does.

    `texts` are the training records followed by uncategorized ones. A held-out record takes no part in the
    strengths that it is tried with, or the rare words that it shares with a neighbour would all look strong.
    """
    stems, (first, second) = training.batch.vectors.stems, pairs
    own = np.array(training.batch.vectors.texts.languages) == language
    by_term = training.batch.once("postings", lambda: postings(stems))
    tried: list[tuple[int, Array, Array]] = []
    room = _TRIED_RECORDS
    for fold in held_out:
        rows = np.flatnonzero(own & (training.folds == fold))[:room]
        if len(rows):
            hidden = np.zeros(len(texts), bool)
            hidden[rows] = True
            apart = ~hidden[first] & ~hidden[second]
            tried.append(
                (fold, rows, word_strengths(texts.content_stems.matrix, first[apart], second[apart]))
            )
            room -= len(rows)
    if _TRIED_RECORDS - room < _FEWEST_RECORDS:
        return None
    searched = {fold: where(by_term, training.folds[by_term.indices] != fold) for fold, _, _ in tried}
    truth = training.categories[np.concatenate([rows for _, rows, _ in tried])]

    def quality(threshold: float) -> float:
        scores = []
        for fold, rows, strengths in tried:
            queries = stems[rows]
            queries = largest(where(queries, pick(strengths, queries.indices) > threshold), QUERY_TERMS)
            found = top_product(queries, searched[fold], NEIGHBOURS)
            scores.append(top_product(votes(found, 2), training.categories, 10))
        return ndcg(Trial(best_first(stacked(scores)), truth))

    uncut, chosen = quality(-1), None
    for threshold in THRESHOLDS if truth.shape[0] >= _ENOUGH_TO_GO_FURTHER else THRESHOLDS[:1]:
        if not uncut or quality(threshold) < uncut - ALLOWED_LOSS:
            break
        chosen = threshold
    return chosen
