"""Spreadsheet files: xlsx, and the older xls and ods."""

import datetime
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from indexer.errors import InputError
from indexer.formats import tables
from indexer.formats.delimited import HEADER_SEARCH, Row
from indexer.formats.sources import Entry, Source

Sheets = Iterator[tuple[str, Iterable[Iterable[Any]]]]

_UNPACKED_BYTES = 4_000_000_000
_PACKING_RATIO = 200
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")


def read(source: Source) -> Iterator[Entry]:
    rows = sheet_rows(source, lambda cells: tables.header_score(cells, source.options))
    return tables.read_table(source, rows)


def sheet_rows(source: Source, score: Callable[[list[str]], int]) -> Iterator[Row]:
    """The rows of the chosen sheet, else of the first with the best header, else of the first."""
    with tempfile.TemporaryFile() as file, tempfile.TemporaryFile() as scratch:
        file.writelines(source.chunks)
        try:
            sheets = {name: _rows(name, rows) for name, rows in _sheets(file, scratch)}
            tops = {name: list(islice(rows, HEADER_SEARCH)) for name, rows in sheets.items()}
            name = _chosen(source, tops, score)
            yield from chain(tops[name], sheets[name])
        except InputError:
            raise
        except Exception as error:  # the libraries raise whatever their zip and XML parsers do
            raise InputError(
                f"it cannot be read as a workbook ({str(error)[:100]}). If it is a zip archive, unpack it; "
                "if it has a password, save it without."
            ) from None


def _chosen(source: Source, tops: dict[str, list[Row]], score: Callable[[list[str]], int]) -> str:
    if wanted := source.options.sheet:
        name = next((name for name in tops if name.casefold() == wanted.casefold()), None)
        if name is None:
            raise InputError(f'it has no sheet "{wanted}". Give --sheet one of: {", ".join(tops)}.')
        return name
    scores = {name: max((score(list(cells)) for _, cells in top), default=-1) for name, top in tops.items()}
    name = max(scores, key=scores.__getitem__)
    if others := [other for other in scores if other != name and scores[other] > 0]:
        source.warn_once(
            "sheet", f'read the sheet "{name}" and not "{others[0]}". For another, give --sheet.'
        )
    return name


def _sheets(file: IO[bytes], scratch: IO[bytes]) -> Sheets:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
        unpacked, packed = sum(part.file_size for part in parts), sum(part.compress_size for part in parts)
        if unpacked > min(_UNPACKED_BYTES, max(_PACKING_RATIO * packed, 10_000_000)):
            raise InputError(f"it unpacks to {unpacked:,} bytes, which is past the limit. Save it as CSV.")
        if not any(part.filename == "content.xml" for part in parts):
            from indexer.formats.xlsx import sheets

            return sheets(file, scratch)
    from python_calamine import CalamineWorkbook

    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    return (
        (name, book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()) for name in book.sheet_names
    )


def _rows(sheet: str, rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        cells = [_text(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield f'sheet "{sheet}", row {number}', cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value).replace("\r\n", "\n").strip()
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float):
        # Excel keeps 15 digits. More than that were an id's, and are lost.
        return f"{value:.15G}"
    return "" if value is None else str(value)
