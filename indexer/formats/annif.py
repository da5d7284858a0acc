"""Annif's corpus forms that are not plain CSV or JSON: the headless TSV, and a text beside its subjects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from indexer.formats import limits
from indexer.formats.fields import clean
from indexer.formats.options import ReadOptions
from indexer.formats.sources import STANDARD_INPUT, Entry, Source, open_source, source_name
from indexer.progress import Reporter

SUBJECT_SUFFIXES = (".tsv", ".key")
_URI = re.compile(r"<[^\s<>]+>|[A-Za-z][\w.-]*:[^\s<>]+")
_URIS = re.compile(rf"(?:(?:{_URI.pattern})\s*)++")


def is_corpus(lines: Sequence[str]) -> bool:
    """Whether most of the lines are a text, a tab and URIs."""
    subjects = [line.partition("\t")[2].strip() for line in lines if line.strip()]
    filled = list(filter(None, subjects))
    with_uris = sum(bool(_URIS.fullmatch(cell)) for cell in filled)
    return 2 * with_uris > len(filled) or (
        not filled and bool(subjects) and all("\t" in line for line in lines)
    )


def read_lines(source: Source, lines: Iterable[str] | None = None) -> Iterator[Entry]:
    for number, line in enumerate(source.lines() if lines is None else lines, 1):
        if len(line) > limits.RECORD_SIZE:
            yield source.refusal(f"line {number}", limits.TOO_LONG)
        elif line.strip():
            if "\t" not in line and source.options.categories:
                source.warn_once("tab", f"line {number} has no tab, so it is a record without subjects.")
            text, _, uris = line.rstrip().rpartition("\t") if "\t" in line.rstrip() else (line, "", "")
            categories = re.findall(r"[^\s<>]+", uris)
            yield source.record(f"line {number}", {"text": text, "categories": categories}, {})


def read_document(text_path: Path, record_id: str, options: ReadOptions, reporter: Reporter) -> Entry:
    """The record of `x.txt`, with the subjects in `x.tsv` or `x.key`."""
    labels: dict[str, str] = {}
    for path in filter(Path.exists, map(text_path.with_suffix, SUBJECT_SUFFIXES)):
        with open_source(path, options, reporter) as subjects:
            for line in filter(str.strip, subjects.lines()):
                name, label, *_ = [*map(clean, line.split("\t")), ""]
                labels[name.strip("<>") if _URI.fullmatch(name) else name] = label
    with open_source(text_path, options, reporter) as source:
        return _whole_text(source, record_id, labels)


def read_text(source: Source) -> Iterator[Entry]:
    yield _whole_text(
        source, "" if source.name == source_name(STANDARD_INPUT) else Path(source.name).stem, {}
    )


def _whole_text(source: Source, record_id: str, labels: dict[str, str]) -> Entry:
    text = ""
    for block in source.text():
        text += block
        if len(text) > limits.RECORD_SIZE:
            return source.refusal("the text", limits.TOO_LONG)
    fields = {"id": record_id, "text": text, "categories": list(labels), "labels": labels}
    return source.record("the text", fields, {})
