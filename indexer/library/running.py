"""The part of `Library` that does the whole job in one call."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from indexer.library.learning import Learning
from indexer.library.loading import Loading
from indexer.loads import CategorizeReport, IngestReport
from indexer.options import TrainOptions
from indexer.quality import TrainingReport

if TYPE_CHECKING:
    from indexer.workflows.sources import Source


@dataclass(frozen=True, slots=True)
class RunReport:
    """What each step of `run` did."""

    ingest: IngestReport
    training: TrainingReport
    categorize: CategorizeReport


class Running(Loading, Learning):
    def run(self, *sources: "Source", precision: float | None = None, **options: Any) -> RunReport:
        """`ingest` the sources with its `options`, then `train`, then `categorize`."""
        if precision is not None:
            TrainOptions(precision=precision)  # refused now, not after a long load
        return RunReport(self.ingest(*sources, **options), self.train(precision), self.categorize())
