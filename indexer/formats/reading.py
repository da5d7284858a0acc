"""Records from files, folders, standard input and OAI-PMH endpoints."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from indexer.errors import InputError
from indexer.formats.options import KEYWORDS, ReadOptions
from indexer.formats.recognition import recognise
from indexer.formats.sources import STANDARD_INPUT, Entry, open_source, source_name
from indexer.progress import Reporter
from indexer.records import Record, Refusal

_READERS = {
    "jsonl": ("json_records", "read_lines"),
    "json": ("json_records", "read_document"),
    "csv": ("delimited", "read"),
    "tsv": ("delimited", "read"),
    "xlsx": ("workbooks", "read"),
    "annif": ("annif", "read_lines"),
    "text": ("annif", "read_text"),
    "marc": ("marc.records", "read_binary"),
    "mrk": ("marc.records", "read_text"),
    "bibtex": ("bibtex", "read"),
    **{name: ("tagged", f"read_{name}") for name in ("ris", "nbib", "endnote", "wos")},
    **dict.fromkeys(("xml", "marcxml", "pubmed-xml", "oai-dc"), ("xml_records", "read")),
}


def read_records(
    sources: str | Path | Iterable[str | Path],
    options: ReadOptions | None = None,
    reporter: Reporter | None = None,
    harvests: dict[str, str] | None = None,
) -> Iterator[Entry]:
    """Stream the records of each source, with a `Refusal` in the place of each that cannot be read.

    A source is a file, a folder, `-` or an OAI-PMH address. One that holds no records raises `InputError`,
    and one that breaks off ends with a `Refusal`. `harvests` maps an address to the time of its last
    harvest; only later changes are fetched, and the time is renewed once all have been read.
    """
    listed = [sources] if isinstance(sources, str | Path) else list(sources)
    for source in listed:
        if source != STANDARD_INPUT and not _is_address(source) and not Path(source).exists():
            raise InputError(f"{source}: there is no such file or folder. Check the path.")
    return _read_all(listed, options or ReadOptions(), reporter or Reporter(), harvests)


def _read_all(
    sources: list[str | Path], options: ReadOptions, reporter: Reporter, harvests: dict[str, str] | None
) -> Iterator[Entry]:
    categorized = with_keywords = from_marc = from_other = False
    for source in sources:
        for entry in _read_source(source, options, reporter, harvests):
            if isinstance(entry, Record):
                categorized = categorized or bool(entry.categories)
                with_keywords = with_keywords or bool(entry.keywords)
                from_marc = from_marc or bool(entry.marc and (entry.headings or options.subjects))
                from_other = from_other or not entry.marc
            if options.source and not isinstance(entry, Refusal):
                entry = replace(entry, id=options.prefixed(entry.id))
            yield entry
    if from_other and options.categories and options.subjects not in ("", KEYWORDS):
        reporter.notice(
            f"--subjects {options.subjects} chooses among MARC fields only. In other formats, choose with "
            "--map categories=COLUMN."
        )
    if categorized or not options.categories:
        return
    if from_marc:
        reporter.notice(
            f"None of these records has a subject in {options.subjects or 'field 650'}. To take the "
            "categories from other fields, give --subjects, as in --subjects 6XX or --subjects 082:3."
        )
    if with_keywords:
        reporter.notice(
            "These records have keywords but no subjects. "
            f"To make the keywords their categories, give --subjects {KEYWORDS}."
        )


def _is_address(source: str | Path) -> bool:
    return isinstance(source, str) and source.startswith(("http://", "https://"))


def _read_source(
    source: str | Path, options: ReadOptions, reporter: Reporter, harvests: dict[str, str] | None
) -> Iterator[Entry]:
    if _is_address(source):
        from indexer.formats.harvesting import harvest

        return harvest(str(source), options, reporter, {} if harvests is None else harvests)
    if source != STANDARD_INPUT and Path(source).is_dir():
        from indexer.formats.folders import read_folder

        return read_folder(Path(source), options, reporter, _read_file)
    # Only to suggest for: a table with unknown columns must not be stored as one record.
    if str(source).endswith(".txt") and not (options.categories or options.mapping or options.input_format):
        from indexer.formats.folders import is_document

        if is_document(Path(source), options):
            reporter.notice(f"{source}: read as one text. If it is a table, give --map title=COLUMN.")
            options = replace(options, input_format="text")
    return _read_file(source, options, reporter)


def _read_file(path: str | Path, options: ReadOptions, reporter: Reporter) -> Iterator[Entry]:
    count = 0
    with open_source(path, options, reporter) as source:
        if not source.preview:
            raise InputError("it is empty. Give a file that holds records.")
        name = options.input_format or recognise(source)
        module, function = _READERS[name]
        read: Callable[..., Iterator[Entry]] = getattr(import_module(f"indexer.formats.{module}"), function)
        try:
            for entry in read(source):
                count += 1
                yield entry
        except InputError as error:
            if not count:
                raise
            yield Refusal(source_name(path), f"after record {count}", f"the rest was not read: {error}")
        if not count:
            raise InputError(
                f"no records were found in it, read as {name}. Check the file, or --input-format."
            )
