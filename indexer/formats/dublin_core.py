"""Dublin Core, as OAI-PMH and SRU servers send it."""

import re

from indexer.formats.sources import Entry, Source
from indexer.formats.tags import Tags, take_fields
from indexer.formats.xml_units import Element, local_name, text_in

_NAMES = {
    "title": "title",
    "abstract": "abstract description",
    "authors": "creator contributor",
    "year": "issued date created",
    "language": "language",
    "publisher": "publisher",
    "categories": "subject",
}
_IDENTIFIERS = {
    "doi": re.compile(r"(?:https?://(?:dx\.)?doi\.org/|(?:info:)?doi[:/] ?)?(10\.\d{4,}/\S+)", re.IGNORECASE),
    "url": re.compile(r"(https?://\S+)"),
    "isbn": re.compile(r"(?:(?:urn:)?isbn:? ?)?((?:97[89]-?)?(?:\d-?){9}[\dX])", re.IGNORECASE),
}


def to_entry(source: Source, position: str, element: Element, harvest_id: str) -> Entry:
    tags: Tags = {}
    for child in element:
        if text := text_in(child):
            tags.setdefault(local_name(child), []).append(text)
    # DSpace lists the times at which it received a work before the date of its issue.
    if "date" in tags:
        tags["date"].sort(key=lambda date: "T" in date)
    fields, extra = take_fields(tags, _NAMES, source)
    for name, pattern in _IDENTIFIERS.items():
        found = next(filter(None, map(pattern.fullmatch, tags.get("identifier", ()))), None)
        fields.setdefault(name, found and found[1])
    fields.setdefault("id", harvest_id or fields["url"])
    return source.record(position, fields, extra)
