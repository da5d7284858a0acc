"""The live model's stoplists, as other parts of the product use them."""

from typing import Any

from analyzers.settings import analysis_settings
from indexer.records import Record
from indexer.storage.store import Store
from indexer.workflows.model import open_model


def live_analysis(store: Store) -> dict[str, Any]:
    """The value for an index's `settings.analysis`. See `analyzers.settings.analyzer_name` for the names."""
    model = open_model(store, store.state())
    return analysis_settings(model.neighbours.stoplists, model.reader.analysis)


def strong_words(store: Store, record: Record) -> list[str]:
    """A record's heaviest words that the stoplist keeps, heaviest first."""
    model = open_model(store, store.state())
    ((words, _),) = model.neighbours.query_words(model.batch([record]).vectors)
    return list(dict.fromkeys(words))
