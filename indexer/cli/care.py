"""`status`, `backup`, `restore` and `delete`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import library_argument, session, yes_option
from indexer.cli.loading import asking
from indexer.cli.output import format_option, print_object, print_rows
from indexer.errors import CatalogistError, InputError

if TYPE_CHECKING:
    from indexer.care import BackupReport, LibraryStatus
    from indexer.library import Library


@click.command()
@click.argument("name", required=False, metavar="[LIBRARY]")
@format_option()
def status(name: str | None, output_format: str) -> None:
    """List the libraries, or show one in detail."""
    if name is not None:
        found = session().library(name).status()
        print_object(_for_people(found) if output_format == "table" else found, output_format)
        if output_format == "table" and (step := _next_step(found)):
            session().reporter.notice(step)
        return
    libraries = list(_statuses())
    print_rows(map(_summary, libraries) if output_format == "table" else libraries, output_format)
    if not libraries:
        session().reporter.notice(
            "There is no library yet. Try `catalogist demo` or `catalogist run NAME FILE`."
        )


def _statuses() -> Iterator["LibraryStatus"]:
    for name in session().connection.libraries():
        try:
            yield session().library(name).status()
        except CatalogistError as error:
            session().connection.ping()
            session().reporter.warning(f'Library "{name}" cannot be read. {error}')


def _summary(found: "LibraryStatus") -> dict[str, Any]:
    return {
        "library": found.name,
        "records": found.records,
        "by_people": found.categorized_by_people,
        "by_machine": found.categorized_by_machine,
        "to_review": found.needs_review,
        "pending": found.pending,
        "trained": (found.trained_at or "no")[:10],
    }


def _for_people(found: "LibraryStatus") -> dict[str, Any]:
    fields = asdict(found)
    return {name: value for name, value in fields.items() if value not in (None, "", ())}


def _next_step(found: "LibraryStatus") -> str:
    if found.records and not found.model:
        return f"Next: catalogist train {found.name}"
    return f"Next: catalogist categorize {found.name}" if found.pending else ""


def _contents(report: "BackupReport") -> str:
    return (
        f"Records: {report.records:,}. Steps of review: {report.decisions:,}. "
        f"Categories: {report.categories:,}."
    )


@click.command()
@library_argument
@click.argument("file")
def backup(library: "Library", file: str) -> None:
    """Write the records, decisions, vocabulary and settings to one portable file.

    FILE may be an earlier backup, which is replaced, or - for standard output. The library stays in use.
    """
    if file != "-":
        click.echo(f"Backed up to {file}. {_contents(library.backup(file))}")
    elif sys.stdout.isatty():
        raise InputError("A backup cannot be shown on a terminal. Name a file, or redirect the output.")
    else:
        session().reporter.notice(f"Backed up. {_contents(library.backup(sys.stdout.buffer))}")


@click.command()
@library_argument
@click.argument("file")
@click.option("--train/--no-train", default=True, help="Train if the library had a model. [default: train]")
@click.option("--shards", type=click.IntRange(1, 1024), help="Shards of large indexes. [default: as before]")
@click.option("--replicas", type=click.IntRange(0), help="Copies of each shard. [default: as before]")
@yes_option
def restore(library: "Library", file: str, yes: bool, **options: Any) -> None:
    """Rebuild a library from a backup, on any engine and under any name.

    FILE may be - for standard input. If the library exists, you are asked before it is replaced.
    """
    report = library.restore(sys.stdin.buffer if file == "-" else file, confirm=asking(yes), **options)
    click.echo(f"Restored the backup of {report.made}. {_contents(report)}")


@click.command()
@library_argument
@yes_option
def delete(library: "Library", yes: bool) -> None:
    """Delete a library with its records, decisions and models, after asking.

    An attached index and its documents stay.
    """
    library.delete(yes or asking(yes))
    click.echo(f'Deleted library "{library.name}".')
