"""The requests that catalogist makes, in forms that OpenSearch 2 and 3 and Elasticsearch 7.10 and 8 share."""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from indexer.engine import bulk
from indexer.engine.access import Cluster, OwnNode
from indexer.engine.bulk import Action, Outcome
from indexer.engine.failures import Backoff, RefusedError, partial_answer, refusal
from indexer.engine.folders import find_home
from indexer.engine.node import LocalNode
from indexer.engine.transport import Transport
from indexer.errors import EngineError, EngineUnavailableError, InputError
from indexer.progress import Reporter

__all__ = ["Action", "Engine", "Outcome", "RefusedError", "path"]

Json = dict[str, Any]

_COMPLETENESS = ("timed_out", "_shards.total", "_shards.successful", "_shards.failed", "_shards.failures")
_ITEM_COMPLETENESS = ",".join(f"responses.{key}" for key in ("status", "error", *_COMPLETENESS))
_SCROLL_KEEP = "5m"


def path(*segments: str) -> str:
    """A request's path. Each segment is escaped, so a document's id can be any text."""
    # Unescaped, the segments `.` and `..` would be resolved as in a file's path.
    escaped = (part.replace(".", "%2E") if part in (".", "..") else quote(part, safe="") for part in segments)
    return "/" + "/".join(escaped)


def _one_index(name: str) -> str:
    if not re.fullmatch(r"[^-_+*?,/\\\"<>|#:\s][^*?,/\\\"<>|#:\s]*", name) or name in (".", ".."):
        raise InputError(f'"{name}" is not the name of one index. Give a name with no wildcard or comma.')
    return name


class Engine:
    """A cluster at `url`, or else the local node of `home`. It connects on first use; threads can share it.

    A request that meets an overloaded engine or a failed shard is retried for `patience` seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        home: Path | None = None,
        reporter: Reporter | None = None,
        patience: float = 60,
    ) -> None:
        locator = Cluster(url) if url else OwnNode(LocalNode(find_home(home), reporter))
        self._transport = Transport(locator, patience)
        self._patience = patience

    @property
    def url(self) -> str:
        """The nodes' addresses, without credentials."""
        return ",".join(self._transport.urls)

    def version(self) -> str:
        """The engine's name and release, such as `OpenSearch 3.5.0`."""
        version = self.request("GET", "/").get("version", {})
        name = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        return f"{name} {version.get('number', '')}"

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        params: Mapping[str, Any] | None = None,
        *,
        allow: Collection[int] = (),
    ) -> Any:
        """The decoded answer. An error status raises `RefusedError`, unless it is in `allow`."""
        return self._send(method, path, body, params, allow=allow)[1]

    def search(self, index: str, body: Mapping[str, Any], **params: Any) -> Json:
        """A search's whole answer. Failed shards and time-outs are retried, and then raise."""
        if "filter_path" in params:
            params["filter_path"] = ",".join((params["filter_path"], *_COMPLETENESS))
        backoff = Backoff(self._patience)
        while True:
            answer: Json = self.request("POST", path(index, "_search"), body, params)
            if not (error := partial_answer(answer)):
                return answer
            backoff.wait(error)

    def count(self, index: str, query: Mapping[str, Any] | None = None) -> int:
        """How many documents match."""
        body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
        return int(self.search(index, body)["hits"]["total"]["value"])

    def msearch(
        self, index: str | Sequence[str], bodies: Sequence[Any], filter_path: str | None = None, **params: Any
    ) -> list[Json]:
        """A whole answer for each body, from one index or from an index for each body.

        A body may be JSON in bytes. `filter_path` is as the engine takes it, such as
        `responses.hits.hits._score`; an answer with no hits then has no `hits` key.
        """
        encode = msgspec.json.encode
        indexes = [index] * len(bodies) if isinstance(index, str) else index
        heads = {name: encode({"index": name}) for name in set(indexes)}
        items = [
            b"%b\n%b\n" % (heads[name], body if isinstance(body, bytes) else encode(body))
            for name, body in zip(indexes, bodies, strict=True)
        ]
        if filter_path:
            params["filter_path"] = f"{filter_path},{_ITEM_COMPLETENESS}"
        answers: list[Json] = [{}] * len(items)
        waiting = list(range(len(items)))
        backoff = Backoff(self._patience)
        while waiting:
            lines = b"".join([items[position] for position in waiting])
            responses = self._send("POST", "/_msearch", lines, params, lines=True)[1]["responses"]
            failures: dict[int, EngineError] = {}
            for position, answer in zip(waiting, responses, strict=True):
                if "error" in answer:
                    failures[position] = refusal(answer.get("status", 500), answer["error"])
                elif error := partial_answer(answer):
                    failures[position] = error
                answers[position] = answer
            waiting = list(failures)
            if waiting:
                backoff.wait_if_passing(failures[waiting[0]])
        return answers

    def mget(self, index: str, ids: Sequence[str], **params: Any) -> dict[str, Json]:
        """The documents that exist, by id, as they are now. A failed shard is never taken for absence."""
        backoff = Backoff(self._patience)
        while ids:
            documents = self.request("POST", path(index, "_mget"), {"ids": ids}, params)["docs"]
            error = next((document["error"] for document in documents if "error" in document), None)
            if error is None:
                return {document["_id"]: document for document in documents if document["found"]}
            # These items have no status of their own.
            backoff.wait_if_passing(
                refusal(404 if error["type"] == "index_not_found_exception" else 503, error)
            )
        return {}

    def bulk(
        self, actions: Iterable[Action], max_actions: int = 2000, max_bytes: int = 5 << 20, **params: Any
    ) -> Iterator[Outcome]:
        """Write as the outcomes are read. A refused document is an outcome; a blocked index raises."""
        params["filter_path"] = "items.*.status,items.*.result,items.*.error"

        def send(lines: bytes) -> Any:
            return self._send("POST", "/_bulk", lines, params, lines=True)[1]["items"]

        return bulk.stream(send, actions, self._patience, max_actions, max_bytes)

    def write(self, actions: Iterable[Action], **options: Any) -> None:
        """`bulk` for writes that must all succeed. A `create` that was sent twice has."""
        for outcome in self.bulk(actions, **options):
            if outcome.error and (outcome.action.op, outcome.status) != ("create", 409):
                raise refusal(outcome.status, {"type": outcome.error, "reason": outcome.reason})

    def scan(
        self, index: str, body: Mapping[str, Any], slice: tuple[int, int] | None = None, **params: Any
    ) -> Iterator[Json]:
        """Every hit, once. `slice` is (which, of how many), counted from 0; `body["size"]` is the page size.

        A scroll that is lost, with its node or in a time-out, begins again and skips the hits already given.
        Hits must therefore keep their `_id`.
        """
        body = {"size": 2000, "sort": ["_doc"], **body}
        if slice and slice[1] > 1:
            body["slice"] = {"id": slice[0], "max": slice[1]}
        given = array("q")
        backoff = Backoff(self._patience)
        while True:
            skip, before = set(given), len(given)
            answer = self.search(index, body, scroll=_SCROLL_KEEP, **params)
            try:
                for hit in self._scroll(answer):
                    mark = hash((hit["_index"], hit["_id"]))
                    if mark not in skip:
                        given.append(mark)
                        yield hit
                return
            except EngineError as error:
                if len(given) > before:
                    backoff = Backoff(self._patience)
                backoff.wait(error)

    def _scroll(self, answer: Json) -> Iterator[Json]:
        scroll_id, left = answer["_scroll_id"], answer["hits"]["total"]["value"]
        try:
            while hits := answer["hits"]["hits"]:
                yield from hits
                left -= len(hits)
                if left <= 0:
                    return
                # Sent once: had a lost request been carried out, a second one would skip a page.
                body = {"scroll": _SCROLL_KEEP, "scroll_id": scroll_id}
                answer = self._send("POST", "/_search/scroll", body, once=True)[1]
                scroll_id = answer.get("_scroll_id", scroll_id)
                if error := partial_answer(answer):
                    raise error
            if left > 0:
                raise EngineUnavailableError("The engine ended a scroll early. Run the command again.")
        finally:
            with suppress(EngineError):
                self._send("DELETE", "/_search/scroll", {"scroll_id": [scroll_id]}, once=True)

    def create_index(self, name: str, body: Mapping[str, Any]) -> bool:
        """Create an index; false if it exists already."""
        try:
            self.request("PUT", path(_one_index(name)), body)
        except RefusedError as error:
            if error.kind != "resource_already_exists_exception":
                raise
            return False
        return True

    def delete_index(self, name: str) -> None:
        """Delete one index, if it exists."""
        self.request("DELETE", path(_one_index(name)), allow=(404,))

    def index_exists(self, name: str) -> bool:
        return self._send("HEAD", path(_one_index(name)), allow=(404,))[0] != 404

    def refresh(self, name: str) -> None:
        """Make what was written to an index searchable."""
        backoff = Backoff(self._patience)
        # Replicas that are not assigned count as unsuccessful here, and do no harm.
        while failed := self.request("POST", path(_one_index(name), "_refresh"))["_shards"].get("failures"):
            backoff.wait(refusal(503, failed[0].get("reason")))

    def indexes(self, prefix: str) -> list[str]:
        """The names of the indexes that begin with `prefix`, closed ones too."""
        params = {"expand_wildcards": "open,closed"}
        return sorted(self.request("GET", path(_one_index(prefix) + "*", "_alias"), params=params))

    def _send(
        self,
        method: str,
        path: str,
        body: Any = None,
        params: Mapping[str, Any] | None = None,
        *,
        allow: Collection[int] = (),
        lines: bool = False,
        once: bool = False,
    ) -> tuple[int, Any]:
        target = path if path.startswith("/") else f"/{path}"
        if params:
            pairs = {
                key: str(value).lower() if isinstance(value, bool) else value
                for key, value in params.items()
                if value is not None
            }
            target += "?" + urlencode(pairs, quote_via=quote)
        data = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        content_type = "application/x-ndjson" if lines else "application/json"
        return self._transport.send(method, target, data, content_type, allow, once)
