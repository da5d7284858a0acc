"""Vocabulary files: SKOS, MARC authority records, tables and plain lists."""

import re
from collections.abc import Iterator
from pathlib import Path

from indexer.errors import InputError
from indexer.formats.options import ReadOptions
from indexer.formats.recognition import recognise
from indexer.formats.sources import Source, open_source
from indexer.progress import Reporter
from indexer.vocabulary import Category

_TURTLE = re.compile(
    r"^[ \t]*(?:@prefix\s|@base\s|(?i:PREFIX)\s+[\w-]*:\s*<"
    r"|(?:<[^\s>]*>|_:\w+)[ \t]+(?:<[^\s>]*>|a)[ \t]+[<\"_])",
    re.MULTILINE,
)


def read_vocabulary(
    path: str | Path, language: str = "", encoding: str = "", reporter: Reporter | None = None
) -> Iterator[Category]:
    """The categories of a file, each labelled in `language` where it has a name in that.

    A damaged file raises `InputError`, since a category that is left out would count as removed.
    """
    with open_source(path, ReadOptions(encoding=encoding), reporter or Reporter()) as source:
        found = False
        for category in _read(source, language) if source.preview else ():
            found = True
            yield category
        if not found:
            raise InputError(
                "no categories were found in it. Give SKOS, MARC authority records, a table with the "
                "columns id and label, or a list of names."
            )


def _read(source: Source, language: str) -> Iterator[Category]:
    kind = recognise(source)
    if kind == "xml" and not re.search(r"[<:]RDF[\s>]", source.preview):
        kind = "marcxml"
    elif kind != "xml" and (source.suffix in (".ttl", ".nt", ".n3") or _TURTLE.search(source.preview)):
        kind = "turtle"
    elif kind in ("json", "jsonl"):
        kind = "json-ld" if re.search('"@(?:context|id|graph)"', source.preview) else "json"
    if kind in ("xml", "turtle", "json-ld"):
        from indexer.formats.vocabularies.skos import read_skos

        return read_skos(source, kind, language)
    if kind in ("marc", "marcxml", "mrk"):
        from indexer.formats.vocabularies.authority_records import read_authorities

        return read_authorities(source, kind)
    if kind not in ("csv", "xlsx", "json"):
        raise InputError(f"it holds records ({kind}), not a vocabulary. Give it to `ingest` as a FILE.")
    from indexer.formats.vocabularies.lists import read_list

    return read_list(source, kind, language)
