"""The part of `Library` that shows the stoplist and the itemsets, and runs the two papers' experiments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.library.base import LibraryBase
from indexer.options import SweepOptions, require, with_changes

if TYPE_CHECKING:
    from indexer.experiments import ItemsetsSweep, Rule, StoplistSweep, WordStrength
    from indexer.formats.options import ReadOptions
    from indexer.records import Record
    from indexer.workflows.asking import OnRefusal
    from indexer.workflows.sources import Source


class Experiments(LibraryBase):
    def word_strengths(
        self,
        *words: str,
        language: str = "",
        stopped: bool | None = None,
        commonest_first: bool = False,
        limit: int | None = None,
    ) -> "Iterator[WordStrength]":
        """These words, or else all, the strongest first. `stopped` picks the stopped or the kept ones."""
        from indexer.workflows.stoplists import word_strengths

        require(limit is None or limit >= 0, "The limit must be 0 or more.")
        found = word_strengths(self._store, words, language, commonest_first, self._reporter)
        return islice((each for each in found if stopped in (None, each.stopped != "no")), limit)

    def stoplist(self, language: str = "") -> list[str]:
        """The words that the live model stops in a language, by default the library's main one."""
        from indexer.workflows.stoplists import stopped_in

        return stopped_in(self._store, language, self._reporter)

    def analyzer_settings(self) -> dict[str, Any]:
        """The live model's analyzers for all its languages, as the body of a request to create an index."""
        from indexer.workflows.stoplists import live_analysis

        return {"settings": {"analysis": live_analysis(self._store)}}

    def itemsets(
        self, category: str = "", limit: int | None = None, size: int | None = None
    ) -> "Iterator[Rule]":
        """A category's characteristic itemsets, or every category's: at most `limit` each, the best first."""
        from indexer.workflows.rules import rules

        return rules(self._store, category, limit, size)

    def sweep_stoplists(
        self,
        *test: "Source",
        report: str | Path | None = None,
        reading: "ReadOptions | None" = None,
        on_refusal: "OnRefusal | None" = None,
        **options: Any,
    ) -> "StoplistSweep":
        """Measure ExpNet, WBM and LLSF with ever longer stoplists, on the test records or on held-out ones.

        `options` are fields of `SweepOptions` and of `TrainOptions`; the latter default to the library's.
        """
        from indexer.reports import report_file
        from indexer.workflows.reports import training_options
        from indexer.workflows.stoplist_sweep import sweep_stoplists

        own = {each.name: options.pop(each.name) for each in fields(SweepOptions) if each.name in options}
        sweep, training = with_changes(SweepOptions(), own), training_options(self._store).changed(**options)
        with report_file(report, self.name) as write:
            records = self._test_records(test, reading, on_refusal)
            return write(sweep_stoplists(self._store, training, sweep, records, self._reporter))

    def sweep_itemsets(
        self,
        *test: "Source",
        fusion: bool = True,
        keep: bool = False,
        report: str | Path | None = None,
        reading: "ReadOptions | None" = None,
        on_refusal: "OnRefusal | None" = None,
        **setting: Any,
    ) -> "ItemsetsSweep":
        """Measure the paper's thirteen settings and the fusion, on the test records or on held-out ones.

        `setting` has fields of `ItemsetOptions`. `min_records` holds for all columns, and any other adds a
        column. `keep` makes the best setting that of the next training.
        """
        from indexer.reports import report_file
        from indexer.workflows.itemsets_sweep import keep_setting, sweep_itemsets
        from indexer.workflows.reports import training_options

        options = training_options(self._store).changed(itemsets=setting)
        min_records = setting.pop("min_records", None)
        with report_file(report, self.name) as write:
            records = self._test_records(test, reading, on_refusal)
            sweep = write(
                sweep_itemsets(
                    self._store, options, bool(setting), min_records, records, fusion, self._reporter
                )
            )
        if keep and sweep.best.options:
            keep_setting(self._store, sweep.best.options)
        return sweep

    def _test_records(
        self, sources: "Sequence[Source]", reading: "ReadOptions | None", on_refusal: "OnRefusal | None"
    ) -> "Iterable[Record] | None":
        from indexer.formats.options import ReadOptions
        from indexer.workflows.asking import asked_records

        if not sources:
            return None
        return asked_records(self._store, sources, reading or ReadOptions(), self._reporter, on_refusal)
