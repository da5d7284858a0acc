"""The reasons for suggestions, gathered from the methods' own workings."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from itertools import pairwise

from analyzers.sparse import Matrix
from indexer.methods.base import Batch
from indexer.ranking import Ranking
from indexer.records import Record
from indexer.storage.store import Store
from indexer.suggestions import Reasons
from indexer.workflows.model import Model

_TITLE_LENGTH = 100


def _merged(parts: Sequence[Reasons]) -> Reasons:
    return Reasons(
        **{f.name: value for part in parts for f in fields(part) if (value := getattr(part, f.name))}
    )


def reasons(
    store: Store,
    model: Model,
    records: Sequence[Record],
    batch: Batch,
    rankings: Mapping[str, Ranking],
    shown: Matrix,
) -> list[Reasons]:
    """For each entry of a (records, categories) matrix. Suppressed records are not named as similar."""
    found: list[Reasons] = []
    for row, (start, end) in enumerate(pairwise(shown.indptr)):
        if start < end:
            spellings, columns = (
                model.reader.spellings(records[row], batch.vectors.texts, row),
                shown.indices[start:end],
            )
            by_method = (
                model.panel.rankers[name].explain(batch, ranking, row, columns, spellings)
                for name, ranking in rankings.items()
            )
            found += map(_merged, zip(*by_method, strict=True))
    similar = store.records.get({each.id for own in found for each in own.similar_records})
    titles = {
        key: each.title or each.abstract[:_TITLE_LENGTH]
        for key, each in similar.items()
        if not each.suppressed
    }
    return [
        replace(
            own,
            similar_records=tuple(
                replace(r, title=titles[r.id]) for r in own.similar_records if r.id in titles
            ),
        )
        for own in found
    ]
