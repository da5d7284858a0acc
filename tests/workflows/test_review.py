from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.decisions import Acceptance
from indexer.errors import InputError, NotFoundError
from indexer.vocabulary import Category
from tests.shelves import BOOKS, SUBJECTS, machine, propose, stored, training

MORE = [Category(f"c{number}", "Twin" if number < 2 else f"Subject {number}") for number in range(8)]


@pytest.fixture
def library(new_library):
    library = new_library()
    library.ingest(BOOKS, vocabulary=[*SUBJECTS, *MORE, Category("old", "Old", deprecated=True)])
    propose(library, "4", "sky", "rock", doubtful=True, value=0.2)
    propose(library, "5", "food", doubtful=True, value=0.7)
    return library


def test_a_record_joins_training_when_its_review_is_done(library):
    record = library.review("4", accept="Astronomy", done=False)
    assert (record.categories, machine(record), record.needs_review) == (("sky",), ["rock"], True)
    assert "4" not in training(library)
    record = library.review("4", done=True)
    assert (machine(record), record.needs_review, training(library)["4"]) == ([], False, {"sky"})
    assert library.review("4", done=False).needs_review


def test_decisions_outlast_a_reload_and_a_removal(library):
    library.review("3", accept="food", reject="sky")
    library.ingest({**BOOKS[2], "categories": ["sky", "c3"]})
    assert stored(library)["3"].categories == ("c3", "food")
    library.remove("3")
    library.ingest(BOOKS[2])
    assert stored(library)["3"].categories == ("rock", "food")


def test_a_rejected_category_never_returns(library):
    library.review("4", reject="rock")
    propose(library, "4", "rock", "food")
    assert machine(stored(library)["4"]) == ["food"]


def test_undo_takes_back_one_step_at_a_time(library):
    start = stored(library)["4"]
    rejected = library.review("4", reject="sky")
    library.review("4", accept=["sky", "food"])
    assert library.review("4", undo=True) == rejected
    assert library.review("4", undo=True) == start
    with pytest.raises(NotFoundError, match="to take back"):
        library.review("4", undo=True)


def test_a_cataloger_undoes_only_their_own_step(library):
    library.review("4", accept="sky", by="first")
    library.review("4", reject="rock", by="second")
    record = library.review("4", undo=True, by="first")
    assert (record.categories, record.rejected_categories) == ((), ("rock",))
    assert [(d.by, d.verdict, d.category) for d in library.decisions("4")] == [("second", "rejected", "rock")]
    assert machine(library.review("4", withdraw="Geology")) == ["sky", "rock"]


def test_catalogers_on_one_record_lose_no_decision(library):
    with ThreadPoolExecutor(len(MORE)) as pool:
        list(pool.map(lambda category: library.review("4", accept=category.id, by=category.id), MORE))
    assert training(library)["4"] == {category.id for category in MORE}
    assert len(library.decisions("4")) == 2 * len(MORE)


def test_a_wrong_request_decides_nothing(library):
    for options, error, message in [
        ({"accept": ["sky", "tea"]}, NotFoundError, 'no category "tea"'),
        ({"accept": "Twin"}, InputError, "c0, c1"),
        ({"accept": "old"}, InputError, "withdrawn"),
        ({"accept": "sky", "reject": "Astronomy"}, InputError, "both accepted and rejected"),
        ({"accept": "sky", "undo": True}, InputError, "separate steps"),
    ]:
        with pytest.raises(error, match=message):
            library.review("4", **options)
    with pytest.raises(NotFoundError, match='no record "x"'):
        library.review("x", accept="sky")
    assert library.decisions("4") == []


def test_a_block_corrects_machine_categories_and_spares_peoples(library):
    assert library.block("Geology", "food") == 2
    records = stored(library)
    assert (machine(records["4"]), machine(records["5"]), records["3"].categories) == (
        ["sky"],
        [],
        ("rock", "sky"),
    )
    assert library.unblock("rock") == 1
    assert machine(stored(library)["4"]) == ["sky", "rock"]
    assert [category.label for category in library.blocked()] == ["Cooking"]


def test_the_queue_has_the_most_useful_first(library):
    assert [record.id for record in library.review_queue()] == ["5", "4"]
    assert [record.id for record in library.review_queue(1, skip=["5"])] == ["4"]
    library.review("5", accept="food")
    assert [record.id for record in library.review_queue()] == ["4"]


def test_acceptance_counts_the_verdicts_that_hold(library):
    assert library.acceptance().total.rate is None
    library.review("4", reject=["sky", "rock"])
    library.review("4", accept=["sky", "food"])
    library.review("5", accept="food")
    report = library.acceptance()
    assert (report.total, report.records_done) == (Acceptance(3, 1, 2, 1), 2)
    assert (report.total.rate, report.total.assigned_rate) == (3 / 4, 2 / 3)
    assert report.by_category["food"] == Acceptance(2, 0, 1, 0)
