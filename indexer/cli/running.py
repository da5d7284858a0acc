"""`run` and `demo`: the whole job in one command."""

import shlex
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from indexer import sample
from indexer.cli.common import exit_if_refused, library_argument, session
from indexer.cli.loading import asking, ingest_and_report, ingest_options, print_categorize_report
from indexer.cli.output import format_option, print_object, print_rows
from indexer.cli.parameters import given
from indexer.cli.training import print_training_report, training_options
from indexer.errors import ConflictError

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.loads import IngestReport

_SHOWN = 8


@click.command()
@library_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@ingest_options
@training_options
@format_option("table", "json", "jsonl")
def run(library: "Library", files: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Ingest files, learn from the records that have categories, and categorize the others.

    FILE is a file in any known format, a folder, an OAI-PMH address, or - for standard input.
    """
    from indexer.library.running import RunReport

    training = given({name: options.pop(name) for name in ("precision", "fields")})
    if output_format == "table":
        load = _run_aloud(library, files, training, **options)
    else:
        load = library.ingest(*files, confirm=asking(options.pop("yes")), **options)
        print_object(RunReport(load, library.train(**training), library.categorize()), output_format)
    exit_if_refused(load.refused)


def _run_aloud(
    library: "Library", files: tuple[str, ...], training: dict[str, Any], **options: Any
) -> "IngestReport":
    """Each step reports as it ends, so that a failed training still shows what was loaded."""
    load = ingest_and_report(library, files, **options)
    print_training_report(library.train(**training))
    print_categorize_report(library.categorize())
    return load


@click.command()
@click.option(
    "--library", "name", default="demo", show_default=True, metavar="NAME", help="The library to make."
)
def demo(name: str) -> None:
    """Categorize the packaged sample, and show some results.

    The sample's 300 records are invented and model-labelled. A third of them have no categories.
    """
    library = session().library(name)
    _check_is_sample(library)
    session().reporter.notice("The sample's records are invented, and far easier than a real catalog's.")
    _run_aloud(library, (str(sample.RECORDS),), {}, vocabulary=sample.VOCABULARY, yes=False)

    click.echo("\nSome records that came with no category:\n")
    categorized = (record for record in library.records() if record.machine_categories)
    rows = (
        {
            "title": record.title,
            "categories": [f"{c.label} ({c.confidence:.0%})" for c in record.machine_categories],
        }
        for record in islice(categorized, _SHOWN)
    )
    print_rows(rows, "table")

    # The user's own --url is not repeated, since it may hold a password.
    where = f" --home {shlex.quote(home)}" if (home := session().home) else ""
    where += " --url URL" if session().url else ""
    click.echo(
        "\nTry next:\n"
        f'  catalogist search {name} "volcanic eruption"{where}\n'
        f'  catalogist suggest {name} --text "Baking bread with a sourdough starter" --explain{where}\n'
        f"  catalogist serve{where}\n"
        f"and open the search page at http://127.0.0.1:8000/libraries/{name}"
    )


def _check_is_sample(library: "Library") -> None:
    """A library of the user's own must not get invented records. One that began as the demo may."""
    from indexer.formats import read_records
    from indexer.records import Record

    if not library.exists():
        return
    status = library.status()
    first = next(library.records(), None)
    titles = {record.title for record in read_records(sample.RECORDS) if isinstance(record, Record)}
    if status.attached_to or (first and first.title not in titles):
        raise ConflictError(
            f'Library "{library.name}" has records of its own. Name another with --library NAME.'
        )
