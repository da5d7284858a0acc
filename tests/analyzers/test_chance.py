"""The strength of a random word, against really dealing words at random."""

from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

from analyzers.chance import chance_levels, random_strengths
from analyzers.strength import pair_counts, word_strengths

RECORDS = 400


@pytest.fixture(scope="module")
def pairs():
    """Related records are near each other in number, and some have many more partners than others."""
    random = np.random.default_rng(0)
    first = (random.random(2500) ** 1.5 * (RECORDS - 20)).astype(int)
    return tuple(np.unique([first, first + random.integers(1, 20, len(first))], axis=1))


def test_the_moments_are_those_of_every_possible_deal():
    first, second = np.array([0, 0, 0, 1, 3]), np.array([1, 2, 3, 2, 4])
    for holders in range(1, 7):
        deals = np.array([np.isin(range(6), each) for each in combinations(range(6), holders)], np.float32)
        in_both, in_first = pair_counts(csr_array(deals.T), first, second)
        mean, deviation = random_strengths(np.array([holders]), 6, first, second)
        assert mean[0] == pytest.approx(in_both.mean() / in_first.mean())
        assert deviation[0] == pytest.approx(np.std(in_both - mean * in_first) / in_first.mean(), abs=1e-6)


@pytest.mark.parametrize("holders", [10, 40, 200])
def test_a_shuffled_corpus_has_the_expected_strengths(pairs, holders):
    terms = np.zeros((RECORDS, 3000), np.float32)
    terms[:holders] = 1
    shuffled = csr_array(np.random.default_rng(1).permuted(terms, axis=0))
    strengths = word_strengths(shuffled, *pairs)
    mean, deviation = random_strengths(np.array([holders]), RECORDS, *pairs)
    assert strengths.mean() == pytest.approx(mean[0], rel=0.05)
    assert strengths.std() == pytest.approx(deviation[0], rel=0.1)
    assert 0.01 < np.mean(strengths > chance_levels(shuffled, *pairs)) < 0.06


def test_a_word_of_related_records_passes_and_a_ubiquitous_or_lone_one_does_not(pairs):
    terms = np.zeros((RECORDS, 3), np.float32)
    terms[100:120, 0] = terms[:, 1] = terms[7, 2] = 1
    terms = csr_array(terms)
    assert (word_strengths(terms, *pairs) > chance_levels(terms, *pairs)).tolist() == [True, False, False]


@pytest.mark.parametrize("records", [0, 1, 3])
def test_no_pairs(records):
    none = np.empty(0, int)
    assert np.isfinite(chance_levels(csr_array(np.ones((records, 2))), none, none)).all()
