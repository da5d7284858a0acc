"""Wilbur and Sirotkin's test (1992): is a word stronger than a random word of the same frequency?"""

from typing import Final

import numpy as np

from analyzers.sparse import Array, Matrix, column_counts

CHANCE: Final = "chance"
"""Stands for this test where a threshold on strength could be given."""
DEVIATIONS = 2


def random_strengths(holders: Array, records: int, first: Array, second: Array) -> tuple[Array, Array]:
    """The mean and standard deviation of the strength of a word that is dealt to `holders` records at random.

    Strength is X / Y: the ordered related pairs with the word in both records, over those with it in the
    first. The mean is E[X] / E[Y] = (holders − 1) / (records − 1), and the deviation is that of
    X − mean × Y, over E[Y]. The moments are exact; the step to the ratio is the usual first-order one.
    """
    # The chances that 1, 2, 3 and 4 given records all hold the word.
    p1, p2, p3, p4 = np.cumprod([np.maximum(holders - k, 0) / max(records - k, 1) for k in range(4)], axis=0)
    pairs = 2.0 * len(first)
    squares = np.square(np.bincount(np.concatenate([first, second])), dtype=np.float64).sum()
    touching = 4 * (squares - pairs)  # the ways for two ordered pairs to share exactly one record
    xx = 2 * pairs * p2 + touching * p3 + (pairs**2 - 2 * pairs - touching) * p4
    xy = 2 * squares * p2 + (pairs**2 - 2 * squares) * p3
    yy = squares * p1 + (pairs**2 - squares) * p2
    mean = np.maximum(holders - 1, 0) / max(records - 1, 1)
    variance = np.maximum(xx - 2 * mean * xy + mean**2 * yy, 0)
    return mean, np.sqrt(variance) / np.maximum(pairs * p1, 1e-12)


def chance_levels(terms: Matrix, first: Array, second: Array) -> Array:
    """The strength that each term must exceed: two standard deviations above a random word's.

    `terms` is (records, terms), with every record that could have been in a pair.
    """
    mean, deviation = random_strengths(column_counts(terms), terms.shape[0], first, second)
    levels: Array = mean + DEVIATIONS * deviation
    return levels
