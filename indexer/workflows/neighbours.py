"""Keep the live model's neighbours up to date, so that a cataloger's work informs ExpNet at once."""

from collections.abc import Iterable

from indexer.batching import batches
from indexer.records import Record
from indexer.storage.store import Store


def update_neighbours(store: Store, training: Iterable[Record], gone: Iterable[str]) -> None:
    """Tell the live model of records that joined, changed in or left the training set."""
    state = store.state()
    if not state.model:
        return
    from indexer.workflows.model import open_model

    model = open_model(store, state)
    model.neighbours.remove(store.engine, gone)
    for records in batches(training):
        model.neighbours.remove(store.engine, (record.id for record in records if not record.categories))
        categorized = [record for record in records if record.categories]
        model.neighbours.add(store.engine, categorized, model.batch(categorized))
    store.engine.refresh(model.neighbours.index)


def catch_up(store: Store) -> None:
    """Tell the live model of all that has changed since its training began."""
    from indexer.workflows.model import open_model

    state = store.state()
    trained = set(open_model(store, state).trained_ids.tolist())
    joined, gone = store.records.training_changed_since(store.models.manifest(state.model)["mark"], trained)
    if joined or gone:
        update_neighbours(store, joined, gone)
