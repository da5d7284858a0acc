"""Records that come as tags with repeatable values: RIS and its kin, BibTeX, Dublin Core."""

from collections.abc import Iterator, Mapping
from typing import Any

from indexer.formats.cells import is_nothing, split_cell
from indexer.formats.columns import LIST_FIELDS, Names, is_more_than_year
from indexer.formats.json_form import extra_name
from indexer.formats.sources import Source

Tags = dict[str, list[str]]


def take_fields(
    tags: Tags, names: Names, source: Source, split: bool = True
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The known fields and the others. `names` gives each field's tags, best first; `--map` overrides it."""
    fields: dict[str, Any] = {}
    left = dict(tags)
    for field, groups in _choices(tags, names, source.options.mapping):
        chosen = next(filter(None, ([tag for tag in group if tag in left] for group in groups)), [])
        values = list(dict.fromkeys(value for tag in chosen for value in left.pop(tag)))
        if field in LIST_FIELDS:
            fields[field] = _split(values, field, source.options.separator) if split else values
        elif field == "abstract":
            fields[field] = "\n\n".join(value for value in values if not is_nothing(value))
        elif values:
            fields[field] = values[0]
            if rest := values if field == "year" and is_more_than_year(values[0]) else values[1:]:
                left[chosen[0]] = rest
    return fields, {extra_name(tag): found[0] if len(found) == 1 else found for tag, found in left.items()}


def _choices(tags: Tags, names: Names, mapping: Mapping[str, str]) -> Iterator[tuple[str, list[list[str]]]]:
    for field, named in mapping.items():
        wanted = named.casefold().split("+")
        yield field, [[tag for tag in tags if tag.casefold() in wanted]]
    for field, usual in names.items():
        if field not in mapping:
            yield field, [group.split("+") for group in usual.split()]


def _split(values: list[str], field: str, separator: str) -> list[str]:
    """Some exporters put a whole list under one tag."""
    if field == "authors":
        return values
    if len(values) == 1 or separator:
        return [part for value in values for part in split_cell(value, field, separator)]
    return [part for value in values for part in value.split(";")]
