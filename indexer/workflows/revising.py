"""Changes to stored records, with what must follow from them: the neighbours index and the vocabulary."""

from collections.abc import Callable, Collection, Iterable, Sequence

from indexer.batching import batches
from indexer.records import Record
from indexer.storage.entries import Entry
from indexer.storage.records import Revision, Stored
from indexer.storage.store import Store


def teach(store: Store, training: Sequence[Record], gone: Collection[str]) -> None:
    """Tell the live model's neighbours index of records that join, change in or leave training.

    Call it before the records are written: a rerun after a crash skips those that were.
    """
    if (training or gone) and store.state().model:
        from indexer.workflows.neighbours import update_neighbours

        update_neighbours(store, training, gone)


def revise(
    store: Store,
    items: Sequence[Stored],
    change: Callable[[Entry], Entry] | None = None,
    always: bool = False,
) -> list[Revision]:
    """`Records.revise`, keeping the neighbours index in step."""

    def before_writing(revisions: Sequence[Revision]) -> None:
        training, gone = [], []
        for item, after in revisions:
            was, now = item.written, after.annotation
            if not now.training:
                if was is None or was.training or always:
                    gone.append(after.given.id)
            elif (
                always
                or was is None
                or after.given is not item.entry.given
                or (was.training, was.categories, was.fingerprint) != (True, now.categories, now.fingerprint)
            ):
                training.append(after.record)
        teach(store, training, gone)

    return store.records.revise(items, change, always, before_writing) if items else []


def correct(store: Store, items: Iterable[Stored]) -> int:
    """Bring records into line with the vocabulary, blocks and decisions, and count those that change."""
    corrected = sum(len(revise(store, batch)) for batch in batches(items))
    if corrected:
        store.records.refresh()
    return corrected
