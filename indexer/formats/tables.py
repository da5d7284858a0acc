"""The rows of a table or a sheet as records."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from indexer.errors import InputError
from indexer.formats import annif, dspace, own_table
from indexer.formats.cells import split_cell
from indexer.formats.columns import Columns, plain_name
from indexer.formats.delimited import HEADER_SEARCH, Row
from indexer.formats.options import ReadOptions
from indexer.formats.sources import Entry, Source

Amend = Callable[[dict[str, Any], dict[str, Any], dict[str, str]], None]
"""Corrects a row's known fields and its others, given its cells by column."""

_SAMPLE = 500
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many fields these cells name; 0 unless a record's text is among them."""
    columns = Columns([cell[:200] for cell in cells], options.mapping)
    return len(columns.taken) if columns.has_text else 0


def find_header(first: Sequence[Row], score: Callable[[list[str]], int]) -> int | None:
    """The index of the first row that scores best. A row of data seldom names even one field."""
    scores = [0 if isinstance(cells, str) else score(cells) for _, cells in first]
    return scores.index(max(scores)) if any(scores) else None


def read_table(source: Source, rows: Iterator[Row]) -> Iterator[Entry]:
    first = list(islice(rows, HEADER_SEARCH))
    top = find_header(first, lambda cells: header_score(cells, source.options))
    if top is None:
        if not annif.is_corpus(["\t".join(cells) for _, cells in first]):
            raise InputError(_no_header(first))
        first, top = [("", ["text", "subject_uris"]), *first], 0  # Annif's TSV, saved again by a spreadsheet
    header = list(first[top][1])
    body: Iterator[Row] = (row for row in chain(first[top + 1 :], rows) if row[1] != header)
    options, own = source.options, own_table.is_own(header)
    if own:
        columns = Columns(_distinct(header), own_table.mapping(header) | dict(options.mapping), names={})
    else:
        columns = Columns(_distinct(header), options.mapping, options.separator)
    amend = own_table.amend if own else dspace.amend if dspace.is_batch(header) else None
    if columns.absent:
        raise InputError(f'it has no column "{columns.absent[0]}". Give --map one of: {_listed(header)}.')
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        if "id" in columns.taken and "id" not in columns.named:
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
                yield _entry(source, columns, position, cells, amend)


def _entry(source: Source, columns: Columns, position: str, cells: list[str], amend: Amend | None) -> Entry:
    width = len(columns.columns)
    row = cells[:width] + [""] * (width - len(cells))
    fields, extra = columns.fields(row)
    if surplus := {f"column {at}": cell for at, cell in enumerate(cells[width:], width + 1) if cell}:
        source.warn_once(
            "long row",
            f"{position} has more cells than the header. Those of such rows are kept as "
            f'"column {width + 1}" and so on. Check for a delimiter in a value that is not quoted.',
        )
    if amend:
        amend(fields, extra, dict(zip(columns.columns, row, strict=True)))
    return source.record(position, fields, extra | surplus)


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
        return (
            "its format is not recognised. Give --input-format (`text` makes the whole file one record), "
            "or for a table --map title=COLUMN."
        )
    return (
        "no column is known as a title or an abstract. "
        f"Give --map title=COLUMN with one of: {_listed(widest)}. If it is no table, give --input-format "
        "(`text` makes the whole file one record)."
    )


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
        "(SELECT id, count(DISTINCT digest) - 1 AS others FROM rows WHERE id NOTNULL GROUP BY id) "
        "WHERE others"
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
            elif "id" in columns.taken and at < len(cells) and re.fullmatch(r"\d+\.0", cells[at]):
                cells[at] = cells[at].removesuffix(".0")  # as pandas writes a column with gaps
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
