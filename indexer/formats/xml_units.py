"""The record-sized elements of an XML document, one at a time.

Each is cut out of the text and parsed alone. So memory stays flat, a damaged one spoils no other, and
the parser never sees a DTD: no entity can be fetched or expanded.
"""

import re
from collections.abc import Collection, Iterator
from typing import TypeAlias

from lxml import etree

from indexer.errors import InputError
from indexer.formats import limits

Element: TypeAlias = "etree._Element"

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCE = re.compile(
    r"&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));", re.IGNORECASE
)
_PREFIX = re.compile(r"[<\s]([A-Za-z_][\w.-]{0,40}):[\w.-]{1,80}[\s=/>]")
_ROOT = re.compile(r"<!--.*?-->|<([A-Za-z_][\w.:-]*)", re.DOTALL)
_HAS_FIELDS = re.compile(r"[<:](?:leader|controlfield|datafield|title)\b")
_SKIPPED = {"<!--": "-->", "<![CDATA[": "]]>"}
_LONGEST_TAG = 8192


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_in(element: "Element | None") -> str:
    """All the text within an element, on one line."""
    if element is None:
        return ""
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def units(blocks: Iterator[str], names: Collection[str]) -> Iterator[tuple[str, int, "Element | str"]]:
    """The innermost elements with these names: the name, the line, and the element or why it is damaged."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    prefixes: set[str] = set()
    for name, line, text, damage in _cut(blocks, names):
        yield name, line, damage or _parse(text, parser, prefixes)


def _parse(text: str, parser: etree.XMLParser, prefixes: set[str], repaired: bool = False) -> "Element | str":
    # The prefixes were declared further out. Only local names are looked at, so any namespace will do.
    declared = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in prefixes)
    try:
        return etree.fromstring(f"<unit {declared}>{text}</unit>".encode(), parser)[0]
    except UnicodeEncodeError:
        return "it holds bytes that are not text in the file's encoding (see --encoding)"
    except etree.XMLSyntaxError as error:
        if not repaired:
            if len(prefixes) > 100:
                prefixes.clear()
            prefixes.update(set(_PREFIX.findall(text)) - {"xml", "xmlns"})
            return _parse(_CONTROL_REFERENCE.sub("", NOT_XML.sub("", text)), parser, prefixes, True)
        if entity := re.match("Entity '(.*?)' not defined", error.msg):
            return f"it uses the entity &{entity[1]};, and entities are never expanded"
        if "Excessive depth" in error.msg:
            return "its elements are nested more than 255 levels deep"
        return f"it is not well-formed XML ({re.split(r',? line [0-9]', error.msg)[0].strip()})"


def _cut(blocks: Iterator[str], names: Collection[str]) -> Iterator[tuple[str, int, str, str]]:
    """The name, line and text of each unit, and what is wrong with it."""
    token = re.compile(
        rf"<(?:!--|!\[CDATA\[|(/?)(?:[\w.-]{{1,40}}+:)?({'|'.join(names)})(?=[\s/>])[^<>]{{0,{_LONGEST_TAG}}}+>)"
    )
    held: list[str] = []  # the open unit's text, up to `start`
    name = root = buffer = until = tail = ""
    line = first_line = 1
    size = envelopes = 0
    for block in blocks:
        buffer += block
        tail = (tail + block).rstrip()[-_LONGEST_TAG:]
        root = root or next(filter(None, _ROOT.findall(buffer)), "")
        start = at = 0
        while True:
            if until:
                end = buffer.find(until, at)
                if end < 0:
                    at = max(at, len(buffer) - len(until))
                    break
                at, until = end, ""
            found = token.search(buffer, at)
            if not found:
                unfinished = buffer.rfind("<", max(at, len(buffer) - _LONGEST_TAG))
                at = len(buffer) if unfinished < 0 else unfinished
                break
            at = found.end()
            if found[0] in _SKIPPED:
                until = _SKIPPED[found[0]]
                continue
            closes = bool(found[1])
            if closes and name and found[2] != name:
                continue
            before = buffer[start : found.start()]
            line += before.count("\n")
            start, text = found.start(), "".join(held) + before
            if closes and name:
                too_long = size + len(before) > limits.RECORD_SIZE
                yield name, first_line, text + found[0], limits.TOO_LONG if too_long else ""
            elif closes and envelopes and found[2] == "record":
                envelopes -= 1
            elif closes:
                yield found[2], line, "", "its start tag is missing or damaged"
            elif name == "record" and not _HAS_FIELDS.search(text):
                envelopes += 1  # OAI-PMH and SRU wrap a record in a `record` of their own
            elif name:
                yield name, first_line, "", "its end tag is missing or damaged"
            name, held, size, first_line = "" if closes else found[2], [], 0, line
            if found[0].endswith("/>"):
                yield name, line, found[0], ""
                name = ""
        line += buffer.count("\n", start, at)
        size += at - start
        limits.check_skipped(size)
        if name and size <= limits.RECORD_SIZE:
            held.append(buffer[start:at])
        buffer = buffer[at:]
    if name or until or not (f"</{root}" in tail or tail.endswith("/>")):
        raise InputError(f"the XML is cut short at line {line}. Fetch or export it again.")
