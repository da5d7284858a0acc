"""Streams writes through `_bulk`, preparing each request while the engine works on the one before."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

import msgspec

from indexer.batching import sized_batches
from indexer.engine.failures import Backoff, describe, refusal

# Statuses that are about one document. Any other error is about the index or the engine, and stops the work.
_ITEM_STATUSES = frozenset({400, 404, 409})
_INDEX_ERRORS = frozenset({"index_not_found_exception", "index_closed_exception"})


class Action(NamedTuple):
    """One write."""

    op: Literal["index", "create", "update", "delete"]
    target: str
    """The index."""
    id: str
    body: Any = None
    """The document, or an update's `doc` or `script` wrapper; bytes are sent as they are."""
    meta: Mapping[str, Any] | None = None
    """More for the action's line, such as `routing`, `if_seq_no` or `retry_on_conflict`."""
    tag: Any = None
    """Anything that the caller wants back with the outcome."""


class Outcome(NamedTuple):
    """What became of one write."""

    action: Action
    status: int
    result: str
    """`created`, `updated`, `deleted`, `not_found` or `noop`; empty after an error."""
    error: str = ""
    """The engine's name for the error, such as `version_conflict_engine_exception`."""
    reason: str = ""


Send = Callable[[bytes], list[dict[str, dict[str, Any]]]]
_Chunk = list[tuple[Action, bytes]]


def stream(
    send: Send, actions: Iterable[Action], patience: float, max_actions: int, max_bytes: int
) -> Iterator[Outcome]:
    """The outcomes in the order of `actions`. With one request at a time, writes keep their order."""
    sender = ThreadPoolExecutor(1, "bulk")
    under_way: Future[list[Outcome]] | None = None
    try:
        for chunk in sized_batches(map(_encoded, actions), max_actions, max_bytes, lambda item: len(item[1])):
            done = under_way.result() if under_way else []
            under_way = sender.submit(_write, send, chunk, Backoff(patience))
            yield from done
        if under_way:
            yield from under_way.result()
    finally:
        # Waiting means that no write lands after the caller has begun to clean up.
        sender.shutdown()


def _encoded(action: Action) -> tuple[Action, bytes]:
    encode = msgspec.json.encode
    lines = encode({action.op: {"_index": action.target, "_id": action.id, **(action.meta or {})}}) + b"\n"
    if action.body is not None:
        lines += (action.body if isinstance(action.body, bytes) else encode(action.body)) + b"\n"
    return action, lines


def _write(send: Send, chunk: _Chunk, backoff: Backoff) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    waiting = list(range(len(chunk)))
    while waiting:
        items = send(b"".join(chunk[position][1] for position in waiting))
        failures = {}
        for position, item in zip(waiting, items, strict=True):
            action = chunk[position][0]
            answer = item[action.op]
            if "error" not in answer:
                outcomes[position] = Outcome(action, answer["status"], answer["result"])
                continue
            kind, reason = describe(answer["error"])
            if answer["status"] in _ITEM_STATUSES and kind not in _INDEX_ERRORS:
                outcomes[position] = Outcome(action, answer["status"], "", kind, reason)
            else:
                failures[position] = answer
        waiting = list(failures)
        if waiting:
            first = failures[waiting[0]]
            backoff.wait_if_passing(refusal(first["status"], first["error"]))
    return [outcomes[position] for position in range(len(chunk))]
