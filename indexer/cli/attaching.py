"""`attach`, `watch` and `stoplist push`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import library_argument, yes_option
from indexer.cli.loading import asking, library_options, method_option, print_categorize_report
from indexer.cli.output import format_option, print_object
from indexer.cli.reading import parse_mapping

if TYPE_CHECKING:
    from indexer.library import Library


@click.command()
@library_argument
@click.option("--index", required=True, metavar="NAME", help="The index or alias that holds the records.")
@click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="FIELD=PATH",
    help="Where a field is, as in title=meta.name. Repeat it. [default: fields of the same name]",
)
@library_options
@format_option("table", "json", "jsonl")
def attach(
    library: "Library", index: str, mapping: tuple[str, ...], output_format: str, **options: Any
) -> None:
    """Use an index that someone else fills.

    catalogist adds one object, `catalogist`, to its documents and changes nothing else.
    """
    print_object(library.attach(index, parse_mapping(mapping), **options), output_format)


@click.command()
@library_argument
@method_option
@click.option(
    "--interval",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=1,
    show_default=True,
    metavar="SECONDS",
    help="The pause between two looks.",
)
@click.option("--retrain-after", type=click.IntRange(1), metavar="N", help="Train again after N reviews.")
@format_option("table", "jsonl")
def watch(
    library: "Library", method: str, interval: float, retrain_after: int | None, output_format: str
) -> None:
    """Keep categorizing the records that arrive or change."""
    rounds = library.watch(method, interval, retrain_after)
    with suppress(KeyboardInterrupt):  # the usual way to end it
        for report in rounds:
            print_categorize_report(report, output_format)
            sys.stdout.flush()


@click.command()
@library_argument
@click.option("--index", default="", metavar="NAME", help="An index or alias. [default: the attached one]")
@click.option("--template", default="", metavar="NAME", help="An index template, for indexes yet to come.")
@yes_option
def push(library: "Library", index: str, template: str, yes: bool) -> None:
    """Install the word-strength analyzers in an index or template.

    An index must be closed for a few seconds, so this asks first. No field's analyzer is changed.
    """
    if index and template:
        raise click.UsageError("Give --index or --template, not both.")
    report = library.push_stoplist(index, template, asking(yes))
    done = f"Installed in {', '.join(report.changed)}" if report.changed else "Already installed"
    click.echo(f"{done}: {', '.join(report.analyzers)}.")
