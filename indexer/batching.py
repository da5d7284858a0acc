"""A stream in batches, so that memory does not grow with it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

BATCH = 1000


def batches(items: Iterable[Item], count: int = BATCH) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, count)):
        yield batch


def sized_batches(
    items: Iterable[Item], count: int, size: int, size_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Batches of at most `count` items and `size` in all. An item that is larger goes alone."""
    batch: list[Item] = []
    filled = 0
    for item in items:
        own = size_of(item)
        if batch and filled + own > size:
            yield batch
            batch, filled = [], 0
        batch.append(item)
        filled += own
        if len(batch) == count:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
