"""Each method as the word-cut experiment runs it: on texts that are already cut, with its cost measured."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from analyzers.sparse import Matrix
from analyzers.stoplists import Stoplist
from analyzers.strings import Strings
from analyzers.vectors import Vectors
from indexer.engine.client import Engine, path
from indexer.methods.base import Batch, Ranker, TrainingSet
from indexer.methods.expnet import ExpNet
from indexer.methods.llsf import Llsf
from indexer.methods.llsf_exact import ExactLlsf
from indexer.methods.names import Names
from indexer.methods.neighbours import Neighbours
from indexer.methods.wbm import Wbm
from indexer.methods.wbm_smart import SmartWbm
from indexer.options import SweepOptions
from indexer.storage import layout
from indexer.storage.plain import flatten
from indexer.workflows.bench import Bench, scores_of

DEPTH = 1000
"""Categories further down a ranking count as having no score."""
_PAPER_QUERY_TERMS = 100
_MOST_RUNS = 3
_ENOUGH_SECONDS = 1.5


@dataclass(frozen=True)
class Run:
    """One method on one version of the texts."""

    scores: Matrix
    seconds: float
    memory_bytes: int
    variant: str


def _bytes_of(*values: Any) -> int:
    return sum(array.nbytes for array in flatten(values)[1].values())


@dataclass(frozen=True)
class SweptMethods:
    """`options` must say whether LLSF is solved by SVD."""

    engine: Engine
    bench: Bench
    options: SweepOptions
    index: str
    """A name for the neighbours index of each stoplist in turn."""
    no_stoplists: dict[str, Stoplist]
    _warm: set[str | None] = field(default_factory=set)

    def run(self, method: str, vectors: Vectors) -> Run:
        """`vectors` are the study's, after the cut."""
        return {"expnet": self._expnet, "wbm": self._wbm, "llsf": self._llsf}[method](vectors)

    def _training(self, vectors: Vectors) -> TrainingSet:
        training = self.bench.study.training
        texts = vectors.texts.take(np.arange(len(training.batch)))
        return replace(training, batch=Batch(Vectors(texts, vectors.vectorizer), training.batch.identities))

    def _engine_seconds(self, index: str | None) -> float:
        if index is None:
            return 0
        statistics = self.engine.request("GET", path(index, "_stats", "search"))["_all"]["total"]["search"]
        return float(statistics["query_time_in_millis"] + statistics["fetch_time_in_millis"]) / 1000

    def _timed(self, work: Callable[[], Matrix], index: str | None = None) -> tuple[Matrix, float]:
        """The result, and the CPU time here plus the engine's search time: if short, the best of three."""
        times: list[float] = []
        if index not in self._warm:  # the first run pays for compiling, here and in the engine
            self._warm.add(index)
            work()
        while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_SECONDS:
            before = self._engine_seconds(index) + time.process_time()
            scores = work()
            times.append(time.process_time() + self._engine_seconds(index) - before)
        return scores, min(times)

    def _scores(self, ranker: Ranker, vectors: Vectors) -> Matrix:
        return scores_of(ranker, self.bench.batches(vectors), self.engine, DEPTH)

    def _expnet(self, vectors: Vectors) -> Run:
        """Its cost is that of the search, and the size of the index."""
        study, training, engine = self.bench.study, self._training(vectors), self.engine
        neighbours, size = Neighbours(self.index, self.no_stoplists), self.options.neighbours
        method = ExpNet(neighbours, study.table, Strings.of(record.id for record in study.records), size)
        if study.options.paper:
            method = replace(method, power=1, query_terms=_PAPER_QUERY_TERMS)
        neighbours.create(
            engine, study.reader.analysis, layout.index_settings(replace(study.state, replicas=0))
        )
        neighbours.fill(engine, study.records, training.batch.vectors.texts)
        ranker = method.train(training)
        scores, seconds = self._timed(lambda: self._scores(ranker, vectors), self.index)
        segments = engine.request(
            "GET", path("_cat", "segments", self.index), params={"format": "json", "bytes": "b"}
        )
        engine.delete_index(self.index)
        size_in_bytes = sum(int(each["size"]) for each in segments if each["searchable"] == "true")
        return Run(scores, seconds, size_in_bytes, f"{size} neighbours")

    @cached_property
    def _matcher(self) -> Ranker:
        """Names are not cut, so one ranker serves every stoplist."""
        study, weighting = self.bench.study, self.options.weighting
        names = Names.of(study.vocabulary, study.table, study.vectors.vectorizer)
        wbm = Wbm(study.state.categories_index, study.table, names)
        return (SmartWbm(wbm, weighting) if weighting else wbm).train(study.training)

    def _wbm(self, vectors: Vectors) -> Run:
        """Its cost is that of the matching, and the size of the test records' vectors."""
        ranker, index = self._matcher, self.bench.study.state.categories_index
        scores, seconds = self._timed(lambda: self._scores(ranker, vectors), index)
        held = _bytes_of([batch.vectors.stems for batch in self.bench.batches(vectors)])
        return Run(scores, seconds, held, self.options.weighting or "stems and character grams")

    def _llsf(self, vectors: Vectors) -> Run:
        """Its cost is that of fitting and ranking, and the size of the training matrix and the solution."""
        options, sizes = self.options, []
        method = ExactLlsf(options.rank, options.ridge) if options.svd else Llsf()

        def work() -> Matrix:
            training = self._training(vectors)
            ranker = method.train(training)
            sizes.append(_bytes_of(training.batch.vectors.features, ranker))
            return self._scores(ranker, vectors)

        scores, seconds = self._timed(work)
        settings = [f"{name} {value:g}" for name in ("rank", "ridge") if (value := getattr(options, name))]
        return Run(
            scores, seconds, sizes[0], ", ".join(["SVD" if options.svd else "per category", *settings])
        )
