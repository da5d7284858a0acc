"""Spreadsheet cells: several values in one, and text that must not become a formula."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_NOTHING = {"N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N", "-", "–", "[No abstract available]"}
_LIST = re.compile(r"\[\s*(?:[\"'].*[\"']\s*)?\]", re.DOTALL)
_SEPARATORS = re.compile(r"[;；|\n]")
_CODE = re.compile(r"(?=\S*\d)\S+")
_INITIALS = r"(?:[^\W\d_]\.[ -]?)+|[A-Z]{1,3}"
_NAME_END = re.compile(rf"{_INITIALS}|[JS]r\.?|[\d(].*")
_HAS_INITIALS = re.compile(rf".+ (?:{_INITIALS})")
_LIST_LENGTH = 100_000


def guard(cell: str) -> str:
    """The cell with an apostrophe in front where a spreadsheet would take it for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """The inverse of `guard`. It also opens `="007"`, by which exporters keep leading zeros."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    quoted = _TEXT_FORMULA.fullmatch(cell) if cell.startswith("=") else None
    return quoted[1] if quoted else cell


def is_nothing(cell: str) -> bool:
    """Whether the cell is a database's or an exporter's way to say that there is no value."""
    return cell in _NOTHING


def split_cell(cell: str, field: str, separator: str = "") -> list[str]:
    """The values in a cell of `field`.

    Commas divide keywords, and names where each is whole. They divide other values only if all are
    codes, since "Cookery, French" is one heading.
    """
    cell = cell.strip()
    if (listed := _literal_list(cell)) is not None:
        return listed
    if is_nothing(cell):
        return []
    if separator or "||" in cell:
        values = cell.split(separator or "||")
    elif _SEPARATORS.search(cell):
        values = _SEPARATORS.split(cell)
    elif field == "authors":
        values = _split_names(cell)
    elif field == "keywords":
        values = re.split(r"[,，、](?![^(]{0,80}\))(?!(?<=\d,)\d)", cell)
    else:
        values = _split_codes(cell)
    return [value.strip() for value in values if value.strip()]


def join_cell(values: Sequence[str], field: str) -> str:
    """A cell that `split_cell` takes apart into just these values."""
    cell = "; ".join(values)
    return cell if split_cell(cell, field) == list(values) else json.dumps(list(values), ensure_ascii=False)


def _literal_list(cell: str) -> list[str] | None:
    """A list as JSON or Python writes it."""
    if not cell.startswith("[") or not _LIST.fullmatch(cell):
        return None
    for parse in (json.loads, ast.literal_eval)[: 2 if len(cell) <= _LIST_LENGTH else 1]:
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            values = parse(cell)
            return list(values) if all(isinstance(value, str) for value in values) else None
    return None


def _split_codes(cell: str) -> list[str]:
    words = cell.split()
    if all("://" in word for word in words):
        return [word.rstrip(",") for word in words]
    parts = [part.strip() for part in cell.split(",")]
    decimal_comma = re.fullmatch(r"\d+,\d+", cell)
    return parts if not decimal_comma and all(map(_CODE.fullmatch, parts)) else [cell]


def _split_names(cell: str) -> list[str]:
    joined = re.split(r",? (?:and|&) ", cell)
    # "Food and Drug Administration" is one name, "Ann Lee and Bo Chen" two.
    groups = joined if all(" " in name.strip() for name in joined) else [cell]
    return [name for group in groups for name in _split_at_commas(group, len(groups) > 1)]


def _split_at_commas(group: str, in_list: bool) -> list[str]:
    names: list[str] = []
    for part in map(str.strip, group.split(",")):
        if names and len(names[-1]) + len(part) < 200 and _NAME_END.fullmatch(part):
            names[-1] += ", " + part
        else:
            names.append(part)
    with_initials = all(len(name) < 100 and _HAS_INITIALS.fullmatch(name) for name in names)
    # Two parts of several words may be one name: "García Márquez, Gabriel José".
    whole = all(" " in name for name in names) and (in_list or len(names) > 2)
    return names if with_initials or whole else [group]
