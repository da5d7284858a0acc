"""The part of `Library` that trains a model, asks it and measures it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.library.base import LibraryBase
from indexer.options import SuggestOptions, TrainOptions

if TYPE_CHECKING:
    from indexer.formats.options import ReadOptions
    from indexer.quality import Evaluation, TrainingReport
    from indexer.suggestions import RecordSuggestions
    from indexer.workflows.asking import OnRefusal
    from indexer.workflows.sources import Source


class Learning(LibraryBase):
    def train(
        self, precision: float | None = None, *, defaults: bool = False, **options: Any
    ) -> "TrainingReport":
        """Learn a model from the records that people have categorized, and make it the live one.

        `options` are fields of `TrainOptions`. One that is not given keeps its value from the last training,
        unless `defaults` is set.
        """
        from indexer.workflows.train import train

        given = options if precision is None else {**options, "precision": precision}
        before = TrainOptions() if defaults else self.training_options()
        usual = asdict(TrainOptions())
        kept = [name for name, value in asdict(before).items() if value != usual[name] and name not in given]
        if kept:
            names = ", ".join(name.replace("_", " ") for name in kept)
            self._reporter.notice(
                f"Keeping the last training's settings for: {names}. `train --defaults` drops them."
            )
        return train(self._store, before.changed(**given), self._reporter)

    def training_options(self) -> TrainOptions:
        """The options of the last training, or the defaults."""
        from indexer.workflows.reports import training_options

        return training_options(self._store)

    def training_report(self) -> "TrainingReport":
        """What the live model was trained on, and what to expect of it."""
        from indexer.workflows.reports import training_report

        return training_report(self._store)

    def rollback(self) -> "TrainingReport":
        """Make the previous model live, and return its report. Doing so again returns to the newer one."""
        from indexer.workflows.neighbours import catch_up

        self._store.models.rollback()
        catch_up(self._store)
        return self.training_report()

    def suggest(
        self,
        *sources: "Source",
        text: str | None = None,
        method: str = "fusion",
        limit: int = 10,
        explain: bool = False,
        exclude: Iterable[str] = (),
        reading: "ReadOptions | None" = None,
        on_refusal: "OnRefusal | None" = None,
    ) -> "Iterator[RecordSuggestions]":
        """Rank categories for each record, in input order, and write nothing.

        Sources are as for `ingest`; `text` is one more record, whose first line is its title if more follow.
        Categories in the input are never looked at. A record that cannot be read is warned of and skipped.
        """
        from indexer.formats.options import ReadOptions
        from indexer.formats.typed import text_record
        from indexer.workflows.asking import asked_records
        from indexer.workflows.suggest import suggest

        options = SuggestOptions(
            method, limit, explain, (exclude,) if isinstance(exclude, str) else tuple(exclude)
        )
        reading = replace(reading or ReadOptions(), categories=False)
        asked = sources if text is None else (text_record(text), *sources)
        return suggest(
            self._store, asked_records(self._store, asked, reading, self._reporter, on_refusal), options
        )

    def evaluate(
        self,
        *sources: "Source",
        method: str = "fusion",
        limit: int = 20,
        report: str | Path | None = None,
        reading: "ReadOptions | None" = None,
        on_refusal: "OnRefusal | None" = None,
    ) -> "Evaluation":
        """Measure each record's best `limit` suggestions against its categories.

        With no sources, give the figures of the records that training held out. `report` names an HTML page.
        """
        from indexer.formats.options import ReadOptions
        from indexer.reports import report_file
        from indexer.workflows.asking import asked_records
        from indexer.workflows.evaluate import evaluate, evaluate_held_out

        options = SuggestOptions(method, limit)
        with report_file(report, self.name) as write:
            if not sources:
                return write(evaluate_held_out(self._store, method))
            records = asked_records(
                self._store, sources, reading or ReadOptions(), self._reporter, on_refusal
            )
            return write(evaluate(self._store, records, options, self._reporter))

    def warm_up(self) -> None:
        """Make the next `suggest` as fast as later ones. A server calls this at its start."""
        from indexer.workflows.suggest import warm_up

        warm_up(self._store)
