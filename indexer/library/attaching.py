"""The part of `Library` that plugs into an index which someone else fills."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from indexer.errors import InputError
from indexer.library.base import LibraryBase

if TYPE_CHECKING:
    from threading import Event

    from indexer.loads import AttachReport, CategorizeReport, Confirm, PushReport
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

    def push_stoplist(self, index: str = "", template: str = "", confirm: "Confirm" = False) -> "PushReport":
        """Install the live model's analyzers in an index, by default the attached one, or in a template.

        An open index must be closed for a moment. That needs `confirm`: True, or a function that is given
        the question.
        """
        from indexer.workflows.pushing import push_to_index, push_to_template
        from indexer.workflows.stoplists import live_analysis

        if index and template:
            raise InputError("Name an index or a template, not both.")
        analysis = live_analysis(self._store)
        if template:
            return push_to_template(self._store, analysis, template)
        return push_to_index(self._store, analysis, index, confirm)
