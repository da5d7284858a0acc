"""One HTTP exchange with a cluster: choosing a node, and trying again when a node is dead or busy."""

import itertools
import os
import ssl
import threading
import time
from collections.abc import Collection, Iterable
from typing import Any, cast
from urllib.parse import urlsplit

import msgspec
import opensearchpy
from opensearchpy import Urllib3HttpConnection
from urllib3 import Timeout
from urllib3.exceptions import ConnectTimeoutError, ReadTimeoutError, SSLError

from indexer.engine.access import Access, Cluster, OwnNode
from indexer.engine.failures import BRIEFLY, Backoff, refusal
from indexer.errors import EngineUnavailableError, InputError

_CONNECT_SECONDS = 5
_DEAD_SECONDS = 30
_TIME_OUTS = 3
_EVERY_STATUS = range(300, 600)


class Transport:
    """Sends each request to the next node that is alive. Safe to share between threads."""

    def __init__(self, locator: Cluster | OwnNode, patience: float) -> None:
        self._locator = locator
        self._patience = patience
        self._lock = threading.Lock()
        self._nodes: dict[str, Urllib3HttpConnection] | None = None
        self._first = True
        self._turn = itertools.count()
        self._dead_until: dict[str, float] = {}

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(self._connect())

    def send(
        self,
        method: str,
        target: str,
        body: bytes | None,
        content_type: str,
        allow: Collection[int] = (),
        once: bool = False,
    ) -> tuple[int, Any]:
        """The status and decoded answer. `once` is for a request that must not be carried out twice."""
        backoff = Backoff(0 if once else self._patience)
        time_outs = 0
        failed: set[str] = set()
        while True:
            nodes = self._connect()
            url = self._choose([url for url in nodes if url not in failed])
            try:
                status, _, text = nodes[url].perform_request(
                    method, target, body=body, ignore=_EVERY_STATUS, headers={"content-type": content_type}
                )
            except opensearchpy.ConnectionError as error:
                self._dead_until[url] = time.monotonic() + _DEAD_SECONDS
                cause = error.info
                failure = self._unreachable(nodes, cause)
                time_outs += isinstance(cause, ReadTimeoutError)
                never_sent = isinstance(cause, ConnectTimeoutError)
                if time_outs == _TIME_OUTS or (once and not never_sent):
                    raise failure from None
                failed.add(url)
                if failed >= nodes.keys():
                    failed.clear()
                    if not isinstance(cause, ReadTimeoutError):
                        # Located afresh: once a local node has stopped, its port may go to another program.
                        self._nodes = None
                    # A connection that timed out has had its wait already.
                    backoff.wait(failure, 0 if type(cause) is ConnectTimeoutError else BRIEFLY)
                continue
            self._dead_until.pop(url, None)
            answer = _decode(status, text, url)
            if status < 300 or status in allow:
                return status, answer
            backoff.wait_if_passing(refusal(status, answer.get("error")))

    def _connect(self) -> dict[str, Urllib3HttpConnection]:
        with self._lock:
            if self._nodes is None:
                access = self._locator.locate(self._first)
                self._first = False
                self._nodes = {url: _connection(url, access) for url in access.urls}
            return self._nodes

    def _choose(self, urls: list[str]) -> str:
        now = time.monotonic()
        candidates = [url for url in urls if self._dead_until.get(url, 0) <= now] or urls
        return candidates[next(self._turn) % len(candidates)]

    def _unreachable(self, urls: Iterable[str], error: Any) -> EngineUnavailableError:
        where = f"The engine at {', '.join(urls)}"
        if isinstance(error, SSLError):
            return EngineUnavailableError(
                f"{where} did not prove its identity over TLS ({error}). Check that it speaks https under "
                "this name, and set CATALOGIST_CA_FILE to the certificate of its certificate authority."
            )
        if isinstance(error, ReadTimeoutError):
            return EngineUnavailableError(
                f"{where} did not answer within {_read_seconds():g} seconds. "
                "Check its load, or raise CATALOGIST_TIMEOUT."
            )
        cause = error.__cause__ or (error.args or [error])[-1]
        return EngineUnavailableError(
            f"{where} cannot be reached ({getattr(cause, 'strerror', None) or cause}). {self._locator.remedy}"
        )


def _connection(url: str, access: Access) -> Urllib3HttpConnection:
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    try:
        trust = ssl.create_default_context(cafile=access.ca_file) if secure else None
    except OSError as error:
        raise InputError(
            f"CATALOGIST_CA_FILE names {access.ca_file}, which cannot be read as certificates "
            f"({error.strerror}). Give the path of a PEM file."
        ) from None
    connection = Urllib3HttpConnection(
        parts.hostname or "",
        parts.port or (443 if secure else 80),
        url_prefix=parts.path,
        use_ssl=secure,
        ssl_context=trust,
        http_auth=access.sign,
        timeout=cast(int, Timeout(connect=_CONNECT_SECONDS, read=_read_seconds())),
        pool_maxsize=64,
    )
    if not parts.port:
        # The Host header leaves out a default port, and AWS wants the signature to agree with it.
        connection.host = f"{parts.scheme}://{parts.netloc}"
    return connection


def _read_seconds() -> float:
    try:
        seconds = float(os.environ.get("CATALOGIST_TIMEOUT") or 120)
    except ValueError:
        seconds = 0
    if not 0 < seconds < 1e6:
        raise InputError(
            "CATALOGIST_TIMEOUT is not a positive number of seconds. Set it to 120, for example."
        )
    return seconds


def _decode(status: int, text: str, node: str) -> Any:
    if status >= 400:
        # A proxy's error page need not be JSON, and then the status says enough.
        try:
            return msgspec.json.decode(text, type=dict)
        except msgspec.DecodeError:
            return {}
    try:
        if status < 300:
            return msgspec.json.decode(text) if text else {}
    except msgspec.DecodeError:
        pass
    raise EngineUnavailableError(
        f"What answers at {node} is not OpenSearch or Elasticsearch (HTTP {status}). "
        "Give the address of the engine's REST API, usually on port 9200, not that of a dashboard."
    )
