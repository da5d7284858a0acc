"""The live model's itemsets, as rules that a person can read."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from analyzers.sparse import best_first, places, row_lengths, row_of_entries, take_rows, transposed, where
from indexer.errors import NotFoundError
from indexer.experiments import Rule
from indexer.methods.itemsets import ItemsetsRanker, records_in_both
from indexer.storage.store import Store
from indexer.workflows.model import open_model


def rules(store: Store, category: str, limit: int | None, size: int | None) -> Iterator[Rule]:
    """A category's itemsets, or every category's, the largest category and the highest weight first."""
    state = store.state()
    model = open_model(store, state)
    table, ranker = model.panel.table, cast(ItemsetsRanker, model.panel.rankers["itemsets"])
    columns = np.argsort(-ranker.sizes, kind="stable")
    columns = columns[table.current[columns]]
    if category:
        category_id = store.vocabulary(state).resolve(category)
        if category_id is None:
            raise NotFoundError(f'Library "{store.name}" has no category "{category}". Give its id or label.')
        columns = table.columns([category_id])
    weights = take_rows(transposed(ranker.weights), columns)
    if size is not None:
        lengths = np.arange(1, len(ranker.itemsets) + 1).repeat([len(each) for each in ranker.itemsets])
        weights = where(weights, lengths[weights.indices] == size)
    weights = best_first(weights)
    if limit is not None:
        weights = where(weights, places(weights) < limit)
    ids, labels, words = table.ids.take(columns), table.labels.take(columns), ranker.words.tolist()
    holders, sizes = ranker.holders[weights.indices], ranker.sizes[columns.repeat(row_lengths(weights))]
    counts = np.array([holders, records_in_both(weights.data, holders, sizes), sizes], np.int64).T
    found = zip(row_of_entries(weights), ranker.items_in(weights.indices), weights.data, counts, strict=True)
    return (
        Rule(
            ids[row], labels[row], tuple(words[item] for item in items), float(f"{weight:.4g}"), *own.tolist()
        )
        for row, items, weight, own in found
    )
