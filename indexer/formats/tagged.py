"""Formats with a tag at the start of each line: RIS, PubMed's nbib, EndNote's and the Web of Science's."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from indexer.formats import citations, limits
from indexer.formats.keys import with_distinct_ids
from indexer.formats.options import KEYWORDS
from indexer.formats.sources import Entry, Source
from indexer.formats.tags import Tags, take_fields

_RIS_LINE = re.compile(r"\s{0,4}([A-Z][A-Z0-9])\s{1,3}[-–](?:\s(.*)|)")
_RIS_NAMES = {
    "id": "ID AN",
    "title": "TI T1 CT BT",
    "abstract": "AB N2",
    "keywords": "KW+K1",
    "authors": "AU+A1 ED A2",
    "year": "PY Y1 DA",
    "language": "LA",
    "publisher": "PB PU",
    "journal": "JF T2 JO JA",
    "url": "UR",
    "doi": "DO",
}
_NBIB_LINE = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *- ?(.*)")
_NBIB_NAMES = {
    "id": "PMID OID",
    "title": "TI BTI TT",
    "abstract": "AB",
    "keywords": "OT",
    "authors": "FAU+CN AU",
    "year": "DP",
    "language": "LA",
    "publisher": "PB",
    "journal": "JT TA",
    "isbn": "ISBN",
    "headings": "MH",
}
_ENDNOTE_LINE = re.compile(r"(%\S) (.*)")
_ENDNOTE_NAMES = {
    "id": "%M",
    "title": "%T",
    "abstract": "%X",
    "keywords": "%K",
    "authors": "%A %E",
    "year": "%D",
    "language": "%G",
    "publisher": "%I",
    "journal": "%J %B",
    "url": "%U",
    "doi": "%R",
}
_WOS_LINE = re.compile(r"([A-Z][A-Z0-9])(?: (.*)|)")
_WOS_NAMES = {
    "id": "UT",
    "title": "TI",
    "abstract": "AB",
    "keywords": "DE+ID",
    "authors": "AF AU",
    "year": "PY",
    "language": "LA",
    "publisher": "PU",
    "journal": "SO",
    "isbn": "BN",
    "doi": "DI",
}

Fields = tuple[dict[str, Any], dict[str, Any]]


def read_ris(source: Source) -> Iterator[Entry]:
    entries = _read(source, _RIS_LINE, "TY", ("KW", "AU", "A1", "UR", "SN"), _from_ris)
    return with_distinct_ids(source, entries)


def read_nbib(source: Source) -> Iterator[Entry]:
    return _read(source, _NBIB_LINE, "PMID" if "PMID-" in source.preview else "OWN", (), _from_nbib)


def read_endnote(source: Source) -> Iterator[Entry]:
    entries = _read(source, _ENDNOTE_LINE, "%0", ("%K", "%U"), lambda t, s: take_fields(t, _ENDNOTE_NAMES, s))
    return with_distinct_ids(source, entries)


def read_wos(source: Source) -> Iterator[Entry]:
    return _read(source, _WOS_LINE, "PT", ("AU", "AF", "CR"), lambda t, s: take_fields(t, _WOS_NAMES, s))


def _read(
    source: Source,
    line_form: re.Pattern[str],
    first_tag: str,
    one_a_line: Collection[str],
    convert: Callable[[Tags, Source], Fields],
) -> Iterator[Entry]:
    """Records begin at `first_tag`, or at any tag after `ER`. Each line under `one_a_line` is a value."""
    ended = False

    def starts(line: str) -> bool:
        nonlocal ended
        found = line_form.fullmatch(line) if ended or line.lstrip().startswith((first_tag, "ER")) else None
        if not found:
            return False
        after_end, ended = ended, found[1] == "ER"
        return found[1] == first_tag or (after_end and found[1] not in ("ER", "EF", "FN", "VR"))

    for position, lines in source.blocks(starts):
        if lines is None:
            yield source.refusal(position, limits.TOO_LONG)
        else:
            yield source.record(position, *convert(_tags(lines, line_form, one_a_line), source))


def _tags(lines: list[str], line_form: re.Pattern[str], one_a_line: Collection[str]) -> Tags:
    values: list[tuple[str, list[str]]] = []
    for line in lines:
        if found := line_form.fullmatch(line):
            if found[1] == "ER":
                break
            values.append((found[1], [found[2] or ""]))
        elif values[-1][0] in one_a_line:
            values.append((values[-1][0], [line]))
        else:
            values[-1][1].append(line)
    tags: Tags = {}
    for tag, parts in values:
        if text := " ".join(" ".join(parts).split()):
            tags.setdefault(tag, []).append(text)
    return tags


def _from_ris(tags: Tags, source: Source) -> Fields:
    own = citations.take_own_fields(tags)
    fields, extra = take_fields(tags, _RIS_NAMES, source, split=own is None)
    fields = (own or {}) | fields
    numbers = (re.match(r"(?:97[89]-?)?(?:\d-?){9}[\dX]\b", number) for number in tags.get("SN", ()))
    fields.setdefault("isbn", next((number[0] for number in numbers if number), ""))
    return fields, extra


def _from_nbib(tags: Tags, source: Source) -> Fields:
    fields, extra = take_fields(tags, _NBIB_NAMES, source, split=False)
    headings = [heading.replace("*", "").split("/") for heading in fields["headings"]]
    fields["headings"] = [
        f"{main}--{part}".removesuffix("--") for main, *parts in headings for part in parts or [""]
    ]
    if source.options.subjects != KEYWORDS:
        fields.setdefault("categories", [heading[0] for heading in headings])
    numbers = [*tags.get("LID", ()), *tags.get("AID", ())]
    fields.setdefault("doi", next((n.removesuffix(" [doi]") for n in numbers if n.endswith(" [doi]")), ""))
    if "PMID" in tags:
        fields.setdefault("url", f"https://pubmed.ncbi.nlm.nih.gov/{tags['PMID'][0]}/")
    return fields, extra
