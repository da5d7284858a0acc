"""The worked examples, run as their headers say."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pymarc

from indexer import sample

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
BOOKS = [json.loads(line) for line in sample.RECORDS.read_text().splitlines()]


def run(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, env={**os.environ, "PATH": path}, capture_output=True, text=True, check=False
    )


def marc(book, status="n"):
    record = pymarc.Record(leader=f"00000{status}am a2200000 a 4500", force_utf8=True)
    record.add_field(pymarc.Field("001", data=book["id"]))
    fields = [("245", "00", book["title"]), ("520", "  ", book["abstract"])]
    for tag, indicators, text in fields + [("650", " 0", name) for name in book.get("categories", ())]:
        record.add_field(pymarc.Field(tag, pymarc.Indicators(*indicators), [pymarc.Subfield("a", text)]))
    return record.as_marc()


def test_two_nights_of_marc_updates(new_library, tmp_path):
    library, inbox, outbox = new_library(), tmp_path / "in box", tmp_path / "out box"
    inbox.mkdir()

    def night():
        result = run(SCRIPTS / "nightly-marc-update", library.name, inbox, outbox)
        (file,) = outbox.glob("*.mrc")
        records = {record["001"].data: record for record in pymarc.MARCReader(file.read_bytes())}
        file.unlink()
        return result.returncode, records

    (inbox / "full.mrc").write_bytes(b"".join(map(marc, BOOKS)))
    status, records = night()
    assert (status, len(records)) == (0, len(BOOKS))
    assert sum(bool(record.get_fields("883")) for record in records.values()) > 50

    (outbox / f".exported-{library.name}").write_text(after_the_last_change())
    new = {
        "id": "new",
        "title": "Pruning roses",
        "abstract": "Sowing seeds and planting shrubs in garden soil.",
    }
    (inbox / "1.mrc").write_bytes(marc(new) + b"00030nam a22damaged\x1d")
    (inbox / "2.mrc").write_bytes(marc(BOOKS[0], status="d"))
    status, records = night()
    assert (status, list(records)) == (3, ["new"])
    assert records["new"]["650"]["a"].startswith("gardening")
    assert library.status().records == len(BOOKS)
    assert [entry.name for entry in inbox.iterdir()] == ["done"]


def after_the_last_change():
    """The script's mark has whole seconds, so what changed in the last one would come again."""
    time.sleep(1)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def test_a_database_gets_its_suggestions(new_library, tmp_path):
    library, file = new_library(), tmp_path / "books.db"
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(
            "CREATE TABLE books (id, title, summary); CREATE TABLE subjects (book_id, subject)"
        )
        database.executemany("INSERT INTO books VALUES (:id, :title, :abstract)", BOOKS)
        subjects = [(book["id"], name) for book in BOOKS for name in book.get("categories", ())]
        database.executemany("INSERT INTO subjects VALUES (?, ?)", subjects)

    command = (sys.executable, SCRIPTS / "ingest_from_database.py", library.name, file)
    assert f"{len(BOOKS)} added" in run(*command).stdout
    again = run(*command)
    assert (again.returncode, f"{len(BOOKS)} unchanged" in again.stdout) == (0, True)
    with closing(sqlite3.connect(file)) as database:
        suggested = set(database.execute("SELECT book_id, subject FROM suggested_subjects"))
    assert ("s003", "gardening") in suggested
    assert not {key for key, _ in suggested} & {key for key, _ in subjects}
