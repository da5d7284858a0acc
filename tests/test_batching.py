from hypothesis import given
from hypothesis import strategies as st

from indexer.batching import sized_batches


def test_a_batch_ends_at_either_limit():
    assert list(sized_batches([1, 1, 1, 4, 9, 2], 2, 5, int)) == [[1, 1], [1, 4], [9], [2]]


@given(st.lists(st.integers(0, 12)), st.integers(1, 5))
def test_batches_keep_every_item_in_order_and_within_the_limits(items, count):
    found = list(sized_batches(items, count, 10, int))
    assert [item for batch in found for item in batch] == items
    assert all(len(batch) == 1 or (1 < len(batch) <= count and sum(batch) <= 10) for batch in found)
