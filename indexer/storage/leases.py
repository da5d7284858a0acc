"""Work that builds indexes beside the live ones, and the clearing of what such work leaves behind.

An index named `catalogist.LIBRARY.KIND.ID…` is kept while a live process holds the lease ID, or while the
state names it as a present or previous model or vocabulary. Any other is a leftover.
"""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from indexer.errors import CatalogistError, ConflictError
from indexer.storage.state import Lease, State

if TYPE_CHECKING:
    from indexer.storage.store import Store

_RENEW_SECONDS = 30
_EXPIRY_SECONDS = 600
_TIME_IN_ID = "%Y%m%d-%H%M%S-%f"
_held_here: set[str] = set()


def began_at(lease_id: str) -> int:
    """When the work on a model or vocabulary began, in milliseconds since 1970."""
    moment = datetime.strptime(lease_id.rpartition("-")[0], _TIME_IN_ID).replace(tzinfo=UTC)
    return int(moment.timestamp() * 1000)


def _start_time(pid: int) -> float | None:
    """When a running process began, in seconds after boot, which setting the clock does not change."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return float(process.create_time() - psutil.boot_time())
    return None


def _is_local(lease: Lease) -> bool:
    return lease.host == socket.gethostname()


def _is_alive(lease_id: str, lease: Lease) -> bool:
    if not _is_local(lease):
        return time.time() - lease.renewed < _EXPIRY_SECONDS
    if lease.pid == os.getpid():
        return lease_id in _held_here
    started = _start_time(lease.pid)
    return started is not None and abs(started - lease.process_started) < 2


def _without(state: State, lease_id: str) -> State:
    return replace(state, leases={key: lease for key, lease in state.leases.items() if key != lease_id})


class Leases:
    """The claims on a library's unfinished indexes."""

    def __init__(self, store: "Store") -> None:
        self._store = store

    @contextmanager
    def hold(self, kind: str, alone: bool = False) -> Iterator[str]:
        """An id for new indexes, which are deleted afterwards unless `switch` has made them live.

        With `alone`, a second run of this kind on this machine is refused. A run on another machine may have
        been killed unseen, so it is never waited for: both go on, and the later one's result stays live.
        """
        lease_id = f"{datetime.now(UTC):{_TIME_IN_ID}}-{os.urandom(2).hex()}"
        lease = Lease(kind, socket.gethostname(), os.getpid(), _start_time(os.getpid()) or 0, time.time())

        def claim(state: State) -> State:
            alive = {key: other for key, other in state.leases.items() if _is_alive(key, other)}
            for key, other in alive.items():
                if alone and key != lease_id and other.kind == kind and _is_local(other):
                    raise ConflictError(
                        f'Another {kind} of library "{self._store.name}" is running (process {other.pid}). '
                        "Wait for it to end, or stop it."
                    )
            return replace(state, leases={**alive, lease_id: lease})

        ended = threading.Event()
        _held_here.add(lease_id)
        try:
            self._store.update_state(claim)
            threading.Thread(target=self._renew, args=(lease_id, ended), daemon=True).start()
            self._clear_leftovers()
            yield lease_id
        finally:
            ended.set()
            _held_here.discard(lease_id)
            # If the engine has gone, the next run clears up, and the first error is the one to report.
            with suppress(CatalogistError):
                self._store.update_state(lambda state: _without(state, lease_id))
                self._clear_leftovers()

    def switch(self, lease_id: str, change: Callable[[State], State]) -> State:
        """Change the state to name the new indexes, provided that nobody has cleared them away."""

        def checked(state: State) -> State:
            if lease_id not in state.leases:
                raise ConflictError(
                    f"This run was silent for so long that another one cleared its work on library "
                    f'"{self._store.name}". Run the command again.'
                )
            return change(state)

        return self._store.update_state(checked)

    def _renew(self, lease_id: str, ended: threading.Event) -> None:
        def renewed(state: State) -> State:
            if lease_id not in state.leases:
                return state
            lease = replace(state.leases[lease_id], renewed=time.time())
            return replace(state, leases={**state.leases, lease_id: lease})

        while not ended.wait(_RENEW_SECONDS):
            with suppress(CatalogistError):
                self._store.update_state(renewed)

    def _clear_leftovers(self) -> None:
        # The indexes are listed before the state is read, so that each one's lease is already in it.
        indexes = self._store.engine.indexes(self._store.index())
        state = self._store.state()
        kept = {*state.leases, state.model, state.previous_model}
        for index in set(indexes) - {state.categories_index, state.previous_categories_index}:
            _, *ids = index.removeprefix(self._store.index()).split(".")
            if ids and ids[0] not in kept:
                self._store.engine.delete_index(index)
        self._store.models.trim_cache(kept)
