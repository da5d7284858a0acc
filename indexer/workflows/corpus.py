"""Read a library's records for learning, within a bound on memory."""

from array import array
from dataclasses import dataclass
from itertools import islice

import numpy as np

from analyzers.sparse import Array, starts_of
from indexer.methods.reading import MOST_CHARACTERS
from indexer.progress import Reporter
from indexer.records import Record
from indexer.storage.records import TRAINING
from indexer.storage.store import Store
from indexer.vocabulary import category_key

MOST_TRAINING_CHARACTERS = 160_000_000
_MOST_UNCATEGORIZED = 50_000
_UNCATEGORIZED_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Corpus:
    """The records that a model is made from."""

    training: list[Record]
    """Categorized by people, in order of arrival."""
    others: list[Record]
    """Some of the rest. They count towards word strengths and term weights."""
    categorized: int
    """More than the training records where those are a sample."""


def _characters(record: Record) -> int:
    return min(len(record.title) + len(record.abstract), MOST_CHARACTERS)


def fair_chances(smallest: Array, costs: Array, budget: float) -> Array:
    """The chance of keeping each record, min(1, cap / the size of its smallest category).

    The cap is the largest at which the expected cost is within the budget, so categories of up to that many
    records keep them all.
    """
    low, high = 0.0, float(smallest.max())
    for _ in range(40):
        cap = (low + high) / 2
        low, high = (cap, high) if np.minimum(cap / smallest, 1) @ costs <= budget else (low, cap)
    return np.minimum(low / smallest, 1)


def _sample(store: Store, most_records: int, reporter: Reporter) -> tuple[list[tuple[int, Record]], int]:
    """Two passes: the first counts the categories, and the second keeps a fair sample."""
    numbers: dict[str, int] = {}
    given, lengths, costs, names = array("i"), array("i"), array("f"), array("q")
    with reporter.task("Counting categories") as advance:
        for _, record in store.records.training():
            given.extend(numbers.setdefault(each, len(numbers)) for each in record.categories or [""])
            lengths.append(max(len(record.categories), 1))
            costs.append(max(1 / most_records, _characters(record) / MOST_TRAINING_CHARACTERS))
            names.append(category_key(record.id))
            advance(1)
    smallest = np.minimum.reduceat(np.bincount(given)[given], starts_of(np.asarray(lengths))[:-1])
    chances = fair_chances(smallest, np.asarray(costs), 1)
    # The draw is a hash of the id, so the same records are taken in whatever order the engine gives them.
    kept = set(np.asarray(names)[np.asarray(names) >> 31 < chances * 2**32].tolist())
    with reporter.task("Reading a sample", len(kept)) as advance:
        sample = []
        for arrival, record in store.records.training():
            if category_key(record.id) in kept:
                sample.append((arrival, record))
                advance(1)
    whole = int(smallest[chances >= 1].max(initial=0))
    reporter.notice(
        f"Training on a sample of {len(sample):,} of the {len(lengths):,} categorized records. "
        + (
            f"Categories of up to {whole:,} records keep all theirs."
            if whole
            else "Small categories come first."
        )
    )
    return sample, len(lengths)


def read_corpus(store: Store, most_records: int, reporter: Reporter) -> Corpus:
    """The categorized records, sampled if they are too many or too long, and some uncategorized ones."""
    counts = store.records.counts()
    categorized, training, characters = counts.categorized_by_people, [], 0
    if categorized <= most_records:
        with reporter.task("Reading records", categorized) as advance:
            for arrival, record in store.records.training():
                training.append((arrival, record))
                advance(1)
                characters += _characters(record)
                if characters > MOST_TRAINING_CHARACTERS:
                    break
    if categorized > most_records or characters > MOST_TRAINING_CHARACTERS:
        training.clear()
        training, categorized = _sample(store, most_records, reporter)
    else:
        categorized = len(training)
    training.sort(key=lambda item: (item[0], item[1].id))
    others, characters = [], 0
    if counts.records > categorized:
        rest = (found.entry.record for found in store.records.find({"bool": {"must_not": TRAINING}}))
        for record in islice((record for record in rest if not record.categories), _MOST_UNCATEGORIZED):
            others.append(record)
            characters += _characters(record)
            if characters > _UNCATEGORIZED_CHARACTERS:
                break
    return Corpus([record for _, record in training], sorted(others, key=lambda r: r.id), categorized)
