"""Loads a vocabulary, and corrects the stored records for it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from indexer import formats
from indexer.batching import batches
from indexer.errors import InputError, NotFoundError
from indexer.loads import VocabularyReport
from indexer.progress import Reporter
from indexer.storage.layout import ANNOTATION
from indexer.storage.records import Stored
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.vocabulary import Category, Vocabulary
from indexer.workflows.replacing import Sample
from indexer.workflows.revising import correct
from indexer.workflows.settings import chosen_language

VocabularySource = str | Path | Iterable[Category]

_ID_FIELDS = ("categories", "accepted_categories", "rejected_categories")


def read_vocabulary(
    store: Store, source: VocabularySource, language: str, encoding: str, reporter: Reporter
) -> Vocabulary:
    """The categories of a file, or those given, as the library's next version."""
    if isinstance(source, str | Path):
        source = formats.read_vocabulary(source, language=language, encoding=encoding, reporter=reporter)
    vocabulary = Vocabulary(source)
    if not vocabulary:
        raise InputError("The vocabulary has no categories. Give a file with at least one.")
    return vocabulary.following(store.vocabulary()) if store.exists() else vocabulary


def update_vocabulary(
    store: Store, source: VocabularySource, language: str, encoding: str, reporter: Reporter
) -> VocabularyReport:
    """Read a vocabulary and load it, creating the library if need be."""
    language = chosen_language(language) or (store.state().language if store.exists() else "")
    vocabulary = read_vocabulary(store, source, language, encoding, reporter)
    store.create(State(language=language))
    report = load_vocabulary(store, vocabulary, reporter)
    warn_of_unknown(report.unknown_categories, vocabulary, reporter)
    return report


def load_vocabulary(store: Store, vocabulary: Vocabulary, reporter: Reporter) -> VocabularyReport:
    """Make this the library's vocabulary. Records keep their source's names, so nothing is lost."""
    before = store.vocabulary()
    with reporter.task("Storing the vocabulary"):
        store.categories.replace(vocabulary)
    corrected, unknown = settle_records(store, reporter)
    return VocabularyReport(
        categories=len(vocabulary),
        added=sum(category.id not in before for category in vocabulary),
        changed=sum(category.id in before and before[category.id] != category for category in vocabulary),
        removed=sum(category.id not in vocabulary for category in before),
        deprecated=sum(category.deprecated for category in vocabulary),
        records_corrected=corrected,
        unknown_categories=unknown,
    )


def settle_records(store: Store, reporter: Reporter, force: bool = False) -> tuple[int, dict[str, int]]:
    """Correct all records if the vocabulary has changed since that was last finished.

    Returns how many changed, and the names in them that the vocabulary lacks.
    """
    state, records = store.state(), store.records
    if not (state.unsettled or force):
        return 0, {}
    vocabulary = store.vocabulary(state)
    unknown: Counter[str] = Counter()
    corrected = 0
    records.refresh()
    fields = (*_ID_FIELDS, "proposed.id")
    concerned = {"bool": {"should": [{"exists": {"field": f"{ANNOTATION}.{name}"}} for name in fields]}}

    def counted(items: Iterable[Stored]) -> Iterator[Stored]:
        for item in items:
            given = item.entry.given
            unknown.update(n for n in given.categories if not vocabulary.resolve(n, given.labels.get(n, "")))
            advance(1)
            yield item

    if total := records.count(concerned):
        with reporter.task("Correcting records", total) as advance:
            corrected = correct(store, counted(records.find(concerned)))
    store.update_state(lambda now: replace(now, unsettled="") if now.unsettled == state.unsettled else now)
    return corrected, dict(unknown.most_common())


def warn_of_unknown(unknown: Mapping[str, int], vocabulary: Vocabulary, reporter: Reporter) -> None:
    if not unknown:
        return
    names = Sample()
    for name, count in unknown.items():
        fitting = len(vocabulary.named(name))
        names.add(f'"{name}" ({count:,}' + (f", fits {fitting} categories)" if fitting else ")"))
    reporter.warning(
        f"Categories that are not in the vocabulary: {names.count:,}, given {sum(unknown.values()):,} times: "
        f"{names}. They stay on their records but are not learnt. Correct the records, or load a vocabulary "
        "that has them."
    )


def drop_unused(store: Store, candidates: Collection[str]) -> None:
    """Without a vocabulary file, a category lasts only while some record has it."""
    state = store.state()
    if state.vocabulary_loaded or not candidates:
        return
    unused = set(candidates)
    for ids in batches(candidates, 5000):
        used = {
            name: {"terms": {"field": f"{ANNOTATION}.{name}", "include": ids, "size": len(ids)}}
            for name in _ID_FIELDS
        }
        for found in store.engine.search(store.records.index, {"size": 0, "aggs": used})[
            "aggregations"
        ].values():
            unused.difference_update(bucket["key"] for bucket in found["buckets"])
    store.categories.amend(state, (), unused)
    for ids in batches(unused):
        correct_proposals(store, ids)


def correct_proposals(store: Store, category_ids: Collection[str]) -> int:
    """Correct the records to which a model has given any of these categories."""
    store.records.refresh()
    return correct(store, store.records.find({"terms": {f"{ANNOTATION}.proposed.id": list(category_ids)}}))


def category_id(store: Store, vocabulary: Vocabulary, name: str) -> str:
    """The id of the category that a user names by id, URI, notation or label."""
    if found := vocabulary.resolve(name):
        return found
    if fitting := vocabulary.named(name):
        ids = Sample()
        for category in fitting:
            ids.add(category.id)
        raise InputError(f'"{name}" is the name of several categories: {ids}. Give the id of one.')
    raise NotFoundError(
        f'Library "{store.name}" has no category "{name}". '
        "Check the spelling, or load a vocabulary that has it."
    )
