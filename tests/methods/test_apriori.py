"""Apriori against counting every subset."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from indexer.methods import apriori
from indexer.methods.apriori import Limits, frequent_itemsets

ROOMY = Limits(10**9, 10**12)


def mine(baskets, leasts, limits=ROOMY):
    """For each size, the records that hold each frequent itemset; and the leasts that were used."""
    terms = np.zeros((len(baskets), 300), np.float32)
    for row, basket in enumerate(baskets):
        terms[row, list(basket)] = 3
    numbers, levels = frequent_itemsets(csr_array(terms), leasts, limits)
    term = {number: column for column, number in enumerate(numbers.tolist())}
    found = [
        {
            frozenset(term[item] for item in itemset): set(np.flatnonzero(held).tolist())
            for itemset, held in zip(level.itemsets.tolist(), level.held.toarray().T, strict=True)
        }
        for level in levels
    ]
    return found, [level.least for level in levels]


def slow(baskets, leasts):
    levels = [{frozenset(): None}]
    for size, least in enumerate(leasts, 1):
        counts = Counter(frozenset(each) for basket in baskets for each in combinations(basket, size))
        levels.append(
            {
                itemset: {row for row, basket in enumerate(baskets) if itemset <= basket}
                for itemset, count in counts.items()
                if count >= least and all(itemset - {item} in levels[-1] for item in itemset)
            }
        )
    return levels[1:]


def random_baskets(count, terms, size):
    random = np.random.default_rng(0)
    return [set(random.choice(terms, size, replace=False).tolist()) for _ in range(count)]


def test_four_baskets_by_hand():
    (singles, pairs, triples), _ = mine([{1, 3, 4}, {2, 3, 5}, {1, 2, 3, 5}, {2, 5}], [2, 2, 2])
    assert set(singles) == set(map(frozenset, [{1}, {2}, {3}, {5}]))
    assert set(pairs) == set(map(frozenset, [{1, 3}, {2, 3}, {2, 5}, {3, 5}]))
    assert triples == {frozenset({2, 3, 5}): {1, 2}}


def test_a_candidate_with_an_infrequent_subset_is_pruned():
    # 1 is the rarest, so {1, 2} and {1, 3} join. {2, 3} is in one record only.
    baskets = [{1, 2, 3}, {1, 2}, {1, 3}, {2}, {2}, {3}, {3}]
    (_, pairs, triples), _ = mine(baskets, [1, 2, 1])
    assert len(pairs) == 2
    assert not triples


@given(st.lists(st.sets(st.integers(0, 7)), max_size=14), st.lists(st.integers(1, 4), min_size=1, max_size=6))
def test_any_baskets_and_frequencies(baskets, leasts):
    assert mine(baskets, leasts) == (slow(baskets, leasts), leasts)


def test_many_items_in_many_blocks(monkeypatch):
    monkeypatch.setattr(apriori, "_STEPS_AT_ONCE", 500)
    baskets = random_baskets(120, 300, 14)
    assert mine(baskets, [1, 2, 1])[0] == slow(baskets, [1, 2, 1])


@pytest.mark.parametrize("limits", [Limits(3000, 10**9), Limits(10**9, 8000)])
def test_limits_raise_the_frequencies_to_ones_that_then_hold(limits):
    baskets = [basket | {term % 7 for term in basket} for basket in random_baskets(150, 40, 7)]
    found, raised = mine(baskets, [1, 1, 1], limits)
    assert raised[0] == 1 < raised[1]
    assert found[1]
    assert found == slow(baskets, raised)
    assert mine(baskets, raised, limits) == (found, raised)
