"""WBM as in the paper: the engine's matches, scored by a SMART weighting of the record and the name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from analyzers.smart import smart_idf, smart_weights
from analyzers.sparse import Array, Matrix, column_counts, largest, pair_products, row_of_entries, with_values
from analyzers.texts import Text, Texts
from indexer.methods.base import Batch, Hit, Ranker, Search, TrainingSet
from indexer.methods.wbm import Wbm, WbmRanker
from indexer.ranking import Ranking
from indexer.suggestions import Reasons

_QUERY_STEMS = 100
_HITS = 200


@dataclass(frozen=True)
class SmartWbmRanker(Ranker):
    """The names are SMART's documents, and a record is its query."""

    matcher: WbmRanker
    weights: Matrix
    """(the names in each language, their stems)."""
    idf: Array
    record_letters: str

    def searches(self, batch: Batch) -> list[Search | None]:
        return self.matcher.searches(batch)

    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        """A category scores the inner product of the record and its best name, over the names' terms."""
        names, texts = self.matcher.method.names, batch.vectors.texts
        records = smart_weights(names.stems.adopt(texts.content_stems), self.idf, self.record_letters)
        matched = self.matcher.hit_names(batch, hits)
        rows = row_of_entries(matched)
        scores = pair_products(records, self.weights, rows, matched.indices + names.offsets(texts)[rows])
        return Ranking.of(largest(names.by_category(with_values(matched, scores)), depth))

    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        return self.matcher.explain(batch, ranking, row, columns, spellings)


@dataclass(frozen=True)
class SmartWbm:
    """`weighting` is three letters for both sides, or the names' letters, a dot and the records'."""

    wbm: Wbm
    weighting: str

    def train(self, training: TrainingSet) -> SmartWbmRanker:
        names = self.wbm.names
        texts = Texts.analyze(
            [Text("", name, language) for language in names.languages for name in names.texts.tolist()],
            training.batch.vectors.vectorizer.analysis,
        )
        counts = names.stems.adopt(texts.content_stems)
        idf = smart_idf(column_counts(counts), counts.shape[0])
        matcher = replace(self.wbm, query_stems=_QUERY_STEMS, hits=_HITS).train(training)
        return SmartWbmRanker(
            matcher, smart_weights(counts, idf, self.weighting[:3]), idf, self.weighting[-3:]
        )
