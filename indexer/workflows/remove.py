"""Withdraws records. Decisions on them are kept, and hold again if a record returns."""

from collections.abc import Iterable, Sequence

from indexer.batching import batches
from indexer.errors import ConflictError, NotFoundError
from indexer.storage.own import OwnRecords
from indexer.storage.store import Store
from indexer.workflows.revising import teach
from indexer.workflows.vocabulary import drop_unused


def own_records(store: Store) -> OwnRecords:
    """The library's records, if it may add and remove them."""
    records = store.records
    if not isinstance(records, OwnRecords):
        raise ConflictError(
            f'Library "{store.name}" is attached to the index "{records.index}", whose owner adds and '
            "removes its records. Change them there, or load them into a library of another name."
        )
    return records


def no_such_record(store: Store, record_id: str) -> NotFoundError:
    return NotFoundError(
        f'Library "{store.name}" has no record "{record_id}". Find its id with `catalogist search`.'
    )


def withdraw(store: Store, ids: Iterable[str], their_categories: set[str]) -> int:
    """Remove and count those of the records that exist, and add their categories to the set."""
    records, removed = own_records(store), 0
    for batch in batches(ids):
        entries = [item.entry for item in records.fetch(batch)]
        teach(store, (), [entry.given.id for entry in entries if entry.annotation.training])
        records.remove(entry.given.id for entry in entries)
        their_categories.update(category for entry in entries for category in entry.annotation.categories)
        removed += len(entries)
    return removed


def remove(store: Store, ids: Sequence[str]) -> int:
    """Remove all of the records, or none if one is unknown."""
    records = own_records(store)
    for batch in batches(ids):
        if missing := set(batch).difference(records.get(batch)):
            raise no_such_record(store, min(missing))
    categories: set[str] = set()
    removed = withdraw(store, dict.fromkeys(ids), categories)
    records.refresh()
    drop_unused(store, categories)
    return removed
