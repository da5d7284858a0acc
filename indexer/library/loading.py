"""The part of `Library` that loads records and vocabularies, and writes categories."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from indexer.formats.options import ReadOptions
    from indexer.loads import CategorizeReport, Confirm, IngestReport, VocabularyReport
    from indexer.records import Record
    from indexer.vocabulary import Vocabulary
    from indexer.workflows.sources import Source
    from indexer.workflows.vocabulary import VocabularySource


class Loading(LibraryBase):
    def ingest(
        self,
        *sources: "Source",
        vocabulary: "VocabularySource | None" = None,
        language: str = "",
        reading: "ReadOptions | None" = None,
        full: bool = False,
        shards: int | None = None,
        replicas: int | None = None,
        confirm: "Confirm" = False,
    ) -> "IngestReport":
        """Add or replace records by id, creating the library if need be.

        A source is a file, a folder, an OAI-PMH address, a `Record`, a mapping in the JSON form, or an
        iterable of those. `full` also removes the records that the load lacks. That, and replacing many
        records with quite different ones, needs `confirm`: True, or a function that is given the question.
        """
        from indexer.formats.options import ReadOptions
        from indexer.loads import LoadOptions
        from indexer.workflows.ingest import ingest

        options = LoadOptions(language, full, shards, replicas, confirm)
        return ingest(self._store, sources, vocabulary, reading or ReadOptions(), options, self._reporter)

    def learn(self, records: "Iterable[Record | Mapping[str, Any]]") -> "IngestReport":
        """Add categorized records to a library that exists. They inform ExpNet at once."""
        self._store.state()
        return self.ingest(records)

    def remove(self, *record_ids: str) -> int:
        """Withdraw records, and count them. If one is unknown, none is removed."""
        from indexer.workflows.remove import remove

        return remove(self._store, record_ids)

    def load_vocabulary(
        self, source: "VocabularySource", language: str = "", encoding: str = ""
    ) -> "VocabularyReport":
        """Load or update the categories, from a file or `Category` objects. `language` picks labels."""
        from indexer.workflows.vocabulary import update_vocabulary

        return update_vocabulary(self._store, source, language, encoding, self._reporter)

    def vocabulary(self) -> "Vocabulary":
        """The library's categories."""
        return self._store.vocabulary()

    def categorize(self, method: str = "fusion", slice: tuple[int, int] | None = None) -> "CategorizeReport":
        """Write category fields to the records that people have not categorized and the model has not seen.

        With `slice=(i, n)`, do only part i of n, counted from 1, so that n workers can share the work.
        """
        from indexer.workflows.categorize import categorize

        return categorize(self._store, method, slice, self._reporter)
