"""Turns what a caller gives to `ingest` into one stream of records."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from indexer import formats
from indexer.errors import InputError
from indexer.progress import Reporter
from indexer.records import Deletion, Record, Refusal

Item = str | Path | Record | Deletion | Mapping[str, Any]
Source = Item | Iterable[Item]

_IN_MEMORY = "the records given"


def read_sources(
    sources: Iterable[Source], reading: formats.ReadOptions, reporter: Reporter, harvests: dict[str, str]
) -> Iterator[Record | Deletion | Refusal]:
    """Records in memory, checked as a file's would be, and then those of the files and addresses."""
    files = []
    items = (
        item
        for source in sources
        for item in ([source] if isinstance(source, str | Path | Record | Deletion | Mapping) else source)
    )
    for number, item in enumerate(items, 1):
        if isinstance(item, str | Path):
            files.append(item)
        elif isinstance(item, Deletion):
            yield Deletion(reading.prefixed(item.id))
        else:
            try:
                record = formats.from_json(formats.to_json(item) if isinstance(item, Record) else item)
            except InputError as error:
                yield Refusal(_IN_MEMORY, f"record {number}", str(error))
            else:
                yield replace(
                    record,
                    id=reading.prefixed(record.id),
                    source=_IN_MEMORY,
                    position=f"record {number}",
                )
    if files:
        yield from formats.read_records(files, reading, reporter, harvests)
