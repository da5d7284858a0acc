"""Word strength, from pairs of related records (Yang and Wilbur, 1996, section 2)."""

import numpy as np

from analyzers.kernels import in_parallel, spans
from analyzers.sparse import (
    Array,
    Matrix,
    best_first,
    column_counts,
    entry_keys,
    largest,
    pair_products,
    places,
    row_lengths,
    row_of_entries,
    top_product,
    transposed,
    where,
    with_values,
)

QUERY_TERMS = 30
RECORDS_A_TERM = 1000
_PAIRS_AT_ONCE = 20_000


def postings(vectors: Matrix) -> Matrix:
    """(terms, records): each term's heaviest records. Uncapped, common words make a search quadratic."""
    return largest(transposed(vectors), RECORDS_A_TERM)


def nearest(vectors: Matrix, wanted: int) -> Matrix:
    """(records, records): the cosines of each record's nearest others, best first, with no all-pairs step.

    Candidates come from a record's heaviest terms; their cosines are then computed on all terms.
    """
    found = top_product(largest(vectors, QUERY_TERMS), postings(vectors), wanted + 1)
    found = where(found, found.indices != row_of_entries(found))
    found = best_first(
        with_values(found, pair_products(vectors, vectors, row_of_entries(found), found.indices))
    )
    return where(found, places(found) < wanted)


def related_pairs(near: Matrix, cosine: float | None = None, each: float = 10) -> tuple[Array, Array]:
    """The related records, each pair once: those above a cosine, or else the closest, `each` a record."""
    rows = row_of_entries(near)
    first, second = np.minimum(rows, near.indices), np.maximum(rows, near.indices)
    _, distinct = np.unique(entry_keys(first, second), return_index=True)
    cosines = near.data[distinct]
    if cosine is None:
        chosen = distinct[
            np.argsort(-cosines, kind="stable")[: round(each * np.count_nonzero(row_lengths(near)) / 2)]
        ]
    else:
        chosen = distinct[cosines > cosine]
    return first[chosen], second[chosen]


def pair_counts(terms: Matrix, first: Array, second: Array) -> tuple[Array, Array]:
    """For each term: the ordered pairs that have it in both records, and those that have it in the first."""
    held = with_values(terms, None).sorted_indices()
    in_both = sum(
        in_parallel(
            lambda at: column_counts(held[first[at]].multiply(held[second[at]])),
            spans(len(first), _PAIRS_AT_ONCE),
        )
    )
    partners = np.bincount(np.concatenate([first, second]), minlength=held.shape[0])
    return 2 * np.asarray(in_both), held.T @ partners.astype(np.float64)


def word_strengths(terms: Matrix, first: Array, second: Array) -> Array:
    """s(t) = pairs with t in both records / pairs with t in the first, over both orders of each pair.

    `terms` is (records, terms). A term that is in no related record has strength 0.
    """
    in_both, in_first = pair_counts(terms, first, second)
    strengths: Array = in_both / np.maximum(in_first, 1)
    return strengths
