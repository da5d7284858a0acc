"""Records in XML: MARCXML, Dublin Core and PubMed, alone or in an OAI-PMH or SRU response."""

from collections.abc import Iterator

from indexer.errors import InputError
from indexer.formats import dublin_core, pubmed
from indexer.formats.marc import marcxml
from indexer.formats.marc.records import to_entry
from indexer.formats.sources import Entry, Source
from indexer.formats.xml_units import Element, local_name, text_in, units
from indexer.records import Deletion

_RECORDS = ("record", "dc", "qualifieddc", "PubmedArticle", "PubmedBookArticle", "DeleteCitation")
_OF_RESPONSE = ("responseDate", "resumptionToken", "error")
_UNKNOWN = "it holds no MARCXML, Dublin Core or PubMed record"


def read(source: Source, response: dict[str, Element] | None = None) -> Iterator[Entry]:
    """The records of a document. `response` receives an OAI-PMH response's date, token and error."""
    number, harvest_id, header_position = 0, "", ""
    deleted = False
    for name, line, unit in units(source.text(), (*_RECORDS, *_OF_RESPONSE, "header")):
        if name in _OF_RESPONSE:
            if isinstance(unit, str):
                raise InputError(f"its {name} cannot be read: {unit}.")
            if response is not None:
                response[name] = unit
            continue
        if name == "header" or not harvest_id:
            number += 1
        position = f"record {number} (line {line})"
        if name == "header":
            if harvest_id and not deleted:
                yield source.refusal(header_position, _UNKNOWN)
            harvest_id, header_position, deleted = "", position, True
            if isinstance(unit, str):
                harvest_id = "unknown"  # so that its metadata is passed over
                yield source.refusal(position, unit)
            elif harvest_id := text_in(unit.find("{*}identifier")):
                if deleted := unit.get("status") == "deleted":
                    yield Deletion(harvest_id)
            else:
                number -= 1
            continue
        if not (harvest_id and deleted):
            yield from _entries(source, position, unit, harvest_id)
        harvest_id = ""
    if harvest_id and not deleted:
        yield source.refusal(header_position, _UNKNOWN)


def _entries(source: Source, position: str, unit: "Element | str", harvest_id: str) -> Iterator[Entry]:
    if isinstance(unit, str):
        yield source.refusal(position, unit)
    elif local_name(unit) == "DeleteCitation":
        yield from (Deletion(text_in(pmid)) for pmid in unit)
    elif local_name(unit).startswith("Pubmed"):
        yield pubmed.to_entry(source, position, unit)
    elif marc := marcxml.parse(unit):
        yield to_entry(source, position, marc, harvest_id)
    elif local_name(unit) != "record" or unit.find("{*}title") is not None:
        yield dublin_core.to_entry(source, position, unit, harvest_id)
    elif (packed := unit.findtext("{*}recordData") or "").lstrip().startswith("<"):
        # SRU may send a record as escaped text.
        for _, _, inner in units(iter([packed]), _RECORDS):
            yield from _entries(source, position, inner, harvest_id)
    else:
        yield source.refusal(position, _UNKNOWN)
