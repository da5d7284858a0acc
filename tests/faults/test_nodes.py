"""Real nodes are killed, and libraries move between releases."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from indexer import sample
from indexer.engine.client import Engine
from indexer.engine.node import LocalNode
from indexer.errors import EngineUnavailableError
from indexer.library import Library
from tests.faults.catalog import contents, store_of, suggestions
from tests.nodes import RELEASES, spawn, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_local_nodes(monkeypatch, undisturbed):
    monkeypatch.delenv("CATALOGIST_URL")
    monkeypatch.setenv("CATALOGIST_HEAP", "768m")


def assigned(library):
    """As `contents`, but without confidences, which depend a little on how the engine breaks ties."""
    found = contents(library)
    return [
        (record.id, record.categories, {c.id for c in record.machine_categories})
        for record in found["records"]
    ]


def kill(node):
    os.kill(node.status().pid, signal.SIGKILL)
    wait_until(lambda: not node.status().running)


def test_the_node_is_killed_during_a_load(new_home, catalog, undisturbed, monkeypatch):
    home = new_home()
    send = Engine._send

    def then_kill(engine, method, path, body=None, *arguments, **options):
        reply = send(engine, method, path, body, *arguments, **options)
        if path == "/_bulk" and b".records" in body.partition(b"\n")[0]:
            kill(LocalNode(home))
        return reply

    with monkeypatch.context() as patch, pytest.raises(EngineUnavailableError, match="run the command again"):
        patch.setattr(Engine, "_send", then_kill)
        catalog.advance(Library("books", home=home), until="review")

    library = Library("books", home=home)
    assert library.status().records > 0
    catalog.advance(library)
    assert contents(library) == contents(undisturbed)


@pytest.fixture
def cluster(new_home):
    """Three nodes that form one cluster, by their URLs."""
    with ExitStack() as held:
        ports = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)
        ]
    members = ",".join(f"127.0.0.1:{port}" for port in ports)
    shared = {"discovery.type": "zen", "discovery.seed_hosts": members}
    shared["cluster.initial_cluster_manager_nodes"] = members
    nodes = [LocalNode(new_home(), settings={**shared, "transport.port": str(port)}) for port in ports]
    with ThreadPoolExecutor(3) as threads:
        return dict(zip(threads.map(LocalNode.start, nodes), nodes, strict=True))


def replicated(cluster, catalog):
    library = Library("books", ",".join(cluster))
    wait = {"wait_for_nodes": 3, "wait_for_status": "green", "wait_for_no_relocating_shards": True}
    library.connection.engine.request("GET", "/_cluster/health", params={**wait, "timeout": "100s"})
    library.ingest(catalog.file, vocabulary=sample.VOCABULARY, shards=3, replicas=1)
    catalog.advance(library, start="review", until="categorize")
    library.connection.engine.request("GET", "/_cluster/health", params={**wait, "timeout": "100s"})
    return library


@pytest.mark.parametrize("manager", [True, False], ids=["the manager", "another"])
def test_categorize_outlives_one_of_three_nodes(cluster, catalog, new_home, manager, monkeypatch):
    library = replicated(cluster, catalog)
    engine = library.connection.engine
    leader = engine.request("GET", "/_cat/cluster_manager", params={"format": "json"})[0]["node"]
    victim = next(
        node
        for url, node in cluster.items()
        if (Engine(url).request("GET", "/")["name"] == leader) == manager
    )
    records = [record for record in store_of(library).records.scan() if not record.categories]
    expected = {
        answer.id: {each.id for each in answer.suggestions if each.assigned}
        for answer in library.suggest(records)
    }

    send = Engine._send

    def kill_midway(engine, method, path, *arguments, **options):
        if path == "/_msearch" and victims:
            kill(victims.pop())
        return send(engine, method, path, *arguments, **options)

    victims = [victim]
    monkeypatch.setattr(Engine, "_send", kill_midway)
    assert library.categorize().records == len(records)
    assert not victim.status().running
    assert library.status().pending == 0
    assert {key: machine for key, people, machine in assigned(library) if not people} == expected


def test_workers_with_homes_of_their_own_share_a_cluster(cluster, catalog, new_home, undisturbed):
    library = replicated(cluster, catalog)
    workers = [
        spawn("categorize", "books", "--slice", f"{number}/3", "--url", url, "--home", new_home())
        for number, url in enumerate(cluster, 1)
    ]
    for worker in workers:
        out, said = worker.communicate()
        assert (worker.returncode, "new or changed," in out) == (0, True), said
    assert library.status().pending == 0
    assert contents(library) == contents(undisturbed)


def test_a_backup_moves_to_opensearch_2(new_home, undisturbed, tmp_path):
    home = new_home()
    library = Library("books", LocalNode(home, release=RELEASES["2.19"]).start(), home)
    assert library.connection.engine.version().startswith("OpenSearch 2.19")
    undisturbed.backup(tmp_path / "books.backup")
    library.restore(tmp_path / "books.backup")
    assert contents(library) == contents(undisturbed)
    assert suggestions(library)[0].id == suggestions(undisturbed)[0].id == "gardening"
    assert library.categorize().categorized > 500
