"""`review`, `block` and `unblock`."""

import getpass
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from indexer.cli.common import library_argument
from indexer.cli.output import format_option, print_object, print_rows

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.records import Record


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return ""


def _summary(library: "Library", record: "Record") -> dict[str, object]:
    vocabulary = library.vocabulary()

    def named(category_id: str) -> str:
        label = vocabulary.label(category_id)
        return label if label == category_id else f"{label} ({category_id})"

    return {
        "id": record.id,
        "title": record.title or record.abstract[:80],
        "categories": [named(category) for category in record.categories],
        "machine_categories": [f"{named(c.id)} {c.confidence:.2f}" for c in record.machine_categories],
        "rejected_categories": [named(category) for category in record.rejected_categories],
        "needs_review": record.needs_review,
    }


@click.command()
@library_argument
@click.argument("record_id", required=False, metavar="[RECORD]")
@click.option("--accept", multiple=True, metavar="ID", help="Give this category. Repeat it for several.")
@click.option("--reject", multiple=True, metavar="ID", help="Bar this category from the record for good.")
@click.option(
    "--done/--not-done", default=None, help="Whether the review is finished. [default: done, with --accept]"
)
@click.option("--undo", is_flag=True, help="Take back the last step.")
@click.option("--history", is_flag=True, help="List the decisions on the record.")
@click.option("--by", metavar="NAME", help="Who decides, or whose step to undo. [default: your login]")
@click.option(
    "--limit", type=click.IntRange(1), default=20, show_default=True, help="How much of the queue to list."
)
@format_option("table", "json", "jsonl")
def review(
    library: "Library",
    record_id: str | None,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    done: bool | None,
    undo: bool,
    history: bool,
    by: str | None,
    limit: int,
    output_format: str,
) -> None:
    """Accept or reject a record's categories. With no RECORD, list the queue.

    A category is named by its id, URI, notation or label. A record joins training when its review is done.
    """
    from indexer.formats import to_json

    deciding = bool(accept or reject or done is not None)
    if deciding + undo + history > 1:
        raise click.UsageError("Use --undo and --history on their own.")
    if record_id is None:
        if deciding or undo or history:
            raise click.UsageError("Name the RECORD.")
        queue = library.review_queue(limit)
        if output_format == "table":
            summaries = (_summary(library, record) for record in queue)
            empty = "No record waits for review. `catalogist categorize` adds those that it is unsure of."
            print_rows(summaries, "table", ("id", "title", "machine_categories"), empty)
        else:
            print_rows(map(to_json, queue), output_format)
    elif history:
        rows = (
            {
                "at": datetime.fromtimestamp(decision.at / 1000, UTC).isoformat(timespec="seconds"),
                "by": decision.by,
                "verdict": decision.verdict,
                "category": decision.category,
            }
            for decision in library.decisions(record_id)
        )
        print_rows(rows, output_format, ("at", "by", "verdict", "category"), "The record has no decisions.")
    else:
        record = library.review(
            record_id, accept, reject, done=done, undo=undo, by=by or ("" if undo else _user())
        )
        print_object(
            _summary(library, record) if output_format == "table" else to_json(record), output_format
        )


@click.command()
@library_argument
@click.argument("categories", nargs=-1, metavar="[ID]...")
@format_option()
def block(library: "Library", categories: tuple[str, ...], output_format: str) -> None:
    """Bar categories from all suggestions. With no ID, list those that are blocked.

    Stored machine categories are corrected at once. People's categories stay.
    """
    if categories:
        click.echo(f"Blocked. Records corrected: {library.block(*categories):,}.")
    else:
        print_rows(library.blocked(), output_format, ("id", "label"), "No category is blocked.")


@click.command()
@library_argument
@click.argument("categories", nargs=-1, required=True, metavar="ID...")
def unblock(library: "Library", categories: tuple[str, ...]) -> None:
    """Let blocked categories be suggested again."""
    click.echo(f"Unblocked. Records corrected: {library.unblock(*categories):,}.")
