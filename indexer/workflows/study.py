"""A library's records, read and analyzed once for training or for an experiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analyzers.chance import chance_levels
from analyzers.languages import detect_language
from analyzers.sparse import Array, Matrix, places, where
from analyzers.stoplists import WordTable
from analyzers.strength import nearest, word_strengths
from analyzers.vectors import Vectorizer, Vectors
from indexer.errors import InputError
from indexer.evaluation.splits import chronological_order, make_folds
from indexer.methods.base import Batch, TrainingSet
from indexer.methods.cut import related_in
from indexer.methods.reading import Reader, analysis_for, identities
from indexer.options import TrainOptions
from indexer.progress import Reporter
from indexer.ranking import CategoryTable
from indexer.records import Record
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.corpus import read_corpus

_NEAREST = 30
_NEAREST_FOR_A_COSINE = 200


def with_current_categories(
    records: Sequence[Record], vocabulary: Vocabulary
) -> tuple[list[Record], Counter[str]]:
    """The records that have a current category, with only those; and how often each other one was given."""
    kept, unknown = [], Counter[str]()
    for record in records:
        current = tuple(filter(vocabulary.is_current, record.categories))
        if len(current) < len(record.categories):
            unknown.update(set(record.categories) - set(current))
            record = replace(record, categories=current)
        if current:
            kept.append(record)
    return kept, unknown


def _years(records: Sequence[Record]) -> Array:
    return np.array([record.year for record in records], np.float64)


@dataclass(frozen=True)
class Study:
    """The training records, and other records that count towards term weights and word strengths."""

    state: State
    vocabulary: Vocabulary
    options: TrainOptions
    records: Sequence[Record]
    others: Sequence[Record]
    categorized: int

    @classmethod
    def read(cls, store: Store, options: TrainOptions, reporter: Reporter) -> "Study":
        corpus = read_corpus(store, options.max_records, reporter)
        state = store.state()
        vocabulary = store.vocabulary(state)
        records, unknown = with_current_categories(corpus.training, vocabulary)
        if unknown:
            examples = ", ".join(f'"{name}"' for name, _ in unknown.most_common(3))
            reporter.warning(
                f"Categories that are unknown or deprecated, and are not learnt: {len(unknown):,}, given "
                f"{unknown.total():,} times: {examples}. Load a vocabulary that has them to use them."
            )
        for field in options.fields:
            if not any(field in record.extra for record in records):
                known = sorted({name for record in records[:5000] for name in record.extra})
                raise InputError(
                    f'No categorized record has a field "{field}". Further fields that they have: '
                    f"{', '.join(known[:20]) or 'none'}."
                )
        categorized = corpus.categorized - len(corpus.training) + len(records)
        study = cls(state, vocabulary, options, records, corpus.others, categorized)
        with reporter.task("Analyzing texts"):
            study.vectors  # noqa: B018 - computed here, under its own title
        return study

    @cached_property
    def table(self) -> CategoryTable:
        return CategoryTable.of(self.vocabulary)

    @cached_property
    def reader(self) -> Reader:
        """The library's languages are those of its categorized records, where it has enough to tell."""
        records = self.records if len(self.records) >= _NEAREST else [*self.records, *self.others]
        labels = ". ".join(category.label for category, _ in zip(self.vocabulary, range(200), strict=False))
        language = self.state.language or detect_language(labels)
        return Reader(analysis_for(records, language, self.options), self.options.fields)

    @cached_property
    def vectors(self) -> Vectors:
        """Of the training records, followed by the others."""
        texts = self.reader.texts([*self.records, *self.others])
        return Vectors(texts, Vectorizer.fit(texts))

    @cached_property
    def near(self) -> Matrix:
        """Each of those records' nearest among them all."""
        wanted = (
            _NEAREST_FOR_A_COSINE if self.options.cosine else max(_NEAREST, int(3 * self.options.related))
        )
        return nearest(self.vectors.stems, wanted)

    @cached_property
    def related(self) -> dict[str, tuple[Array, Array]]:
        """The pairs of related records in each language."""
        texts, options = self.vectors.texts, self.options
        return {
            language: related_in(language, texts, self.near, options.cosine, options.related)
            for language in self.reader.analysis.standard
        }

    def word_table(self, language: str) -> WordTable:
        """A language's words, with their strengths."""
        texts, pairs = self.vectors.texts, self.related[language]
        stems = texts.content_stems.matrix
        own = stems[np.flatnonzero(np.array(texts.languages) == language)]
        return WordTable.of(texts, language, word_strengths(stems, *pairs), chance_levels(own, *pairs))

    @cached_property
    def training(self) -> TrainingSet:
        vectors = self.vectors
        if self.others:
            vectors = Vectors(vectors.texts.take(np.arange(len(self.records))), vectors.vectorizer)
        near = (
            nearest(vectors.stems, _NEAREST)
            if self.others
            else where(self.near, places(self.near) < _NEAREST)
        )
        categories = self.table.matrix([record.categories for record in self.records])
        folds = np.zeros(len(self.records), np.int32)
        if len(self.records) > 1:
            order = chronological_order(_years(self.records), _years(self.others), categories)
            folds = make_folds(order, np.array(vectors.texts.languages), near)
        return TrainingSet(Batch(vectors, identities(self.records)), categories, near, folds)
