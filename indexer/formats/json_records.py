"""JSON Lines and JSON documents: catalogist's own form, and those of Annif, Zotero, Scopus and DSpace."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.cells import split_cell
from indexer.formats.columns import LIST_FIELDS, TEXT_FIELDS, Columns, plain_name
from indexer.formats.json_form import FIELDS, split_form
from indexer.formats.sources import Entry, Source

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+("|\\?\Z)?|[\[\]{}]')
_LISTS_OF_RECORDS = {"records", "items", "entry", "entries", "data", "results", "docs", "documents", "hits"}
_LISTS_OF_RECORDS |= {"objects", "works", "rows", "books", "articles", "publications", "instances"}
_WRAPPERS = ("data", "_source", "_embedded", "indexableObject", "metadata", "attributes", "fields")
_NAME_KEYS = ("value", "name", "literal", "label", "tag", "subject", "title", "description", "term", "$")
_ID_KEYS = ("uri", "id", "valueUri", "authority")
_SHAPES = 256
_decode = msgspec.json.Decoder().decode


def read_lines(source: Source) -> Iterator[Entry]:
    reader = ObjectReader(source)
    for number, line in enumerate(source.lines(), 1):
        if line and not line.isspace():
            yield reader.entry(f"line {number}", line)


def read_document(source: Source) -> Iterator[Entry]:
    reader = ObjectReader(source)
    for number, text in enumerate(_objects(source.text()), 1):
        yield reader.entry(f"record {number}", text)


class ObjectReader:
    """Turns the JSON objects of one source into records."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._options = source.options
        self._shapes: dict[tuple[str, ...], Columns | None] = {}
        self._named: set[str] = set()
        """The fields that earlier objects gave by their own names. No other key is guessed for those."""

    def entry(self, position: str, text: str) -> Entry:
        try:
            return self._entry(position, _parse(text))
        except InputError as error:
            return self._source.refusal(position, str(error))
        except RecursionError:
            return self._source.refusal(position, limits.TOO_DEEP)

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


def _parse(text: str) -> dict[str, Any]:
    if len(text) > limits.RECORD_SIZE:
        raise InputError(limits.TOO_LONG)
    try:
        form = _decode(text)
    except (msgspec.DecodeError, UnicodeEncodeError):
        # The standard library also reads what it writes itself: NaN, and lone surrogates.
        try:
            form = json.loads(text.rstrip(", "), strict=False, parse_constant=lambda _: None)
        except ValueError as error:
            raise InputError(f"it is not valid JSON ({str(error).partition(': line')[0]})") from None
    if not isinstance(form, dict):
        raise InputError("it is not a JSON object")
    return form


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


def _objects(blocks: Iterator[str]) -> Iterator[str]:
    """The text of each record in a document: a lone object, or the objects of the document's list.

    The list may be wrapped, as in `{"response": {"docs": [...]}}`. Cutting records out before they are
    parsed keeps memory flat, and a damaged one from spoiling the others.
    """
    buffer, at, dropped = "", 0, 0
    depth = level = 0  # records open at `level`; above 0, that is inside the list
    start, last, listed, has_text = -1, "", False, False
    for block in blocks:
        keep = start if start >= 0 else at
        if len(buffer) - keep > limits.RECORD_SIZE:
            if len(buffer) - at > limits.RECORD_SIZE:
                raise InputError(
                    f"a text in it is longer than {limits.RECORD_SIZE:,} characters. Shorten it."
                )
            keep, dropped = at, dropped + at - keep
            limits.check_skipped(dropped)
        buffer, at, start = buffer[keep:] + block, at - keep, min(start, 0)
        for token in _TOKEN.finditer(buffer, at):
            text, at = token[0], token.end()
            if text[0] == '"':
                if token[1] != '"' and at == len(buffer):
                    at = token.start()
                    break
                if not level:
                    last = text[1:-1]
                    has_text = has_text or (depth == 1 and plain_name(last[:20]) in TEXT_FIELDS)
            elif text in "[{":
                if text == "[" and not level and (not depth or (last in _LISTS_OF_RECORDS and not has_text)):
                    level, start, listed = depth + 1, -1, True
                elif text == "{" and depth == level:
                    start = token.start()
                depth += 1
                if depth > 10 * limits.NESTING:
                    raise InputError(f"{limits.TOO_DEEP}. Check that this is the right file.")
            elif depth:
                depth -= 1
                if depth == level and start >= 0:
                    if level or not listed:
                        yield " " * (limits.RECORD_SIZE + 1) if dropped else buffer[start:at]
                    start, dropped = -1, 0
                elif depth < level:
                    level = 0
                listed, has_text = listed and depth > 0, has_text and depth > 0
        else:
            at = len(buffer)
    if depth:
        raise InputError("the JSON is cut short, or a bracket or quotation mark is missing. Export it again.")
