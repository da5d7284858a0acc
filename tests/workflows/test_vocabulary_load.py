import pytest

from indexer.errors import InputError
from indexer.vocabulary import Category
from indexer.workflows import vocabulary as workflow
from tests.shelves import BOOKS, SUBJECTS, machine, propose, stored, training

SKY, FOOD, ROCK = SUBJECTS


@pytest.fixture
def library(new_library):
    library = new_library()
    library.ingest(BOOKS, vocabulary=SUBJECTS)
    propose(library, "4", "sky", "rock")
    propose(library, "5", "food")
    return library


def matching(library, word):
    store = library._store
    hits = store.engine.search(store.state().categories_index, {"query": {"match": {"names": word}}})
    return [hit["_source"]["category"]["id"] for hit in hits["hits"]["hits"]]


def test_a_new_version_corrects_stored_categories_at_once(library):
    report = library.load_vocabulary(
        [Category("sky", "Stars"), Category("food", "Cooking", deprecated=True), Category("sea", "Oceans")]
    )
    assert (report.added, report.changed, report.removed, report.deprecated) == (1, 2, 1, 1)
    assert report.unknown_categories == {"rock": 1}
    records = stored(library)
    assert [(c.id, c.label) for c in records["4"].machine_categories] == [("sky", "Stars")]
    assert (machine(records["5"]), records["5"].needs_review) == ([], True)
    assert records["3"].categories == ("rock", "sky")
    assert (matching(library, "oceans"), matching(library, "cooking")) == (["sea"], [])


def test_the_wrong_vocabulary_loses_nothing(library):
    before = stored(library)
    library.load_vocabulary([Category("x", "Unrelated")])
    library.load_vocabulary(SUBJECTS)
    assert stored(library) == before
    assert len(library._store.engine.indexes(library._store.index("categories"))) == 2


def test_the_same_version_again_changes_nothing(library):
    before = library._store.state()
    library.load_vocabulary(reversed(SUBJECTS))
    assert library._store.state() == before


def test_records_decisions_and_blocks_follow_a_heading_to_its_successor(library):
    library.review("5", accept="rock")
    library.review("4", reject="rock")
    library.block("rock")
    replaced = Category("rock", "Geology", deprecated=True, replaced_by="earth")
    library.load_vocabulary([SKY, FOOD, replaced, Category("earth", "Earth sciences")])
    assert (training(library)["3"], training(library)["5"]) == ({"earth", "sky"}, {"earth"})
    assert stored(library)["4"].rejected_categories == ("earth",)
    assert [category.id for category in library.blocked()] == ["earth"]


def test_a_vocabulary_that_comes_later_resolves_the_records_labels(new_library):
    library = new_library()
    library.ingest({"id": "1", "title": "Comets", "categories": ["Astronomy"]})
    library.load_vocabulary(SUBJECTS)
    assert training(library) == {"1": {"sky"}}
    assert "Astronomy" not in library.vocabulary()


def test_an_interrupted_correction_is_finished_by_the_next_load(library, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(workflow, "correct", interrupted)
        library.load_vocabulary([FOOD, ROCK])
    library.ingest(BOOKS[1])
    assert machine(stored(library)["4"]) == ["rock"]


def test_an_empty_vocabulary_is_refused(library):
    with pytest.raises(InputError, match="no categories"):
        library.load_vocabulary([])


def test_a_record_that_names_a_category_by_its_old_label_keeps_it(library):
    library.ingest({"id": "6", "title": "Nebulae", "categories": ["astronomy"]})
    for label in ("Stars", "Heavens"):
        assert library.load_vocabulary([Category("sky", label), FOOD, ROCK]).unknown_categories == {}
    assert training(library)["6"] == {"sky"}
    assert library.load_vocabulary([Category("sky", "Heavens"), FOOD, ROCK]).changed == 0
