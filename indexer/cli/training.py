"""`train` and `rollback`."""

from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import Function, library_argument
from indexer.cli.output import format_option, print_object, print_rows
from indexer.cli.parameters import (
    Parsed,
    itemset_options,
    itemset_settings,
    parse_cut,
    word_options,
    word_settings,
)

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.quality import Cut, TrainingReport

_SHARE = click.FloatRange(0, 1, min_open=True)


def training_options(function: Function) -> Function:
    """The options that `run` shares with `train`."""
    precision = click.option(
        "--precision",
        type=_SHARE,
        metavar="P",
        help="The share of assigned categories that must be right. [default: 0.7]",
    )
    fields = click.option(
        "--evidence",
        "fields",
        multiple=True,
        metavar="FIELD",
        help="A further field of the records to learn from.",
    )
    return precision(fields(function))


def cut_line(cut: "Cut") -> str:
    if isinstance(cut.threshold, str):
        how = "words no stronger than chance"
    else:
        how = "the standard list alone" if cut.threshold is None else f"word strength up to {cut.threshold:g}"
    return (
        f"Stoplist{f' ({cut.language})' if cut.language else ''}: {how}; {cut.words:,} words, which removes "
        f"{cut.unique_cut:.0%} of the distinct words and {cut.occurrence_cut:.0%} of the text."
    )


def _expectation_lines(report: "TrainingReport") -> list[str]:
    if report.estimated:
        return [
            "Too few categorized records to learn from, so names are matched. Confidences are estimates:",
            "nothing is assigned, and every record is left for review. Train again once 20 are categorized.",
        ]
    measured = f"Measured on {report.held_out:,} held-out records (nDCG@10 {report.ndcg:.3f}):"
    if report.precision is None:
        return [
            measured,
            f"  Precision {report.target_precision:.0%} cannot be reached, so nothing is assigned and all "
            "suggestions are left for review.",
            "  Categorize more records, or train with a lower --precision.",
        ]
    return [
        measured,
        f"  Expected precision  {report.precision:4.0%}  of the assigned categories are right",
        f"  Expected recall     {report.recall:4.0%}  of the right categories are assigned",
        f"  Left for review     {report.review_share:4.0%}  of the records",
        f"  Threshold           {report.threshold:.2f}  is the confidence from which a category is assigned"
        + (", at most one a record" if report.single_category else ""),
    ]


def print_training_report(report: "TrainingReport", output_format: str = "table") -> None:
    if output_format != "table":
        print_object(report, output_format)
        return
    sampled = f", a sample of {report.categorized:,}," if report.categorized > report.records else ""
    click.echo(f"Trained on {report.records:,} records{sampled} with {report.categories:,} categories.")
    for line in [*map(cut_line, report.cuts), *_expectation_lines(report)]:
        click.echo(line)
    if report.methods:
        click.echo()
        rows = (
            {
                "method": m.method,
                "nDCG@10 alone": m.alone,
                "adds to the others": m.adds,
            }
            for m in report.methods
        )
        print_rows(rows, "table")
        for unused in (gain.method for gain in report.methods if not gain.used):
            click.echo(f"The fusion leaves out {unused}, which add too little for their time.")
        click.echo()


@click.command()
@library_argument
@training_options
@click.option(
    "--cut",
    type=Parsed(
        lambda text: text if text == "standard" else parse_cut(text),
        "a strength from 0 to below 1, chance or standard",
    ),
    metavar="S",
    help="Stop words of strength up to S; `chance` stops those that a random word could match, and "
    "`standard` only the listed ones. [default: chosen on held-out records]",
)
@word_options
@itemset_options
@click.option("--defaults", is_flag=True, help="Drop the settings of the last training.")
@format_option("table", "json", "jsonl")
def train(library: "Library", output_format: str, **options: Any) -> None:
    """Learn a model from the records that people have categorized.

    It finds the word strengths, pushes the stoplist into the engine's analyzer, fits the methods and their
    fusion, and reports what to expect. The library remembers the settings for its next training.
    """
    options["itemsets"] = itemset_settings(options) or None
    print_training_report(library.train(**word_settings(options)), output_format)


@click.command()
@library_argument
@format_option("table", "json", "jsonl")
def rollback(library: "Library", output_format: str) -> None:
    """Go back to the previous model. Run it again to return to the newer one."""
    report = library.rollback()
    if output_format == "table":
        click.echo(
            f"The model of {report.trained_at} is live again. Run `categorize` to bring its categories back."
        )
    print_training_report(report, output_format)
