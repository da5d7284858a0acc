"""Writes a library's records, with their categories, to a file."""

import gzip
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO, cast

from indexer.formats import dspace
from indexer.formats.files import whole_file
from indexer.formats.writing import Writer, output_format
from indexer.progress import Reporter
from indexer.records import Record, Refusal
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary

_MARC = ("marc", "marcxml")
_PROGRESS_STEP = 500


@dataclass(frozen=True, slots=True)
class ExportReport:
    """What an export wrote."""

    format: str
    written: int
    refusals: tuple[Refusal, ...]
    """The records that were left out, because the format has no room for them."""


def export(
    store: Store, output: str | Path | IO[bytes], chosen: str, since: datetime | None, reporter: Reporter
) -> ExportReport:
    path = output if isinstance(output, str | Path) else None
    name = output_format(chosen, path)
    state = store.state()
    vocabulary = store.vocabulary(state)
    writer = Writer(store.name, vocabulary)
    with ExitStack() as stack:
        file = stack.enter_context(whole_file(output)) if isinstance(output, str | Path) else output
        if str(path).lower().endswith(".gz"):
            file = cast("IO[bytes]", stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        records = _records(store, since, name in (*_MARC, "jsonl", "json"), reporter)
        if name in _MARC:
            from indexer.formats.marc.enriching import Enricher

            enricher = Enricher(store.name, state.subjects, vocabulary)
            with reporter.task("Finding how catalogers write the headings"):
                enricher.learn(store.records.scan(marc=True, in_order=True), _added_categories(store, since))
            writer.write_marc(records, name, file, enricher)
        else:
            writer.write(_checked_for_dspace(records, reporter) if name == "dspace" else records, name, file)
    for refusal in writer.refusals:
        reporter.warning(f"Left out: {refusal}")
    return ExportReport(name, writer.written, tuple(writer.refusals))


def _records(store: Store, since: datetime | None, marc: bool, reporter: Reporter) -> Iterator[Record]:
    """The records in order of arrival, with the vocabulary's labels for their categories."""
    vocabulary = store.vocabulary()
    with reporter.task("Exporting", None if since else store.records.count()) as advance:
        for number, record in enumerate(store.records.scan(marc=marc, since=since, in_order=True), 1):
            yield _labelled(record, vocabulary)
            if number % _PROGRESS_STEP == 0:
                advance(_PROGRESS_STEP)


def _labelled(record: Record, vocabulary: Vocabulary) -> Record:
    labels = {
        name: vocabulary[name].label if name in vocabulary else record.labels.get(name, name)
        for name in record.categories
    }
    # A label that repeats its id matters only in MARC, where it marks a heading of one thesaurus.
    telling = {name: label for name, label in labels.items() if label != name or record.labels}
    aliases = {name: alias for name, alias in record.aliases.items() if name in labels}
    return replace(record, labels=telling, aliases=aliases)


def _added_categories(store: Store, since: datetime | None) -> set[str]:
    return {
        category
        for record in store.records.scan(since=since)
        for category in (*record.accepted_categories, *(given.id for given in record.machine_categories))
    }


def _checked_for_dspace(records: Iterator[Record], reporter: Reporter) -> Iterator[Record]:
    others = 0
    for record in records:
        others += not dspace.is_batch(list(record.extra))
        yield record
    if others:
        reporter.warning(
            f"{others:,} records did not come from a DSpace batch file. DSpace takes their ids for those of "
            f"its items: to add them as new ones, put {dspace.NEW_ITEM} for the id and name a collection."
        )
