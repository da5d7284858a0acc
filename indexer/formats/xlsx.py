"""The cells of an xlsx workbook, by openpyxl, which is slower than calamine but streams."""

import re
import warnings
from array import array
from collections.abc import Iterator
from typing import IO, Any

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+)#*)?")

warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it skips


def sheets(file: IO[bytes], scratch: IO[bytes]) -> Iterator[tuple[str, Iterator[Iterator[Any]]]]:
    """Each sheet's name and rows, the visible sheets first. `scratch` is an empty temporary file."""
    reader = _Reader(file, scratch)
    reader.read()
    for sheet in sorted(reader.wb.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
        sheet.reset_dimensions()  # many programs state them wrongly, and rows would be lost
        yield sheet.title, (map(_value, row) for row in sheet.iter_rows())


def _value(cell: Any) -> Any:
    """A number keeps the zeros that its format shows: class 004.10 is not 4.1."""
    if (
        cell.data_type != "n"
        or cell.value is None
        or not (fixed := _FIXED_DIGITS.fullmatch(cell.number_format))
    ):
        return cell.value
    whole, _, fraction = str(cell.value).partition(".")
    return f"{whole.zfill(len(fixed[1]))}.{fraction.ljust(len(fixed[2] or ''), '0')}".rstrip(".")


class _Texts:
    """A workbook's table of all its texts, kept on disk."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._ends = array("I", [0])  # enough for the largest workbook that is read

    def load(self, xml: IO[bytes]) -> None:
        events = iterparse(xml, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag.endswith("}si"):
                runs = (part.find("{*}t") if part.tag.endswith("}r") else part for part in element)
                text = "".join(run.text or "" for run in runs if run is not None and run.tag.endswith("}t"))
                self._ends.append(self._ends[-1] + self._file.write(text.encode()))
                root.clear()

    def __getitem__(self, number: int) -> str:
        self._file.seek(self._ends[number])
        return self._file.read(self._ends[number + 1] - self._ends[number]).decode()


class _Reader(ExcelReader):
    def __init__(self, file: IO[bytes], scratch: IO[bytes]) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self._texts = _Texts(scratch)

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            with self.archive.open(part.PartName[1:]) as xml:
                self._texts.load(xml)
        self.shared_strings: Any = self._texts
