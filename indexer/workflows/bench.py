"""A library's records, divided for an experiment into those to learn from and those to test on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analyzers.kernels import spans
from analyzers.sparse import Array, Matrix, from_rows, places, stacked, starts_of, where
from analyzers.vectors import Vectors
from indexer.engine.client import Engine
from indexer.errors import NotTrainedError
from indexer.evaluation.measures import Trial
from indexer.experiments import Split
from indexer.methods.base import Batch, Ranker, rank_with
from indexer.methods.calibration import fit_single
from indexer.methods.reading import identities
from indexer.options import TrainOptions
from indexer.progress import Reporter
from indexer.quality import Evaluation
from indexer.ranking import Ranking
from indexer.records import Record
from indexer.storage.store import Store
from indexer.workflows.evaluate import check_known, evaluation_of, people_gave
from indexer.workflows.study import Study
from indexer.workflows.train import FEWEST_RECORDS, STORED_SUGGESTIONS

_MOST_HELD_OUT = 2000
_BATCH = 250


@dataclass(frozen=True)
class Bench:
    """The study's `others` begin with the test records: their texts count towards word strengths."""

    study: Study
    test: Sequence[Record]
    held_out: bool

    @classmethod
    def read(
        cls, store: Store, options: TrainOptions, test: Iterable[Record] | None, reporter: Reporter
    ) -> "Bench":
        """With no test records, a quarter of the library's are held out, as `train` would choose them."""
        store.state()  # an unknown library is refused before any file is read
        given = None if test is None else [record for record in test if record.categories]
        study = Study.read(store, options, reporter)
        _check_enough(store, study)
        if given is None:
            return cls._holding_out(study)
        given = [replace(record, categories=tuple(people_gave(record, study.vocabulary))) for record in given]
        check_known([each for record in given for each in record.categories], study.vocabulary, reporter)
        tested = identities(given)
        records, others = (
            _taken(own, ~np.isin(identities(own), tested)) for own in (study.records, study.others)
        )
        if shared := len(study.records) - len(records):
            reporter.notice(
                f"{shared:,} of the test records are in the library, and are not learnt from here."
            )
        study = replace(study, records=records, others=[*given, *others])
        _check_enough(store, study)
        return cls(study, given, False)

    @classmethod
    def _holding_out(cls, study: Study) -> "Bench":
        folds = study.training.folds
        wanted = min(len(folds) // 4, _MOST_HELD_OUT)
        hidden = folds <= np.bincount(folds).cumsum().searchsorted(wanted)
        if hidden.all():
            raise NotTrainedError(
                "The categorized records are too much alike to hold some out. Name test records with --test."
            )
        held = _taken(study.records, hidden)
        held = [held[at] for at in np.random.default_rng(0).permutation(len(held))]
        study = replace(study, records=_taken(study.records, ~hidden), others=[*held, *study.others])
        return cls(study, held[:_MOST_HELD_OUT], True)

    @property
    def split(self) -> Split:
        return Split(len(self.study.records), len(self.test), self.held_out)

    @cached_property
    def ids(self) -> list[str]:
        """Of the columns of `truth`: the library's categories, and then those that only test records have."""
        given = (each for record in self.test for each in record.categories)
        return list(dict.fromkeys([*self.study.table.ids.tolist(), *given]))

    @cached_property
    def truth(self) -> Matrix:
        """(test records, categories)."""
        column = {each: at for at, each in enumerate(self.ids)}
        columns = np.array([column[each] for record in self.test for each in record.categories])
        return from_rows(
            starts_of([len(record.categories) for record in self.test]), columns, None, len(column)
        )

    def batches(self, vectors: Vectors) -> list[Batch]:
        """The test records, out of the study's vectors or others of the same records."""
        rows, own = np.arange(len(self.test)) + len(self.study.records), identities(self.test)
        return [
            Batch(Vectors(vectors.texts.take(rows[at]), vectors.vectorizer), own[at])
            for at in spans(len(rows), _BATCH)
        ]

    def evaluation(self, method: str, trial: Trial) -> Evaluation:
        labels = self.study.table.labels.tolist()
        return evaluation_of(method, trial, self.ids, labels + self.ids[len(labels) :], self.held_out)


def scores_of(ranker: Ranker, batches: Sequence[Batch], engine: Engine, depth: int) -> Matrix:
    """(records, categories): one ranker's scores for all these batches, each row best first."""
    return stacked([rank_with({"": ranker}, batch, engine, depth)[""].scores for batch in batches])


def confidences_for(method: str, scores: Matrix, truth: Matrix) -> Matrix:
    """For each record's best scores. Each half of the records gets them from a fit on the other half."""
    return fit_single(method, Ranking(where(scores, places(scores) < STORED_SUGGESTIONS)), truth)[1]


def _taken(records: Sequence[Record], wanted: Array) -> list[Record]:
    return [records[at] for at in np.flatnonzero(wanted).tolist()]


def _check_enough(store: Store, study: Study) -> None:
    if len(study.records) < FEWEST_RECORDS:
        raise NotTrainedError(
            f"A sweep needs at least {FEWEST_RECORDS} categorized records besides the test records, and "
            f'library "{store.name}" has {len(study.records)}. Load more categorized records.'
        )
