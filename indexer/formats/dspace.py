"""DSpace's batch CSV, each way."""

import re
from collections.abc import Sequence
from typing import Any

from indexer.formats.columns import plain_name
from indexer.formats.fields import clean
from indexer.records import Record
from indexer.vocabulary import Vocabulary

MACHINE = "local.subject.machine"
COLUMNS = ("id", MACHINE)
NEW_ITEM = "+"

_TITLE = re.compile(r"dc\.title(?:\[.*\])?", re.IGNORECASE)
_CONTROLLED = re.compile(r"(.+)::(.+)::-?\d+")
_ACCEPTED = 600  # DSpace's confidence in a value that a person chose
_SUGGESTED = 500


def is_batch(names: Sequence[str]) -> bool:
    return any(map(_TITLE.fullmatch, names))


def amend(fields: dict[str, Any], extra: dict[str, Any], row: dict[str, str]) -> None:
    """Keep the columns too: DSpace matches them by their exact names, so an export must give those back."""
    is_new = fields.get("id") in (None, NEW_ITEM)
    if is_new:
        fields["id"], extra["source_id"] = None, NEW_ITEM
    for name, cell in row.items():
        if name.lower().startswith(MACHINE):
            extra.pop(name, None)
        # An id is derived from all but the categories.
        elif cell and "." in name and not (is_new and _holds_subjects(name)):
            extra[name] = cell
    named = [_id_and_label(value) for value in fields.get("categories", ())]
    fields["categories"] = [name for name, _ in named]
    fields["labels"] = dict(named)
    fields["authors"] = [label or name for name, label in map(_id_and_label, fields.get("authors", ()))]


def to_row(record: Record, vocabulary: Vocabulary) -> dict[str, str | int]:
    from_dspace = is_batch(list(record.extra))
    row = _own_columns(record) if from_dspace else _described(record)
    present: set[str] = set()
    subject_columns = list(filter(_holds_subjects, row))
    for column in subject_columns:
        values = {value: _id_and_label(value) for value in row[column].split("||")}
        ids = {value: vocabulary.resolve(*named) or named[0] for value, named in values.items()}
        row[column] = "||".join(value for value in values if ids[value] not in record.rejected_categories)
        present.update(ids.values())
    # What was accepted in a review that is not done must not come back as a person's finished work.
    unfinished = record.accepted_categories if record.needs_review else ()
    added = [
        _value(name, record.labels.get(name, ""), _ACCEPTED)
        for name in record.categories
        if name not in present and name not in unfinished
    ]
    column = next(iter(subject_columns), "dc.subject")
    if added or not from_dspace:
        row[column] = "||".join(filter(None, [row.get(column), *added]))
    machine = [(name, record.labels.get(name, "")) for name in unfinished]
    machine += [(one.id, "" if one.label == one.id else one.label) for one in record.machine_categories]
    row[MACHINE] = "||".join(_value(name, label, _SUGGESTED) for name, label in machine)
    return {"id": NEW_ITEM if record.extra.get("source_id") == NEW_ITEM else record.id, **row}


def _own_columns(record: Record) -> dict[str, str]:
    return {
        name: str(cell) for name, cell in record.extra.items() if "." in name or name.lower() == "collection"
    }


def _described(record: Record) -> dict[str, str]:
    columns: dict[str, Sequence[object]] = {
        "collection": [record.extra.get("collection")],
        "dc.title": [record.title],
        "dc.description.abstract": [record.abstract],
        "dc.contributor.author": record.authors,
        "dc.date.issued": [record.year],
        "dc.language.iso": [record.language],
        "dc.publisher": [record.publisher],
        "dc.relation.ispartof": [record.journal],
        "dc.identifier.uri": [record.url],
        "dc.identifier.isbn": [record.isbn],
        "dc.identifier.doi": [record.doi],
        "local.subject.keyword": record.keywords,
        "local.suppressed": [record.suppressed and "true"],
    }
    cells = {
        name: "||".join(_one(str(value)) for value in values if value) for name, values in columns.items()
    }
    return {name: cell for name, cell in cells.items() if cell or name == "dc.title"}


def _holds_subjects(column: str) -> bool:
    return plain_name(column) == "dcsubject"


def _one(value: str) -> str:
    """DSpace has no way to write its separator within a value."""
    return re.sub(r"\|(?=\|)|\|$", "| ", value)


def _value(category: str, label: str, confidence: int) -> str:
    return _one(f"{label}::{category}::{confidence}" if label else category)


def _id_and_label(value: str) -> tuple[str, str]:
    """A controlled value is written `label::id::confidence`."""
    found = _CONTROLLED.fullmatch(value.strip()) if len(value) < 2000 else None
    return (clean(found[2]), clean(found[1])) if found else (clean(value), "")
