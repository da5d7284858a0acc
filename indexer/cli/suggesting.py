"""`suggest` and `evaluate`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import Function, exit_if_refused, library_argument, session
from indexer.cli.loading import method_option
from indexer.cli.output import format_option, print_object, print_rows, printable
from indexer.cli.parameters import report_option
from indexer.cli.reading import read_options
from indexer.options import MOST_SUGGESTIONS

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.quality import Evaluation
    from indexer.records import Refusal
    from indexer.suggestions import Reasons, RecordSuggestions, Suggestion

_FILES = click.argument("files", nargs=-1, metavar="[FILE...]")


def _limit_option(default: int, text: str) -> Callable[[Function], Function]:
    limits = click.IntRange(1, MOST_SUGGESTIONS)
    return click.option("--limit", type=limits, default=default, show_default=True, metavar="N", help=text)


def _reason_lines(reasons: "Reasons") -> dict[str, str]:
    return {
        "similar_records": "; ".join(f"{each.title} ({each.id})" for each in reasons.similar_records),
        "matched_name": reasons.matched_name
        and f"{reasons.matched_name} (in: {', '.join(reasons.matched_words)})",
        "words": ", ".join(reasons.words),
        "itemsets": ", ".join(" + ".join(itemset) for itemset in reasons.itemsets),
    }


def _fields(suggestion: "Suggestion") -> dict[str, Any]:
    return {
        "category": suggestion.id,
        "label": suggestion.label,
        "confidence": suggestion.confidence,
        "assigned": suggestion.assigned,
    }


def _flat(results: "Iterable[RecordSuggestions]") -> Iterator[dict[str, Any]]:
    """A row for each suggestion."""
    for result in results:
        for each in result.suggestions:
            reasons = _reason_lines(each.reasons) if each.reasons else {}
            yield {"record": result.id, **_fields(each), "trained_on": result.trained_on, **reasons}


def _print_blocks(results: "Iterable[RecordSuggestions]") -> None:
    """For people: a short table for each record."""
    for number, result in enumerate(results):
        marks = [
            mark
            for mark, true in [("needs review", result.needs_review), ("trained on", result.trained_on)]
            if true
        ]
        click.echo("\n" * (number > 0) + printable(result.id) + (f" ({', '.join(marks)})" if marks else ""))
        if not result.suggestions:
            click.echo("No suggestions.")
        elif result.suggestions[0].reasons is None:
            print_rows(map(_fields, result.suggestions), "table")
        for each in result.suggestions:
            if each.reasons is not None:
                name = each.label if each.label == each.id else f"{each.label} ({each.id})"
                click.echo(
                    printable(f"  {each.confidence:.2f}  {name}{', assigned' if each.assigned else ''}")
                )
                for kind, line in _reason_lines(each.reasons).items():
                    if line:
                        click.echo(printable(f"          {kind.replace('_', ' ')}: {line}"))


def _watched(results: "Iterable[RecordSuggestions]", progress: bool) -> "Iterator[RecordSuggestions]":
    reporter = session().reporter
    with reporter.task("Suggesting") if progress else nullcontext(lambda done: None) as advance:
        for number, result in enumerate(results):
            if result.estimated and not number:
                reporter.notice(
                    "Too few records are categorized to measure confidences: these are estimates."
                )
            advance(1)
            yield result


@click.command()
@library_argument
@_FILES
@click.option("--text", help="A title or an abstract, in place of a file.")
@method_option
@_limit_option(10, "Suggestions for each record.")
@click.option("--explain", is_flag=True, help="Give the reasons for each suggestion.")
@click.option(
    "--exclude", multiple=True, metavar="CATEGORY", help="Never suggest this category in this call."
)
@read_options
@format_option()
def suggest(library: "Library", files: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Rank categories for the records in files, or for a text. Nothing is written.

    Categories that the records already have are not looked at.
    """
    if not files and options["text"] is None:
        raise click.UsageError("Give a FILE of records, - for standard input, or --text.")
    refused: list[Refusal] = []
    results = _watched(library.suggest(*files, on_refusal=refused.append, **options), progress=bool(files))
    if output_format == "table":
        _print_blocks(results)
    else:
        print_rows(_flat(results) if output_format == "csv" else results, output_format)
    exit_if_refused(len(refused))


def _print_evaluation(evaluation: "Evaluation", categories: int) -> None:
    kind = "held-out " if evaluation.held_out else ""
    click.echo(f"Method {evaluation.method}, on {evaluation.records:,} {kind}records.\n")
    print_rows(({"measure": name, "value": value} for name, value in evaluation.measures.items()), "table")
    click.echo()
    print_rows(evaluation.categories[:categories], "table")
    if len(evaluation.categories) > categories:
        click.echo(
            f"These are the largest of {len(evaluation.categories):,} categories; --format csv lists all."
        )


@click.command()
@library_argument
@_FILES
@method_option
@_limit_option(20, "Suggestions measured for each record.")
@report_option
@read_options
@format_option()
def evaluate(library: "Library", files: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Measure suggestions against the categories that people gave to the records in files.

    With no file, report the records that training held out. CSV gives the table by category.
    """
    refused: list[Refusal] = []
    evaluation = library.evaluate(*files, on_refusal=refused.append, **options)
    for count, why in [
        (evaluation.trained_on, "the model was trained on"),
        (evaluation.uncategorized, "have no categories"),
    ]:
        if count:
            session().reporter.notice(f"Left out {count:,} records that {why}.")
    if output_format == "table":
        _print_evaluation(evaluation, 20)
    elif output_format == "csv":
        print_rows(evaluation.categories, output_format)
    else:
        counts = {
            name: getattr(evaluation, name)
            for name in ("method", "held_out", "records", "trained_on", "uncategorized")
        }
        print_object({**counts, **evaluation.measures, "categories": evaluation.categories}, output_format)
    exit_if_refused(len(refused))
