"""Put what the model says beside what the catalog holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from indexer.errors import NotTrainedError, StoredDataError
from indexer.options import MOST_SUGGESTIONS, SuggestOptions
from indexer.search import finding
from indexer.search.catalog import Catalog
from indexer.search.results import Candidate, NamedCategory, PublicRecord, ReviewSheet
from indexer.storage.store import Store
from indexer.suggestions import Suggestion
from indexer.workflows.stoplists import strong_words
from indexer.workflows.suggest import suggest


def similar_records(store: Store, record_id: str, limit: int) -> list[PublicRecord]:
    catalog = Catalog(store)
    record = catalog.one(record_id)
    words: Sequence[str] = ()
    with suppress(NotTrainedError, StoredDataError):  # patrons can do without a model
        words = strong_words(store, record)
    return finding.similar(catalog, record, words, limit)


def review_sheet(store: Store, record_id: str, limit: int) -> ReviewSheet:
    """A judged category keeps its place among the suggestions, so that the verdict can be taken back."""
    catalog = Catalog(store)
    record = catalog.one(record_id, suppressed=True)
    public = catalog.public(record)
    verdicts: dict[str, Literal["accepted", "rejected"]] = dict.fromkeys(
        record.accepted_categories, "accepted"
    )
    verdicts |= dict.fromkeys(record.rejected_categories, "rejected")
    given = tuple(NamedCategory(*pair) for pair in public.category_labels.items() if pair[0] not in verdicts)

    suggestions: Sequence[Suggestion] = ()
    with suppress(NotTrainedError):
        options = SuggestOptions(limit=min(limit + len(given), MOST_SUGGESTIONS), explain=True)
        [answer] = suggest(store, [replace(record, rejected_categories=())], options)
        suggestions = answer.suggestions
    written = {category.id: category.confidence for category in record.machine_categories}
    candidates = {
        each.id: Candidate(
            catalog.details(each.id), each.confidence, each.assigned or each.id in written, each.reasons
        )
        for each in suggestions
        if each.id in verdicts or each.id not in record.categories
    }
    for category in (*written, *verdicts):
        other = Candidate(catalog.details(category), written.get(category), category in written)
        candidates.setdefault(category, other)
    judged = tuple(replace(each, verdict=verdicts.get(category, "")) for category, each in candidates.items())
    return ReviewSheet(public, given, judged, record.needs_review, record.suppressed)
