"""The record-sized objects of a JSON document, one at a time.

Each is cut out of the text and parsed alone, so that memory stays flat and a damaged one spoils no other.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from indexer.errors import InputError
from indexer.formats import limits

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+("|\\?\Z)?|[\[\]{}]')
_LISTS_OF_RECORDS = {"records", "items", "entry", "entries", "data", "results", "docs", "documents", "hits"}
_LISTS_OF_RECORDS |= {"objects", "works", "rows", "books", "articles", "publications", "instances", "value"}
_KEYS_OF_A_RECORD = {"title", "abstract", "text"}
_LONGEST_KEY = 100
_decode = msgspec.json.Decoder().decode


def parse(text: str) -> dict[str, Any]:
    """The object. An `InputError` gives the reason for refusing it."""
    if len(text) > limits.RECORD_SIZE:
        raise InputError(limits.TOO_LONG)
    try:
        try:
            form = _decode(text)
        except (msgspec.DecodeError, UnicodeEncodeError):
            # The standard library also reads what it writes itself: NaN, and lone surrogates.
            form = json.loads(text.rstrip(", "), strict=False, parse_constant=lambda _: None)
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({str(error).partition(': line')[0]})") from None
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    if not isinstance(form, dict):
        raise InputError("it is not a JSON object")
    return form


def objects(blocks: Iterator[str]) -> Iterator[str]:
    """The text of each lone object, or of each in the document's list, as in `{"response": {"docs": [...]}}`.

    One that is too long for a record is cut just past the limit.
    """
    held: list[str] | None = None  # the open record's text, up to `start`
    size = depth = level = 0  # records open at `level`; above 0, that is inside the list
    last, listed, is_record = "", False, False
    open_string = ""  # enough of a string that the last block left open to go on with it
    for block in blocks:
        buffer, start, open_string = open_string + block, len(open_string), ""
        for token in _TOKEN.finditer(buffer):
            text = token[0]
            if text[0] == '"':
                if token[1] != '"' and token.end() == len(buffer):
                    open_string = text if len(text) < _LONGEST_KEY else '"' + (token[1] or "")
                elif not level:
                    last = text[1:-1].lower()
                    is_record = is_record or (depth == 1 and last in _KEYS_OF_A_RECORD)
            elif text in "[{":
                if text == "[" and not level and (not depth or (last in _LISTS_OF_RECORDS and not is_record)):
                    level, held, listed = depth + 1, None, True
                elif text == "{" and depth == level:
                    held, start, size = [], token.start(), 0
                depth += 1
                if depth > 100 * limits.NESTING:
                    raise InputError(f"{limits.TOO_DEEP}. Check that this is the right file.")
            elif depth:
                depth -= 1
                if depth == level and held is not None:
                    if level or not listed:
                        yield "".join(held) + buffer[start : token.end()]
                    held, size = None, 0
                elif depth < level:
                    level = 0
                listed, is_record = listed and depth > 0, is_record and depth > 0
        if held is not None and size <= limits.RECORD_SIZE:
            held.append(buffer[start:])
        size += len(buffer) - start
        limits.check_skipped(size)
    if depth:
        raise InputError("the JSON is cut short, or a bracket or quotation mark is missing. Export it again.")
