"""Rows to CSV and xlsx. The columns are known only when all rows are, so the rows wait in a file."""

import codecs
import csv
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import msgspec

from indexer.errors import InputError
from indexer.formats.cells import guard

Row = dict[str, str | int]

_CELL_LENGTH, _SHEET_ROWS, _SHEET_COLUMNS = 32_767, 1_048_576, 16_384


def write_csv(
    rows: Iterable[Row], columns: Sequence[str], file: IO[bytes], delimiter: str = ",", bare: str = ""
) -> None:
    """`columns` come first. No cell can become a formula; one that is just `bare` is left as it is."""
    writer = csv.writer(codecs.getwriter("utf-8")(file), delimiter=delimiter)
    with _aligned(rows, columns) as table:
        for cells in table:
            writer.writerow(
                [guard(cell) if isinstance(cell, str) and cell != bare else cell for cell in cells]
            )


def write_xlsx(rows: Iterable[Row], columns: Sequence[str], file: IO[bytes]) -> None:
    """The rows must have been through `fitted`."""
    from xlsxwriter import Workbook

    with _aligned(rows, columns) as table, tempfile.TemporaryDirectory() as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet("Records")
        # The text format keeps a cell from becoming a formula or a date when it is edited.
        heading, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns), 24)
        for number, cells in enumerate(table):
            if number >= _SHEET_ROWS or len(cells) > _SHEET_COLUMNS:
                raise InputError(
                    f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, and these records "
                    "need more. Use --format csv."
                )
            for column, cell in enumerate(cells):
                if isinstance(cell, int):
                    sheet.write_number(number, column, cell)
                elif cell:
                    # xlsxwriter takes `<r>...</r>` for markup of its own. The space is not read back.
                    plain = f" {cell}" if cell.startswith("<r>") else cell
                    sheet.write_string(number, column, plain, text if number else heading)
        book.close()


def fitted(row: Row) -> Row:
    """The row with a long abstract spread over columns. An `InputError` says what else cannot fit a cell."""
    rest, number = str(row["abstract"]), 1
    while len(rest) >= _CELL_LENGTH:
        cut = space if (space := rest.rfind(" ", 0, _CELL_LENGTH - 1)) > 0 else _CELL_LENGTH - 1
        row["abstract" if number == 1 else f"abstract {number}"], rest = rest[:cut], rest[cut:].lstrip()
        number += 1
        row[f"abstract {number}"] = rest[:_CELL_LENGTH]
    for name, cell in row.items():
        if isinstance(cell, str) and len(cell) >= _CELL_LENGTH:
            raise InputError(
                f'its "{name}" is too long for a cell of {_CELL_LENGTH:,} characters; CSV has room'
            )
    return row


@contextmanager
def _aligned(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[Iterator[list[str | int]]]:
    """The header, and then each row's cells under it."""
    names = dict.fromkeys(columns)
    with tempfile.TemporaryFile() as waiting:
        for row in rows:
            names.update(dict.fromkeys(row))
            waiting.write(msgspec.json.encode(row) + b"\n")
        waiting.seek(0)

        def table() -> Iterator[list[str | int]]:
            yield list(names)
            for row in map(msgspec.json.decode, waiting):
                yield [row.get(name, "") for name in names]

        yield table()
