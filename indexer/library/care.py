"""The part of `Library` that looks after it: status, backup, restore and delete."""

from pathlib import Path
from typing import IO, TYPE_CHECKING

from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from indexer.care import BackupReport, LibraryStatus
    from indexer.loads import Confirm


class Care(LibraryBase):
    def exists(self) -> bool:
        return self._store.exists()

    def status(self) -> "LibraryStatus":
        """Counts of records and categories, and the live model."""
        from indexer.workflows.status import status

        return status(self._store)

    def backup(self, file: str | Path | IO[bytes]) -> "BackupReport":
        """Write the records, decisions, vocabulary and settings to one file that any engine can take."""
        from indexer.workflows.backup import backup, backup_to_path

        if isinstance(file, str | Path):
            return backup_to_path(self._store, Path(file).expanduser(), self._reporter)
        return backup(self._store, file, self._reporter)

    def restore(
        self,
        file: str | Path | IO[bytes],
        *,
        confirm: "Confirm" = False,
        train: bool = True,
        shards: int | None = None,
        replicas: int | None = None,
    ) -> "BackupReport":
        """Rebuild the library from a backup, which may have been made under another name.

        Replacing a library that exists needs `confirm`: True, or a function that is given the question.
        A backup holds no model, so one is trained if the library had one, unless `train` is false.
        """
        from indexer.loads import LoadOptions
        from indexer.workflows.backup import restore_file

        options = LoadOptions(shards=shards, replicas=replicas, confirm=confirm)
        return restore_file(self._store, file, options, train, self._reporter)

    def delete(self, confirm: "Confirm" = True) -> None:
        """Delete the library's indexes and cache. An attached index and its documents stay."""
        from indexer.workflows.delete import delete

        delete(self._store, confirm)
