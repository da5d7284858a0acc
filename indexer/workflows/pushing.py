"""Installs the word-strength analyzers in someone else's index or index template."""

from collections.abc import Iterator, Mapping
from typing import Any

from indexer.engine.client import Engine, path
from indexer.errors import InputError, NotFoundError
from indexer.loads import Confirm, PushReport, require_consent
from indexer.storage.layout import Json
from indexer.storage.owner import foreign_indexes
from indexer.storage.store import Store

_CLOSED = "closed"
"""The note that lists the indexes which a push has closed and not yet reopened."""


def _flat(settings: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Settings as the engine reports them with `flat_settings`: dotted keys, and text for every value."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            yield prefix + key, list(value)
        else:
            yield prefix + key, str(value).lower() if isinstance(value, bool) else str(value)


def _wanted(analysis: Json) -> Json:
    return dict(_flat(analysis, "index.analysis."))


def _is_closed(engine: Engine, index: str) -> bool:
    rows = engine.request("GET", path("_cat", "indices", index), params={"format": "json", "h": "status"})
    return bool(rows[0]["status"] == "close")


def _reopen(store: Store, index: str) -> None:
    store.engine.request("POST", path(index, "_open"), allow=(404,))
    store.write_note(_CLOSED, {})


def push_to_index(store: Store, analysis: Json, name: str, confirm: Confirm) -> PushReport:
    """Analysis settings cannot change on an open index, so each is closed for a moment."""
    engine, wanted = store.engine, _wanted(analysis)
    if left_closed := store.note(_CLOSED).get("index"):  # by a push that was killed
        _reopen(store, left_closed)
    if not name:
        attachment = store.state().attachment
        if attachment is None:
            raise InputError(
                f'Library "{store.name}" is not attached to an index, and `train` has already put the '
                "stoplist into its own. Name another with --index NAME or --template NAME."
            )
        name = attachment.index
    outdated = [
        index.name
        for index in foreign_indexes(engine, name)
        if any(index.settings.get(key) != value for key, value in wanted.items())
    ]
    open_ones = [index for index in outdated if not _is_closed(engine, index)]
    if open_ones:
        situation = (
            f"Installing the analyzers means closing {', '.join(open_ones)} for a few seconds, "
            "in which searches and writes there fail."
        )
        require_consent(confirm, situation, "Close it now?")
    for index in outdated:
        if index not in open_ones:  # its owner has closed it, so it stays closed
            engine.request("PUT", path(index, "_settings"), wanted)
            continue
        store.write_note(_CLOSED, {"index": index})
        try:
            engine.request("POST", path(index, "_close"))
            engine.request("PUT", path(index, "_settings"), wanted)
        finally:
            _reopen(store, index)
    return PushReport(tuple(outdated), tuple(analysis["analyzer"]))


def push_to_template(store: Store, analysis: Json, name: str) -> PushReport:
    """Add the analyzers to an index, component or legacy template, and keep all else in it."""
    if "*" in name or "," in name:
        raise InputError(f'"{name}" is not the name of one template. Give a name with no wildcard or comma.')
    engine, wanted = store.engine, _wanted(analysis)
    for kind in ("index_template", "component_template", "template"):
        target = path(f"_{kind}", name)
        answer = engine.request("GET", target, allow=(404,))
        if kind == "template":
            template = holder = answer.get(name)
        else:
            template = next((found[kind] for found in answer.get(f"{kind}s", ())), None)
            holder = template and template.setdefault("template", {})
        if template:
            settings = dict(_flat(holder.get("settings", {}), ""))
            changed = any(settings.get(key) != value for key, value in wanted.items())
            if changed:
                holder["settings"] = settings | wanted
                engine.request("PUT", target, template)
            return PushReport((name,) if changed else (), tuple(analysis["analyzer"]))
    raise NotFoundError(f'The engine has no template "{name}". Create it first, or check the name.')
