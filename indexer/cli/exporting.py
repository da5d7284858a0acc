"""The `export` command."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click

from indexer.cli.common import exit_if_refused, library_argument, session
from indexer.formats.options import OUTPUT_FORMATS

if TYPE_CHECKING:
    from indexer.library import Library


def _time(ctx: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip()).astimezone() if text else None
    except (ValueError, OverflowError):
        raise click.BadParameter(
            f'"{text}" is not a time. Write it as 2027-01-31, 2027-01-31T18:00 or 2027-01-31T18:00Z.'
        ) from None


@click.command()
@library_argument
@click.option(
    "--format",
    "output_format",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    help="The file's format. [default: by the name of --output, else jsonl]",
)
@click.option(
    "--output", "-o", default="-", metavar="FILE", help="Where to write. [default: standard output]"
)
@click.option(
    "--since",
    metavar="TIME",
    callback=_time,
    help="Only records loaded, categorized or reviewed since then. The time is local unless it has a zone.",
)
def export(library: "Library", output_format: str | None, output: str, since: datetime | None) -> None:
    """Write the records with their categories.

    A MARC record comes back as it was loaded, with the assigned headings and a field 883 for each.
    """
    if output == "-" and output_format in ("marc", "xlsx") and sys.stdout.isatty():
        raise click.UsageError(f"{output_format} is not text for a terminal. Give --output FILE.")
    report = library.export(sys.stdout.buffer if output == "-" else output, output_format or "", since)
    if output != "-":
        session().reporter.notice(f"Wrote {report.written:,} records to {output} as {report.format}.")
    exit_if_refused(len(report.refusals))
