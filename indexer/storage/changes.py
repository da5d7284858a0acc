"""Finds the documents that were written since some moment, by the sequence numbers of each shard."""

from collections.abc import Iterator, Mapping
from typing import Any

from indexer.engine.client import Engine, path
from indexer.errors import EngineUnavailableError

FOLLOWED = "followed"
"""The note that says how far an attached index has been categorized."""

Mark = dict[str, int]
"""For each shard, named `index/uuid/number`, the sequence number up to which every write is done."""


def position(engine: Engine, index: str, begun: bool) -> Mark:
    """How far an index or alias has got: the writes that every copy has done, or that any has `begun`."""
    number, choose = ("max_seq_no", max) if begun else ("local_checkpoint", min)
    params = {"level": "shards", "filter_path": f"indices.*.uuid,indices.*.shards.*.seq_no.{number}"}
    answer = engine.request("GET", path(index, "_stats", "docs"), params=params)
    if not answer.get("indices"):
        raise EngineUnavailableError(f"No shard of {index} is available. Check the cluster's health.")
    return {
        f"{name}/{statistics['uuid']}/{shard}": choose(copy["seq_no"][number] for copy in copies)
        for name, statistics in answer["indices"].items()
        for shard, copies in statistics.get("shards", {}).items()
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
