"""JSON Lines and JSON documents: catalogist's own form, and those of Annif, Zotero, Scopus and DSpace."""

from collections.abc import Iterator
from itertools import starmap
from typing import Any

from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.cells import split_cell
from indexer.formats.columns import LIST_FIELDS, Columns
from indexer.formats.json_form import FIELDS, split_form
from indexer.formats.json_objects import objects, parse
from indexer.formats.keys import with_distinct_ids
from indexer.formats.sources import Entry, Source

_WRAPPERS = ("data", "_source", "_embedded", "indexableObject", "metadata", "attributes", "fields")
_NAME_KEYS = ("value", "name", "literal", "label", "tag", "subject", "title", "description", "term", "$")
_ID_KEYS = ("uri", "id", "valueUri", "authority")
_SHAPES = 256


def read_lines(source: Source) -> Iterator[Entry]:
    lines = enumerate(source.lines(), 1)
    return _ObjectReader(source).read((f"line {number}", line) for number, line in lines if line.strip())


def read_document(source: Source) -> Iterator[Entry]:
    texts = enumerate(objects(source.text()), 1)
    return _ObjectReader(source).read((f"record {number}", text) for number, text in texts)


class _ObjectReader:
    """Turns the JSON objects of one source into records."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._options = source.options
        self._shapes: dict[tuple[str, ...], Columns | None] = {}
        self._named: set[str] = set()
        """The fields that earlier objects gave by their own names. No other key is guessed for those."""
        self._id_is_guessed = False

    def read(self, texts: Iterator[tuple[str, str]]) -> Iterator[Entry]:
        return with_distinct_ids(self._source, starmap(self._parsed, texts), lambda: self._id_is_guessed)

    def _parsed(self, position: str, text: str) -> Entry:
        self._id_is_guessed = False
        try:
            return self._entry(position, parse(text))
        except InputError as error:
            return self._source.refusal(position, str(error))

    def _entry(self, position: str, form: dict[str, Any]) -> Entry:
        if "leader" in form and isinstance(form.get("fields"), list):
            from indexer.formats.marc.records import from_marc_json

            return from_marc_json(self._source, position, form)
        if not (form.get("title") or form.get("abstract")):
            form = _unwrapped(form)
        columns = self._columns(tuple(form))
        if columns is None:
            fields, extra = split_form(form)
            if all(_is_plain(fields.get(name)) for name in ("title", "authors", "keywords", "categories")):
                for name in LIST_FIELDS.intersection(fields):
                    if isinstance(fields[name], str):
                        fields[name] = split_cell(fields[name], name, self._options.separator)
                return self._source.record(position, fields, extra)
            columns = Columns(tuple(form), self._options.mapping, self._options.separator)
        limits.check_nesting(form.values())
        self._id_is_guessed = any(columns.columns[at].lower() != "id" for at in columns.taken.get("id", ()))
        return self._source.record(position, *_mapped(columns, form))

    def _columns(self, keys: tuple[str, ...]) -> Columns | None:
        """How to map these keys; None where they are catalogist's own."""
        if keys not in self._shapes:
            if len(self._shapes) > _SHAPES:
                self._shapes.clear()
            unguessed = dict.fromkeys(self._named.difference(keys), "")
            columns = Columns(keys, {**unguessed, **self._options.mapping}, self._options.separator)
            self._named.update(FIELDS.keys() & keys & columns.taken.keys())
            renamed = any([keys[at] for at in found] != [field] for field, found in columns.taken.items())
            own = not self._options.mapping and (not renamed or "machine_categories" in keys)
            self._shapes[keys] = None if own else columns
            if not own and columns.has_text:
                self._source.note_once("columns", f"took {columns}.")
            for name in columns.absent:
                self._source.warn_once(name, f'a record has no key "{name}". Check --map.')
        return self._shapes[keys]


def _unwrapped(form: dict[str, Any]) -> dict[str, Any]:
    """The object with the fields that an API nests under `data` or `metadata` brought to the top."""
    for key in _WRAPPERS:
        if isinstance(form.get(key), dict):
            form = form[key] | {other: value for other, value in form.items() if other != key}
    return form


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, dict | list) for item in value)
    return not isinstance(value, dict)


def _mapped(columns: Columns, form: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    row = list(form.values())
    labels: dict[str, str] = {}
    for field, positions in columns.taken.items():
        for at in positions:
            if isinstance(row[at], dict | list):
                row[at] = list(_texts(row[at], labels if field == "categories" else None))
            elif isinstance(row[at], int | float) and field == "id":
                row[at] = str(row[at]).removesuffix(".0")
    fields, extra = columns.fields(row)
    if "title" in form:
        # Beside catalogist's own keys, a key such as "link" is the user's, and is kept as well as used.
        used = (
            columns.columns[at]
            for field, found in columns.taken.items()
            if field not in ("categories", "keywords")
            for at in found
        )
        extra |= {key: form[key] for key in used if key.lower() not in FIELDS and form[key]}
    # What catalogist itself wrote, and a table of columns has no names for.
    for key in FIELDS.keys() & form.keys() - {"marc"}:
        if FIELDS[key] not in columns.taken and key not in columns.named:
            fields[FIELDS[key]] = extra.pop(f"source_{key}", None)
    return fields | {"labels": labels or fields.get("labels")}, extra


def _texts(value: Any, labels: dict[str, str] | None) -> Iterator[str]:
    """The texts in a nested value. With `labels`, they are category ids, and their names are put there."""
    if isinstance(value, list):
        for item in value:
            yield from _texts(item, labels)
    elif not isinstance(value, dict):
        yield from [] if value is None else [str(value)]
    elif surname := value.get("family") or value.get("lastName") or value.get("surname"):
        given = value.get("given") or value.get("firstName") or value.get("given-name")
        yield f"{surname}, {given}" if given else str(surname)
    else:
        name = next((value[key] for key in _NAME_KEYS if value.get(key)), value.get("display_name"))
        category = next((value[key] for key in _ID_KEYS if value.get(key)), None)
        if labels is not None and category:
            labels[str(category)] = next(_texts(name, None), "")
            yield str(category)
        else:
            yield from _texts(name or list(value.values()), labels)
