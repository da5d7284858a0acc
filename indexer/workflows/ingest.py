"""Adds, replaces and removes a library's own records."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from indexer.batching import batches
from indexer.errors import InputError
from indexer.formats import ReadOptions
from indexer.loads import IngestReport, LoadOptions, require_consent
from indexer.progress import Advance, Reporter
from indexer.records import Record, Refusal
from indexer.storage.entries import Annotation, Entry, now_ms, settle
from indexer.storage.languages import detected_language, text_of
from indexer.storage.met import MetCategories
from indexer.storage.own import OwnRecords
from indexer.storage.records import TRAINING
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.remove import own_records, withdraw
from indexer.workflows.replacing import Sample, as_given, quite_different, replaced
from indexer.workflows.revising import revise, teach
from indexer.workflows.settings import chosen_language, open_or_create
from indexer.workflows.sources import Source, read_sources
from indexer.workflows.staging import Staging, staged
from indexer.workflows.vocabulary import (
    VocabularySource,
    drop_unused,
    load_vocabulary,
    read_vocabulary,
    settle_records,
    warn_of_unknown,
)

_REFUSALS_KEPT = 1000
_OUTCOMES = 100
_NEW, _CHANGED = "new", "changed"


def ingest(
    store: Store,
    sources: Iterable[Source],
    vocabulary: VocabularySource | None,
    reading: ReadOptions,
    options: LoadOptions,
    reporter: Reporter,
) -> IngestReport:
    """Read everything, compare it with what is stored, ask if need be, and only then write."""
    options = replace(options, language=chosen_language(options.language))
    load = _Load(store, options, reading.source, reporter)
    state = load.state
    chosen_subjects = reading.subjects
    reading = replace(reading, subjects=chosen_subjects or state.subjects)
    # Harvested under another name, or for other subjects, every record of an address is needed again.
    purpose = f"{reading.source} {reading.subjects}"
    harvests = {} if options.full else dict(state.harvests.get(purpose, {}))
    with staged(read_sources(sources, reading, reporter, harvests), load.refuse, reporter) as staging:
        if not staging and not load.exists:
            raise InputError(f'There is no usable record to load, so library "{store.name}" was not created.')
        load.choose_languages(staging)
        new_vocabulary = None
        if vocabulary is not None:
            new_vocabulary = read_vocabulary(store, vocabulary, load.language, "", reporter)
        load.compare(staging, new_vocabulary)
        load.write(staging, new_vocabulary)

    def remembered(now: State) -> State:
        reached = {purpose: {**now.harvests.get(purpose, {}), **harvests}} if harvests else {}
        return replace(now, subjects=chosen_subjects or now.subjects, harvests={**now.harvests, **reached})

    store.update_state(remembered)
    return load.report


class _Load:
    """One run of `ingest`."""

    def __init__(self, store: Store, options: LoadOptions, source: str, reporter: Reporter) -> None:
        self._store, self._options, self._source, self._reporter = store, options, source, reporter
        self.exists = store.exists()
        self.state = store.state() if self.exists else State()
        self.report = IngestReport()
        self._records = own_records(store) if self.exists else OwnRecords(store)
        self._size = 0
        if self.exists:
            self._records.refresh()
            self._size = self._records.count()
        self._vocabulary = store.vocabulary(self.state) if self.exists else Vocabulary()
        self._met = MetCategories(self._vocabulary)
        self._likely: list[str] = []
        self.language = ""
        self._to_write = 0
        self._to_remove: list[str] = []
        self._dropped: set[str] = set()

    def refuse(self, refusal: Refusal) -> None:
        self.report.refused += 1
        if len(self.report.refusals) < _REFUSALS_KEPT:
            self.report.refusals.append(refusal)
        self._reporter.warning(f"Refused: {refusal}")

    def choose_languages(self, staging: Staging) -> None:
        """The library's language is that of its largest load; short texts are taken for a common one."""
        common = staging.languages.common
        of_load = self._options.language or next(iter(common), "")
        self.language = (len(staging) > self._size and of_load) or self.state.language or of_load or "en"
        first = common if staging.languages.size >= 20 else []
        self._likely = list(dict.fromkeys((*first, self.language, *common)))

    def compare(self, staging: Staging, new_vocabulary: Vocabulary | None) -> None:
        """Plan what to write and remove, and raise if that should not be done."""
        loaded = new_vocabulary is not None or self.state.vocabulary_loaded
        vocabulary = new_vocabulary or self._vocabulary
        unknown: Counter[str] = Counter()
        different, matched, named = Sample(), 0, 0
        with self._reporter.task("Comparing", len(staging)) as advance:
            for batch in staging.batches():
                found = (
                    self._records.fetch([record.id for _, record in batch], marc=True) if self._size else []
                )
                stored = {item.entry.given.id: item.entry for item in found}
                changed = []
                for row, record in batch:
                    if (before := stored.get(record.id)) is not None:
                        after = self._replaced(before, record, staging)
                        if after is not before:
                            changed.append(row)
                            if quite_different(before.given, record):
                                different.add(f'"{record.id}"')
                        record = after.given
                    if loaded:
                        named += len(record.categories)
                        labels = record.labels
                        unknown.update(
                            n for n in record.categories if not vocabulary.resolve(n, labels.get(n, ""))
                        )
                    else:
                        self._met.meet(record)
                staging.plan(_CHANGED, changed)
                staging.plan(_NEW, (row for row, record in batch if record.id not in stored))
                matched += len(stored)
                self.report.unchanged += len(stored) - len(changed)
                self._to_write += len(batch) - len(stored) + len(changed)
                advance(len(batch))
        self.report.unknown_categories = dict(unknown.most_common())
        if unknown and unknown.total() == named:
            self._check_vocabulary_fits(vocabulary, new_vocabulary is not None)
        self._check_ids(staging, different, matched)
        self._plan_removals(staging)
        warn_of_unknown(self.report.unknown_categories, vocabulary, self._reporter)

    def write(self, staging: Staging, new_vocabulary: Vocabulary | None) -> None:
        store, report = self._store, self.report
        open_or_create(store, State(language=self.language), self._options)
        state = store.update_state(lambda state: replace(state, language=self.language))
        if new_vocabulary is not None:
            report.vocabulary = load_vocabulary(store, new_vocabulary, self._reporter)
            state = store.state()
        elif not state.vocabulary_loaded:
            state = store.categories.amend(state, self._met.changes)
        with self._reporter.task("Writing", self._to_write) as advance:
            self._add(staging, advance)
            for batch in staging.batches(_CHANGED):
                self._replace([record.id for _, record in batch], staging)
                advance(len(batch))
        report.removed = withdraw(store, self._to_remove, self._dropped)
        self._records.refresh()
        drop_unused(store, self._dropped)
        now = store.state()
        overtaken = (now.categories_index, now.blocked) != (state.categories_index, state.blocked)
        settle_records(store, self._reporter, force=overtaken)

    def _check_vocabulary_fits(self, vocabulary: Vocabulary, is_new: bool) -> None:
        """A load in which no category resolves has the wrong vocabulary, unless stored records fit it."""
        if is_new or not self._size or not self._records.count(TRAINING):
            example = next(iter(vocabulary))
            raise InputError(
                "None of the records' categories is in the vocabulary, so nothing was loaded. They have "
                f'"{next(iter(self.report.unknown_categories))}", and the vocabulary has "{example.id}" '
                f"({example.label}). Give the vocabulary that the records use, or choose their subjects with "
                "--map categories=COLUMN or --subjects."
            )

    def _check_ids(self, staging: Staging, different: Sample, matched: int) -> None:
        """One rewritten record is a correction. Many are another collection with the same numbering."""
        many = different.count >= max(2, matched / 2) or different.count >= max(20, matched / 10)
        if staging.clashes.count or many:
            sample = staging.clashes if staging.clashes.count else different
            situation = (
                f"This load would replace {sample.count:,} records with quite different ones of the same id: "
                f"{sample}. If they are different records, load each file with a --source NAME of its own."
            )
            require_consent(self._options.confirm, situation, "Replace them?")
        elif different.count:
            self._reporter.warning(f"Replaced by a quite different record with the same id: {different}.")
        self.report.duplicates = staging.duplicates.count
        if staging.duplicates.count:
            self._reporter.warning(f"An id comes twice, and its later record is kept: {staging.duplicates}.")

    def _plan_removals(self, staging: Staging) -> None:
        self._to_remove = staging.deletions()
        if not (self._options.full and self._size):
            return
        if self.report.refused:
            self._reporter.warning("Absent records are not removed, since they may be among those refused.")
        elif absent := [
            record_id for record_id in self._records.ids(self._source) if record_id not in staging
        ]:
            examples = Sample()
            for record_id in absent:
                examples.add(f'"{record_id}"')
            situation = (
                f"{len(absent):,} of the library's {self._size:,} records are not in this load: {examples}."
            )
            require_consent(self._options.confirm, situation, "Remove them?")
            self._to_remove += absent

    def _with_language(self, record: Record, stored: Record | None = None) -> Record:
        if record.language:
            return record
        language = self._options.language
        if not language and stored is not None and text_of(record) == text_of(stored):
            language = stored.language
        return replace(record, language=language or detected_language(record, self._likely))

    def _replaced(self, entry: Entry, record: Record, staging: Staging) -> Entry:
        given = as_given(self._with_language(record, entry.given))
        has_categories = record.source in staging.sources_with_categories
        after = replaced(entry, given, has_categories, self._vocabulary, self.state.vocabulary_loaded)
        if self._source and after.loaded_as != self._source:
            return Entry(replace(after.given), after.annotation, self._source)
        return after

    def _new_entries(self, staging: Staging) -> Iterator[Entry]:
        rules = self._records.rules()
        # Microseconds: no load is fast enough for its rows to reach into the next one's time.
        start = time.time_ns() // 1000
        for batch in staging.batches(_NEW):
            reviews = self._store.decisions.reviews([record.id for _, record in batch]) if self.exists else {}
            entries = []
            for row, record in batch:
                annotation = Annotation(arrival=start + row, changed=now_ms())
                entry = Entry(as_given(self._with_language(record)), annotation, self._source)
                entries.append(settle(entry, reviews.get(record.id), rules))
            if self.exists:
                teach(self._store, [entry.record for entry in entries if entry.annotation.training], ())
            yield from entries

    def _add(self, staging: Staging, advance: Advance) -> None:
        for outcomes in batches(self._records.create(self._new_entries(staging)), _OUTCOMES):
            refused = [outcome for outcome in outcomes if outcome.error and outcome.status != 409]
            for outcome in refused:
                record = outcome.action.tag.given
                self.refuse(Refusal(record.source, record.position, f"the engine says: {outcome.reason}"))
            teach(self._store, (), [outcome.action.id for outcome in refused])
            # The id was taken meanwhile, by another load or by an attempt of this one that timed out.
            if taken := [outcome.action.id for outcome in outcomes if outcome.status == 409]:
                self._replace(taken, staging, counted=False)
            self.report.added += len(outcomes) - len(refused)
            advance(len(outcomes))

    def _replace(self, ids: Sequence[str], staging: Staging, counted: bool = True) -> None:
        def change(entry: Entry) -> Entry:
            record = staging.record(entry.given.id)
            return entry if record is None else self._replaced(entry, record, staging)

        for before, after in revise(self._store, self._records.fetch(ids, marc=True), change):
            lost = set(before.entry.annotation.categories).difference(after.annotation.categories)
            self.report.categories_removed += len(lost)
            self._dropped |= lost
        self.report.changed += len(ids) if counted else 0
