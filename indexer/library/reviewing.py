"""The part of `Library` that catalogers use."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from indexer.errors import InputError
from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from indexer.decisions import AcceptanceReport, Decision
    from indexer.records import Record
    from indexer.vocabulary import Category

_LONGEST_QUEUE = 10_000


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


class Reviewing(LibraryBase):
    def review(
        self,
        record_id: str,
        accept: str | Sequence[str] = (),
        reject: str | Sequence[str] = (),
        *,
        done: bool | None = None,
        undo: bool = False,
        withdraw: str | Sequence[str] = (),
        by: str = "",
    ) -> "Record":
        """Accept and reject categories, named by id, URI, notation or label, and return the record.

        A record joins training when its review is done. Accepting marks it so, unless `done` is False;
        `done=False` with nothing to accept reopens it. `undo` takes back the last call by the cataloger `by`,
        or by anyone if that is empty. `withdraw` takes back all decisions on some categories.
        """
        from indexer.workflows import review

        if not (undo or withdraw):
            return review.review(self._store, record_id, _several(accept), _several(reject), done, by)
        if accept or reject or done is not None:
            raise InputError("Take decisions back and make new ones in two separate steps.")
        return review.undo(self._store, record_id, _several(withdraw), by)

    def review_queue(self, limit: int = 20, skip: Collection[str] = ()) -> "list[Record]":
        """The records that need review, first those where a cataloger will find most right suggestions."""
        if not 0 <= limit <= _LONGEST_QUEUE:
            raise InputError(
                f"The queue is read up to {_LONGEST_QUEUE:,} records at a time. Give a lower limit."
            )
        return self._store.records.review_queue(limit, skip)

    def decisions(self, record_id: str) -> "list[Decision]":
        """Who decided what on a record, oldest first."""
        from indexer.workflows.review import history

        self._store.state()
        return history(self._store, record_id)

    def acceptance(self) -> "AcceptanceReport":
        """How often catalogers have accepted categories, in all and for each."""
        self._store.state()
        return self._store.decisions.acceptance()

    def block(self, *categories: str) -> int:
        """Bar categories from all suggestions. Returns how many stored records lost one."""
        from indexer.workflows.review import block

        return block(self._store, categories)

    def unblock(self, *categories: str) -> int:
        """Lift blocks. Returns how many stored records got a category back."""
        from indexer.workflows.review import unblock

        return unblock(self._store, categories)

    def blocked(self) -> "list[Category]":
        """The blocked categories."""
        from indexer.vocabulary import Category

        state = self._store.state()
        vocabulary = self._store.vocabulary(state)
        return [vocabulary.get(name) or Category(name, name) for name in state.blocked]
