"""From evidence to confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analyzers.kernels import in_parallel
from analyzers.sparse import Array
from indexer.errors import StoredDataError
from indexer.methods.base import Evidence
from indexer.methods.network import Network, fit_network, sigmoid

ALWAYS = ""
"""The name, in a guess, of its constant."""
_LEAST_SHARE = 0.1


def first_guess(weights: Mapping[str, float], evidence: Evidence) -> Array:
    """Log-odds by fixed weights: all that there is to go by before any record is categorized."""
    guess = np.full(len(next(iter(evidence.values()))), weights[ALWAYS], np.float32)
    for name in sorted(weights.keys() & evidence.keys()):
        guess += np.float32(weights[name]) * evidence[name]
    return guess


def _as_columns(evidence: Evidence, features: Sequence[str], rows: Array | slice) -> Array:
    return np.array([evidence[name][rows] for name in features], np.float32).T


@dataclass(frozen=True)
class Judge:
    """A first guess, corrected by the mean of some networks."""

    guess: Mapping[str, float]
    features: tuple[str, ...] = ()
    networks: tuple[Network, ...] = ()

    def confidences(self, evidence: Evidence) -> Array:
        log_odds = first_guess(self.guess, evidence)
        if self.networks:
            if missing := set(self.features).difference(evidence):
                raise StoredDataError(
                    f'The model weighs "{min(missing)}", which this catalogist does not know. '
                    "Upgrade, or train again."
                )
            inputs = _as_columns(evidence, self.features, slice(None))
            log_odds += sum(network(inputs) for network in self.networks) / len(self.networks)
        return sigmoid(log_odds)


def fit_judge(
    guess: Mapping[str, float],
    evidence: Evidence,
    right: Array,
    parts: Array,
    width: int,
    epochs: int,
    pace: float = 1,
) -> tuple[Judge, Array]:
    """A judge, and each candidate's confidence by a network that was not fitted on it.

    `parts` numbers each candidate's part from 0. There is a network for each part, fitted on the others.
    Where the guess may be far off, a `pace` above 1 takes longer steps.
    """
    features, guesses = tuple(evidence), first_guess(guess, evidence)
    # Most candidates are plainly wrong. A sample of those, weighted up, teaches as much.
    chance = np.where(right, 1, np.clip(12 * sigmoid(guesses), _LEAST_SHARE, 1)).astype(np.float32)
    sampled = np.random.default_rng(0).random(len(right)) < chance

    def fit(part: int) -> tuple[Network, Array]:
        rows, unseen = np.flatnonzero(sampled & (parts != part)), np.flatnonzero(parts == part)
        inputs = _as_columns(evidence, features, rows)
        target = right[rows].astype(np.float32)
        network = fit_network(inputs, guesses[rows], target, 1 / chance[rows], width, epochs, pace, seed=part)
        return network, network(_as_columns(evidence, features, unseen))

    if not len(right) or parts.min() == parts.max():
        return Judge(guess), sigmoid(guesses)
    numbers = np.unique(parts).tolist()
    fitted, log_odds = in_parallel(fit, numbers), guesses.copy()
    for part, (_, corrections) in zip(numbers, fitted, strict=True):
        log_odds[parts == part] += corrections
    return Judge(guess, features, tuple(network for network, _ in fitted)), sigmoid(log_odds)
