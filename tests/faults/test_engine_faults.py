"""The engine misbehaves, or the cache is damaged. The result is an undisturbed run's."""

import random
import threading
from collections import Counter

import pytest

from indexer.engine.client import path
from indexer.errors import EngineError, InputError
from indexer.library import Connection, Library
from tests.faults.catalog import PROBE, contents, leftovers, store_of
from tests.nodes import spawn
from tests.proxy import HANG_UP, REJECTED, lose_a_shard, proxy, reject_bulk_items


class Weather:
    """Disturbs a share of all requests, each in a way that fits it."""

    def __init__(self, seed, kinds):
        self.random = random.Random(seed)
        self.kinds = kinds
        self.seen = Counter()
        self.lock = threading.Lock()

    def __call__(self, request):
        items = {"/_bulk": "bulk items", "/_msearch": "msearch items"}.get(request.path)
        search = request.method == "POST" and "/_search" in request.path
        fitting = [
            kind for kind in self.kinds if kind in ("429", "lost answer", items, search and "failed shard")
        ]
        with self.lock:
            kind = self.random.choice(fitting) if self.random.random() < (0.5 if items else 0.2) else None
            self.seen[kind] += 1
        if kind == "429":
            return 429, {"error": REJECTED}
        if kind == "bulk items":
            return reject_bulk_items(request, lambda position: position % 3 == 0)
        status, answer = request.forward()
        if kind == "lost answer":
            return HANG_UP
        if kind == "failed shard" and status == 200:
            answer = lose_a_shard(answer)
        if kind == "msearch items":
            answer["responses"][::3] = map(lose_a_shard, answer["responses"][::3])
            answer["responses"][-1] = {"status": 429, "error": REJECTED}
        return status, answer


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))])
def test_a_whole_run_through_a_faulty_engine(engine_url, new_library, catalog, undisturbed, seed):
    library = new_library()
    weather = Weather(seed, ["429", "lost answer", "bulk items", "msearch items", "failed shard"])
    with proxy(engine_url, weather) as url:
        catalog.advance(Library(library.name, url))
    assert weather.seen["429"] and weather.seen["lost answer"]
    assert contents(library) == contents(undisturbed)
    assert leftovers(library) == []


def test_a_partial_answer_is_never_taken_for_no_neighbours(engine_url, new_library, catalog, undisturbed):
    def partial(request):
        status, answer = request.forward()
        if request.path == "/_msearch":
            answer["responses"] = list(map(lose_a_shard, answer["responses"]))
        return status, answer

    library = new_library()
    catalog.advance(library, until="categorize")
    before = contents(library)
    with proxy(engine_url, partial) as url, pytest.raises(EngineError, match="only in part"):
        Library(library.name, connection=Connection(url, patience=0.1)).categorize()
    assert contents(library) == before
    library.categorize()
    assert contents(library) == contents(undisturbed)


def test_a_full_disk_stops_each_step_and_loses_nothing(engine, cli, new_library, catalog, undisturbed):
    library = new_library()
    library.ingest({"id": "s001", "title": "A draft"}, vocabulary=undisturbed.vocabulary())
    everything = path(store_of(library).index() + "*", "_settings")
    for step, following in (("ingest", "train"), ("train", "categorize"), ("categorize", None)):
        engine.request("PUT", everything, {"index.blocks.read_only_allow_delete": True})
        result = cli(*catalog.command(step, library))
        engine.request("PUT", everything, {"index.blocks.read_only_allow_delete": None})
        assert result.exit_code == 1
        assert "Free disk space" in result.stderr
        catalog.advance(library, start=step, until=following)
    assert contents(library) == contents(undisturbed)


DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "overwritten": lambda content: content[:16] + bytes(byte ^ 0x55 for byte in content[16:]),
    "emptied": lambda content: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_model_cache_is_fetched_again(undisturbed, new_home, damage):
    home = new_home()

    def suggested():
        command = spawn("suggest", undisturbed.name, "--text", PROBE, "--format", "jsonl", "--home", home)
        out, said = command.communicate()
        assert command.returncode == 0, said
        return out

    whole = suggested()
    files = [file for file in (home / "cache").rglob("*") if file.is_file()]
    assert files and "gardening" in whole
    for file in files:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert suggested() == whole


@pytest.mark.parametrize("name", ["*", "_all", "a,b", "a*", "", "a.b", "../a", "A", "a/b", "a\n"])
def test_a_name_that_could_mean_more_never_reaches_the_engine(cli, dead_url, name):
    with pytest.raises(InputError):
        Library(name, dead_url)
    result = cli("delete", name, "--yes", "--url", dead_url)
    assert result.exit_code == 1
    assert "cannot be the name of a library" in result.stderr


def test_a_name_that_begins_another_keeps_to_its_own_indexes(new_library):
    short = new_library()
    longer = [new_library(short.name + ending) for ending in ("-2", "_", "s")]
    for library in (short, *longer):
        library.ingest({"id": library.name, "title": "Tides", "categories": ["sea"]})
    assert [hit.record.id for hit in short.search("tides").hits] == [short.name]
    short.delete()
    assert [library.status().records for library in longer] == [1, 1, 1]
