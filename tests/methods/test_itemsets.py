"""The itemsets method, on cases small enough to work out on paper and against the slow and obvious way."""

import random
import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from analyzers.sparse import where
from analyzers.texts import Analysis, Text, Texts
from analyzers.vectors import Vectors
from indexer.errors import InputError
from indexer.methods import itemsets
from indexer.methods.apriori import Limits
from indexer.methods.base import Batch, TrainingSet
from indexer.methods.itemsets import Itemsets, fitting_min_records, itemset_weights, records_in_both
from indexer.options import ItemsetOptions

ANALYSIS = Analysis({"en": ("the",)})
TEXTS = ["the comet orbit", "comets orbit", "comet soup", "soup onion", "onion soup comet"]
CATEGORIES = [{0}, {0}, {0, 1}, {1}, {1}]


def batch(texts):
    analyzed = Texts.analyze([Text("", text, "en") for text in texts], ANALYSIS)
    return Batch(Vectors(analyzed, None), np.arange(len(texts)))


def training(texts, categories):
    truth = np.array([[column in own for column in range(3)] for own in categories], np.float32)
    near = csr_array((len(texts), len(texts)))
    return TrainingSet(batch(texts), csr_array(truth.reshape(-1, 3)), near, np.arange(len(texts)) % 2)


def trained(*frequencies, on=None, **options):
    options = ItemsetOptions(frequencies, **{"min_records": 1, **options})
    return Itemsets(options).train(on or training(TEXTS, CATEGORIES))


def scores(ranker, *texts):
    return ranker.rank(batch(texts), [], 10).scores.toarray()


def test_weights_and_factors_by_hand():
    # comet is in 4 records, 3 of them in category 0 and 2 in category 1: 3 / (3 × 2) and 2 / (3 × 3).
    # orbit, and comet + orbit, are in 2 records, both in category 0: 2 / (3 × 1).
    found = scores(trained(0.4, 0.4, weight_factors=(10, 3)), "comet", "orbit of the comet", "the")
    assert found == pytest.approx(np.array([[5, 20 / 9, 0], [5 + 20 / 3 + 2, 20 / 9, 0], [0, 0, 0]]))


def test_alpha_and_beta_keep_the_heaviest():
    assert scores(trained(0.4, 0.4, alpha=1, beta=(0,)), "comet orbit")[0] == pytest.approx([20 / 3, 0, 0])


def test_a_frequency_is_a_share_of_the_records():
    assert [trained(share).frequent for share in (0.4, 0.41, 0.8, 0.81)] == [(4,), (2,), (1,), (0,)]


def test_small_categories_get_no_itemsets():
    uneven = training(TEXTS, [{0}, {0}, {0}, {1}, {1}])
    assert (scores(trained(0.2, min_records=3, on=uneven), "soup onion comet")[0] > 0).tolist() == [1, 0, 0]


@pytest.mark.parametrize(("sizes", "least"), [([40, 12, 3], 10), ([12, 6, 6, 6, 1], 3), ([1, 1], 1), ([], 1)])
def test_the_least_size_is_lower_where_categories_are_small(sizes, least):
    assert fitting_min_records(np.array(sizes), 10) == least


def test_theta_is_a_share_of_the_best_that_is_allowed():
    ranking = trained(0.4).rank(batch(["comet"]), [], 10)  # 5 and 2.22
    assert trained(0.4, theta=0.45).assigned(ranking, ranking.scores).tolist() == [True, False]
    assert trained(0.4, theta=0.44).assigned(ranking, ranking.scores).tolist() == [True, True]
    assert trained(0.4).assigned(ranking, where(ranking.scores, ranking.scores.indices != 0)).tolist() == [
        True
    ]


def test_nothing_is_learnt_of_a_hidden_fold():
    hidden = trained(0.2, 0.2, on=training(TEXTS, CATEGORIES).without(1))
    absent = trained(0.2, 0.2, on=training(TEXTS[::2], CATEGORIES[::2]))
    assert scores(hidden, *TEXTS) == pytest.approx(scores(absent, *TEXTS))


def test_reasons_are_the_itemsets_that_added_most_as_the_record_spells_them():
    ranker, asked = trained(0.4, 0.4), batch(["soup", "the comets orbit"])
    spellings = dict(zip(asked.vectors.texts.tokens[1:].tolist(), ["The", "COMETS", "Orbit"], strict=True))
    reasons = ranker.explain(asked, ranker.rank(asked, [], 10), 1, np.array([0, 1, 2, 99]), spellings)
    assert [each.itemsets for each in reasons] == [
        (("Orbit",), ("COMETS",), ("Orbit", "COMETS")),
        (("COMETS",),),
        (),
        (),
    ]


WORDS = st.sets(st.sampled_from(["ant", "bee", "cat", "dog", "elk"]))


@given(st.lists(st.tuples(WORDS, st.sets(st.integers(0, 2))), max_size=12), WORDS)
def test_scores_match_the_paper_s_sum(records, asked):
    expected, factors = np.zeros(3), (4, 2, 7)
    for size, factor in enumerate(factors, 1):
        for itemset in map(set, combinations(asked, size)):
            holders = [own for words, own in records if itemset <= words]
            for category in range(3):
                both = sum(category in own for own in holders)
                members = sum(category in own for _, own in records)
                if both and len(holders) >= len(records) / 4:
                    expected[category] += factor * both / (members * (1 + len(holders) - both))
    on = training([" ".join(sorted(words)) for words, _ in records], [own for _, own in records])
    ranker = trained(0.25, 0.25, 0.25, weight_factors=factors, on=on)
    assert scores(ranker, " ".join(sorted(asked)))[0] == pytest.approx(expected, rel=1e-5)


@given(st.integers(1, 750_000), st.integers(0, 750_000), st.integers(0, 750_000))
def test_a_stored_weight_gives_back_its_count(both, only_itemset, only_category):
    holders, size = np.float32([both + only_itemset]), np.float32([both + only_category])
    assert records_in_both(itemset_weights(np.float32([both]), holders, size), holders, size) == both


def wordy(records, words, length):
    chance, vocabulary = random.Random(0), [f"w{number}" for number in range(words)]
    texts = [" ".join(chance.choices(vocabulary, range(words), k=length)) for _ in range(records)]
    return training(texts, [{number % 3} for number in range(records)])


def test_too_low_a_frequency_is_refused_with_one_that_does(monkeypatch):
    monkeypatch.setattr(itemsets, "OUTER_LIMITS", Limits(20_000, 10**8))
    on = wordy(300, 60, 15)
    with pytest.raises(InputError, match=r"frequency of 0\.5%.*too many itemsets of 2 terms") as refusal:
        trained(0.005, 0.005, 0.005, on=on)
    offered = re.search(r"--min-frequency (\S+)`", str(refusal.value))[1].split(",")
    assert trained(*(float(each[:-1]) / 100 for each in offered), on=on).frequent[1] > 0


@pytest.mark.parametrize(("records", "length"), [(0, 0), (20, 0), (20, 20_000)])
def test_the_defaults_are_never_refused_and_stay_small(records, length):
    on = wordy(records, 8000, length)
    ranker = Itemsets(ItemsetOptions()).train(on)
    assert ranker.frequent[1] < 400_000
    assert bool(ranker.rank(on.batch, [], 10).scores.nnz) == bool(length)


@pytest.mark.parametrize(
    "options",
    [
        {"min_frequencies": (2.1,)},
        {"min_frequencies": (float("nan"),)},
        {"theta": 75},
        {"alpha": -1},
        {"alpha": 2.5},
        {"beta": ()},
        {"weight_factors": (0,)},
        {"weight_factors": (float("inf"),)},
        {"min_records": 0},
    ],
)
def test_impossible_parameters_are_refused(options):
    with pytest.raises(InputError):
        ItemsetOptions(**options)
