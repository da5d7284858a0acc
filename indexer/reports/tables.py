"""The experiments' tables, as the command line and the pages both show them."""

from collections.abc import Sequence
from typing import Any

from indexer.experiments import CutResult, ItemsetsResult, ItemsetsSweep, Split, StoplistSweep

Row = dict[str, Any]

_MEASURES = {
    "rho": "ρ: no right category",
    "P": "P: precision",
    "R": "R: recall",
    "P*": "P*: refined precision",
    "R*": "R*: refined recall",
    "mean": "Mean of P and R",
    "mean*": "Mean of P* and R*",
    "f1": "F1 of P and R",
}


def _records(split: Split) -> str:
    kind = "held-out" if split.held_out else "test"
    return f"Trained on {split.training:,} records, and measured on {split.test:,} {kind} records."


def stoplist_summary(sweep: StoplistSweep) -> list[str]:
    variants = dict.fromkeys(f"{each.method}: {each.variant}" for each in sweep.results)
    return [
        _records(sweep.split),
        f"Word strengths come from {sweep.related_pairs:,} related pairs "
        f"among {sweep.strength_records:,} records.",
        f"Methods: {'; '.join(variants)}.",
    ]


def stoplist_rows(results: Sequence[CutResult]) -> list[Row]:
    """Each method's stoplists together."""
    methods = list(dict.fromkeys(each.method for each in results))
    return [
        {
            "method": each.method,
            "stoplist": each.stoplist if isinstance(each.stoplist, str) else f"{each.stoplist:g}",
            "words left": each.words,
            "words cut": f"{each.unique_cut:4.0%}",
            "text cut": f"{each.occurrence_cut:4.0%}",
            "fallbacks": each.fallbacks,
            "AP10": each.ap10,
            "time saved": f"{each.time_saving:z4.0%}",
            "memory saved": f"{each.memory_saving:z4.0%}",
        }
        for each in sorted(results, key=lambda each: methods.index(each.method))
    ]


def itemsets_summary(sweep: ItemsetsSweep) -> list[str]:
    return [
        _records(sweep.split),
        f"Only the {sweep.categories:,} categories with {sweep.min_records:,} or more records count. "
        f"Setting {sweep.best.column} has the best F1 among the itemsets.",
    ]


def _column(result: ItemsetsResult, largest: int) -> dict[str, str]:
    options = result.options

    def by_size(name: str, values: Sequence[float], form: str) -> dict[str, str]:
        cells = [format(value, form) for value in values] + [""] * largest
        return {name.format(size + 1): cells[size] for size in range(largest)}

    return {
        **by_size("Min. frequency % ({})", [100 * each for each in result.frequencies], ".2g"),
        **by_size("Frequent itemsets ({})", result.frequent, "d"),
        **by_size("wf ({})", options.factors_by_size if options else (), "g"),
        **by_size("α, β: kept ({})", options.kept_by_size if options else (), "d"),
        "θ %": f"{100 * options.theta:g}" if options else "",
        **{f"{title} %": f"{100 * result.measures[name]:.0f}" for name, title in _MEASURES.items()},
    }


def itemsets_rows(results: Sequence[ItemsetsResult]) -> list[Row]:
    """The paper's table: a column for each setting. A number in brackets is a size of itemset."""
    largest = max(len(each.frequent) for each in results)
    columns = {each.column: _column(each, largest) for each in results}
    return [
        {"setting (size)": title, **{name: cells[title] for name, cells in columns.items()}}
        for title in next(iter(columns.values()))
    ]
