"""Backup and restore."""

import gzip
import io
import json
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.engine.client import Action, path
from indexer.errors import ConflictError, EngineError, InputError, NotFoundError, StoredDataError
from indexer.library import Library
from indexer.records import Record
from indexer.storage.archive import Archive, Header, RecordLine, write_archive
from indexer.storage.entries import Entry
from indexer.vocabulary import Category
from tests.faults.catalog import contents, suggestions
from tests.proxy import proxy

RECORDS = [
    {
        "id": "b",
        "title": "Gezeiten",
        "language": "de",
        "categories": ["sea"],
        "shelf": {"room": 2, "note": None},
    },
    {"id": "a/ü", "title": "Dunes\u2028and drifts", "year": 1999, "suppressed": True},
    {"id": "c", "title": "Harbours"},
]
VOCABULARY = [Category("sea", "Sea"), Category("sand", "Sand", broader=("sea",)), Category("misc", "Other")]


@pytest.fixture(scope="module")
def original(module_library):
    library = module_library()
    library.ingest(RECORDS, vocabulary=VOCABULARY, language="en", shards=2)
    library.review("a/ü", reject="sand", by="first")
    library.review("a/ü", accept="sand", by="second")
    library.block("misc")
    library.set_public_fields(["shelf"])
    return library


@pytest.fixture(scope="module")
def whole(original):
    file = io.BytesIO()
    original.backup(file)
    return file.getvalue()


def test_everything_comes_back_under_another_name(original, new_library, cli, tmp_path):
    copy = new_library()
    assert "Records: 3." in cli("backup", original.name, tmp_path / "backup").stdout
    assert cli("restore", copy.name, tmp_path / "backup").exit_code == 0
    assert contents(copy) == contents(original)
    assert copy.decisions("a/ü") == original.decisions("a/ü")
    assert (copy.status().shards, copy.status().blocked, copy.public_fields()) == (2, ("misc",), ("shelf",))
    assert copy.search("Gezeiten").total == 1
    assert copy.ingest(RECORDS, language="en").unchanged == 3
    assert copy.review("a/ü", undo=True).rejected_categories == ("sand",)


def test_a_trained_library_suggests_as_before(sample_library, new_library, cli):
    copy = new_library()
    assert (
        cli("restore", copy.name, "-", input=cli("backup", sample_library.name, "-").stdout_bytes).exit_code
        == 0
    )
    assert contents(copy) == contents(sample_library)
    assert suggestions(copy) == suggestions(sample_library)


def test_a_library_is_not_replaced_unasked(whole, new_library, cli, tmp_path):
    library = new_library()
    library.ingest({"id": "mine", "title": "Mine"})
    (tmp_path / "backup").write_bytes(whole)
    with pytest.raises(ConflictError):
        library.restore(tmp_path / "backup")
    for answer in ("", "n\n"):
        result = cli("restore", library.name, tmp_path / "backup", input=answer)
        assert (result.exit_code, "--yes" in result.stderr) == (1, True)
    assert [record.id for record in library.records()] == ["mine"]
    assert cli("restore", library.name, tmp_path / "backup", "--yes", "--shards", 1).exit_code == 0
    assert [record.id for record in library.records()] == ["b", "a/ü", "c"]
    assert library.status().shards == 1


def edited(whole, change):
    return gzip.compress(b"".join(change(gzip.decompress(whole).splitlines(keepends=True))))


def newer(lines):
    header = json.loads(lines[0])
    header["settings"]["format_version"] += 1
    return [json.dumps(header).encode() + b"\n", b'{"type": "not known yet"}\n']


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda whole: whole[:-12], StoredDataError, "cut short"),
        (lambda whole: whole[:-8] + b"\0\0\0\0" + whole[-4:], StoredDataError, "damaged"),
        (lambda whole: edited(whole, lambda lines: lines[:-1]), StoredDataError, "missing"),
        (lambda whole: edited(whole, lambda lines: lines[:1] + lines[2:]), StoredDataError, "missing"),
        (lambda whole: edited(whole, newer), StoredDataError, "Upgrade catalogist"),
        (lambda whole: b"", InputError, "not a backup"),
        (lambda whole: gzip.compress(json.dumps(RECORDS[0]).encode()), InputError, "catalogist ingest"),
    ],
)
def test_a_bad_file_changes_nothing(original, whole, spoil, error, message):
    before = contents(original)
    with pytest.raises(error, match=message):
        original.restore(io.BytesIO(spoil(whole)), confirm=True)
    assert contents(original) == before


def test_a_failed_restore_leaves_no_half_library(whole, new_library, engine_url):
    library = new_library()

    def refuse_records(request):
        return (400, {}) if request.path == "/_bulk" and b".records" in request.body else request.forward()

    with proxy(engine_url, refuse_records) as url, pytest.raises(EngineError):
        Library(library.name, url).restore(io.BytesIO(whole))
    assert not library.exists()


def test_only_a_backup_is_overwritten_and_only_by_a_whole_one(original, whole, engine_url, tmp_path):
    records, earlier = tmp_path / "records.jsonl", tmp_path / "backup"
    records.write_text("{}")
    with pytest.raises(ConflictError, match="not a backup"):
        original.backup(records)
    earlier.write_bytes(whole)
    with (
        proxy(
            engine_url, lambda request: (400, {}) if ".decisions" in request.path else request.forward()
        ) as url,
        pytest.raises(EngineError),
    ):
        Library(original.name, url).backup(earlier)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "records.jsonl": b"{}",
        "backup": whole,
    }
    assert original.backup(earlier).records == 3


def test_an_attached_library_gets_its_decisions_back(engine, new_library):
    index, library, file = f"test-owner-{uuid.uuid4().hex}", new_library(), io.BytesIO()
    documents = [{"name": "Tides", "tags": ["sea"]}, {"name": "Waves"}]
    engine.write([Action("index", index, str(n), each) for n, each in enumerate(documents)], refresh=True)
    try:
        library.attach(index, {"title": "name", "categories": "tags"})
        library.review("1", accept="sea")
        assert library.backup(file).records == 0
        library.delete()
        engine.request("PUT", path(index, "_doc", "1"), documents[1], {"refresh": True})
        library.restore(file)
        assert {record.id: record.categories for record in library.records()} == {
            "0": ("sea",),
            "1": ("sea",),
        }
    finally:
        engine.delete_index(index)
    with pytest.raises((NotFoundError, InputError), match=index):
        library.restore(file, confirm=True)
    assert library.exists()


@settings(max_examples=50)
@given(
    st.lists(st.builds(Record, st.text(), st.text(), year=st.none() | st.integers(0, 3000), marc=st.text()))
)
def test_any_text_survives_the_file(records):
    lines = [RecordLine(Entry(record)) for record in records]
    file = io.BytesIO()
    write_archive(file, Header("books", "", False, {}), lines)
    assert list(Archive(file, "the file").lines()) == lines
