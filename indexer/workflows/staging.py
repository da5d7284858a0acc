"""A load, gathered on disk before any of it is written.

So a load that fails or is called off changes nothing, an id that comes twice is written once, and memory
does not grow with the file.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import msgspec

from indexer.batching import BATCH, sized_batches
from indexer.errors import InputError
from indexer.progress import Reporter
from indexer.records import Deletion, Record, Refusal
from indexer.storage.languages import LanguageSample
from indexer.workflows.replacing import Sample, quite_different

_MAX_ID_BYTES = 512  # the engine's limit
_BATCH_BYTES = 8 << 20
_DECODER = msgspec.json.Decoder(Record)


def place(record: Record) -> str:
    return f"{record.source}, {record.position}"


class Staging:
    """The last word of a load on each id: a record, or its deletion."""

    def __init__(self, database: sqlite3.Connection, refuse: Callable[[Refusal], None]) -> None:
        self._database = database
        self._refuse = refuse
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE staged (id TEXT UNIQUE, record BLOB)")
        database.execute(
            "CREATE TABLE planned (plan TEXT, row INTEGER, PRIMARY KEY (plan, row)) WITHOUT ROWID"
        )
        self.duplicates = Sample()
        self.clashes = Sample()
        """Ids that two files give to quite different records."""
        self.sources_with_categories: set[str] = set()
        self.languages = LanguageSample()

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM staged").fetchone()[0])

    def __contains__(self, record_id: object) -> bool:
        return bool(self._database.execute("SELECT 1 FROM staged WHERE id = ?", (record_id,)).fetchone())

    def add(self, item: Record | Deletion | Refusal) -> None:
        if isinstance(item, Refusal):
            self._refuse(item)
        elif isinstance(item, Deletion):
            self._database.execute("REPLACE INTO staged VALUES (?, NULL)", (item.id,))
        elif len(item.id.encode()) > _MAX_ID_BYTES:
            self._refuse(Refusal(item.source, item.position, f"its id is over {_MAX_ID_BYTES} bytes long"))
        else:
            self._add_record(item)

    def batches(self, plan: str | None = None) -> Iterator[list[tuple[int, Record]]]:
        """The records with their row numbers, in the order read: all, or those with a plan."""
        if plan is None:
            rows = self._database.execute("SELECT rowid, record FROM staged WHERE record IS NOT NULL")
        else:
            query = (
                "SELECT row, record FROM planned, staged WHERE plan = ? AND row = staged.rowid ORDER BY row"
            )
            rows = self._database.execute(query, (plan,))
        for batch in sized_batches(rows, BATCH, _BATCH_BYTES, lambda row: len(row[1])):
            yield [(row, _DECODER.decode(record)) for row, record in batch]

    def deletions(self) -> list[str]:
        return [row[0] for row in self._database.execute("SELECT id FROM staged WHERE record IS NULL")]

    def plan(self, plan: str, rows: Iterable[int]) -> None:
        self._database.executemany("INSERT INTO planned VALUES (?, ?)", ((plan, row) for row in rows))

    def record(self, record_id: str) -> Record | None:
        row = self._database.execute("SELECT record FROM staged WHERE id = ?", (record_id,)).fetchone()
        return _DECODER.decode(row[0]) if row and row[0] else None

    def _add_record(self, record: Record) -> None:
        if record.categories:
            self.sources_with_categories.add(record.source)
        self.languages.add(record)
        try:
            self._database.execute(
                "INSERT INTO staged VALUES (?, ?)", (record.id, msgspec.json.encode(record))
            )
        except sqlite3.IntegrityError:
            self._add_again(record, self.record(record.id))

    def _add_again(self, record: Record, earlier: Record | None) -> None:
        if earlier is not None:
            if quite_different(earlier, record):
                if earlier.source == record.source:
                    reason = (
                        f'its id "{record.id}" is also that of a quite different record, '
                        f"at {earlier.position}. Give it an id of its own"
                    )
                    self._refuse(Refusal(record.source, record.position, reason))
                    return
                self.clashes.add(f'"{record.id}" ({place(earlier)} and {place(record)})')
            elif not record.categories:
                record = replace(record, categories=earlier.categories, labels=earlier.labels)
            self.duplicates.add(f'"{record.id}" ({place(earlier)} and {place(record)})')
        encoded = msgspec.json.encode(record)
        self._database.execute("UPDATE staged SET record = ? WHERE id = ?", (encoded, record.id))


@contextmanager
def staged(
    items: Iterable[Record | Deletion | Refusal], refuse: Callable[[Refusal], None], reporter: Reporter
) -> Iterator[Staging]:
    """The whole load, in a temporary file that vanishes with the process."""
    try:
        with closing(sqlite3.connect("")) as database:
            staging = Staging(database, refuse)
            with reporter.task("Reading") as advance:
                for number, item in enumerate(items, 1):
                    staging.add(item)
                    if number % 500 == 0:
                        advance(500)
            yield staging
    except sqlite3.OperationalError as error:
        raise InputError(
            f"The load cannot be gathered in the folder for temporary files: {error}. "
            "Make room there, or set TMPDIR to a folder with room for the records."
        ) from error
