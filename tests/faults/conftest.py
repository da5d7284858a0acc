"""A catalog large enough to be written in several batches, and what an undisturbed run makes of it."""

import json
import random

import pytest

from indexer import sample
from tests.faults.catalog import Catalog, contents


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    records = [json.loads(line) for line in sample.RECORDS.read_text().splitlines()]
    choose = random.Random(7).sample
    for number in range(900):
        first, second = choose(records[:300], 2)
        abstract = f"{first['abstract']} {second['title']}"
        records.append({"id": f"x{number}", "title": first["title"], "abstract": abstract, "language": "en"})
    file = tmp_path_factory.mktemp("catalog") / "records.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return Catalog(file)


@pytest.fixture(scope="session")
def undisturbed(session_library, catalog):
    """A library that went through every step with no fault. Tests only read it."""
    library = session_library()
    catalog.advance(library)
    assert sum(bool(record.machine_categories) for record in contents(library)["records"]) > 500
    return library
