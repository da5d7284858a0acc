"""The reports' pictures. They hold no text of the user's, which matplotlib could read as mathematics."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from indexer.experiments import CutResult, ItemsetsResult
from indexer.quality import Evaluation

NAMES = {"fusion": "Fusion", "expnet": "ExpNet", "wbm": "WBM", "llsf": "LLSF", "itemsets": "Itemsets"}
# Okabe and Ito's colours, each with a marker of its own, so that no line depends on colour alone.
_STYLES = dict(
    zip(
        NAMES,
        [("#000000", "D"), ("#0072b2", "o"), ("#009e73", "^"), ("#d55e00", "s"), ("#cc79a7", "v")],
        strict=True,
    )
)
_GREY = "#666666"
_FEW_SUGGESTIONS = 10


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    source: str
    """A data URL."""


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(5.8, 3.9), layout="constrained").add_subplot(xlabel=x, ylabel=y)
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _picture(axes: Axes, title: str, caption: str) -> Picture:
    figure, image = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "catalogist"}):  # equal results give equal pages
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return Picture(title, caption, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}")


def _style(method: str) -> dict[str, Any]:
    colour, marker = _STYLES[method]
    return {"color": colour, "marker": marker, "markersize": 4.5, "label": NAMES[method]}


def _by_method(results: Sequence[CutResult]) -> dict[str, list[CutResult]]:
    return {each.method: [own for own in results if own.method == each.method] for each in results}


def _stoplist_axes(results: Sequence[CutResult], y: str) -> Axes:
    """With a place for each stoplist."""
    axes = _axes("Stoplist, or threshold on word strength", y)
    names = [
        f"{name:g}" if isinstance(name, float) else name.replace("standard", "std.")
        for name in dict.fromkeys(each.stoplist for each in results)
    ]
    axes.set_xticks(range(len(names)), names, fontsize=9, rotation=45 if len(names) > 12 else 0)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return axes


def _ladder(axes: Axes, results: Sequence[CutResult], x: Sequence[float], field: str, **style: Any) -> None:
    """A line through the stoplists. `chance` is no step of the ladder, and gets a hollow mark of its own."""
    y, steps = [getattr(each, field) for each in results], sum(each.stoplist != "chance" for each in results)
    axes.plot(x[:steps], y[:steps], **style)
    style.update(label=None, markersize=9, fillstyle="none")
    axes.plot(x[steps:], y[steps:], **style)


def precision_against_cut(results: Sequence[CutResult]) -> Picture:
    axes = _axes("Distinct words removed", "10-point average precision")
    for method, own in _by_method(results).items():
        _ladder(axes, own, [each.unique_cut for each in own], "ap10", **_style(method))
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 1.15 * max(0.01, *(each.ap10 for each in results))))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    lone = " A hollow mark is the test against chance." * any(r.stoplist == "chance" for r in results)
    return _picture(axes, "Precision against cut", f"Where a line is flat, the cut costs nothing.{lone}")


def cut_ratios(results: Sequence[CutResult]) -> Picture:
    axes, own = _stoplist_axes(results, "Removed"), next(iter(_by_method(results).values()))
    _ladder(axes, own, range(len(own)), "unique_cut", marker="o", color="black", label="Distinct words")
    _ladder(axes, own, range(len(own)), "occurrence_cut", marker="s", color=_GREY, label="Occurrences")
    axes.set_ylim(-0.03, 1.03)
    return _picture(
        axes, "Cut ratios", "They level off where records would be emptied, and so take a milder list."
    )


def savings(results: Sequence[CutResult], cost: str) -> Picture:
    """`cost` is `time` or `memory`."""
    axes = _stoplist_axes(results, f"{cost.capitalize()} saved")
    for method, own in _by_method(results).items():
        _ladder(axes, own, range(len(own)), f"{cost}_saving", **_style(method))
    axes.set_ylim(top=1.03)
    noise = " Other work on the machine disturbs it." * (cost == "time")
    return _picture(axes, f"Savings in {cost}", f"Measured, as a share of the cost with no stoplist.{noise}")


def itemsets_settings(results: Sequence[ItemsetsResult]) -> Picture:
    axes = _axes("Setting", "Mean over the test records")
    bars = [("P", "P", "#0072b2", ""), ("R", "R", "#e69f00", "///"), ("rho", "ρ", "#bbbbbb", "")]
    for place, (name, label, colour, hatch) in enumerate(bars):
        x = [at + 0.27 * (place - 1) for at in range(len(results))]
        axes.bar(x, [each.measures[name] for each in results], 0.27, color=colour, hatch=hatch, label=label)
    axes.set_xticks(range(len(results)), [each.column for each in results], fontsize=8)
    axes.set_ylim(0, 1)
    axes.grid(False, axis="x")
    return _picture(axes, "The settings compared", "Higher P and R are better, and a lower ρ.")


def precision_against_recall(evaluations: Sequence[Evaluation]) -> Picture:
    axes = _axes("Recall", "Precision")
    for each in evaluations:
        # The first points rest on a handful of suggestions, and would draw a spike that means nothing.
        given = sum(category.records for category in each.categories)
        points = [(r, p) for _, p, r in each.precision_recall if r * given >= _FEW_SUGGESTIONS * p > 0]
        axes.plot([r for r, _ in points], [p for _, p in points], markevery=0.15, **_style(each.method))
        if each.measures["assigned_recall"]:
            point = each.measures["assigned_recall"], each.measures["assigned_precision"]
            axes.plot(*point, "*", markersize=15, color=_STYLES[each.method][0], markeredgecolor="white")
    axes.set(xlim=(0, 1.02), ylim=(0, 1.03))
    return _picture(
        axes, "Precision against recall", "For each cut-off on confidence. A star marks what is assigned."
    )


def calibration(evaluations: Sequence[Evaluation]) -> Picture:
    axes = _axes("Confidence", "Share that is right")
    axes.plot([0, 1], [0, 1], ":", color=_GREY, label="Ideal")
    for each in evaluations:
        bins = [(claimed, right) for claimed, right, count in each.calibration if count >= _FEW_SUGGESTIONS]
        axes.plot([claimed for claimed, _ in bins], [right for _, right in bins], **_style(each.method))
    axes.set(xlim=(0, 1.02), ylim=(0, 1.03))
    return _picture(
        axes,
        "Calibration",
        f"Each tenth of confidence from 0.1 up that has {_FEW_SUGGESTIONS} suggestions or more. "
        "Below the dotted line, a method claims too much.",
    )
