"""Results on standard output: a table for people, and JSON, JSON Lines or CSV for programs."""

import csv
import itertools
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import click

from indexer.cli.common import Function

FORMATS = ("table", "json", "jsonl", "csv")
_PAGE_ROWS = 1000
_NARROWEST = 12
_GAP = "  "
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def format_option(*formats: str) -> Callable[[Function], Function]:
    """--format, passed as `output_format`. The first of `formats` is the default; with none, all four fit."""
    choices = formats or FORMATS
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(choices, case_sensitive=False),
        default=choices[0],
        show_default=True,
        help="The form of the output.",
    )


def printable(text: str) -> str:
    """The text without characters that a terminal would take as commands."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def print_rows(
    rows: Iterable[Any], output_format: str, columns: Sequence[str] | None = None, empty: str = ""
) -> None:
    """Stream dataclasses or mappings. `columns` picks the fields of a table or CSV; JSON has them all.

    In place of a table with no rows, `empty` goes to standard error.
    """
    if output_format == "jsonl":
        for row in rows:
            _write(_json(row) + "\n")
    elif output_format == "json":
        separator = "[\n"
        for row in rows:
            _write(separator + _json(row))
            separator = ",\n"
        _write("[]\n" if separator == "[\n" else "\n]\n")
    else:
        mappings = map(_fields, rows)
        first = list(itertools.islice(mappings, 1))
        if empty and not first and output_format == "table":
            click.echo(empty, err=True)
        names = list(columns or (first[0] if first else ()))
        values = ([row.get(name) for name in names] for row in itertools.chain(first, mappings))
        (_print_csv if output_format == "csv" else _print_table)(names, values)
    sys.stdout.flush()


def print_object(value: Any, output_format: str) -> None:
    """One dataclass or mapping. As a table, it has a line for each field."""
    if output_format == "table":
        lines = [[_heading(name), _cell(field, name)] for name, field in _fields(value).items()]
        _print_aligned(lines, [False, False])
    elif output_format == "json":
        import msgspec

        _write(msgspec.json.format(_json(value), indent=2) + "\n")
    else:
        print_rows([value], output_format)
    sys.stdout.flush()


class _Utf8Output:
    """Data is UTF-8 whatever the locale. On a terminal it goes the way that keeps clear of progress bars."""

    def write(self, text: str) -> None:
        if sys.stdout.isatty():
            sys.stdout.write(text)
        else:
            sys.stdout.buffer.write(text.encode())


_write = _Utf8Output().write


def _json(value: Any) -> str:
    import msgspec

    return msgspec.json.encode(value).decode()


def _fields(row: Any) -> Mapping[str, Any]:
    import msgspec

    fields: Mapping[str, Any] = msgspec.to_builtins(row)
    return fields


def _print_csv(names: list[str], rows: Iterable[list[Any]]) -> None:
    from indexer.formats.cells import guard

    def cell(value: Any) -> Any:
        if isinstance(value, list | tuple | dict):
            plain = not isinstance(value, dict) and all(isinstance(item, str) for item in value)
            value = "||".join(value) if plain else _json(value)
        if isinstance(value, bool):
            return _json(value)
        return guard(value) if isinstance(value, str) else value

    writer = csv.writer(_Utf8Output())
    if names:
        writer.writerow(names)
    writer.writerows(map(cell, row) for row in rows)


def _print_table(names: list[str], rows: Iterable[list[Any]]) -> None:
    """Columns are fitted to a page of rows at a time, so that output of any length streams."""
    rows = iter(rows)
    while page := list(itertools.islice(rows, _PAGE_ROWS)):
        numeric = [any(type(value) in (int, float) for value in column) for column in zip(*page, strict=True)]
        cells = [[_cell(value, name) for name, value in zip(names, row, strict=True)] for row in page]
        _print_aligned([[_heading(name) for name in names], *cells], numeric, ruled=True)


def _heading(name: str) -> str:
    if name in ("url", "pid", "id", "isbn", "doi"):
        return name.upper()
    return (name.capitalize() if name.islower() else name).replace("_", " ")


def _cell(value: Any, name: str = "") -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value) if name in ("year", "pid") else f"{value:,}"
        case float():
            return f"{value:z.3f}"
        case list() | tuple():
            return "; ".join(map(_cell, value))
        case dict():
            return ", ".join(f"{_cell(key)}: {_cell(item)}" for key, item in value.items())
    return printable(" ".join(str(value).split()))


def _print_aligned(rows: list[list[str]], numeric: list[bool], ruled: bool = False) -> None:
    """On a terminal the widest columns wrap; in a pipe each row stays one line."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - len(_GAP) * (len(widths) - 1)
        cap = next((cap for cap in range(room, _NARROWEST, -1) if _total(widths, cap) <= room), _NARROWEST)
        widths = [min(width, cap) for width in widths]
    if ruled:
        rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    for row in rows:
        wrapped = [
            [cell] if cell_len(cell) <= width else textwrap.wrap(cell, width * len(cell) // cell_len(cell))
            for cell, width in zip(row, widths, strict=True)
        ]
        for line in itertools.zip_longest(*wrapped, fillvalue=""):
            padded = (
                " " * (width - cell_len(cell)) + cell if right else cell + " " * (width - cell_len(cell))
                for cell, width, right in zip(line, widths, numeric, strict=True)
            )
            _write(_GAP.join(padded).rstrip() + "\n")


def _total(widths: list[int], cap: int) -> int:
    return sum(min(width, cap) for width in widths)
