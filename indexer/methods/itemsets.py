"""Itemsets: frequent sets of terms that characterize a category (Hynek, Ježek and Rohlík)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    column_counts,
    find,
    pair_products,
    pick,
    reduce_rows,
    row_lengths,
    row_of_entries,
    side_by_side,
    stacked,
    starts_of,
    take_rows,
    top_product,
    transposed,
    values_at,
    where,
    with_values,
)
from analyzers.strings import Strings
from analyzers.texts import Texts
from analyzers.vectors import in_columns
from indexer.errors import InputError
from indexer.methods.apriori import Level, Limits, frequent_itemsets, holding
from indexer.methods.base import Batch, Hit, Ranker, TrainingSet
from indexer.options import USUAL_FREQUENCIES, USUAL_MIN_RECORDS, ItemsetOptions
from indexer.ranking import Ranking
from indexer.suggestions import Reasons

USUAL_LIMITS = Limits(occurrences=4_000_000, steps=100_000_000)
"""The default frequencies rise until mining is this cheap, since every model pays for it."""
OUTER_LIMITS = Limits(occurrences=20_000_000, steps=2_000_000_000)
"""Frequencies that a user sets are refused past these, which keep a large training under 3 GiB."""
_REASON_ITEMSETS = 5


def itemset_weights(in_both: Array, holders: Array, sizes: Array) -> Array:
    """w = |DΠ ∩ DT| / (|DT| × (1 + |DΠ| − |DΠ ∩ DT|)), where DΠ has the itemset and DT the category."""
    weights: Array = in_both / (sizes * (1 + holders - in_both))
    return weights


def records_in_both(weights: Array, holders: Array, sizes: Array) -> Array:
    """|DΠ ∩ DT|, from the weight that it gave."""
    odds = weights.astype(np.float64) * sizes
    in_both: Array = np.rint(odds * (1 + holders) / (1 + odds))
    return in_both


def fitting_min_records(sizes: Array, wanted: int) -> int:
    """`wanted`, but at most half the size of the category that the median assignment goes to.

    The weight divides by a category's size, so the chance words of a tiny one outweigh a large one's best.
    """
    usual = np.median(sizes.repeat(sizes.astype(int))) if sizes.any() else 1
    return min(wanted, ceil(usual / 2))


def within_theta(scores: Matrix, theta: float) -> Array:
    """Whether each entry is at least the share θ of its row's best."""
    best = reduce_rows(np.maximum, scores, scores.data)
    within: Array = scores.data >= (theta * (1 - 1e-6) * best).repeat(row_lengths(scores))
    return within


@dataclass(frozen=True)
class ItemsetsRanker(Ranker):
    """The characteristic itemsets, numbered through all sizes from the smallest."""

    keys: Array
    """Of the frequent stems, ascending."""
    items: Array
    """The number of each of those stems as an item."""
    words: Strings
    """Each item's commonest word."""
    itemsets: tuple[Array, ...]
    """For each size: (itemsets, size), in lexicographic order."""
    frequencies: tuple[float, ...]
    """For each size, the minimum that was used."""
    frequent: tuple[int, ...]
    """For each size, how many itemsets were frequent, characteristic or not."""
    holders: Array
    """How many training records hold each itemset."""
    sizes: Array
    """How many training records each category has."""
    weights: Matrix
    """(itemsets, categories)."""
    weight_factors: tuple[float, ...]
    theta: float

    def _items_of(self, keys: Array) -> Array:
        return pick(self.items, find(self.keys, keys), -1)

    def _held(self, texts: Texts) -> Matrix:
        """(records, itemsets): the weight factor of each itemset that a record holds."""
        stems, parts = texts.content_stems, []
        items = with_values(in_columns(stems.matrix, self._items_of(stems.keys), len(self.items)), None)
        items.sort_indices()
        for itemsets, factor in zip(self.itemsets, self.weight_factors, strict=True):
            held = holding(items, items, itemsets[:, 0], itemsets[:, 1:])
            parts.append(with_values(held, held.data * np.float32(factor)))
        return side_by_side(parts)

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        """W = Σ wf(|Π|) × w(Π), over the category's itemsets Π that the record holds."""
        held = self._held(batch.vectors.texts)
        return Ranking.of(top_product(held, self.weights, depth), held)

    def assigned(self, ranking: Ranking, confidences: Matrix) -> Array:
        """Whether θ assigns each entry of `confidences`. A category not among them sets no standard."""
        scores = values_at(ranking.scores, row_of_entries(confidences), confidences.indices)
        return within_theta(with_values(confidences, scores), self.theta)

    def items_in(self, numbers: Array) -> Iterator[Array]:
        """The items of each of these itemsets, the rarest first."""
        starts = starts_of([len(each) for each in self.itemsets])
        levels = starts.searchsorted(numbers, "right") - 1
        return (self.itemsets[level][at] for level, at in zip(levels, numbers - starts[levels], strict=True))

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        """The itemsets that added most to each score."""
        texts, spelt = batch.vectors.texts, dict[int, str]()
        words = [word for word in spellings if not texts.standard[word]]
        for word, item in zip(words, self._items_of(texts.stem_keys[words]).tolist(), strict=True):
            spelt.setdefault(item, spellings[word])
        held = take_rows(ranking.workings, np.array([row]))
        parts = take_rows(self.weights, held.indices)
        parts = with_values(parts, parts.data * held.data[row_of_entries(parts)])
        parts = best_first(take_rows(transposed(where(parts, parts.data > 0)), columns))
        fired = (held.indices[own[:_REASON_ITEMSETS]] for own in np.split(parts.indices, parts.indptr[1:-1]))
        return [
            Reasons(itemsets=tuple(tuple(spelt[item] for item in items) for items in self.items_in(numbers)))
            for numbers, _ in zip(fired, columns, strict=False)
        ]


@dataclass(frozen=True)
class _Mined:
    """What depends on the texts alone, and so serves every fold."""

    keys: Array
    items: Array
    words: Strings
    frequencies: tuple[float, ...]
    levels: list[Level]
    records_of: list[Matrix]
    """For each level: (itemsets, records)."""


def _commonest_words(texts: Texts, numbers: Array) -> Strings:
    """For each item, the word with its stem that most records have."""
    items = np.where(texts.standard, -1, numbers[texts.word_stem_columns])
    words = np.flatnonzero(items >= 0)
    words = words[np.lexsort((-column_counts(texts.word_counts)[words], items[words]))]
    return Strings.of(texts.words[words[np.diff(items[words], prepend=-1) != 0]])


def _percent_above(share: float) -> str:
    """Rounded up to two digits."""
    step = 10.0 ** (floor(log10(100 * share)) - 1)
    return f"{ceil(round(100 * share / step, 6)) * step:g}%"


def _refusal(frequencies: Sequence[float], leasts: Sequence[int], levels: Sequence[Level]) -> InputError:
    records, would_do = levels[0].held.shape[0], []
    for frequency, least, level in zip(frequencies, leasts, levels, strict=True):
        if level.least > records:
            break
        would_do.append(
            f"{100 * frequency:g}%" if level.least == least else _percent_above(level.least / records)
        )
    size = next(at + 1 for at, level in enumerate(levels) if level.least > leasts[at])
    return InputError(
        f"At a minimum frequency of {100 * frequencies[size - 1]:g}%, these records have too many "
        f"itemsets of {size} terms to mine within the limits on memory and time. "
        f"`--min-frequency {','.join(would_do)}` would do."
    )


@dataclass(frozen=True)
class Itemsets:
    """Keeps, for each category and size, the frequent itemsets of the highest weight."""

    options: ItemsetOptions

    def train(self, training: TrainingSet) -> ItemsetsRanker:
        options, texts = self.options, training.batch.vectors.texts
        mined = training.batch.once(("itemsets", options.min_frequencies), lambda: self._mine(texts))
        min_records = options.min_records or fitting_min_records(training.sizes, USUAL_MIN_RECORDS)
        large = (training.sizes >= min_records)[training.categories.indices]
        members = transposed(where(training.categories, large))
        itemsets, holders, weights = [], [], []
        for level, records_of, kept in zip(mined.levels, mined.records_of, options.kept_by_size, strict=True):
            held, counts = level.held, records_of @ training.visible.astype(np.float32)
            # Within a category, w rises with |DΠ ∩ DT| / (1 + |DΠ|), which one product gives.
            best = transposed(top_product(members, with_values(held, (1 / (1 + counts))[held.indices]), kept))
            rows, used = row_of_entries(best), np.flatnonzero(row_lengths(best))
            in_both = pair_products(records_of, members, rows, best.indices)
            best = with_values(best, itemset_weights(in_both, counts[rows], training.sizes[best.indices]))
            itemsets.append(level.itemsets[used])
            holders.append(counts[used])
            weights.append(best[used])
        return ItemsetsRanker(
            mined.keys, mined.items, mined.words, tuple(itemsets), mined.frequencies,
            tuple(len(level.itemsets) for level in mined.levels), np.concatenate(holders), training.sizes,
            stacked(weights), options.factors_by_size, options.theta,
        )  # fmt: skip

    def _mine(self, texts: Texts) -> _Mined:
        frequencies, stems = self.options.min_frequencies, texts.content_stems
        fewest, limits = (1, OUTER_LIMITS) if frequencies else (2, USUAL_LIMITS)
        leasts = [max(fewest, ceil(round(each * len(texts), 6))) for each in frequencies or USUAL_FREQUENCIES]
        numbers, levels = frequent_itemsets(stems.matrix, leasts, limits)
        if frequencies and [level.least for level in levels] != leasts:
            raise _refusal(frequencies, leasts, levels)
        frequent, records_of = numbers >= 0, [transposed(level.held) for level in levels]
        words = _commonest_words(texts, numbers)
        used = frequencies or tuple(level.least / max(len(texts), 1) for level in levels)
        return _Mined(stems.keys[frequent], numbers[frequent], words, used, levels, records_of)
