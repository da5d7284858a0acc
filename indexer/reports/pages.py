"""What each report's page holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from indexer.experiments import ItemsetsSweep, StoplistSweep
from indexer.quality import Evaluation
from indexer.reports import plots, tables

_WORST = 15
_FEWEST_RECORDS = 5


@dataclass(frozen=True)
class _Table:
    title: str
    caption: str
    rows: Sequence[tables.Row]


def _worst(evaluation: Evaluation) -> _Table:
    """A category with a record or two does badly by luck, so it is left out where there are larger ones."""
    largest = max(each.records for each in evaluation.categories)
    fewest = min(_FEWEST_RECORDS, largest)
    categories = [each for each in evaluation.categories if each.records >= fewest]
    rows = [
        {
            "category": each.label if each.label == each.id else f"{each.label} ({each.id})",
            **{name: getattr(each, name) for name in ("records", "assigned", "right", "precision", "recall")},
            "F1": each.f1,
        }
        for each in sorted(categories, key=lambda each: (each.f1, -each.records, each.id))[:_WORST]
    ]
    return _Table(
        f"The categories that do worst: {plots.NAMES[evaluation.method]}",
        f"The lowest F1 among the categories that {fewest} or more of the test records have.",
        rows,
    )


def page(library: str, result: StoplistSweep | ItemsetsSweep | Evaluation) -> str:
    """One HTML document, which loads nothing."""
    pictures: list[plots.Picture] = []
    if isinstance(result, StoplistSweep):
        title, details, results = "Word-cut experiment", result.details, result.results
        lines = tables.stoplist_summary(result)
        lines.append("Recall, calibration and the worst categories are for the standard list alone.")
        pictures += [plots.precision_against_cut(results), plots.cut_ratios(results)]
        pictures += [plots.savings(results, "time"), plots.savings(results, "memory")]
        caption = "AP10 is 10-point average precision. A fallback is a record that took a milder list."
        figures = _Table("Results", caption, tables.stoplist_rows(results))
    elif isinstance(result, ItemsetsSweep):
        title, details, lines = "Itemsets experiment", result.details, tables.itemsets_summary(result)
        lines.append("Recall, calibration and the worst categories are for that setting.")
        pictures.append(plots.itemsets_settings(result.results))
        caption = "P* and R* leave out the records with no right category, whose share is ρ."
        figures = _Table("Results", caption, tables.itemsets_rows(result.results))
    else:
        title, details, kind = "Evaluation", (result,), "held-out " * result.held_out
        lines = [f"{plots.NAMES[result.method]}, on {result.records:,} {kind}records."]
        rows = [{"measure": name, "value": value} for name, value in result.measures.items()]
        figures = _Table("Measures", "Against the categories that people gave.", rows)
    pictures += [plots.precision_against_recall(details), plots.calibration(details)]
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        title=f"{title}: {library}", lines=lines, pictures=pictures, tables=[figures, *map(_worst, details)]
    )
