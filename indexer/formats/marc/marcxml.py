"""MARCXML."""

from lxml import etree

from indexer.formats.marc.marc8 import without_escapes
from indexer.formats.marc.structure import SUBFIELD, Field, MarcRecord, sound_leader
from indexer.formats.xml_units import NOT_XML, Element, local_name

START = b'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="http://www.loc.gov/MARC21/slim">\n'
END = b"</collection>\n"


def parse(element: Element) -> MarcRecord | None:
    """The record of a `record` element; None if it has no MARC fields."""
    leader, fields = "", []
    for child in element:
        name, tag = local_name(child), child.get("tag", "").strip().zfill(3)[:3]
        if name == "leader" or tag == "LDR":
            leader = child.text or ""
        elif name == "controlfield":
            fields.append(Field(tag, child.text or ""))
        elif name == "datafield":
            indicators = (child.get("ind1") or " ")[0] + (child.get("ind2") or " ")[0]
            subfields = [SUBFIELD + (part.get("code") or "a")[0] + (part.text or "") for part in child]
            fields.append(Field(tag, indicators + "".join(subfields)))
    return MarcRecord(sound_leader(leader), fields) if fields else None


def serialise(record: MarcRecord) -> bytes:
    """One `record` element, for a place between `START` and `END`. XML cannot hold control characters."""
    element = etree.Element("record")
    etree.SubElement(element, "leader").text = f"{record.leader[:9]}a{record.leader[10:]}"
    for tag, data in record.fields:
        field = Field(
            tag, SUBFIELD.join(NOT_XML.sub("", without_escapes(part)) for part in data.split(SUBFIELD))
        )
        if field.is_control:
            etree.SubElement(element, "controlfield", {"tag": tag}).text = field.data.replace(SUBFIELD, "")
        else:
            first, second = field.indicators[0], field.indicators[1]
            parent = etree.SubElement(element, "datafield", {"tag": tag, "ind1": first, "ind2": second})
            for code, value in field.subfields:
                etree.SubElement(parent, "subfield", code=code).text = value
    return etree.tostring(element, encoding="utf-8", pretty_print=True)
