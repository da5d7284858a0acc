"""The records in a folder: files of records at any depth, and Annif's documents."""

from collections.abc import Callable, Iterator
from pathlib import Path

from indexer.errors import InputError
from indexer.formats import annif, delimited, tables
from indexer.formats.options import ReadOptions
from indexer.formats.recognition import recognise
from indexer.formats.sources import Entry, open_source
from indexer.progress import Reporter
from indexer.records import Refusal

ReadFile = Callable[[Path, ReadOptions, Reporter], Iterator[Entry]]

_RECORD_SUFFIXES = {
    *(
        "",
        ".txt",
        ".dat",
        ".gz",
        ".xml",
        ".marcxml",
        ".mrc",
        ".marc",
        ".mrk",
        ".iso",
        ".m21",
        ".ris",
        ".nbib",
    ),
    *(
        ".bib",
        ".bibtex",
        ".enw",
        ".ciw",
        ".json",
        ".jsonl",
        ".ndjson",
        ".csv",
        ".tsv",
        ".tab",
        ".xlsx",
        ".xls",
    ),
    ".ods",
}
_NOT_RECORDS = ("readme", "license", "licence", "vocabulary")


def read_folder(
    folder: Path, options: ReadOptions, reporter: Reporter, read_file: ReadFile
) -> Iterator[Entry]:
    """A file that cannot be read is refused, and the others are read."""
    passed_over: list[str] = []
    found = False
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if not path.is_file() or any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts):
            continue
        if path.suffix in annif.SUBJECT_SUFFIXES and is_document(path.with_suffix(".txt"), options):
            continue
        if path.name.lower().partition(".")[0] in _NOT_RECORDS or (
            path.suffix.lower() not in _RECORD_SUFFIXES and not options.input_format
        ):
            passed_over.append(str(name))
            continue
        found = True
        try:
            if is_document(path, options):
                yield annif.read_document(path, name.with_suffix("").as_posix(), options, reporter)
            else:
                yield from read_file(path, options, reporter)
        except InputError as error:
            yield Refusal(str(path), "the whole file", str(error).removeprefix(f"{path}: "))
    if not found:
        raise InputError(f"{folder}: it holds no files of records. Check the path, or give --input-format.")
    if passed_over:
        reporter.notice(
            f"{folder}: passed over {len(passed_over)} files whose names do not suggest records, such as "
            f"{passed_over[0]}. To read one, name it."
        )


def is_document(path: Path, options: ReadOptions) -> bool:
    """Whether the file is one record's plain text, rather than an export that was saved as `.txt`."""
    if path.suffix != ".txt" or not path.is_file() or options.input_format not in ("", "annif", "text"):
        return False
    with open_source(path, options, Reporter()) as source:
        if not source.preview or options.input_format == "text":
            return True
        lines = source.preview.split("\n")[: delimited.HEADER_SEARCH]
        if recognise(source) != "csv":
            return False
        if any(path.with_suffix(suffix).exists() for suffix in annif.SUBJECT_SUFFIXES):
            return True
        is_table = delimited.find_delimiter(lines, lambda cells: tables.header_score(cells, options) > 1)
        return not is_table and not annif.is_corpus(lines)
