"""`search`, and `public-fields`, which decides what else a search can see."""

from typing import Any, get_args

import click

from indexer.cli.common import library_argument, session
from indexer.cli.output import format_option, print_rows, printable
from indexer.library import Library
from indexer.library.searching import Search, results

_TABLE = ("id", "year", "title", "categories", "machine_categories")


def _flat(record: results.PublicRecord) -> dict[str, object]:
    return {
        "id": record.id,
        "year": record.year,
        "title": record.title or record.abstract[:100],
        "authors": record.authors,
        "categories": list(record.category_labels.values()),
        "machine_categories": [category.label for category in record.machine_categories],
    }


@click.command()
@library_argument
@click.argument("query", nargs=-1)
@click.option(
    "--category", "categories", metavar="ID", multiple=True, help="Only under this category (id or name)."
)
@click.option(
    "--field", type=click.Choice(get_args(results.SearchField)), default="all", help="Where to look."
)
@click.option(
    "--author", "authors", metavar="NAME", multiple=True, help="Only by this author, spelt as in the record."
)
@click.option("--language", metavar="CODE", default="", help="Only in this language.")
@click.option("--from", "year_from", metavar="YEAR", type=int, help="Only from this year on.")
@click.option("--to", "year_to", metavar="YEAR", type=int, help="Only up to this year.")
@click.option(
    "--sort", type=click.Choice(get_args(results.SortOrder)), default="relevance", help="The order."
)
@click.option(
    "--limit", type=click.IntRange(1, results.MAX_DEPTH), default=20, show_default=True, help="How many."
)
@click.option("--offset", type=click.IntRange(0), default=0, help="How many to pass over first.")
@format_option()
def search(library: Library, query: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Search as a patron does.

    QUERY is words, which must all occur. It can have "phrases", AND, OR, NOT, brackets and a closing *.
    """
    found = library.search(Search(" ".join(query), **options))
    records = [hit.record for hit in found.hits]
    if output_format in ("json", "jsonl"):
        print_rows(records, output_format)
    elif output_format == "csv":
        print_rows(map(_flat, records), output_format, (*_TABLE, "authors"))
    elif records:
        print_rows(map(_flat, records), output_format, _TABLE)

    reporter = session().reporter
    for notice in found.notices:
        reporter.warning(notice)
    if records:
        reporter.notice(
            f"Records {found.offset + 1:,} to {found.offset + len(records):,} of {found.total:,}."
        )
    else:
        reporter.notice("No record found." + (f" Did you mean: {found.spelling}" if found.spelling else ""))


@click.command()
@library_argument
@click.argument("fields", metavar="[FIELD]...", nargs=-1)
@click.option("--none", is_flag=True, help="Make all of them private again.")
def public_fields(library: Library, fields: tuple[str, ...], none: bool) -> None:
    """Choose which of the source's other fields patrons can see and search.

    They may hold staff notes, so none is public at first. FIELDs replace the list; with none, it is shown.
    """
    if fields and none:
        raise click.UsageError("Give either fields or --none.")
    if fields or none:
        library.set_public_fields(fields)
    names = library.public_fields()
    for name in names:
        click.echo(printable(name))
    if not names:
        session().reporter.notice("Only the bibliographic fields are public.")
