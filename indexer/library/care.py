"""The care of a library."""

from indexer.library.base import LibraryBase


class Care(LibraryBase):
    def delete(self) -> None:
        """Delete the library from the engine and the cache. An attached index stays."""
        self._store.delete()
