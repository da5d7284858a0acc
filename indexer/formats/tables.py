"""The rows of a table or a sheet as records."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from indexer.errors import InputError
from indexer.formats.cells import split_cell
from indexer.formats.columns import Columns, plain_name
from indexer.formats.delimited import HEADER_SEARCH, Row
from indexer.formats.json_form import FIELDS
from indexer.formats.options import ReadOptions
from indexer.formats.sources import Entry, Source

_SAMPLE = 500
_OWN_NAMES = {key: plain_name(key) for key in FIELDS if key not in ("marc", "category_aliases")}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")
_DSPACE = re.compile(r"dc\.title(?:\[.*\])?")


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many fields these cells name; 0 unless a record's text is among them."""
    columns = Columns([cell[:200] for cell in cells], options)
    return len(columns.taken) if columns.has_text else 0


def find_header(first: Sequence[Row], score: Any) -> int | None:
    """The index of the first row that scores best. A row of data seldom names even one field."""
    scores = [0 if isinstance(cells, str) else score(cells) for _, cells in first]
    return scores.index(max(scores)) if any(scores) else None


def read_table(source: Source, rows: Iterator[Row]) -> Iterator[Entry]:
    first = list(islice(rows, HEADER_SEARCH))
    top = find_header(first, lambda cells: header_score(cells, source.options))
    if top is None:
        raise InputError(_no_header(first))
    header = list(first[top][1])
    body = (row for row in chain(first[top + 1 :], rows) if row[1] != header)
    own = "machine_categories" in header
    columns = Columns(_distinct(header), source.options, **({"names": _OWN_NAMES} if own else {}))
    if columns.absent:
        raise InputError(f'it has no column "{columns.absent[0]}". Give --map one of: {_listed(header)}.')
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        if "id" in columns.taken and "id" not in columns.named and not own:
            body = _with_checked_ids(source, columns, body, spool)
        if "categories" in columns.taken and not own and not columns.separator:
            sample = list(islice(body, _SAMPLE))
            body = chain(sample, body)
            _settle_commas(source, columns, sample)
        source.note_once("columns", f"took {columns}.")
        for position, cells in body:
            if isinstance(cells, str):
                yield source.refusal(position, cells)
            else:
                yield source.record(position, *_fields(source, columns, position, cells))


def _fields(
    source: Source, columns: Columns, position: str, cells: list[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    width = len(columns.columns)
    row = cells[:width] + [""] * (width - len(cells))
    fields, extra = columns.fields(row)
    if surplus := {f"column {at}": cell for at, cell in enumerate(cells[width:], width + 1) if cell}:
        source.warn_once(
            "long row",
            f"{position} has more cells than the header. Those of such rows are kept as "
            f'"column {width + 1}" and so on. Check for a delimiter in a value that is not quoted.',
        )
    if "machine_categories" in columns.columns:
        fields["machine_categories"] = None
        labels = split_cell(fields.pop("category_labels", ""), "category_labels")
        categories = fields.get("categories", ())
        if len(labels) == len(categories):
            fields["labels"] = {
                id: label for id, label in zip(categories, labels, strict=True) if id != label
            }
        extra = {name: value for name, value in extra.items() if not name.startswith("machine_")}
    elif any(map(_DSPACE.fullmatch, columns.columns)):
        fields["id"] = None if fields.get("id") == "+" else fields.get("id")
        # DSpace matches columns by their exact names, so an export has to give back the same ones.
        if fields["id"]:
            extra |= {
                name: cell for name, cell in zip(columns.columns, row, strict=True) if cell and "." in name
            }
        extra = {name: value for name, value in extra.items() if plain_name(name) != "localsubjectmachine"}
    return fields, extra | surplus


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[f"{name or 'column'} {number}" if not name or name in names else name] = None
    return [*names, *(f"column {number}" for number in range(len(names) + 1, len(header) + 1))]


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(f'"{cell[:40]}"' for cell in cells[:30] if cell.isprintable() and cell)


def _no_header(first: Sequence[Row]) -> str:
    widest = max((cells for _, cells in first if not isinstance(cells, str)), key=len, default=[])
    if len(widest) < 2 or not _listed(widest):
        return "its format is not recognised. Name it with --input-format, or for a table give --map title=COLUMN."
    return f"no column is known as a title or an abstract. Give --map title=COLUMN with one of: {_listed(widest)}."


def _with_checked_ids(
    source: Source, columns: Columns, rows: Iterator[Row], spool: sqlite3.Connection
) -> Iterator[Row]:
    """The same rows, once all have been seen and the guessed id column dropped if it cannot be one."""
    at = columns.taken["id"][0]
    broken_off: list[InputError] = []

    def spooled() -> Iterator[tuple[str, str, int, str | None]]:
        try:
            for position, cells in rows:
                value = cells[at] if isinstance(cells, list) and at < len(cells) else ""
                text = json.dumps(cells)
                yield position, text, hash(text), json.dumps(value) if value not in ("", "+") else None
        except InputError as error:
            broken_off.append(error)

    spool.execute("CREATE TABLE rows (position, cells, digest, id)")
    total = spool.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", spooled()).rowcount
    repeats, example = spool.execute(
        "SELECT sum(others), min(id) FROM "
        "(SELECT id, count(DISTINCT digest) - 1 AS others FROM rows WHERE id NOTNULL GROUP BY id) WHERE others"
    ).fetchone()
    name = columns.columns[at]
    # A column that is called "id" is one, unless it repeats throughout: its few repeats are duplicates.
    if repeats and (plain_name(name) != "id" or repeats * 5 >= total):
        del columns.taken["id"]
        source.warn_once(
            "id",
            f'"{name}" is not used as the id, because {example} and perhaps other values repeat in it. '
            "Ids are derived from the records. To choose a column, give --map id=COLUMN.",
        )

    def again() -> Iterator[Row]:
        for position, text in spool.execute("SELECT position, cells FROM rows ORDER BY rowid"):
            cells = json.loads(text)
            if "id" in columns.taken and at < len(cells) and _ROUNDED_NUMBER.fullmatch(cells[at]):
                cells = f'a spreadsheet has rounded its id to {cells[at]}; save the column "{name}" as text'
            yield position, cells
        if broken_off:
            raise broken_off[0]

    return again()


def _settle_commas(source: Source, columns: Columns, sample: Sequence[Row]) -> None:
    """Decide whether commas divide the categories, as in "Art, History", or not, as in "Cookery, French"."""
    positions = [at for at in columns.taken["categories"] if "." not in columns.columns[at]]
    cells = [
        cells[at] for _, cells in sample if isinstance(cells, list) for at in positions if at < len(cells)
    ]
    if any(re.search(r"[;|\n]", cell) for cell in cells):
        return
    doubtful = [cell for cell in cells if "," in cell and len(split_cell(cell, "categories")) == 1]
    if not doubtful:
        return
    # A list's later parts also stand alone or first in other cells; an inverted heading's do not.
    leading = {cell.partition(",")[0].strip() for cell in cells}
    later = [part.strip() for cell in doubtful for part in cell.split(",")[1:]]
    if 2 * sum(part in leading for part in later) > len(later):
        columns.separator = ","
        source.note_once("commas", "commas are taken to divide categories. If not, give --separator ';'.")
    elif source.options.categories:
        source.warn_once(
            "commas",
            f'"{doubtful[0][:60]}" is taken for one category. If commas divide them, give --separator ",".',
        )
