"""WBM, word-based matching: a record's words against the names of the categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyzers.sparse import (
    Array,
    Matrix,
    column_counts,
    from_rows,
    largest,
    pair_products,
    pick,
    ranges,
    row_of_entries,
    starts_of,
    take_rows,
    top_product,
    transposed,
    where,
    with_values,
)
from analyzers.texts import Terms
from analyzers.vectors import Vectors, in_columns
from indexer.methods.base import Batch, Evidence, Hit, Ranker, Search, TrainingSet
from indexer.methods.names import WHOLE, Names
from indexer.ranking import Candidates, CategoryTable, Ranking
from indexer.suggestions import Reasons

_QUERY_WORDS = 200
_TRANSLATIONS = 4
_TRANSLATED_STEMS = 25


class Matching:
    """A batch in the columns of the names."""

    def __init__(self, names: Names, vectors: Vectors) -> None:
        self.names, self.vectors, self.texts = names, vectors, vectors.texts
        self.offsets = names.offsets(self.texts)
        self.counts = names.stems.adopt(self.texts.stems)

    @cached_property
    def weights(self) -> Matrix:
        """(records, stems): tf-idf, scaled as the whole record is."""
        return self.names.stems.adopt(self.vectors.own_stems)

    @cached_property
    def title(self) -> Matrix:
        return self.names.stems.adopt(self.texts.by_stem(self.texts.title_words))

    @cached_property
    def gram_weights(self) -> Matrix:
        return self.names.grams.adopt(self.vectors.own_grams)

    @cached_property
    def word_grams(self) -> Matrix:
        return self.names.grams.adopt(self.texts.grams_of_words)

    @cached_property
    def whole(self) -> Matrix:
        return self.names.whole_matches(self.texts, self.counts)

    def cosines(self, rows: Array, names: Array) -> tuple[Array, Array]:
        """Between records and names, on stems and on character grams."""
        return (
            pair_products(self.weights, self.names.stems.weights, rows, names + self.offsets[rows]),
            pair_products(self.gram_weights, self.names.grams.weights, rows, names),
        )

    def all_names(self, rows: Array, columns: Array) -> Matrix:
        """(pairs, names): 1 for each name of the category in each pair of a record and a category."""
        starts = self.names.starts[columns]
        lengths = self.names.starts[columns + 1] - starts
        return from_rows(starts_of(lengths), ranges(starts, lengths), None, len(self.names))

    def best_names(self, rows: Array, columns: Array) -> Array:
        """For each record and category, the name that the record holds most of; -1 if there is none."""
        names = self.all_names(rows, columns)
        records = rows[row_of_entries(names)]
        fit = self.names.stems.coverage(self.counts, records, names.indices + self.offsets[records])
        best = largest(with_values(names, fit + 0.2 * self.cosines(records, names.indices)[1] + 0.01), 1)
        chosen = np.full(len(rows), -1)
        chosen[row_of_entries(best)] = best.indices
        return chosen


@dataclass(frozen=True)
class Wbm:
    """The engine matches whole words; a local cosine on character grams adds compounds and inflections."""

    index: str
    table: CategoryTable
    names: Names
    query_stems: int = 12
    hits: int = 20

    def train(self, training: TrainingSet) -> "WbmRanker":
        """Matching needs no training. What is learnt tells the fusion how far to trust a match."""
        names, vectors = self.names, training.batch.vectors

        def matches() -> Matrix:
            return names.by_category(Matching(names, vectors).whole)

        whole = training.batch.once("whole names", matches)
        whole = where(whole, training.visible[row_of_entries(whole)])
        right = whole.multiply(training.categories).tocsr()
        return WbmRanker(
            self, training.sizes, column_counts(whole).astype(np.float32),
            column_counts(right).astype(np.float32), training.trends(whole), training.trends(right),
            self._translations(training),
        )  # fmt: skip

    def _translations(self, training: TrainingSet) -> Matrix:
        """(library's stems, names' stems): the labels' words that go with a record's word, by cosine.

        So English records find German names, and a small category learns from others with its words.
        """
        stems = training.batch.vectors.stems
        held = training.batch.once(
            "leading stems", lambda: with_values(largest(stems, _TRANSLATED_STEMS), None)
        )
        holders = transposed(where(held, training.visible[row_of_entries(held)]))
        labelled = with_values(training.categories @ self.label_stems, None)
        named = np.maximum(column_counts(labelled), 1) ** 0.5
        found = top_product(holders, with_values(labelled, 1 / named[labelled.indices]), _TRANSLATIONS)
        together = found.data * named[found.indices]
        records = np.diff(holders.indptr)[row_of_entries(found)]
        return where(
            with_values(found, (together - 0.5) / named[found.indices] / np.sqrt(records + 1)), together > 1.5
        )

    @cached_property
    def label_stems(self) -> Matrix:
        """(categories, names' stems), in the main language."""
        return take_rows(self.names.stems.shares, self.labels(np.arange(len(self.table))))

    def labels(self, columns: Array) -> Array:
        """The number of each category's label among the names; -1 if it has none."""
        starts = self.names.starts
        return np.where(starts[columns + 1] > starts[columns], starts[columns], -1)


@dataclass(frozen=True)
class WbmRanker(Ranker):
    """For each category: its training records, those that held a whole name of it, and those with both."""

    method: Wbm
    sizes: Array
    matched: Array
    right: Array
    matched_trends: Array
    right_trends: Array
    translations: Matrix

    def renamed(self, method: Wbm) -> Self:
        """The same for another version of the vocabulary."""
        before, after = self.method.names.stems.space, method.names.stems.space
        return replace(
            self,
            method=method,
            translations=in_columns(self.translations, after.columns(before.keys), len(after)),
        )

    def _matching(self, batch: Batch) -> Matching:
        return batch.once(
            ("matching", id(self.method.names)), lambda: Matching(self.method.names, batch.vectors)
        )

    def searches(self, batch: Batch) -> list[Search | None]:
        """A match with the names' own forms of each record's heaviest stems."""
        heaviest = largest(self._matching(batch).weights, self.method.query_stems).sorted_indices()
        words, starts = self.method.names.stem_words.take(heaviest.indices), heaviest.indptr.tolist()
        searches: list[Search | None] = []
        for row in range(len(batch)):
            query = " ".join(" ".join(words[starts[row] : starts[row + 1]]).split()[:_QUERY_WORDS])
            body = {
                "size": self.method.hits,
                "query": {"match": {"names": query}},
                "sort": ["_score", "key"],
                "stored_fields": "_none_",
                "track_total_hits": False,
            }
            searches.append(Search(self.method.index, body) if query else None)
        return searches

    def hit_names(self, batch: Batch, hits: Sequence[Sequence[Hit]]) -> Matrix:
        """(records, names): 1 for each name of the categories that the engine matched."""
        keys = np.array([hit["sort"][1] for own in hits for hit in own], np.int64)
        columns = self.method.table.columns_of_keys(keys)
        rows = np.arange(len(batch)).repeat(list(map(len, hits)))[columns >= 0]
        names = self._matching(batch).all_names(rows, columns[columns >= 0])
        starts = names.indptr[rows.searchsorted(np.arange(len(batch) + 1))]
        return from_rows(starts, names.indices, None, names.shape[1])

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        """The engine's hits, the names nearest by grams and those held whole, all scored by their cosines."""
        matching, names = self._matching(batch), self.method.names
        near = top_product(matching.gram_weights, names.gram_postings, depth)
        tried = Candidates([self.hit_names(batch, hits), near, matching.whole], len(names))
        on_stems, on_grams = matching.cosines(tried.rows, tried.columns)
        coverage = names.stems.coverage(
            matching.counts, tried.rows, tried.columns + matching.offsets[tried.rows]
        )
        scores = on_stems * coverage**2 + on_grams
        return Ranking.of(largest(names.by_category(tried.matrix(scores)), depth))

    def evidence(self, batch: Batch, ranking: Ranking, candidates: Candidates) -> Evidence:
        matching, names, texts = self._matching(batch), self.method.names, batch.vectors.texts
        rows, columns = candidates.rows, candidates.columns
        name = matching.best_names(rows, columns)
        name = np.maximum(name, 0)
        stemmed, stems = name + matching.offsets[rows], names.stems
        in_text = stems.coverage(matching.counts, rows, stemmed)
        whole = in_text > WHOLE
        sizes, matched, right = (pick(counts, columns) for counts in (self.sizes, self.matched, self.right))
        on_stems, on_grams = matching.cosines(rows, name)
        pairs = names.pairs.adopt(texts.pairs(np.zeros(len(texts.words), bool)))
        position = np.arange(len(texts.tokens)) - texts.starts[texts.token_rows]
        early = stems.adopt(texts.by_stem(texts.count_words(np.exp(-position / 20))))
        # Longer names that the record holds whole, and that share this one's words, are likelier to be meant.
        held = matching.whole
        held_rows = held.indices + matching.offsets[row_of_entries(held)]
        held = from_rows(
            held.indptr, held_rows, names.information[held_rows] ** 2 / 100, len(names.information)
        )
        rivals = pair_products(top_product(held, names.stem_presence, 300), stems.shares, rows, stemmed)
        translated = top_product(batch.vectors.stems, self.translations, 100)
        label = np.maximum(self.method.labels(columns), 0)
        return {
            "name in text": in_text,
            "name in title": stems.coverage(matching.title, rows, stemmed),
            "whole name": whole,
            "name as phrase": names.pairs.coverage(pairs, rows, stemmed)
            + whole * (names.lengths(stemmed) == 1),
            "name repeated": pair_products(
                with_values(matching.counts, np.log1p(matching.counts.data)), stems.shares, rows, stemmed
            ),
            "name early": np.sqrt(pair_products(early, stems.shares, rows, stemmed)),
            "grams in text": names.grams.coverage(texts.word_counts @ matching.word_grams, rows, name),
            "grams in title": names.grams.coverage(texts.title_words @ matching.word_grams, rows, name),
            "stem cosine": on_stems,
            "gram cosine": on_grams,
            "name length": np.log1p(names.lengths(stemmed)),
            "name information": np.log1p(names.information[stemmed]),
            "is label": name == label,
            "rival names": np.log1p(np.maximum(rivals - whole * names.information[stemmed] ** 2 / 100, 0)),
            "translated name": np.sqrt(pair_products(translated, stems.shares, rows, label)),
            "translated share": pair_products(
                with_values(translated, np.minimum(translated.data * 30, 1)), stems.shares, rows, label
            ),
            "matches before": np.log1p(matched),
            "matches right": np.log((right + 0.2) / (matched + 1)),
            "whole and right": whole * (right + 0.2) / (matched + 1),
            "matches of late": pick(self.matched_trends, columns),
            "right of late": pick(self.right_trends, columns),
            "named when given": (right + 0.5) / (sizes + 1),
        }

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        """The best name, if the record holds half of it, with the words that hold it."""
        matching, names, texts = self._matching(batch), self.method.names, batch.vectors.texts
        rows = np.full(len(columns), row)
        name = matching.best_names(rows, columns)
        words = np.array(list(spellings), np.int64)
        stems = Terms(take_rows(texts.stems_of_words.matrix, words), texts.stems_of_words.keys)
        by_stem = (
            names.stems.adopt(stems) @ take_rows(names.stems.shares, name + matching.offsets[row]).T
        ).toarray()
        grams = with_values(take_rows(matching.word_grams, words), None)
        by_grams = (grams @ take_rows(names.grams.shares, name).T).toarray()
        reasons = []
        for at, own in enumerate(name.tolist()):
            holds = np.flatnonzero(((by_stem[:, at] > 0) | (by_grams[:, at] >= 0.4)) & ~texts.standard[words])
            _, firsts = np.unique(texts.stem_keys[words[holds]], return_index=True)
            holds = holds[np.sort(firsts)]
            enough = own >= 0 and max(by_stem[holds, at].sum(), by_grams[holds, at].sum()) >= 0.5
            found = Reasons(
                matched_name=names.texts[max(own, 0)], matched_words=tuple(spellings[w] for w in words[holds])
            )
            reasons.append(found if enough else Reasons())
        return reasons
