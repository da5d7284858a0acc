import threading
import uuid

import pytest
from click.testing import CliRunner

from indexer.cli.attaching import push
from indexer.engine.client import Action
from indexer.errors import ConflictError, InputError, NotFoundError
from indexer.storage.attached import AttachedRecords
from tests.shelves import BOOKS, SAMPLE, machine, propose, stored, training

PATHS = {"title": "meta.name", "abstract": "meta.about", "categories": "subjects.code"}
MAPPINGS = {
    "dynamic": "strict",
    "_routing": {"required": True},
    "properties": {
        "number": {"type": "text", "fields": {"raw": {"type": "keyword"}}},
        "price": {"type": "float"},
        "meta": {"properties": {"name": {"type": "text"}, "about": {"type": "text"}}},
        "subjects": {"type": "nested", "properties": {"code": {"type": "keyword"}}},
    },
}
COMETS = {
    "id": "new",
    "title": "Comets, planets and stars through a telescope",
    "abstract": "Galaxy and orbit.",
}
RECIPES = {"id": "new", "title": "Recipes for the kitchen: baking bread, sauces and soups in the oven"}


def document(record):
    return {
        "number": f"n{record['id']}",
        "price": 9.5,
        "meta": {"name": record["title"], "about": record.get("abstract")},
        "subjects": [{"code": category} for category in record.get("categories", ())],
    }


class Owner:
    """Someone who fills an index with scripts of their own."""

    def __init__(self, engine):
        self.engine, self.index = engine, f"test-owner-{uuid.uuid4().hex[:12]}"

    def create(self, records, **mappings):
        settings = {"number_of_shards": 2, "number_of_replicas": 0}
        self.engine.create_index(self.index, {"settings": settings, "mappings": MAPPINGS | mappings})
        self.put(*records)
        return self

    def put(self, *records, refresh=True):
        actions = (
            Action("index", self.index, r["id"], document(r), {"routing": f"r{r['id']}"}) for r in records
        )
        self.engine.write(actions, refresh=refresh)

    def change(self, op, record_id, body=None):
        self.engine.write([Action(op, self.index, record_id, body, {"routing": f"r{record_id}"})])

    def documents(self):
        self.engine.refresh(self.index)
        return {hit["_id"]: hit for hit in self.engine.scan(self.index, {"seq_no_primary_term": True})}


@pytest.fixture
def owners(engine):
    made = []
    yield lambda: made.append(Owner(engine)) or made[-1]
    for owner in made:
        engine.delete_index(owner.index)


@pytest.fixture
def owner(owners):
    return owners().create(BOOKS)


@pytest.fixture
def library(new_library, owner):
    library = new_library()
    report = library.attach(owner.index, PATHS)
    assert (report.records, report.categorized_by_people, report.categories) == (5, 3, 3)
    return library


def assert_only_annotated(owner, records):
    documents = owner.documents()
    assert documents.keys() == {record["id"] for record in records}
    for record in records:
        hit = documents[record["id"]]
        hit["_source"].pop("catalogist", None)
        assert (hit["_source"], hit["_routing"]) == (document(record), f"r{record['id']}")


def test_only_one_object_is_added_and_delete_spares_the_index(library, owner, engine):
    assert training(library) == {"1": {"sky"}, "2": {"food"}, "3": {"rock", "sky"}}
    library.review("4", accept="sky")
    assert owner.documents()["4"]["_source"]["catalogist"]["categories"] == ["sky"]
    library.delete()
    assert_only_annotated(owner, BOOKS)
    mappings = engine.request("GET", f"/{owner.index}")[owner.index]["mappings"]
    del mappings["properties"]["catalogist"]
    assert mappings == MAPPINGS


def test_an_update_does_not_run_the_owners_pipeline_again(library, owner, engine):
    pipeline = {"processors": [{"set": {"field": "price", "value": 0}}]}
    engine.request("PUT", f"/_ingest/pipeline/{owner.index}", pipeline)
    try:
        engine.request("PUT", f"/{owner.index}/_settings", {"index.default_pipeline": owner.index})
        library.review("4", accept="sky")
        assert_only_annotated(owner, BOOKS)
    finally:
        engine.delete_index(owner.index)
        engine.request("DELETE", f"/_ingest/pipeline/{owner.index}")


def test_records_are_the_owners_to_add_and_remove(library):
    for forbidden in (lambda: library.ingest(BOOKS), lambda: library.remove("1")):
        with pytest.raises(ConflictError, match="is attached"):
            forbidden()


def test_decisions_survive_the_owners_replacing_the_document(library, owner):
    library.review("3", accept="food", reject="sky")
    owner.put({**BOOKS[2], "title": "Volcanoes of Italy"})
    record = stored(library)["3"]
    assert (record.title, record.categories) == ("Volcanoes of Italy", ("rock", "food"))


def test_a_write_from_a_stale_read_keeps_the_owners_write_and_deletion(library, owner):
    records = library._store.records
    stale = records.fetch(["4", "5"])
    changed = {**BOOKS[3], "title": "Telescopes for experts"}
    owner.put(changed, refresh=False)
    owner.change("delete", "5")
    assert len(records.revise(stale, always=True)) == 1
    assert_only_annotated(owner, [*BOOKS[:3], changed])


def test_machine_categories_are_not_shown_for_text_that_has_changed(library, owner):
    propose(library, "4", "sky")
    propose(library, "5", "food")
    owner.change("update", "4", {"doc": {"meta": {"name": "Cheese"}}})
    owner.change("update", "5", {"doc": {"price": 3}})
    library._store.records.refresh()
    assert [machine(stored(library)[record]) for record in "45"] == [[], ["food"]]


def test_an_alias_with_a_filter_and_an_id_of_the_owners_own(new_library, owners, engine):
    first, second = owners().create(BOOKS[:2]), owners().create(BOOKS[2:])
    alias, hidden = f"{first.index}-alias", {"bool": {"must_not": {"ids": {"values": ["1"]}}}}
    for owner in (first, second):
        engine.request("PUT", f"/{owner.index}/_alias/{alias}", {"filter": hidden})
    library = new_library()
    library.attach(alias, {**PATHS, "id": "number"})
    records = library._store.records
    assert sorted(item.entry.given.id for item in records.written_between({}, records.mark())) == [
        "n2",
        "n3",
        "n4",
        "n5",
    ]
    assert library.review("n4", accept="food").categories == ("food",)
    assert second.documents()["4"]["_source"]["catalogist"]["training"]
    assert "catalogist" not in first.documents()["1"]["_source"]


@pytest.mark.parametrize("source", [{"excludes": ["price"]}, {"includes": ["meta", "subjects"]}])
def test_a_filtered_source_is_read_but_never_written(new_library, owners, source):
    owner, library = owners().create(BOOKS, _source=source), new_library()
    before = owner.documents()
    assert not library.attach(owner.index, PATHS).writable
    assert len(training(library)) == 3
    with pytest.raises(ConflictError, match="would lose fields"):
        library.review("4", accept="sky")
    assert (owner.documents(), library.decisions("4")) == (before, [])


def test_what_cannot_be_attached_is_named(new_library, owners, owner):
    library, own = new_library(), new_library()
    own.ingest(BOOKS)
    without_source = owners().create(BOOKS, _source={"enabled": False})
    for index, paths, error, message in [
        (f"{owner.index}-not", PATHS, NotFoundError, "no index or alias"),
        (f"{owner.index}*", PATHS, InputError, "one index"),
        (own._store.records.index, PATHS, InputError, "own indexes"),
        (without_source.index, PATHS, InputError, "keeps no _source"),
        (owner.index, {}, InputError, "--map title=PATH.*has: meta.about, meta.name"),
        (owner.index, {"title": "meta.nme"}, InputError, "not a field.*meta.name"),
        (owner.index, {**PATHS, "categories": "subjects"}, InputError, "an object.*subjects.code"),
        (owner.index, {**PATHS, "category": "price"}, InputError, "--map categories=PATH"),
        (owner.index, {**PATHS, "id": "meta.name"}, InputError, "keyword"),
        (owner.index, {**PATHS, "categories": "catalogist.machine_categories.id"}, InputError, "itself"),
    ]:
        with pytest.raises(error, match=message):
            library.attach(index, paths)
    assert not library._store.exists()
    with pytest.raises(ConflictError, match="records of its own"):
        own.attach(owner.index, PATHS)
    library.attach(owner.index, PATHS)
    with pytest.raises(ConflictError, match=f'"{library.name}" is already attached'):
        new_library().attach(owner.index, PATHS)


def test_a_deleted_document_stops_being_a_neighbour(new_library, owners, engine):
    owner, library = owners().create(SAMPLE), new_library()
    library.attach(owner.index, PATHS)
    library.train()
    index = library._store.models.neighbours_index(library._store.state().model)
    expected = {record["id"] for record in SAMPLE if record.get("categories")}
    for round_number in range(2):
        # An arrival in the same round must not hide the deletion.
        deleted, added = min(expected), f"z{round_number}"
        owner.change("delete", deleted)
        owner.put({**COMETS, "id": added, "categories": ["astronomy"]})
        library.categorize()
        expected ^= {deleted, added}
        assert {hit["_id"] for hit in engine.scan(index, {"_source": False})} == expected


def test_from_attach_to_watch(cli, new_library, owners, engine, monkeypatch):
    owner, library = owners().create(SAMPLE), new_library()
    maps = [word for pair in PATHS.items() for word in ("--map", "=".join(pair))]
    assert cli("attach", library.name, "--index", owner.index, *maps).exit_code == 0
    library.train()
    uncategorized = [record["id"] for record in SAMPLE if not record.get("categories")]
    report = library.categorize()
    assert report.records == len(uncategorized)
    assert report.categorized > len(uncategorized) / 2
    assert_only_annotated(owner, SAMPLE)
    assert library.search(SAMPLE[1]["title"]).hits[0].record.id == SAMPLE[1]["id"]

    read, real_read = [], AttachedRecords._read
    monkeypatch.setattr(
        AttachedRecords, "_read", lambda self, hits: read.extend(hits) or real_read(self, hits)
    )
    stop = threading.Event()
    timer = threading.Timer(120, stop.set)
    timer.start()
    try:
        rounds = library.watch(interval=0.05, retrain_after=2, stop=stop)
        owner.put(COMETS, refresh=False)
        assert next(rounds).records == 1
        assert machine(stored(library)["new"]) == ["astronomy"]
        owner.change("update", "new", {"doc": {"meta": {"name": RECIPES["title"], "about": None}}})
        assert next(rounds).records == 1
        assert machine(stored(library)["new"]) == ["cooking"]
        assert [hit["_id"] for hit in read] == ["new", "new"]

        first_model = library._store.state().model
        for record_id in uncategorized[:2]:
            library.review(record_id, accept="history")
        owner.put(next(record for record in SAMPLE if record["id"] == uncategorized[0]))
        assert next(rounds).records == len(uncategorized) - 1
        assert library._store.state().previous_model == first_model
        assert owner.documents()[uncategorized[0]]["_source"]["catalogist"]["categories"] == ["history"]
    finally:
        timer.cancel()

    assert CliRunner().invoke(push, [library.name], input="n\n").exit_code == 1
    assert "catalogist_en" in CliRunner().invoke(push, [library.name, "--yes"]).stdout
    answer = engine.request("POST", f"/{owner.index}/_analyze", {"analyzer": "catalogist_en", "text": "the"})
    assert answer["tokens"] == []
