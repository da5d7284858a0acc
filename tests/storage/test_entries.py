from hypothesis import given
from hypothesis import strategies as st

from indexer.records import MachineCategory, Record
from indexer.storage.entries import Annotation, Entry, Review, Rules, settle
from indexer.vocabulary import Category, Vocabulary

VOCABULARY = Vocabulary([*(Category(c, c.upper()) for c in "abcd"), Category("e", "E", deprecated=True)])
names = st.lists(st.sampled_from("abcdef"), unique=True).map(tuple)
reviews = st.builds(
    Review, st.dictionaries(st.sampled_from("abcdef"), st.booleans()), st.none() | st.booleans()
)


def entry(categories=(), proposed=()):
    proposal = tuple(MachineCategory(category, "", 0.5) for category in proposed)
    return Entry(Record("1", "Title", categories=categories), Annotation(seen_by="m", proposed=proposal))


@given(names, names, reviews, names)
def test_what_holds_for_every_record(from_source, proposed, review, blocked):
    rules = Rules(VOCABULARY, frozenset(blocked))
    settled = settle(entry(from_source, proposed), review, rules)
    record = settled.record
    accepted = {category for category, verdict in review.verdicts.items() if verdict}
    rejected = set(review.verdicts) - accepted
    machine = {category.id for category in record.machine_categories}

    assert set(record.categories) == (set(from_source) | accepted) - rejected
    assert settled.annotation.training == bool(set(from_source) - rejected or (review.done and accepted))
    if settled.annotation.training:
        assert not machine
        assert not record.needs_review
    else:
        assert machine == set(proposed) - {"e", "f"} - set(blocked) - set(review.verdicts)
    assert settle(settled, review, rules) is settled


@given(names, names, reviews, names)
def test_taking_back_decisions_and_blocks_restores_the_record(from_source, proposed, review, blocked):
    start = settle(entry(from_source, proposed), None, Rules(VOCABULARY))
    decided = settle(start, review, Rules(VOCABULARY, frozenset(blocked)))
    assert settle(decided, None, Rules(VOCABULARY)).record == start.record


def test_a_record_needs_review_once_its_last_machine_category_is_gone():
    assert not settle(entry(proposed=("a",)), None, Rules(VOCABULARY)).record.needs_review
    assert settle(entry(proposed=("a",)), Review({"a": False}), Rules(VOCABULARY)).record.needs_review
    assert not settle(
        entry(proposed=("a",)), Review({"a": False}, True), Rules(VOCABULARY)
    ).record.needs_review
