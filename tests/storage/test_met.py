import pytest

from indexer.records import Record
from indexer.storage.met import MetCategories
from indexer.vocabulary import Vocabulary

NUMBER = "http://id.loc.gov/authorities/subjects/sh85021262"
NUMBERED = Record("1", categories=(NUMBER,), labels={NUMBER: "Cats"}, aliases={NUMBER: "lcsh:Cats"})
PLAIN = Record("2", categories=("lcsh:Cats",), labels={"lcsh:Cats": "Cats"})


def met(*loads):
    vocabulary = Vocabulary()
    for load in loads:
        meeting = MetCategories(vocabulary)
        for record in load:
            meeting.meet(record)
        vocabulary = Vocabulary([*vocabulary, *meeting.changes])
    return vocabulary


@pytest.mark.parametrize(
    "loads", [[[NUMBERED, PLAIN]], [[PLAIN, NUMBERED]], [[NUMBERED], [PLAIN]], [[PLAIN], [NUMBERED]]]
)
def test_a_heading_with_and_without_its_number_is_one_category(loads):
    vocabulary = met(*loads)
    assert [category.label for category in vocabulary] == ["Cats"]
    assert vocabulary.resolve(NUMBER) == vocabulary.resolve("lcsh:Cats") is not None
    assert list(met(*loads, *loads)) == list(vocabulary)


def test_equal_labels_of_two_thesauri_are_two_categories():
    assert len(met([PLAIN], [Record("3", categories=("mesh:Cats",), labels={"mesh:Cats": "Cats"})])) == 2


def test_a_bare_label_names_the_category_that_has_it():
    assert len(met([NUMBERED], [Record("3", categories=("Cats",))])) == 1


def test_a_label_that_comes_later_is_taken():
    assert met([Record("3", categories=("lcsh:Cats",)), PLAIN])["lcsh:Cats"].label == "Cats"
