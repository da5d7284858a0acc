"""Keeps categorizing what arrives, and retrains when enough has been reviewed."""

import threading
from collections.abc import Iterator

from indexer.errors import CatalogistError, EngineError, InputError, NotTrainedError
from indexer.loads import CategorizeReport
from indexer.progress import Reporter
from indexer.storage.entries import now_ms
from indexer.storage.leases import began_at
from indexer.storage.store import Store
from indexer.workflows.categorize import categorize


class _Quiet(Reporter):
    """Passes on what there is to say, without a progress bar for every round."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def notice(self, message: str) -> None:
        self._reporter.notice(message)

    def warning(self, message: str) -> None:
        self._reporter.warning(message)


def watch(
    store: Store,
    method: str,
    interval: float,
    retrain_after: int | None,
    stop: threading.Event,
    reporter: Reporter,
) -> Iterator[CategorizeReport]:
    """A report for each round that had work, until `stop` is set. It outlasts an outage of the engine."""
    if not interval > 0 or (retrain_after is not None and retrain_after < 1):
        raise InputError("The interval and the number of reviews before retraining must be above 0.")
    store.state()
    reporter.notice(f'Watching library "{store.name}". Press Ctrl-C to stop.')
    trainer = _Trainer(store, retrain_after, reporter)
    trouble = ""
    while True:
        try:
            trainer.train_if_due()
            report = categorize(store, method, None, _Quiet(reporter))
        except (EngineError, NotTrainedError) as error:
            if str(error) != trouble:
                reporter.warning(f"{error} Watching goes on.")
            trouble = str(error)
        else:
            if trouble:
                reporter.notice("Categorizing works again.")
            trouble = ""
            if report.records:
                yield report
        if stop.wait(interval):
            return


class _Trainer:
    """Counts the reviews finished since the last training."""

    def __init__(self, store: Store, after: int | None, reporter: Reporter) -> None:
        self._store, self._after, self._reporter = store, after, reporter
        self._tried_at = 0

    def train_if_due(self) -> None:
        if self._after is None:
            return
        state = self._store.state()
        # After a rollback the previous model is the newer one. Counting from it leaves the rollback in force.
        trained_at = max(
            (began_at(model) for model in (state.model, state.previous_model) if model), default=0
        )
        reviewed = self._store.decisions.count("done", since=max(trained_at, self._tried_at))
        if reviewed < self._after:
            return
        self._reporter.notice(f"Training again. Records reviewed since the last time: {reviewed:,}.")
        from indexer.workflows.train import train

        began = now_ms()
        try:
            train(self._store, None, self._reporter)
        except EngineError:
            raise
        except CatalogistError as error:
            self._reporter.warning(f"{error} The model stays as it is.")
        self._tried_at = began
