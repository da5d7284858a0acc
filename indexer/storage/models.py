"""Trained models: a JSON manifest and arrays, kept in the engine and mapped into memory from the cache."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from indexer.engine.client import path
from indexer.errors import NotTrainedError, StoredDataError
from indexer.storage import layout
from indexer.storage.cache import read_checked, write_checked
from indexer.storage.state import State

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from indexer.storage.store import Store

_DESCRIPTION = "description"


@dataclass(frozen=True, slots=True)
class StoredModel:
    """A published model."""

    id: str
    manifest: dict[str, Any]
    arrays: Mapping[str, "NDArray[Any]"]
    """Read-only, and shared by all processes that use this cache."""
    neighbours_index: str


class Build:
    """A model in the making."""

    def __init__(self, store: "Store", model_id: str) -> None:
        self._store = store
        self.id = model_id
        self.neighbours_index = store.models.neighbours_index(model_id)

    def publish(self, manifest: Mapping[str, Any], arrays: Mapping[str, "NDArray[Any]"]) -> None:
        """Store the model and make it the live one. The one before it stays, and older ones go."""
        from indexer.storage.arrays import ArrayFile

        store = self._store
        index, folder = store.index("model", self.id), store.models.folder(self.id)
        store.engine.create_index(index, layout.unindexed(store.state()))
        packing = ArrayFile(store.engine, index, folder).save(arrays)
        description = msgspec.json.encode({"manifest": manifest, "packing": packing})
        store.engine.request("PUT", path(index, "_doc", _DESCRIPTION), description)
        write_checked(folder / _DESCRIPTION, description)

        def switched(state: State) -> State:
            if state.model == self.id:
                return state
            return replace(state, model=self.id, previous_model=state.model)

        store.leases.switch(self.id, switched)


class Models:
    """A library's models."""

    def __init__(self, store: "Store") -> None:
        self._store = store

    def neighbours_index(self, model_id: str) -> str:
        return self._store.index("neighbours", model_id)

    def folder(self, model_id: str) -> Path:
        """Where a model is cached."""
        return self._store.cache / "models" / model_id

    @contextmanager
    def building(self) -> Iterator[Build]:
        """A new model. Unless it is published, its indexes are deleted afterwards."""
        with self._store.leases.hold("training", alone=True) as model_id:
            yield Build(self._store, model_id)

    def manifest(self, model_id: str) -> dict[str, Any]:
        """A model's manifest, without its arrays."""
        return dict(self._description(model_id)["manifest"])

    def open(self, model_id: str) -> StoredModel:
        """A model, from the cache if that is whole."""
        from indexer.storage.arrays import ArrayFile, Packing

        description = self._description(model_id)
        file = ArrayFile(self._store.engine, self._store.index("model", model_id), self.folder(model_id))
        arrays = file.open(msgspec.convert(description["packing"], Packing))
        return StoredModel(model_id, description["manifest"], arrays, self.neighbours_index(model_id))

    def rollback(self) -> State:
        """Make the previous model live. Doing so twice returns to the newer one."""
        wanted = self._store.state().previous_model

        def swapped(state: State) -> State:
            if wanted and state.model == wanted:
                return state
            if not state.previous_model:
                raise NotTrainedError(
                    f'Library "{self._store.name}" has no earlier model to go back to. '
                    "One is kept from the second training on."
                )
            return replace(state, model=state.previous_model, previous_model=state.model)

        return self._store.update_state(swapped)

    def trim_cache(self, kept: Collection[str]) -> None:
        """Delete the cached copies of all other models."""
        for folder in (self._store.cache / "models").glob("*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)

    def _description(self, model_id: str) -> dict[str, Any]:
        store, cached = self._store, self.folder(model_id) / _DESCRIPTION
        content = read_checked(cached)
        if content is None:
            target = path(store.index("model", model_id), "_doc", _DESCRIPTION)
            answer = store.engine.request("GET", target, allow=(404,))
            if not answer.get("found"):
                raise StoredDataError(
                    f'The engine no longer has model {model_id} of library "{store.name}". '
                    f"Run the command again, and if that fails, `catalogist train {store.name}`."
                )
            content = msgspec.json.encode(answer["_source"])
            write_checked(cached, content)
            # A machine that only serves never trains, so this is when its old copies go.
            state = store.state()
            self.trim_cache({model_id, state.model, state.previous_model, *state.leases})
        return msgspec.json.decode(content, type=dict[str, Any])
