"""The vocabulary's names as terms, and how much of a name a record holds."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    from_rows,
    largest,
    pair_products,
    reduce_rows,
    row_of_entries,
    starts_of,
    top_product,
    transposed,
    unit_rows,
    where,
    with_values,
)
from analyzers.strings import Strings
from analyzers.texts import Terms, Text, Texts
from analyzers.vectors import TermSpace, Vectorizer
from indexer.ranking import CategoryTable
from indexer.vocabulary import Category, Vocabulary

WHOLE = 0.999
_QUALIFIER = re.compile(r"\s*[(<][^()<>]*[)>]")
_MOST_NAMES = 40
_MOST_LANGUAGES = 4
_MOST_TRIED = 600


def _names_of(category: Category) -> list[str]:
    """Its names, and each without a qualifier: a text says "Mercury", never "Mercury (Planet)"."""
    names = category.names[:_MOST_NAMES]
    return list(dict.fromkeys([*names, *(_QUALIFIER.sub("", name) or name for name in names)]))


@dataclass(frozen=True)
class NameTerms:
    """The names' terms of one kind."""

    space: TermSpace
    weights: Matrix
    """(names, terms): unit rows of idf."""
    shares: Matrix
    """The squares of `weights`, which sum to 1 for each name."""

    @classmethod
    def of(cls, terms: Terms, idf: Array) -> "NameTerms":
        weights = unit_rows(with_values(terms.matrix, idf[terms.matrix.indices]))
        return cls(TermSpace(terms.keys, idf, 0), weights, with_values(weights, weights.data**2))

    def adopt(self, terms: Terms) -> Matrix:
        """A batch's terms in these columns."""
        return self.space.adopt(terms)

    def coverage(self, held: Matrix, rows: Array, names: Array) -> Array:
        """The share of each name's squared weight that a record holds. `held` is (records, these terms)."""
        return pair_products(with_values(held, None), self.shares, rows, names)


@dataclass(frozen=True)
class Names:
    """Every name of every current category.

    A name is stemmed as each of the library's main languages stems it, since a vocabulary need not say which
    language it is in. So `stems` and `pairs` have a row for each language and name; see `offsets`.
    """

    texts: Strings
    starts: Array
    """Category c has the names `starts[c]:starts[c + 1]`, its label first."""
    columns: Array
    """The category of each name."""
    languages: tuple[str, ...]
    stems: NameTerms
    pairs: NameTerms
    grams: NameTerms
    gram_postings: Matrix
    """(grams, names)."""
    rarest_stems: Matrix
    """(stems, rows): each name is listed under its rarest stem alone."""
    stem_words: Strings
    """For each stem, the words of the names that have it. The engine matches these."""
    information: Array
    """For each row, the length of its idf vector: how unlikely a match by chance is."""

    @classmethod
    def of(cls, vocabulary: Vocabulary, table: CategoryTable, vectorizer: Vectorizer) -> "Names":
        by_category = [
            _names_of(vocabulary[each]) if current else []
            for each, current in zip(table.ids.tolist(), table.current.tolist(), strict=True)
        ]
        names, lengths = [name for own in by_category for name in own], list(map(len, by_category))
        languages = tuple(vectorizer.analysis.standard)[:_MOST_LANGUAGES]
        texts = Texts.analyze(
            [Text("", name, language) for language in languages for name in names], vectorizer.analysis
        )
        idf = vectorizer.stems.idf_of(texts.stems.keys)
        stems = NameTerms.of(texts.stems, idf)
        pairs = texts.pairs(np.zeros(len(texts.words), bool))
        gram_keys = texts.grams_of_words.keys
        gram_counts = texts.word_counts[: len(names)] @ texts.grams_of_words.matrix
        grams = NameTerms.of(Terms(gram_counts, gram_keys), vectorizer.grams.idf_of(gram_keys))
        by_stem: list[set[str]] = [set() for _ in idf]
        for word, stem in zip(texts.words.tolist(), texts.word_stem_columns.tolist(), strict=True):
            by_stem[stem].add(word)
        return cls(
            Strings.of(names),
            starts_of(lengths),
            np.arange(len(table), dtype=np.int32).repeat(lengths),
            languages,
            stems,
            NameTerms.of(pairs, np.ones(len(pairs.keys), np.float32)),
            grams,
            transposed(grams.weights),
            transposed(with_values(largest(stems.weights, 1), None)),
            Strings.of(" ".join(sorted(own)) for own in by_stem),
            np.sqrt(reduce_rows(np.add, stems.weights, idf[stems.weights.indices] ** 2)),
        )

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def stem_presence(self) -> Matrix:
        return with_values(self.stems.weights, None)

    def offsets(self, texts: Texts) -> Array:
        """For each text, the first row of `stems` and `pairs` in its language, or else the main one."""
        first_rows = {language: at * len(self) for at, language in enumerate(self.languages)}
        return np.array([first_rows.get(language, 0) for language in texts.languages], np.int32)

    def whole_matches(self, texts: Texts, stems: Matrix) -> Matrix:
        """(records, names): 1 where the record has every stem of the name. `stems` is in these columns."""
        idf = with_values(stems, self.stems.space.idf[stems.indices])
        tried = top_product(idf, self.rarest_stems, _MOST_TRIED * len(self.languages))
        rows = row_of_entries(tried)
        names = tried.indices - self.offsets(texts)[rows]
        whole = (names >= 0) & (names < len(self)) & (self.stems.coverage(stems, rows, tried.indices) > WHOLE)
        return where(from_rows(tried.indptr, names, None, len(self)), whole)

    def by_category(self, scores: Matrix) -> Matrix:
        """(records, categories): the best of each category's names in a (records, names) matrix."""
        width = len(self.starts) - 1
        rows, columns = row_of_entries(scores), self.columns[scores.indices]
        order = np.argsort(rows.astype(np.int64) * width + columns)
        rows, columns = rows[order], columns[order]
        firsts = np.flatnonzero((np.diff(rows, prepend=-1) != 0) | (np.diff(columns, prepend=-1) != 0))
        best = np.maximum.reduceat(scores.data[order], firsts) if len(firsts) else scores.data
        return from_rows(firsts.searchsorted(scores.indptr), columns[firsts], best, width)

    def lengths(self, rows: Array) -> Array:
        """How many stems the names in these rows have."""
        starts = self.stems.weights.indptr
        lengths: Array = starts[rows + 1] - starts[rows]
        return lengths
