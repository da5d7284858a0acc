from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from indexer.errors import InputError, NotFoundError, StoredDataError
from indexer.storage.store import Store, library_names
from tests.shelves import BOOKS, SUBJECTS, propose, stored


@pytest.mark.parametrize(
    "name", ["*", "_all", "a,b", "a*", "a.b", "", "A", "../a", "a\n", "a b", "é", "a" * 101]
)
def test_a_name_that_could_reach_other_indexes_is_refused(engine, home, name):
    with pytest.raises(InputError, match="cannot be the name of a library"):
        Store(engine, name, home)


def test_deleting_a_library_spares_one_whose_name_it_begins(new_library, engine):
    short = new_library()
    longer = new_library(f"{short.name}-2")
    short.ingest(BOOKS[:1])
    longer.ingest(BOOKS)
    short._store.delete()
    assert engine.indexes(short._store.index()) == []
    assert {short.name, longer.name} & set(library_names(engine)) == {longer.name}
    assert len(stored(longer)) == len(BOOKS)
    with pytest.raises(NotFoundError, match="catalogist ingest"):
        short._store.state()


@pytest.fixture
def library(new_library):
    library = new_library()
    library.ingest(BOOKS, vocabulary=SUBJECTS)
    return library


def test_a_newer_format_is_refused(library):
    library._store.update_state(lambda state: replace(state, format_version=2))
    with pytest.raises(StoredDataError, match="Upgrade catalogist"):
        library.ingest(BOOKS)


def test_concurrent_changes_of_the_state_all_hold(library):
    def add(number):
        library._store.update_state(lambda state: replace(state, blocked=(*state.blocked, str(number))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(8)))
    assert sorted(library._store.state().blocked) == list("01234567")


def test_a_damaged_vocabulary_cache_is_fetched_again(library, engine, home):
    cached = library._store.cache / "vocabulary"
    cached.write_bytes(cached.read_bytes().replace(b"Cooking", b"Cocking"))
    assert Store(engine, library.name, home).vocabulary()["food"].label == "Cooking"


def test_training_changes_since_a_mark(library):
    records = library._store.records
    mark, trained = records.mark(), {"1", "2", "3"}
    assert records.training_changed_since(mark, trained) == ([], [])
    library.review("4", accept="sky")
    library.review("2", reject="food")
    library.remove("1")
    joined, gone = records.training_changed_since(mark, trained)
    assert ([record.id for record in joined], gone) == (["4"], ["1", "2"])


def test_records_keep_their_order_of_first_arrival(library):
    library.ingest({"id": "0", "title": "Late", "categories": ["sky"]}, {**BOOKS[0], "year": 2001})
    assert [record.id for _, record in sorted(library._store.records.training())] == ["1", "2", "3", "0"]
    assert [record.id for record in library._store.records.scan(in_order=True)] == list("123450")


def test_since_finds_what_a_load_a_model_or_a_review_has_changed(library):
    moment = datetime.now(UTC)
    library.ingest(BOOKS[1:], {**BOOKS[0], "year": 2001})
    library.review("2", accept="rock")
    propose(library, "4", "sky")
    assert {record.id for record in library._store.records.scan(since=moment)} == {"1", "2", "4"}


def test_a_write_from_a_stale_read_loses_nothing_and_revives_nothing(library):
    records = library._store.records
    stale = records.fetch(["4", "5"])
    library.ingest({**BOOKS[3], "year": 2001})
    library.remove("5")
    records.revise(stale, lambda entry: replace(entry, annotation=replace(entry.annotation, seen_by="m")))
    (item,) = records.fetch(["4", "5"])
    assert (item.entry.given.year, item.entry.annotation.seen_by) == (2001, "m")


def test_full_texts_are_read_in_small_pages(new_library, monkeypatch):
    library = new_library()
    library.ingest(
        {"id": str(n), "title": "Thesis", "language": "en", "text_": "x" * 500_000} for n in range(40)
    )
    sizes, engine = [], library._store.engine
    real_scan = engine.scan
    monkeypatch.setattr(
        engine, "scan", lambda index, body, part: sizes.append(body["size"]) or real_scan(index, body, part)
    )
    assert len(stored(library)) == 40
    assert sizes == [33]
