"""Writes a library to one file, and rebuilds it from that file."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec

from indexer.batching import batches
from indexer.care import BackupReport
from indexer.errors import CatalogistError, ConflictError, InputError
from indexer.formats.files import whole_file
from indexer.loads import LoadOptions, require_consent
from indexer.progress import Reporter
from indexer.storage.archive import (
    Archive,
    CategoryLine,
    DecisionsLine,
    Header,
    Line,
    RecordLine,
    is_archive,
    write_archive,
)
from indexer.storage.entries import Entry, settle
from indexer.storage.own import OwnRecords
from indexer.storage.owner import foreign_indexes
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.attach import attach


def backup_to_path(store: Store, path: Path, reporter: Reporter) -> BackupReport:
    """An earlier backup at the path is replaced once the new one is whole and on the disk."""
    store.state()
    if path.is_file() and path.stat().st_size and not is_archive(path):
        raise ConflictError(f"{path} exists and is not a backup, so it was left alone. Name another file.")
    with whole_file(path) as file:
        if not path.exists():  # records can hold staff notes
            os.fchmod(file.fileno(), 0o600)
        return backup(store, file, reporter)


def backup(store: Store, file: IO[bytes], reporter: Reporter) -> BackupReport:
    """Write the records, decisions, vocabulary and settings, while the library stays in use."""
    state = store.state()
    portable = replace(state, model="", previous_model="", previous_categories_index="", leases={})
    made = datetime.now(UTC).isoformat(timespec="seconds")
    header = Header(store.name, made, bool(state.model), msgspec.to_builtins(portable))
    counts: Counter[type] = Counter()

    def lines() -> Iterator[Line]:
        # The records come first, so that the decisions and categories cover all that they refer to.
        if state.attachment is None:
            records = OwnRecords(store)
            records.refresh()
            with reporter.task("Backing up", records.count()) as advance:
                for entry in records.entries():
                    advance(1)
                    yield RecordLine(entry)
        yield from map(DecisionsLine, store.decisions.histories())
        yield from map(CategoryLine, store.vocabulary())

    def counted() -> Iterator[Line]:
        for line in lines():
            counts[type(line)] += 1
            yield line

    write_archive(file, header, counted())
    return _report(header, counts)


def restore_file(
    store: Store, source: str | Path | IO[bytes], options: LoadOptions, retrain: bool, reporter: Reporter
) -> BackupReport:
    """Rebuild the library. The whole file is checked before anything in the engine changes."""
    with ExitStack() as files:
        if isinstance(source, str | Path):
            name, file = str(source), files.enter_context(_opened(Path(source).expanduser()))
        else:
            name, file = "The input", source
        if not file.seekable():  # a pipe, which cannot be read twice
            pipe, file = file, files.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        report = _restore(store, Archive(file, name), options, reporter)
    if retrain and report.trained:
        from indexer.workflows.train import train

        train(store, None, reporter)
    return report


def _opened(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the backup's path.") from error


def _restore(store: Store, archive: Archive, options: LoadOptions, reporter: Reporter) -> BackupReport:
    counts: Counter[type] = Counter()
    small: list[Line] = []
    with reporter.task("Checking the backup") as advance:
        for line in archive.lines():
            advance(1)
            counts[type(line)] += 1
            if not isinstance(line, RecordLine):
                small.append(line)
    report = _report(archive.header, counts)

    settings = archive.settings
    if settings.attachment is not None:
        foreign_indexes(store.engine, settings.attachment.index)
    if store.exists():
        require_consent(
            options.confirm,
            f'Library "{store.name}" exists already.',
            f"Replace its records and decisions with the backup of {report.made}?",
        )
    store.delete()
    replicas = settings.replicas if options.replicas is None else options.replicas
    try:
        store.create(replace(settings, shards=options.shards or settings.shards, replicas=replicas))
        vocabulary = Vocabulary(line.category for line in small if isinstance(line, CategoryLine))
        store.categories.replace(vocabulary, settings.vocabulary_loaded)
        store.decisions.restore(line.history for line in small if isinstance(line, DecisionsLine))
        if attachment := settings.attachment:
            attach(
                store, attachment.index, attachment.paths, None, LoadOptions(attachment.language), reporter
            )
        else:
            OwnRecords(store).restore(_settled(store, archive, report.records, reporter))
            store.update_state(lambda state: replace(state, unsettled=""))
    except BaseException:
        # Half a library could pass for a whole one.
        with suppress(CatalogistError):
            store.delete()
        raise
    return report


def _settled(store: Store, archive: Archive, total: int, reporter: Reporter) -> Iterator[Entry]:
    """The entries, brought into line with decisions that were made while the backup ran."""
    rules = store.records.rules()
    entries = (line.entry for line in archive.lines() if isinstance(line, RecordLine))
    with reporter.task("Restoring", total) as advance:
        for batch in batches(entries):
            reviews = store.decisions.reviews([entry.given.id for entry in batch])
            yield from (settle(entry, reviews.get(entry.given.id), rules) for entry in batch)
            advance(len(batch))


def _report(header: Header, counts: Counter[type]) -> BackupReport:
    return BackupReport(
        header.library,
        header.made,
        counts[RecordLine],
        counts[DecisionsLine],
        counts[CategoryLine],
        header.trained,
    )
