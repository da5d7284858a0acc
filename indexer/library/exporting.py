"""The part of `Library` that gives the records back."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING

from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from indexer.records import Record
    from indexer.workflows.export import ExportReport


class Exporting(LibraryBase):
    def export(
        self, output: str | Path | IO[bytes], format: str = "", since: datetime | None = None
    ) -> "ExportReport":
        """Write the records with their categories: all, or those that changed at or after `since`.

        `format` defaults to what the file's name says, and then to `jsonl`. A name ending in `.gz` is packed.
        The file appears only when it is whole.
        """
        from indexer.workflows.export import export

        return export(self._store, output, format, since, self._reporter)

    def records(self, since: datetime | None = None) -> "Iterator[Record]":
        """Stream the records that `export` would write, in order of their arrival."""
        self._store.state()
        return self._store.records.scan(marc=True, since=since, in_order=True)
