import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.records import Record
from indexer.storage.entries import Entry, Review, Rules, settle
from indexer.vocabulary import Category, Vocabulary
from indexer.workflows.replacing import as_given, quite_different, replaced

VOCABULARY = Vocabulary(Category(name, name.upper()) for name in "abcd")
RULES = Rules(VOCABULARY)
names = st.lists(st.sampled_from("abcdAx"), unique=True, max_size=3).map(tuple)
records = st.builds(Record, st.just("1"), st.sampled_from(["One", "Two"]), categories=names)
reviews = st.builds(
    Review, st.dictionaries(st.sampled_from("abcd"), st.booleans()), st.none() | st.booleans()
)


@given(records, records, reviews, st.booleans())
def test_a_second_load_of_a_record_changes_nothing(old, new, review, file_has_categories):
    def load(entry):
        return replaced(entry, new, file_has_categories, VOCABULARY, True)

    once = settle(load(settle(Entry(old), review, RULES)), review, RULES)
    assert load(once) is once


@given(records, reviews)
def test_an_exported_record_changes_nothing_here_and_trains_the_same_elsewhere(record, review):
    entry = settle(Entry(record), review, RULES)
    exported = as_given(entry.record)
    assert replaced(entry, exported, True, VOCABULARY, True) is entry
    copy = settle(Entry(exported), None, RULES).annotation
    assert (copy.training, set(copy.categories)) == (
        entry.annotation.training,
        set(entry.annotation.categories),
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (Record("1", "The history of art"), Record("1", "The history of art : a survey"), False),
        (
            Record("1", "Introducton to organic chemistry"),
            Record("1", "Introduction to organic chemistry"),
            False,
        ),
        (
            Record("1", "Draft", "Tides along the coast."),
            Record("1", "Tides", "Tides along the coast."),
            False,
        ),
        (Record("1", "On order", isbn="9780000000002"), Record("1", "Comets", isbn="9780000000002"), False),
        (Record("1", "The birds of the marsh"), Record("1", "The law of the contract"), True),
        (Record("1", "图书馆学概论"), Record("1", "有机化学实验"), True),
    ],
)
def test_quite_different(old, new, expected):
    assert quite_different(old, new) == quite_different(new, old) == expected


def test_the_marc_record_outlasts_a_reload_of_the_same_text_from_another_format():
    entry = Entry(Record("1", "Comets", marc="=LDR  00000nam"))
    assert replaced(entry, Record("1", "Comets", categories=("a",)), True, VOCABULARY, True).given.marc
    assert not replaced(entry, Record("1", "Meteors"), True, VOCABULARY, True).given.marc
