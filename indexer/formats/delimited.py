"""Tables in text: CSV and TSV with any usual delimiter, and with stray quotation marks."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from indexer.formats import limits
from indexer.formats.cells import unguard
from indexer.formats.sources import Entry, Source

Row = tuple[str, list[str] | str]
"""A position, with the cells there or the reason why they cannot be read."""

HEADER_SEARCH = 30
"""How many rows may stand above a table's header."""
_DELIMITERS = "\t,;|"

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))


def read(source: Source) -> Iterator[Entry]:
    from indexer.formats import annif, tables

    lines = source.lines()
    first = first_lines(lines)
    delimiter = find_delimiter(first, lambda cells: tables.header_score(cells, source.options))
    if not delimiter and annif.is_corpus(first):
        return annif.read_lines(source, chain(first, lines))
    return tables.read_table(source, rows(chain(first, lines), delimiter or commonest_delimiter(first)))


def first_lines(lines: Iterator[str]) -> list[str]:
    """The lines among which a header is looked for."""
    first: list[str] = []
    for line in islice(lines, 2 * HEADER_SEARCH):
        first.append(line)
        if sum(map(len, first)) > limits.RECORD_SIZE:
            break
    return first


def find_delimiter(lines: Sequence[str], score: Callable[[list[str]], int]) -> str:
    """The delimiter that makes the best header of one of the lines; empty if none makes a header."""

    def best_header(delimiter: str) -> tuple[int, int]:
        cut = (
            next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
            for line in lines
        )
        return max(((score(cells), len(cells)) for cells in cut if score(cells)), default=(0, 0))

    best = max(_DELIMITERS, key=best_header)
    return best if best_header(best)[0] else ""


def commonest_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that most of the lines hold."""
    unquoted = [re.sub('"[^"]*"', "", line) for line in lines]
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in unquoted))


def rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not empty. A quotation mark that is never closed costs one row at most."""
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := (again.popleft() if again else next(numbered, None)):
            size = len(line[1]) + (size if taken else 0)
            taken.append(line)
            if size > limits.RECORD_SIZE:
                raise csv.Error
            yield line[1] + "\n"

    width = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                if len(taken) > 1 and len(cells) != width == taken[0][1].count(delimiter) + 1:
                    raise csv.Error
                if any(cells := _tidy(cells)):
                    width = max(width, len(cells)) if taken[0][0] <= HEADER_SEARCH else width
                    yield f"line {taken[0][0]}", cells
                taken.clear()
            return
        except csv.Error:
            (number, line), *later = taken
            again.extendleft(reversed(later))
            taken.clear()
            yield f"line {number}", _loose_cells(line, delimiter, width)


def _loose_cells(line: str, delimiter: str, width: int) -> list[str] | str:
    """The cells of a line whose quotation marks are part of the text, as in `"Hamlet" revisited`."""
    if len(line) > limits.RECORD_SIZE:
        return limits.TOO_LONG
    mark = re.escape(delimiter)
    found = re.findall(rf'(?:^|{mark})(?: *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))', delimiter + line)
    cells = [quoted.replace('""', '"') or bare for quoted, bare in found[1:]]
    unclosed = any(bare.startswith('"') and bare.count('"') == 1 for _, bare in found)
    if width and (len(cells) > width or (unclosed and (len(cells) < width or delimiter != "\t"))):
        return "a quotation mark in it is not closed, or not doubled"
    return _tidy(cells)


def _tidy(cells: list[str]) -> list[str]:
    return [unguard(cell.strip()) for cell in cells]
