"""`ingest`, `remove`, `vocabulary` and `categorize`."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import Function, confirm, exit_if_refused, library_argument, yes_option
from indexer.cli.output import format_option, print_object, print_rows
from indexer.cli.reading import read_options
from indexer.options import METHODS

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.loads import CategorizeReport, Confirm, IngestReport, VocabularyReport


def asking(yes: bool) -> "Confirm":
    """Puts a workflow's questions to the user."""

    def ask(question: str) -> bool:
        confirm(question, yes)
        return True

    return ask


def library_options(function: Function) -> Function:
    """The options of the commands that create a library."""
    options = (
        click.option("--vocabulary", metavar="FILE", help="The categories. [default: those in the records]"),
        click.option(
            "--language",
            default="",
            metavar="CODE",
            help="The language of records that state none. [default: detected]",
        ),
        click.option(
            "--shards",
            type=click.IntRange(1, 1024),
            help="Shards of a new library's large indexes. [default: 1]",
        ),
        click.option(
            "--replicas",
            type=click.IntRange(0),
            help="Copies of each shard. [default: 1 if there is a second node]",
        ),
    )
    for option in reversed(options):
        function = option(function)
    return function


def ingest_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """All options of `ingest`. Pass them on to `ingest_and_report`."""
    full = click.option("--full", is_flag=True, help="Also remove this source's records that the files lack.")
    return library_options(read_options(full(yes_option(function))))


def method_option(function: Function) -> Function:
    methods = click.Choice(METHODS, case_sensitive=False)
    option = click.option("--method", type=methods, default="fusion", show_default=True, help="How to rank.")
    return option(function)


def _vocabulary_line(report: "VocabularyReport") -> str:
    return (
        f"Categories: {report.categories:,} ({report.added:,} added, {report.changed:,} changed, "
        f"{report.removed:,} removed, {report.deprecated:,} deprecated). "
        f"Records corrected: {report.records_corrected:,}."
    )


def ingest_and_report(
    library: "Library", files: tuple[str, ...], output_format: str = "table", *, yes: bool, **options: Any
) -> "IngestReport":
    report = library.ingest(*files, confirm=asking(yes), **options)
    if output_format != "table":
        print_object(report, output_format)
        return report
    if report.vocabulary:
        click.echo(_vocabulary_line(report.vocabulary))
    counts = [f"{report.added:,} added", f"{report.changed:,} changed", f"{report.unchanged:,} unchanged"]
    counts += [f"{n:,} {what}" for what, n in (("removed", report.removed), ("refused", report.refused)) if n]
    click.echo(f"Records: {', '.join(counts)}.")
    if report.categories_removed:
        click.echo(
            f"Categories removed from records that no longer have them: {report.categories_removed:,}."
        )
    return report


def print_categorize_report(report: "CategorizeReport", output_format: str = "table") -> None:
    if output_format != "table":
        print_object(report, output_format)
    elif report.records:
        click.echo(
            f"Records: {report.records:,} new or changed, {report.categorized:,} categorized, "
            f"{report.needs_review:,} left for review. Categories assigned: {report.categories:,}."
        )
    else:
        click.echo("Nothing to categorize: each record has people's categories or this model's answer.")


@click.command()
@library_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@ingest_options
@format_option("table", "json", "jsonl")
def ingest(library: "Library", files: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Add or replace records, and create the library if it is new.

    FILE is a file in any known format, a folder, an OAI-PMH address, or - for standard input.
    """
    exit_if_refused(ingest_and_report(library, files, output_format, **options).refused)


@click.command()
@library_argument
@click.argument("records", nargs=-1, required=True, metavar="RECORD...")
def remove(library: "Library", records: tuple[str, ...]) -> None:
    """Withdraw records, named by id."""
    click.echo(f"Records: {library.remove(*records):,} removed.")


@click.group()
def vocabulary() -> None:
    """Load or list the categories."""


@vocabulary.command()
@library_argument
@click.argument("file")
@click.option("--language", default="", metavar="CODE", help="The labels to show. [default: the library's]")
@click.option("--encoding", default="", metavar="NAME", help="The file's encoding, if it is not recognised.")
@format_option("table", "json", "jsonl")
def load(library: "Library", file: str, language: str, encoding: str, output_format: str) -> None:
    """Load the categories, or a new version of them."""
    report = library.load_vocabulary(file, language, encoding)
    if output_format == "table":
        click.echo(_vocabulary_line(report))
    else:
        print_object(report, output_format)


@vocabulary.command()
@library_argument
@format_option()
def show(library: "Library", output_format: str) -> None:
    """List the categories."""
    print_rows(
        library.vocabulary(),
        output_format,
        ("id", "label", "notation", "broader", "deprecated"),
        "The library has no categories.",
    )


def _slice(ctx: click.Context, option: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    parts = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", value.strip())
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("give I/N with I from 1 to N, such as 2/4.")
    return int(parts[1]), int(parts[2])


@click.command()
@library_argument
@method_option
@click.option("--slice", "part", metavar="I/N", callback=_slice, help="Do part I of N, counted from 1.")
@format_option("table", "json", "jsonl")
def categorize(library: "Library", method: str, part: tuple[int, int] | None, output_format: str) -> None:
    """Give categories to the records that are new or changed.

    Records that people have categorized are left alone. After an interruption, run it again to go on.
    """
    print_categorize_report(library.categorize(method, part), output_format)
