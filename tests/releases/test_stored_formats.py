"""What each released format stored still opens. `scripts/make_release_fixture.py` makes the folders."""

import gzip
import json
from dataclasses import asdict
from pathlib import Path

import pytest

from indexer.engine.client import Action
from indexer.formats import to_json
from indexer.storage.state import FORMAT_VERSION

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))


def unpacked(file):
    return gzip.decompress(file.read_bytes()).decode()


def holds(found, expected):
    """Later releases may add keys."""
    found = json.loads(json.dumps(found))
    return {key: found.get(key) for key in expected} == expected


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads(unpacked(folder / "expected.json.gz"))


@pytest.fixture(scope="module")
def stored(folder, expected, engine, module_library):
    """The indexes, put back as they were but for the library's name. Nothing is trained or cached."""
    library = module_library()
    for index in json.loads(unpacked(folder / "indexes.json.gz").replace(expected["library"], library.name)):
        name = index["name"]
        engine.create_index(name, {"settings": index["settings"], "mappings": index["mappings"]})
        engine.write(Action("index", name, key, source) for key, source in index["documents"].items())
        engine.refresh(name)
    return library


@pytest.fixture(scope="module")
def restored(folder, module_library):
    library = module_library()
    library.restore(folder / "backup.jsonl.gz", train=False)
    return library


@pytest.fixture(params=["stored", "restored"])
def library(request, stored, restored):
    return {"stored": stored, "restored": restored}[request.param]


def test_every_format_has_a_folder():
    assert {folder.name for folder in FOLDERS} == {f"format-{n}" for n in range(1, FORMAT_VERSION + 1)}


def test_the_records_and_categories_are_the_same(library, expected):
    found = {record.id: to_json(record) for record in library.records()}
    assert sorted(found) == [record["id"] for record in expected["records"]]
    assert [record["id"] for record in expected["records"] if not holds(found[record["id"]], record)] == []
    assert {category.id: category.label for category in library.vocabulary()} == expected["categories"]


def test_the_decisions_and_blocks_are_kept(library, expected):
    for record_id, decisions in expected["decisions"].items():
        for found, decision in zip(library.decisions(record_id), decisions, strict=True):
            assert holds(asdict(found), decision)
    assert [category.id for category in library.blocked()] == expected["blocked"]


def test_searches_find_the_same_records(library, expected):
    for query, ids in expected["searches"].items():
        assert ids
        assert sorted(hit.record.id for hit in library.search(query, limit=100).hits) == ids


def test_the_stored_model_suggests_the_same(stored, expected):
    assert stored.training_report().model == expected["model"]
    results = stored.suggest(expected["asked"], limit=20, explain=True)
    for result, before in zip(results, expected["suggestions"], strict=True):
        found = {suggestion.id: suggestion.confidence for suggestion in result.suggestions}
        # The engine's scores differ a little between its releases.
        assert {category: found.get(category) for category in before} == pytest.approx(before, abs=0.05)
        assert not found.keys() & set(expected["blocked"])


def test_a_restored_library_trains_and_heeds_its_rejections(folder, expected, new_library):
    library = new_library()
    library.restore(folder / "backup.jsonl.gz")
    (rejecting,) = (record for record in library.records() if record.rejected_categories)
    (result,) = library.suggest(rejecting, limit=20)
    suggested = {suggestion.id for suggestion in result.suggestions}
    assert suggested
    assert not suggested & {*rejecting.rejected_categories, *expected["blocked"]}
