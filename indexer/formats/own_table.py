"""The columns of catalogist's own CSV and xlsx files, each way."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from indexer.formats.cells import join_cell, split_cell
from indexer.formats.json_form import FIELDS, extra_name
from indexer.records import Record

_MACHINE = ("machine_categories", "machine_labels", "machine_confidences")
COLUMNS = (
    *("id", "title", "abstract", "keywords", "authors", "year", "language", "categories", "category_labels"),
    *(*_MACHINE, "accepted_categories", "rejected_categories", "needs_review"),
    *("publisher", "journal", "url", "isbn", "doi", "suppressed", "headings"),
)
_MORE_ABSTRACT = re.compile(r"abstract \d+")


def to_row(record: Record) -> dict[str, str | int]:
    machine = record.machine_categories
    values: dict[str, Any] = {
        "category_labels": [
            _labelled(name, record.labels[name]) for name in record.categories if name in record.labels
        ],
        "machine_categories": [category.id for category in machine],
        "machine_labels": [category.label for category in machine],
        "machine_confidences": [f"{category.confidence:.3f}" for category in machine],
    }
    row: dict[str, str | int] = {}
    for name in COLUMNS:
        value = values[name] if name in values else getattr(record, name)
        row[name] = join_cell(value, name) if isinstance(value, list | tuple) else _cell(value)
    for name, value in record.extra.items():
        taken = name in _MACHINE or _MORE_ABSTRACT.fullmatch(name)
        row[f"source_{name}" if taken else extra_name(name)] = str(_cell(value))
    return row


def _labelled(category: str, label: str) -> str:
    """A label names its category, so that it cannot pass to another when someone edits `categories`."""
    return label if label == category else f"{label} [{category}]"


def _cell(value: Any) -> str | int:
    if value is None:
        return ""
    return value if type(value) in (str, int) else msgspec.json.encode(value).decode()


def is_own(header: Sequence[str]) -> bool:
    return {"id", "title", "categories", "machine_categories"}.issubset(header)


def mapping(header: Sequence[str]) -> dict[str, str]:
    """Each field's columns. Nothing is guessed, since the source's other fields may have any names."""
    named = {name: name for name in header if FIELDS.get(name) == name and name in COLUMNS}
    abstract = [name for name in header if name == "abstract" or _MORE_ABSTRACT.fullmatch(name)]
    return named | {"abstract": "+".join(abstract), "machine_categories": ""}


def amend(fields: dict[str, Any], extra: dict[str, Any], row: dict[str, str]) -> None:
    for name in (*_MACHINE, "category_labels"):
        extra.pop(extra_name(name), None)
    labels = split_cell(row.get("category_labels", ""), "category_labels")
    fields["labels"] = {
        category: label.removesuffix(f" [{category}]")
        for category in fields["categories"]
        for label in labels
        if label == category or label.endswith(f" [{category}]")
    }
