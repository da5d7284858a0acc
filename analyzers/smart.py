"""The term weightings of Salton's SMART system, each named by three letters."""

import numpy as np

from analyzers.sparse import Array, Matrix, divide_rows, reduce_rows, unit_rows, with_values


def smart_idf(holders: Array, documents: int) -> Array:
    """ln(documents / documents that hold the term)."""
    idf: Array = np.log(max(documents, 1) / np.maximum(holders, 1))
    return idf


def smart_weights(counts: Matrix, idf: Array, letters: str) -> Matrix:
    """Weigh (texts, terms) counts.

    The first letter is for a count f: n is f, b is 1, l is 1 + ln f, and a is ½ + ½ f / the text's highest.
    The second is t to multiply by idf, and the third is c to scale each text to length 1; n does neither.
    """
    frequency, rarity, length = tuple(letters)
    values = counts.data
    if frequency == "b":
        values = np.ones_like(values)
    elif frequency == "l":
        values = 1 + np.log(values)
    elif frequency == "a":
        values = 0.5 + 0.5 * divide_rows(counts, reduce_rows(np.maximum, counts, values)).data
    weights = with_values(counts, values * idf[counts.indices] if rarity == "t" else values)
    return unit_rows(weights) if length == "c" else weights
