"""A worked example of `Library`: categorize the books in an SQLite database, and write the results back.

    python scripts/ingest_from_database.py LIBRARY DATABASE

The database has the tables `books (id, title, summary)` and `subjects (book_id, subject)`. The results go to
`suggested_subjects`, apart from what catalogers gave, so that the next run does not learn from them.
"""

import argparse
import json
import logging
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from indexer import CatalogistError, Library, Record

BOOKS = """
    SELECT id, title, summary, (SELECT json_group_array(subject) FROM subjects WHERE book_id = books.id)
    FROM books ORDER BY id
"""


def books(database: sqlite3.Connection) -> Iterator[Record]:
    """Records are streamed, so the table can be larger than memory."""
    for key, title, summary, subjects in database.execute(BOOKS):
        yield Record(str(key), title or "", summary or "", categories=tuple(json.loads(subjects)))


def update(library: Library, database: sqlite3.Connection) -> int:
    """Bring the library and the suggestions up to date, and count the books that were refused."""
    load = library.ingest(books(database))
    print(f"{load.added} added, {load.changed} changed, {load.unchanged} unchanged, {load.refused} refused")
    if library.status().model is None:
        library.train()
    print(f"{library.categorize().categorized} categorized")

    rows = (
        (book.id, each.id, each.confidence) for book in library.records() for each in book.machine_categories
    )
    with database:
        database.execute("CREATE TABLE IF NOT EXISTS suggested_subjects (book_id, subject, confidence)")
        database.execute("DELETE FROM suggested_subjects")
        database.executemany("INSERT INTO suggested_subjects VALUES (?, ?, ?)", rows)
    return load.refused


def main() -> int:
    parser = argparse.ArgumentParser(description="Categorize the books in an SQLite database.")
    parser.add_argument("library")
    parser.add_argument("database", type=Path)
    arguments = parser.parse_args()
    # Notices, and the reason for each refused record, go to this logger.
    logging.getLogger("catalogist").addHandler(logging.StreamHandler())
    logging.getLogger("catalogist").setLevel(logging.INFO)
    try:
        # mode=rw, since SQLite would otherwise create a database at a mistyped path.
        with closing(
            sqlite3.connect(f"{arguments.database.resolve().as_uri()}?mode=rw", uri=True)
        ) as database:
            return 3 if update(Library(arguments.library), database) else 0
    except (CatalogistError, sqlite3.Error) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
