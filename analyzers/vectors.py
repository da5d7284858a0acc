"""Term counts as weighted vectors in a library's own columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyzers.kernels import all_of, in_parallel, spans
from analyzers.sparse import (
    Array,
    Matrix,
    column_counts,
    find,
    from_entries,
    from_rows,
    largest,
    pick,
    row_of_entries,
    side_by_side,
    stacked,
    unit_rows,
    where,
    with_values,
)
from analyzers.texts import Analysis, Terms, Texts, pair_keys

_TEXTS_AT_ONCE = 2048
_HEAVIEST_STEMS = 200
_HEAVIEST_PAIRS = 60
_HEAVIEST_GRAMS = 90
_HEAVIEST_FACTS = 40


def inverse_frequency(holders: Array, records: int) -> Array:
    """idf = 1 + ln((1 + records) / (1 + records that hold the term))."""
    idf: Array = (1 + np.log((1 + records) / (1 + holders))).astype(np.float32)
    return idf


def tf_idf(counts: Matrix, idf: Array) -> Matrix:
    """ln(1 + count) × idf."""
    return with_values(counts, np.log1p(counts.data) * idf[counts.indices])


def in_columns(matrix: Matrix, columns: Array, width: int) -> Matrix:
    """The matrix with column c moved to `columns[c]`, or dropped where that is -1."""
    moved = columns.astype(np.int32)[matrix.indices]
    return where(from_rows(matrix.indptr, moved, matrix.data, width), moved >= 0)


@dataclass(frozen=True)
class TermSpace:
    """The terms of one kind that a library has: a column and a weight for each."""

    keys: Array
    idf: Array
    unseen_idf: float

    @classmethod
    def of(cls, keys: Array, holders: Array, records: int, least_holders: int = 1) -> "TermSpace":
        """From the number of records that hold each term."""
        kept = holders >= least_holders
        unseen = float(inverse_frequency(np.ones(1), records)[0])
        return cls(keys[kept], inverse_frequency(holders[kept], records), unseen)

    @classmethod
    def fit(cls, terms: Terms, least_holders: int = 1) -> "TermSpace":
        return cls.of(terms.keys, column_counts(terms.matrix), terms.matrix.shape[0], least_holders)

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self, keys: Array) -> Array:
        """The column of each term, or -1."""
        return find(self.keys, keys)

    def idf_of(self, keys: Array) -> Array:
        return pick(self.idf, self.columns(keys), self.unseen_idf)

    def weigh(self, terms: Terms, heaviest: int) -> Matrix:
        """ln(1 + count) × idf, in this space's columns.

        A row has length 1 with all its terms. Unknown and light ones are dropped after that, so the few known
        words of a strange text weigh little.
        """
        columns, counts = self.columns(terms.keys), terms.matrix
        weighted = unit_rows(tf_idf(counts, pick(self.idf, columns, self.unseen_idf)))
        return in_columns(
            largest(where(weighted, columns[counts.indices] >= 0), heaviest), columns, len(self)
        )

    def adopt(self, terms: Terms) -> Matrix:
        """A batch's matrix in this space's columns."""
        return in_columns(terms.matrix, self.columns(terms.keys), len(self))


def heaviest_grams(texts: Texts, idf: Array, heaviest: int) -> Matrix:
    """(texts, the batch's grams): unit rows of the heaviest. They are too many to count all at once."""
    counts, grams = texts.word_counts, texts.grams_of_words.matrix

    def part(word_counts: Matrix) -> Matrix:
        return unit_rows(largest(tf_idf(word_counts @ grams, idf), heaviest))

    if len(texts) <= _TEXTS_AT_ONCE:
        return part(counts)
    return stacked(in_parallel(lambda rows: part(counts[rows]), spans(len(texts), _TEXTS_AT_ONCE)))


def gram_holders(texts: Texts) -> Array:
    """About how many texts hold each gram, taking the words that contain it as independent."""
    absent = np.log1p(-column_counts(texts.word_counts) / (len(texts) + 1))
    holders: Array = -np.expm1(texts.grams_of_words.matrix.T @ absent) * (len(texts) + 1)
    return np.maximum(holders, 1)


@dataclass(frozen=True)
class Vectorizer:
    """A library's analysis and its terms of each kind."""

    analysis: Analysis
    stems: TermSpace
    pairs: TermSpace
    grams: TermSpace
    facts: TermSpace

    @classmethod
    def fit(cls, texts: Texts) -> "Vectorizer":
        texts.word_counts, texts.stem_keys  # noqa: B018 - both threads need them
        pairs, stems, grams, facts = all_of(
            [
                lambda: TermSpace.fit(texts.content_pairs, least_holders=2),
                lambda: TermSpace.fit(texts.stems),
                lambda: TermSpace.of(texts.grams_of_words.keys, gram_holders(texts), len(texts)),
                lambda: TermSpace.fit(texts.whole_facts),
            ],
        )
        return cls(texts.analysis, stems, pairs, grams, facts)


class Vectors:
    """A batch of texts in a library's columns. Each matrix has a row a text, and is made on first use."""

    def __init__(self, texts: Texts, vectorizer: Vectorizer) -> None:
        self.texts = texts
        self.vectorizer = vectorizer

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def own_stems(self) -> Terms:
        """Unit rows of weighted stems without the standard stop words, in the batch's own columns."""
        stems = self.texts.content_stems
        weighted = tf_idf(stems.matrix, self.vectorizer.stems.idf_of(stems.keys))
        return Terms(unit_rows(largest(weighted, _HEAVIEST_STEMS)), stems.keys)

    @cached_property
    def stems(self) -> Matrix:
        return self.vectorizer.stems.adopt(self.own_stems)

    @cached_property
    def own_grams(self) -> Terms:
        """Weighted grams, in the batch's own columns."""
        keys = self.texts.grams_of_words.keys
        return Terms(heaviest_grams(self.texts, self.vectorizer.grams.idf_of(keys), _HEAVIEST_GRAMS), keys)

    @cached_property
    def facts(self) -> Matrix:
        return self.vectorizer.facts.weigh(self.texts.whole_facts, _HEAVIEST_FACTS)

    @cached_property
    def features(self) -> Matrix:
        """Stems, word pairs, grams and facts, side by side."""
        spaces = self.vectorizer
        if spaces.analysis.plain:
            return self.stems
        parts = [
            (1.0, self.stems),
            (1.2, spaces.pairs.weigh(self.texts.content_pairs, _HEAVIEST_PAIRS)),
            (0.9, spaces.grams.adopt(self.own_grams)),
            (0.4, self.facts),
        ]
        return side_by_side(
            [with_values(part, part.data * np.float32(weight * 0.65)) for weight, part in parts]
        )

    def origins(self, row: int) -> tuple[Array, list[int], Matrix]:
        """One text's columns of `features`, its words, and (words, those columns): their parts of each value.

        The forms of one stem count as the first of them. Facts come from no word.
        """
        texts, spaces = self.texts, self.vectorizer
        tokens = texts.tokens[texts.starts[row] : texts.starts[row + 1]]
        tokens = tokens[~texts.standard[tokens]]
        keys = texts.stem_keys[tokens]
        _, firsts, word = np.unique(keys, return_index=True, return_inverse=True)
        pairs, grams = (
            spaces.pairs.columns(pair_keys(keys[:-1], keys[1:])),
            texts.grams_of_words.matrix[tokens],
        )
        gram_columns = spaces.grams.columns(texts.grams_of_words.keys[grams.indices])
        sources = [
            (word, spaces.stems.columns(keys), 0),
            (word[:-1], pairs, len(spaces.stems)),
            (word[1:], pairs, len(spaces.stems)),
            (word[row_of_entries(grams)], gram_columns, len(spaces.stems) + len(spaces.pairs)),
        ]
        own = self.features[[row]].sorted_indices()
        words = np.concatenate([words for words, _, _ in sources])
        entries = find(
            own.indices, np.concatenate([np.where(c < 0, -1, c + offset) for _, c, offset in sources])
        )
        words, entries = words[entries >= 0], entries[entries >= 0]
        parts = own.data[entries] / np.bincount(entries)[entries]
        return (
            own.indices,
            tokens[firsts].tolist(),
            from_entries(words, entries, parts, (len(firsts), own.nnz)),
        )
