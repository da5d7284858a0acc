"""Makes a library of an index that someone else fills."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from indexer.errors import CatalogistError, ConflictError, InputError
from indexer.loads import AttachReport, LoadOptions
from indexer.progress import Reporter
from indexer.storage.attached import AttachedRecords
from indexer.storage.changes import FOLLOWED
from indexer.storage.languages import LanguageSample
from indexer.storage.layout import ANNOTATION, Json
from indexer.storage.owner import OwnerIndex, foreign_indexes
from indexer.storage.paths import FIELDS, Paths, read_document, values_at
from indexer.storage.records import Stored
from indexer.storage.state import Attachment, State
from indexer.storage.store import Store, library_names
from indexer.workflows.revising import correct
from indexer.workflows.settings import chosen_language, open_or_create
from indexer.workflows.vocabulary import VocabularySource, load_vocabulary, read_vocabulary, warn_of_unknown

_SAMPLE_SIZE = 200
_TEXT_FIELDS = ("title", "abstract", "keywords")


def attach(
    store: Store,
    index: str,
    mapping: Mapping[str, str | Sequence[str]],
    vocabulary: VocabularySource | None,
    options: LoadOptions,
    reporter: Reporter,
) -> AttachReport:
    """Check the index and the paths, create the library, and annotate the records that people categorized.

    Attaching again changes the index or the paths, and keeps the decisions and the model.
    """
    indexes = _checked_indexes(store, index)
    paths = _paths(mapping) or _paths_by_name(indexes)
    attachment = _examined(
        store, Attachment(index, paths, language=chosen_language(options.language)), indexes
    )
    language = attachment.likely_languages[0]
    categories = None if vocabulary is None else read_vocabulary(store, vocabulary, language, "", reporter)
    writable = all(each.keeps_whole_source for each in indexes)

    open_or_create(store, State(language=language, attachment=attachment), options)
    state = store.update_state(lambda state: replace(state, language=language, attachment=attachment))
    store.write_note(FOLLOWED, {})
    records = AttachedRecords(store, state, attachment)
    if categories is not None:
        load_vocabulary(store, categories, reporter)
    with reporter.task("Collecting categories"):
        records.meet(records.given())

    known = store.vocabulary()
    unknown: dict[str, int] = {}
    total, categorized = records.count(), 0

    def categorized_records() -> Iterator[Stored]:
        nonlocal categorized
        with reporter.task("Reading", total) as advance:
            for item in records.find():
                advance(1)
                if item.entry.annotation.training:
                    categorized += 1
                    for name in item.entry.annotation.categories:
                        if name not in known:
                            unknown[name] = unknown.get(name, 0) + 1
                    if writable:
                        yield item

    if writable:
        records.check_writable()
    else:
        reporter.warning(
            f'The index "{index}" does not keep its documents\' whole _source, so catalogist will not '
            "write to it. `train` and `suggest` work; `categorize` and `review` do not."
        )
    correct(store, categorized_records())
    warn_of_unknown(unknown, known, reporter)
    if total and "categories" not in paths:
        reporter.warning(
            "No field is mapped to categories. If the index has some, add --map categories=PATH."
        )
    return AttachReport(index, total, categorized, len(known), writable)


def _checked_indexes(store: Store, index: str) -> list[OwnerIndex]:
    if store.exists() and store.state().attachment is None:
        raise ConflictError(f'Library "{store.name}" has records of its own. Attach under another name.')
    indexes = foreign_indexes(store.engine, index)
    for each in indexes:
        if not each.has_source:
            raise InputError(
                f'The index "{each.name}" keeps no _source, so its documents cannot be read or updated. '
                "Load the records from their files with `catalogist ingest`."
            )
    names = {each.name for each in indexes}
    for name in library_names(store.engine):
        if name != store.name and names & _attached_indexes(Store(store.engine, name, store.home)):
            raise ConflictError(
                f'Library "{name}" is already attached to "{index}", and a document has one "{ANNOTATION}" '
                "object. Use that library, or delete it first."
            )
    return indexes


def _attached_indexes(store: Store) -> set[str]:
    with suppress(CatalogistError):  # what is wrong with another library does not concern this one
        if attachment := store.state().attachment:
            return {index.name for index in foreign_indexes(store.engine, attachment.index)}
    return set()


def _paths(mapping: Mapping[str, str | Sequence[str]]) -> Paths:
    paths = {}
    for name, places in mapping.items():
        if name not in FIELDS and (meant := difflib.get_close_matches(name, FIELDS, 1, 0.75)):
            raise InputError(f'A record has no field "{name}". Write --map {meant[0]}=PATH.')
        if found := tuple(filter(None, places.split("+") if isinstance(places, str) else places)):
            paths[name] = found
    return paths


def _paths_by_name(indexes: Sequence[OwnerIndex]) -> Paths:
    """With no mapping given, the index's fields that are named as a record's are."""
    return {name: (name,) for name in FIELDS if name != "id" and any(index.field(name) for index in indexes)}


def _examined(store: Store, attachment: Attachment, indexes: Sequence[OwnerIndex]) -> Attachment:
    """The attachment with its id field and languages, if its paths lead to values."""
    paths = attachment.paths
    if not any(name in paths for name in _TEXT_FIELDS):
        leaves = sorted({leaf for index in indexes for leaf in _leaves(index.mappings)})
        offered = f" The index has: {', '.join(leaves[:30])}." if leaves else ""
        raise InputError(
            f"A record needs some text. Say where it is, as in --map title=PATH --map abstract=PATH.{offered}"
        )
    store.engine.refresh(attachment.index)
    places = [place for each in paths.values() for place in each]
    body = {"size": _SAMPLE_SIZE, "_source": places}
    hits = store.engine.search(attachment.index, body)["hits"]["hits"]
    for place in places:
        _check_path(place, indexes, hits)
    sample = LanguageSample()
    for hit in hits:
        sample.add(read_document(hit, paths))
    likely = (attachment.language,) if attachment.language else tuple(sample.common) or ("en",)
    return replace(attachment, id_field=_id_field(paths.get("id", ()), indexes), likely_languages=likely)


def _leaves(mappings: Json, prefix: str = "") -> Iterator[str]:
    for name, field in mappings.get("properties", {}).items():
        if prefix + name != ANNOTATION:
            yield from _leaves(field, f"{prefix}{name}.") if "properties" in field else [prefix + name]


def _check_path(place: str, indexes: Sequence[OwnerIndex], hits: Sequence[Json]) -> None:
    if place.partition(".")[0] == ANNOTATION:
        raise InputError(
            f'"{place}" is written by catalogist, which never learns from itself. Map a field of yours.'
        )
    if any(next(values_at(hit.get("_source"), place), None) is not None for hit in hits):
        return
    leaves = sorted({leaf for index in indexes for leaf in _leaves(index.mappings)})
    if place in leaves or not (hits or leaves):
        return
    inside = [leaf for leaf in leaves if leaf.startswith(f"{place}.")]
    offered = inside or difflib.get_close_matches(place, leaves, 5, 0.4) or leaves
    fault = "is an object, not a value" if inside else "is not a field"
    raise InputError(
        f'"{place}" {fault} in the index "{indexes[0].name}". Map one of: {", ".join(offered[:10])}.'
    )


def _id_field(places: Sequence[str], indexes: Sequence[OwnerIndex]) -> str:
    """The keyword field, or subfield, in which a mapped id can be looked up."""
    if not places:
        return ""
    field = indexes[0].field(places[0]) or {}
    candidates = {places[0]: field} | {
        f"{places[0]}.{name}": sub for name, sub in field.get("fields", {}).items()
    }
    exact = [
        name
        for name, each in candidates.items()
        if each.get("type") == "keyword" and "normalizer" not in each
    ]
    if len(places) > 1 or not exact:
        raise InputError(
            f'Records cannot be looked up by "{"+".join(places)}", since it is not one keyword field. '
            "Map id to such a field, or leave it out to use each document's _id."
        )
    return exact[0]
