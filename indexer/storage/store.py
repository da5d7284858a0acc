"""One library's stored data."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.engine.client import Engine, path
from indexer.errors import NotFoundError
from indexer.storage import layout
from indexer.storage.categories import Categories
from indexer.storage.layout import PREFIX
from indexer.storage.leases import Leases
from indexer.storage.models import Models
from indexer.storage.state import State, check_name, decode_state
from indexer.vocabulary import Vocabulary

if TYPE_CHECKING:
    from indexer.storage.decisions import Decisions
    from indexer.storage.records import Records

_LIBRARY = "library"
_STATE = "state"


def library_names(engine: Engine) -> list[str]:
    """The libraries that an engine holds."""
    parts = (index.split(".") for index in engine.indexes(PREFIX))
    return sorted(name for _, name, *rest in parts if rest == [_LIBRARY])


class Store:
    """The indexes `catalogist.NAME.…`, and their cache in the home folder. Threads can share it."""

    def __init__(self, engine: Engine, name: str, home: Path) -> None:
        self.engine = engine
        self.name = check_name(name)
        self.home = home
        self.cache = home / "cache" / name
        self.categories = Categories(self)
        self.leases = Leases(self)
        self.models = Models(self)
        self._last_read: State | None = None

    def index(self, *parts: str) -> str:
        """The name of one of this library's indexes; with no parts, the prefix of them all."""
        return f"{PREFIX}{self.name}." + ".".join(parts)

    @property
    def records(self) -> "Records":
        """The library's own records, or those of the index that it is attached to."""
        state = self.last_state()
        if state.attachment is not None:
            from indexer.storage.attached import AttachedRecords

            return AttachedRecords(self, state, state.attachment)
        from indexer.storage.own import OwnRecords

        return OwnRecords(self)

    @cached_property
    def decisions(self) -> "Decisions":
        from indexer.storage.decisions import Decisions

        return Decisions(self.engine, self.index("decisions"))

    def vocabulary(self, state: State | None = None) -> Vocabulary:
        """The present categories. Pass a state that was just read to save a request."""
        return self.categories.vocabulary(state or self.state())

    def exists(self) -> bool:
        return self._document(_STATE) is not None

    def state(self) -> State:
        """The state as it is now."""
        return self._versioned_state()[0]

    def last_state(self) -> State:
        """The state as it was last read, which saves a request where being a moment behind does no harm."""
        return self._last_read or self.state()

    def update_state(self, change: Callable[[State], State]) -> State:
        """Change the state by compare-and-set. `change` is called again if another writer came first."""
        while True:
            before, version = self._versioned_state()
            after = change(before)
            if after == before or self._put(_STATE, after, version):
                self._last_read = after
                return after

    def create(self, settings: State) -> State:
        """Create the library, unless it exists. Its state is written last, so it never exists in part."""
        if not self.exists():
            state = replace(
                settings,
                created=datetime.now(UTC).isoformat(),
                vocabulary="empty",
                categories_index=self.index("categories", "first"),
            )
            if state.attachment is None:
                self.engine.create_index(self.index("records"), layout.records_index(state))
            self.engine.create_index(self.index("decisions"), layout.decisions_index(state))
            self.engine.create_index(state.categories_index, layout.categories_index(state))
            self.engine.create_index(self.index(_LIBRARY), layout.unindexed(state))
            self._put(_STATE, state, {"op_type": "create"})
        return self.state()

    def delete(self) -> None:
        """Delete the library's indexes and cache. The state goes last, so that a rerun finds what is left."""
        for index in sorted(self.engine.indexes(self.index()), key=self.index(_LIBRARY).__eq__):
            self.engine.delete_index(index)
        shutil.rmtree(self.cache, ignore_errors=True)
        self._last_read = None

    def note(self, name: str) -> dict[str, Any]:
        """A small document that is kept beside the state; empty if there is none."""
        document = self._document(name)
        return {} if document is None else dict(document["_source"])

    def write_note(self, name: str, content: Mapping[str, Any]) -> None:
        self._put(name, content, {})

    def _document(self, name: str) -> dict[str, Any] | None:
        answer = self.engine.request("GET", path(self.index(_LIBRARY), "_doc", name), allow=(404,))
        return answer if answer.get("found") else None

    def _put(self, name: str, content: object, condition: Mapping[str, Any]) -> bool:
        target = path(self.index(_LIBRARY), "_doc", name)
        return "error" not in self.engine.request("PUT", target, content, condition, allow=(409,))

    def _versioned_state(self) -> tuple[State, dict[str, int]]:
        document = self._document(_STATE)
        if document is None:
            raise NotFoundError(
                f'There is no library "{self.name}". Create it with `catalogist ingest {self.name} FILE`, '
                "or see which there are with `catalogist status`."
            )
        self._last_read = state = decode_state(self.name, document["_source"])
        return state, {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}
