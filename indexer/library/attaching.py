"""The part of `Library` that plugs into an index which someone else fills."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from threading import Event

    from indexer.loads import AttachReport, CategorizeReport
    from indexer.workflows.vocabulary import VocabularySource


class Attaching(LibraryBase):
    def attach(
        self,
        index: str,
        mapping: Mapping[str, str | Sequence[str]] | None = None,
        *,
        vocabulary: "VocabularySource | None" = None,
        language: str = "",
        shards: int | None = None,
        replicas: int | None = None,
    ) -> "AttachReport":
        """Take this library's records from an existing index or alias.

        `mapping` gives the path of each field, as in `{"title": "meta.name", "categories": "subjects.id"}`.
        Without it, the index's fields that are named as a record's are taken.
        """
        from indexer.loads import LoadOptions
        from indexer.workflows.attach import attach

        options = LoadOptions(language, shards=shards, replicas=replicas)
        return attach(self._store, index, mapping or {}, vocabulary, options, self._reporter)

    def watch(
        self,
        method: str = "fusion",
        interval: float = 1,
        retrain_after: int | None = None,
        stop: "Event | None" = None,
    ) -> "Iterator[CategorizeReport]":
        """Categorize what is new or changed every `interval` seconds, and yield each round that had work.

        With `retrain_after`, train again whenever so many more records have been reviewed.
        """
        from threading import Event

        from indexer.workflows.watch import watch

        return watch(self._store, method, interval, retrain_after, stop or Event(), self._reporter)
