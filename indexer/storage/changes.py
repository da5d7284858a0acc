"""Finds the documents that were written since some moment, by the sequence numbers of each shard."""

from collections.abc import Iterator, Mapping
from typing import Any

from indexer.engine.client import Engine, path
from indexer.errors import EngineUnavailableError

Mark = dict[str, int]
"""For each shard, named `index/uuid/number`, the sequence number up to which every write is done."""


def mark(engine: Engine, index: str) -> Mark:
    """The present moment in an index or alias. Refresh it afterwards to see all writes up to here."""
    kept = "indices.*.uuid,indices.*.shards.*.seq_no.local_checkpoint"
    answer = engine.request(
        "GET", path(index, "_stats", "docs"), params={"level": "shards", "filter_path": kept}
    )
    if not answer.get("indices"):
        raise EngineUnavailableError(f"No shard of {index} is available. Check the cluster's health.")
    return {
        # A search may reach any copy, so the one that lags most counts.
        f"{name}/{statistics['uuid']}/{number}": min(copy["seq_no"]["local_checkpoint"] for copy in copies)
        for name, statistics in answer["indices"].items()
        for number, copies in statistics.get("shards", {}).items()
    }


def written_between(
    engine: Engine,
    index: str,
    body: Mapping[str, Any],
    earlier: Mark,
    later: Mark,
) -> Iterator[dict[str, Any]]:
    """The hits written after one mark, in the shards that have moved by the later one."""
    for shard, checkpoint in later.items():
        name, _, number = shard.split("/")
        start = earlier.get(shard, -1)
        if checkpoint > start:
            filters = [{"term": {"_index": name}}, {"range": {"_seq_no": {"gt": start}}}]
            query = {"bool": {"filter": filters}}
            yield from engine.scan(index, {**body, "query": query}, preference=f"_shards:{number}")
