"""Reads a record from a document of someone else's design."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from indexer.errors import InputError
from indexer.formats.fields import make_record
from indexer.records import Record

Paths = Mapping[str, tuple[str, ...]]

_JOINED = {"title": " : ", "abstract": "\n\n"}
_LISTS = ("keywords", "authors", "categories", "headings")
_SINGLE = ("id", "year", "language", "publisher", "journal", "url", "isbn", "doi", "suppressed")
FIELDS = (*_JOINED, *_LISTS, *_SINGLE)
"""The fields of a record that an attached index can supply. Any other name maps to one of `extra`."""


def values_at(node: object, path: str) -> Iterator[Any]:
    """The values at a dotted path, as the engine sees them: through lists, and in keys that hold dots."""
    if isinstance(node, list):
        for item in node:
            yield from values_at(item, path)
    elif isinstance(node, dict):
        for key, child in node.items():
            if path == key or path.startswith(f"{key}."):
                yield from values_at(child, path[len(key) + 1 :])
    elif not path and node is not None and node != "":
        yield node


def read_document(hit: Mapping[str, Any], paths: Paths) -> Record:
    """The record in a hit. One with no usable text has only its id, and is hidden from patrons."""
    source = hit.get("_source", {})
    fields: dict[str, Any] = {"id": hit["_id"]}
    extra = {}
    for name, places in paths.items():
        values = [value for path in places for value in values_at(source, path)]
        if not values:
            continue
        if name in _JOINED:
            fields[name] = _JOINED[name].join(map(str, values))
        elif name in _LISTS:
            fields[name] = [str(value) for value in values]
        elif name in _SINGLE:
            fields[name] = values[0]
        else:
            extra[name] = values if len(values) > 1 else values[0]
    record_id = str(fields["id"])
    try:
        # The id goes back to the engine in queries, so it stays exactly as the owner wrote it.
        record = make_record({**fields, "id": "id"}, extra)
    except InputError:
        return Record(record_id, suppressed=True)
    return replace(record, id=record_id)
