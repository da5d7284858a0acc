"""Word strength and the stoplists cut from it."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from analyzers.sparse import unit_rows
from analyzers.stoplists import Stoplist, WordTable, emptied, stopped_words
from analyzers.strength import nearest, related_pairs, word_strengths
from analyzers.texts import Analysis, Text, Texts


def test_strength_on_paper():
    # Records 0-1 and 1-2 are related. The first word is in 0 and 1: in both for (0,1) and (1,0), and in the
    # first for those and (1,2). The last word is only in a record that is related to none.
    terms = csr_array(np.array([[1, 1, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], np.float32))
    assert word_strengths(terms, np.array([0, 1]), np.array([1, 2])) == pytest.approx([2 / 3, 1, 0, 0])


@given(arrays(np.float32, (7, 6), elements=st.sampled_from([0, 0, 1, 3])))
def test_strengths_match_trying_all_pairs(counts):
    vectors = unit_rows(csr_array(counts))
    dense, held = vectors.toarray(), counts > 0
    related = [(x, y) for x, y in combinations(range(7), 2) if dense[x] @ dense[y] > 0.4321]
    pairs = related_pairs(nearest(vectors, 6), cosine=0.4321)
    assert sorted(zip(*pairs, strict=True)) == related
    ordered = related + [(y, x) for x, y in related]
    expected = [
        sum(held[x, t] and held[y, t] for x, y in ordered) / max(sum(held[x, t] for x, _ in ordered), 1)
        for t in range(6)
    ]
    assert word_strengths(csr_array(counts), *pairs) == pytest.approx(expected)


def test_so_many_related_records_each_are_the_closest_pairs():
    vectors = unit_rows(csr_array(np.array([[9, 1], [8, 1], [1, 9], [1, 7]], np.float32)))
    assert sorted(zip(*related_pairs(nearest(vectors, 3), each=1), strict=True)) == [(0, 1), (2, 3)]


@pytest.fixture
def texts():
    bodies = ["the cats chase mice", "a cat", "the mice"]
    return Texts.analyze([Text("", body, "en") for body in bodies], Analysis({"en": ("a", "the")}))


def table_of(texts, strengths):
    by_stem = np.zeros(texts.stems.matrix.shape[1])
    by_stem[texts.word_stem_columns] = [strengths.get(stem, 0) for stem in texts.word_stems]
    return WordTable.of(texts, "en", by_stem, by_stem)


def test_a_cut_stops_every_form_of_a_weak_stem_but_no_protected_word(texts):
    table = table_of(texts, {"cat": 0.1, "chase": 0.05, "mice": 0.11})
    stoplist = Stoplist.cut(table, 0.1, ["a", "the"], protected=["chase"])
    assert stoplist.words == ["a", "the", "cat", "cats"]
    assert (stoplist.unique_cut, stoplist.occurrence_cut) == (4 / 6, 5 / 8)
    assert emptied(texts, stopped_words(texts, {"en": stoplist})).tolist() == [False, True, False]


def test_no_threshold_leaves_the_standard_list(texts):
    assert Stoplist.cut(table_of(texts, {}), None, ["a", "the"]).words == ["a", "the"]
