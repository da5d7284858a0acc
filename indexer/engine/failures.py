"""What the engine's refusals mean, which of them pass by themselves, and how long to wait for that."""

import random
import time
from typing import Any

from indexer.errors import EngineError, EngineUnavailableError

# Seconds spent retrying a failure that seldom passes, such as a refused connection.
BRIEFLY = 1.5

_BUSY = frozenset({429, 502, 503, 504})
_NODE_LOST = (
    "node_closed_exception",
    "node_disconnected_exception",
    "node_not_connected_exception",
    "connect_transport_exception",
    "no_shard_available_action_exception",
    "illegal_index_shard_state_exception",
)
_SIGN_IN = "Check CATALOGIST_USER and CATALOGIST_PASSWORD, CATALOGIST_API_KEY, or the AWS credentials."


class RefusedError(EngineError):
    """The engine answered a request, or one item of it, with an error."""

    def __init__(self, message: str, status: int, kind: str, reason: str) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind
        """The engine's name for the error, such as `index_not_found_exception`."""
        self.reason = reason


class BusyError(RefusedError, EngineUnavailableError):
    """The engine is overloaded or has just lost a node, so the same request may soon succeed."""


class PartialAnswerError(EngineUnavailableError):
    """Some shards failed or ran out of time, so the hits that came are not all there are."""


def describe(error: Any) -> tuple[str, str]:
    """The kind and the reason of an `error` object, taken from its root cause where it has one."""
    if not isinstance(error, dict):
        return "", str(error or "")
    cause = (error.get("root_cause") or [error])[0]
    reason = str(cause.get("reason") or "")
    if detail := (cause.get("caused_by") or {}).get("reason"):
        reason = f"{reason} ({detail})"
    return str(cause.get("type", "")), reason


def refusal(status: int, error: Any) -> RefusedError:
    """The exception for an HTTP status and the `error` object that came with it."""
    kind, reason = describe(error)
    said = ": ".join(filter(None, (f"HTTP {status}", kind, reason[:500])))
    if kind == "cluster_block_exception" and status != 503:
        # A full disk also comes as 429, but waiting does not cure it.
        message = (
            f"The index is read-only, as happens when the engine's disk is full ({said}). "
            "Free disk space or lift the index's block, then run the command again."
        )
    elif status == 401:
        # The reason is left out: a proxy or a signature check may quote the credentials in it.
        message, reason = f"The engine did not accept the credentials (HTTP 401). {_SIGN_IN}", ""
    elif status == 403 and not kind:
        message, reason = f"The engine refused access (HTTP 403). {_SIGN_IN}", ""
    elif status == 403:
        message = f"The engine refused access ({said}). Ask its administrator for this permission."
    elif status == 413:
        message = "A request is too large for the engine or a proxy (HTTP 413). Raise the limit to 10 MB."
    elif status in _BUSY or kind in _NODE_LOST:
        message = f"The engine is overloaded or not ready ({said}). Run the command again later."
        return BusyError(message, status, kind, reason)
    else:
        message = f"The engine refused a request ({said}). Its log may say more."
    return RefusedError(message, status, kind, reason)


def partial_answer(answer: dict[str, Any]) -> PartialAnswerError | None:
    """The exception for a search's or count's answer, unless every shard gave all its hits."""
    shards = answer.get("_shards") or {}
    total = shards.get("total", 0)
    # A shard with no live copy is counted as neither failed nor successful.
    missing = max(shards.get("failed", 0), total - shards.get("successful", total))
    if not missing and not answer.get("timed_out"):
        return None
    cause = f"{missing} of {total} shards failed" if missing else "it ran out of time"
    if failures := shards.get("failures"):
        cause += ": " + ": ".join(describe(failures[0].get("reason")))
    return PartialAnswerError(
        f"The engine answered a search only in part ({cause}). "
        "Check the cluster's health, then run the command again."
    )


class Backoff:
    """The growing pauses between the attempts at one request."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._waited = 0.0
        self._pause = 0.05

    def wait(self, error: EngineError, limit: float = float("inf")) -> None:
        """Pause before another attempt, or raise `error` if the pauses reach the patience or `limit`."""
        if self._waited >= min(limit, self._patience):
            raise error
        # The jitter keeps workers that were turned away together from coming back together.
        time.sleep(self._pause * random.uniform(0.75, 1.25))
        self._waited += self._pause
        self._pause = min(2 * self._pause, 4.0)

    def wait_if_passing(self, error: EngineError) -> None:
        """Pause if `error` may pass by itself, and raise it otherwise."""
        if isinstance(error, EngineUnavailableError):
            self.wait(error)
        elif isinstance(error, RefusedError) and error.status >= 500:
            self.wait(error, BRIEFLY)
        else:
            raise error
