"""Keys that are taken for ids but may repeat, such as BibTeX's `Wang2020`."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from indexer.formats.fields import derived_id
from indexer.formats.sources import Entry, Source
from indexer.records import Record


def with_distinct_ids(
    source: Source, entries: Iterator[Entry], is_guessed: Callable[[], bool] = lambda: True
) -> Iterator[Entry]:
    """The entries, where a record whose key an earlier one with another title had gets a derived id.

    `is_guessed` says whether the latest entry's id is such a key. The keys wait on disk.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE keys (key PRIMARY KEY, title) WITHOUT ROWID")
        for entry in entries:
            if is_guessed() and isinstance(entry, Record) and "id" not in source.options.mapping:
                key = (entry.id, hash(entry.title))
                is_new = seen.execute("INSERT OR IGNORE INTO keys VALUES (?, ?)", key).rowcount
                if (
                    not is_new
                    and seen.execute("SELECT 1 FROM keys WHERE key = ? AND title != ?", key).fetchone()
                ):
                    source.warn_once(
                        "key",
                        f'two records have the key "{entry.id}". The second, at {entry.position}, gets a '
                        "derived id, as do any others whose key repeats.",
                    )
                    entry = replace(entry, id=derived_id(entry))
            yield entry
