"""Which format a source is in. Content decides, since names are often `.txt`, `.dat` or wrong."""

import re

from indexer.errors import InputError
from indexer.formats.sources import Source

_BY_SUFFIX = {
    **dict.fromkeys((".mrc", ".marc", ".iso", ".m21"), "marc"),
    **dict.fromkeys((".bib", ".bibtex"), "bibtex"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".ris": "ris",
    ".nbib": "nbib",
    ".mrk": "mrk",
}
_BY_LINE = {
    "mrk": r"=(?:LDR|000)  ",
    "ris": r"TY {1,2}- ",
    "nbib": r"PMID- |OWN - ",
    "wos": r"FN .*\nVR ",
    "endnote": r"%0 \w",
    "bibtex": r"[ \t]*@\w+[ \t]*[{(]",
}
_FIRST_TELLING_LINE = re.compile("|".join(f"^(?P<{name}>{line})" for name, line in _BY_LINE.items()), re.M)
_NOT_READ = {
    b"%PDF": "a PDF document",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"PAR1": "a Parquet file",
    b"SQLite format": "a SQLite database",
    b"{\\rtf": "an RTF document",
}


def recognise(source: Source) -> str:
    """One of the input formats, `xml` for any of those in XML, or `csv` for any table in text."""
    head, text = source.head, source.preview
    for magic, kind in _NOT_READ.items():
        if head.startswith(magic):
            raise InputError(f"it is {kind}. Give the records as MARC, RIS, BibTeX, CSV, xlsx or JSON.")
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "xlsx"
    if re.match(r"\d{5}[a-z ]", text) and "\x1e" in text:
        return "marc"
    if re.match(r"\{\s*(?:[\"'}]|\Z)|\[\s*(?:[\[{\]]|\Z)", text):
        return "jsonl" if _has_object_lines(source) else "json"
    if re.match(r"<(?:[?!]|[\w.-]+(?::[\w.-]+)?[\s>])", text) and source.suffix not in (".tsv", ".csv"):
        return "xml"
    if source.suffix not in (".csv", ".tsv") and (telling := _FIRST_TELLING_LINE.search(text)):
        return str(telling.lastgroup)
    if re.search("\x1e..\x1f", text):
        return "marc"
    return _BY_SUFFIX.get(source.suffix, "csv")


def _has_object_lines(source: Source) -> bool:
    first, *others = [line.strip() for line in source.preview.split("\n", 50) if line.strip()]
    if first == "{" or first.startswith("["):
        return False
    if _BY_SUFFIX.get(source.suffix) == "jsonl":
        return True
    return bool(others) and others[0].startswith("{") and not first.endswith("[")
