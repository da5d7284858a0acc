"""A record's public JSON form, each way."""

from collections.abc import Mapping
from typing import Any

from indexer.errors import InputError
from indexer.formats.fields import make_record
from indexer.records import Record

_ALWAYS = (
    *("id", "title", "abstract", "keywords", "authors", "year", "language"),
    *("categories", "machine_categories", "rejected_categories", "needs_review"),
)
_IF_SET = (
    *("publisher", "journal", "url", "isbn", "doi", "suppressed"),
    *("accepted_categories", "headings", "marc"),
)
FIELDS = {name: name for name in _ALWAYS + _IF_SET} | {
    "category_labels": "labels",
    "category_aliases": "aliases",
}
"""The `Record` field for each key of the JSON form."""


def to_json(record: Record) -> dict[str, Any]:
    """The record as plain JSON values, with the source's other fields beside the known ones."""
    form: dict[str, Any] = {}
    for key, name in FIELDS.items():
        value = getattr(record, name)
        if value or key in _ALWAYS:
            form[key] = list(value) if isinstance(value, tuple) else value
    form["machine_categories"] = [
        {"id": category.id, "label": category.label, "confidence": category.confidence}
        for category in record.machine_categories
    ]
    return form | {extra_name(key): value for key, value in record.extra.items()}


def from_json(form: Mapping[str, Any]) -> Record:
    """The inverse of `to_json`, which also takes `"2020"` for a year and a lone string for a list."""
    try:
        return make_record(*split_form(form))
    except InputError as error:
        named = f'Record "{form["id"]}"' if form.get("id") else "The record"
        raise InputError(f"{named} cannot be used: {error}.") from None


def split_form(form: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of known fields, and the others."""
    fields = {FIELDS[key]: value for key, value in form.items() if key in FIELDS}
    extra = {key: value for key, value in form.items() if key not in FIELDS}
    if fields.get("marc") and not str(fields["marc"]).startswith("=LDR"):
        extra[extra_name("marc")] = fields.pop("marc")
    return fields, extra


def extra_name(name: str) -> str:
    """A name for one of the source's other fields that cannot be taken for a known field."""
    return f"source_{name}" if name in FIELDS else name
