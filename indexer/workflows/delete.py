"""Deletes a library, after saying what would be lost."""

from contextlib import suppress

from indexer.errors import CatalogistError
from indexer.loads import Confirm, require_consent
from indexer.storage.store import Store


def delete(store: Store, confirm: Confirm) -> None:
    """Also clears what an interrupted load or deletion left, and a library that this release cannot read."""
    if not store.engine.indexes(store.index()):
        store.state()  # raises the error for an unknown library
    if confirm is not True:
        require_consent(confirm, f'Deleting library "{store.name}" {_loss(store)}.', "Delete it?")
    store.delete()


def _loss(store: Store) -> str:
    with suppress(CatalogistError):
        if attachment := store.state().attachment:
            return f'loses its decisions and models; the index "{attachment.index}" stays'
        return f"loses its {store.records.count():,} records, with their decisions and models"
    return "loses all that it holds"
