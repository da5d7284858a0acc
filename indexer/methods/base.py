"""What every method takes and gives: a method trains a ranker, and a ranker ranks batches of records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from analyzers.sparse import Array, Matrix, column_counts, row_of_entries, where
from analyzers.vectors import Vectors
from indexer.engine.client import Engine
from indexer.ranking import Candidates, Ranking
from indexer.suggestions import Reasons

T = TypeVar("T")
Hit = Mapping[str, Any]
Evidence = dict[str, Array]
"""Named figures, each with a value for every candidate."""

_HIT_FIELDS = "responses.hits.hits.sort,responses.hits.hits.fields"


@dataclass(frozen=True)
class Batch:
    """Records as the methods see them: analyzed, and without their categories."""

    vectors: Vectors
    identities: Array
    """A number for each record, by which a model knows those that it was trained on."""
    _results: dict[object, Any] = field(default_factory=dict)

    def once(self, key: object, compute: Callable[[], T]) -> T:
        """Something that depends on these records' texts alone, and that several steps or folds need."""
        if key not in self._results:
            self._results[key] = compute()
        result: T = self._results[key]
        return result

    def __len__(self) -> int:
        return len(self.identities)

    def take(self, rows: Array) -> "Batch":
        return Batch(Vectors(self.vectors.texts.take(rows), self.vectors.vectorizer), self.identities[rows])


@dataclass(frozen=True)
class TrainingSet:
    """The records that people categorized."""

    batch: Batch
    categories: Matrix
    """(records, categories). The rows of a hidden fold are empty."""
    near: Matrix
    """(records, records): each record's nearest others, best first. None is in a hidden fold."""
    folds: Array
    hidden: int | None = None
    """The fold that a method must not learn from."""

    def without(self, fold: int) -> "TrainingSet":
        categories = where(self.categories, self.folds[row_of_entries(self.categories)] != fold)
        near = where(self.near, self.folds[self.near.indices] != fold)
        return replace(self, categories=categories, near=near, hidden=fold)

    @cached_property
    def visible(self) -> Array:
        """Whether each record may be learnt from."""
        return np.asarray(self.folds != (-1 if self.hidden is None else self.hidden))

    @cached_property
    def recency(self) -> Array:
        """Each record's weight, halving with each fold further from the hidden one, or from the future."""
        distance = np.abs(self.folds - (-1 if self.hidden is None else self.hidden))
        return np.asarray(self.visible * 0.5 ** (distance - 1.0))

    def trends(self, held: Matrix) -> Array:
        """For each column of a (records, …) matrix: the log of its recent count over its usual one."""
        expected = (held.T @ self.visible.astype(float)) * self.recency.sum() / max(self.visible.sum(), 1)
        return np.asarray(np.log((held.T @ self.recency + 1) / (expected + 1)), np.float32)

    @cached_property
    def sizes(self) -> Array:
        """How many records each category has."""
        return column_counts(self.categories).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Search:
    """A request for the engine. Its hits come back with their `sort` values and `fields`."""

    index: str
    body: Mapping[str, Any]


class Ranker(ABC):
    """A trained method. It is plain data, and leaves the sending of its searches to the caller."""

    def searches(self, batch: Batch) -> list[Search | None]:
        """What it needs from the engine. None stands for a search that could have no hit."""
        return []

    @abstractmethod
    def rank(self, batch: Batch, hits: Sequence[Sequence[Hit]], depth: int) -> Ranking:
        """Each record's best categories, at most `depth`. `hits` answers `searches`, one for one."""

    def evidence(self, batch: Batch, ranking: Ranking, candidates: Candidates) -> Evidence:
        """What it knows of the candidates, besides their scores."""
        return {}

    @abstractmethod
    def explain(
        self, batch: Batch, ranking: Ranking, row: int, columns: Array, spellings: Mapping[int, str]
    ) -> list[Reasons]:
        """Its own part of the reasons for each of some categories of one record.

        `spellings` has the record's spelling of each of its words, by their numbers in the batch.
        """


class Method(Protocol):
    """A way to score categories."""

    def train(self, training: TrainingSet) -> Ranker: ...


def rank_with(rankers: Mapping[str, Ranker], batch: Batch, engine: Engine, depth: int) -> dict[str, Ranking]:
    """Each ranker's ranking of a batch. All their searches go to the engine in one request."""
    wanted = {name: ranker.searches(batch) for name, ranker in rankers.items()}
    sent = [search for searches in wanted.values() for search in searches if search]
    answers = iter(engine.msearch([s.index for s in sent], [s.body for s in sent], _HIT_FIELDS))
    hits = {
        name: [next(answers).get("hits", {}).get("hits", ()) if search else () for search in searches]
        for name, searches in wanted.items()
    }
    return {name: ranker.rank(batch, hits[name], depth) for name, ranker in rankers.items()}
