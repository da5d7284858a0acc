"""Writes tests/releases/format-N for the present format version: python scripts/make_release_fixture.py

The folder has a backup, a copy of the library's indexes, and what the library held and answered that day.
It uses the engine at CATALOGIST_URL, or else the local node.
"""

import gzip
import json
import sys
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from indexer import sample
from indexer.engine.client import Engine, path
from indexer.formats import to_json
from indexer.library import Library
from indexer.storage.layout import PREFIX
from indexer.storage.state import FORMAT_VERSION

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "releases" / f"format-{FORMAT_VERSION}"
_RECORDS = 90
_ASKED = 12
_BLOCKED = "law"
_QUERIES = ("garden", "history", "stars", "music")
# The engine sets the others itself, and refuses them in a new index.
_SETTINGS = ("analysis", "auto_expand_replicas", "number_of_shards", "refresh_interval")


def fill(library: Library, records: list[dict[str, Any]]) -> list[str]:
    """Train and categorize, then review some records and block a category. Returns the ids reviewed."""
    library.run(records, vocabulary=sample.VOCABULARY)
    given = [record for record in library.records() if record.machine_categories]
    accepted, rejected, unfinished = sorted(given, key=lambda record: record.id)[:3]
    library.review(accepted.id, accept=accepted.machine_categories[0].id, by="cataloger")
    library.review(rejected.id, reject=rejected.machine_categories[0].id, by="cataloger")
    library.review(unfinished.id, accept=unfinished.machine_categories[0].id, done=False)
    library.block(_BLOCKED)
    return [accepted.id, rejected.id, unfinished.id]


def answers(library: Library, reviewed: list[str], asked: list[dict[str, Any]]) -> dict[str, Any]:
    """What every later release must find in this library."""
    return {
        "library": library.name,
        "model": library.status().model,
        "records": sorted(map(to_json, library.records()), key=lambda record: record["id"]),
        "categories": {category.id: category.label for category in library.vocabulary()},
        "blocked": [_BLOCKED],
        "decisions": {each: list(map(asdict, library.decisions(each))) for each in reviewed},
        "searches": {
            query: sorted(hit.record.id for hit in library.search(query, limit=100).hits)
            for query in _QUERIES
        },
        "asked": asked,
        "suggestions": [
            {suggestion.id: suggestion.confidence for suggestion in result.suggestions}
            for result in library.suggest(asked, limit=3)
        ],
    }


def indexes(engine: Engine, library: str) -> Iterator[dict[str, Any]]:
    """Each of a library's indexes, as the engine holds it."""
    for name in engine.indexes(f"{PREFIX}{library}."):
        engine.refresh(name)
        held = engine.request("GET", path(name))[name]
        settings = held["settings"]["index"]
        yield {
            "name": name,
            "settings": {key: settings[key] for key in _SETTINGS if key in settings},
            "mappings": held["mappings"],
            "documents": {hit["_id"]: hit["_source"] for hit in engine.scan(name, {})},
        }


def _write(name: str, content: object) -> None:
    (FOLDER / name).write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))


def main() -> None:
    if FOLDER.exists():
        sys.exit(f"{FOLDER} exists, and a released format must stay as it is. Raise FORMAT_VERSION first.")
    with sample.RECORDS.open(encoding="utf-8") as lines:
        records = list(map(json.loads, islice(lines, _RECORDS + _ASKED)))
    library = Library(f"release-{uuid.uuid4().hex[:12]}")
    try:
        reviewed = fill(library, records[:_RECORDS])
        expected = answers(library, reviewed, records[_RECORDS:])
        FOLDER.mkdir(parents=True)
        library.backup(FOLDER / "backup.jsonl.gz")
        _write("indexes.json.gz", list(indexes(library.connection.engine, library.name)))
        _write("expected.json.gz", expected)
    finally:
        if library.exists():
            library.delete()


if __name__ == "__main__":
    main()
