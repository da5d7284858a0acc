"""Staff accounts, tokens, sessions and counts of logins, in the engine, where all servers share them."""

import time
from dataclasses import dataclass
from typing import Literal

import msgspec

from indexer.engine.client import Engine, path

INDEX = "catalogist._staff"
Kind = Literal["account", "token", "session", "link"]

_LAYOUT = {
    "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
    "mappings": {"dynamic": False, "properties": {"kind": {"type": "keyword"}, "expires": {"type": "long"}}},
}


@dataclass(frozen=True, slots=True)
class Credential:
    """Never holds a secret itself, only its hash."""

    kind: Kind
    key: str
    """What it is looked up by: an account's name, or else the hash of the secret."""
    name: str
    created: str
    libraries: tuple[str, ...] = ()
    password_hash: str = ""
    """An account's; a session keeps it too, and so ends when the password changes."""
    expires: int | None = None


class Credentials:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def _make_index(self) -> None:
        if not self._engine.index_exists(INDEX):
            self._engine.create_index(INDEX, _LAYOUT)

    def put(self, credential: Credential) -> None:
        self._make_index()
        self._engine.request("PUT", path(INDEX, "_doc", f"{credential.kind}:{credential.key}"), credential)

    def get(self, kind: Kind, key: str) -> Credential | None:
        """The credential, unless it is unknown or has expired."""
        answer = self._engine.request("GET", path(INDEX, "_doc", f"{kind}:{key}"), allow=(404,))
        if not answer.get("found"):
            return None
        credential = msgspec.convert(answer["_source"], Credential)
        return credential if credential.expires is None or credential.expires > time.time() else None

    def remove(self, kind: Kind, key: str) -> bool:
        """Of several callers at once, only one is told that it was there."""
        answer = self._engine.request("DELETE", path(INDEX, "_doc", f"{kind}:{key}"), allow=(404,))
        return bool(answer.get("result") == "deleted")

    def of_kind(self, kind: Kind) -> list[Credential]:
        if not self._engine.index_exists(INDEX):
            return []
        self._engine.refresh(INDEX)
        hits = self._engine.scan(INDEX, {"query": {"term": {"kind": kind}}})
        return sorted((msgspec.convert(hit["_source"], Credential) for hit in hits), key=lambda c: c.name)

    def count(self, counter: str, step: int, expires: int) -> int:
        """Add to a counter, atomically, and return its value."""
        self._make_index()
        body = {
            "script": {"source": "ctx._source.count += params.step", "params": {"step": step}},
            "upsert": {"kind": "counter", "count": step, "expires": expires},
        }
        params = {"retry_on_conflict": 50, "_source": True}
        answer = self._engine.request("POST", path(INDEX, "_update", f"counter:{counter}"), body, params)
        return int(answer["get"]["_source"]["count"])

    def clear_expired(self) -> None:
        body = {"query": {"range": {"expires": {"lt": int(time.time())}}}, "conflicts": "proceed"}
        self._engine.request("POST", path(INDEX, "_delete_by_query"), body, allow=(404,))
