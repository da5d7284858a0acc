import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from indexer.engine.client import Engine, path
from indexer.errors import ConflictError, NotTrainedError, StoredDataError
from indexer.storage.state import Lease, State
from indexer.storage.store import Store

ARRAYS = {
    "long": np.arange(300_000, dtype=np.float32),
    "turned": np.arange(6).reshape(2, 3).T,
    "empty": np.zeros((0, 4), dtype=np.int16),
    "words": np.array(["ä", "b"]),
}


@pytest.fixture
def store(new_library):
    store = new_library()._store
    store.create(State())
    return store


def publish(store, number=0):
    with store.models.building() as build:
        store.engine.create_index(build.neighbours_index, {})
        build.publish({"number": number}, ARRAYS)
    return build.id


def built(store):
    """The models that have indexes."""
    indexes = store.engine.indexes(store.index())
    return {index.split(".")[3] for index in indexes if index.split(".")[2] in ("model", "neighbours")}


def assert_whole(model):
    assert model.arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(model.arrays[name], array, strict=True)


def test_another_machine_fetches_the_model_once(store, tmp_path, dead_url):
    model_id = publish(store, 7)
    model = Store(store.engine, store.name, tmp_path).models.open(model_id)
    assert model.manifest == {"number": 7}
    assert_whole(model)
    assert_whole(Store(Engine(dead_url, patience=0), store.name, tmp_path).models.open(model_id))


def test_a_damaged_cache_is_noticed(store):
    model_id = publish(store)
    for file in list(store.models.folder(model_id).iterdir()):
        content = file.read_bytes()
        for damaged in (content[:10] + b"\xff" + content[11:], content[:10], b""):
            file.write_bytes(damaged)
            assert_whole(store.models.open(model_id))


def test_damage_in_the_engine_is_named(store, tmp_path):
    model_id = publish(store)
    store.engine.request("PUT", path(store.index("model", model_id), "_doc", "1"), {"data": "AAAA"})
    with pytest.raises(StoredDataError, match="part 1 is missing or changed"):
        Store(store.engine, store.name, tmp_path).models.open(model_id)


def test_the_previous_model_stays_and_older_ones_go(store):
    publish(store)
    with pytest.raises(NotTrainedError, match="no earlier model"):
        store.models.rollback()
    second, third = publish(store), publish(store)
    assert built(store) == {folder.name for folder in (store.cache / "models").iterdir()} == {second, third}
    state = store.models.rollback()
    assert (state.model, state.previous_model) == (second, third)


def test_a_failed_build_leaves_nothing(store):
    live = publish(store)
    with pytest.raises(KeyboardInterrupt), store.models.building() as build:
        store.engine.create_index(build.neighbours_index, {})
        raise KeyboardInterrupt
    assert (store.state().model, store.state().leases, built(store)) == (live, {}, {live})


BUILD_AND_WAIT = """
import sys
from indexer import Library
store = Library(sys.argv[1])._store
with store.models.building() as build:
    store.engine.create_index(build.neighbours_index, {})
    print(build.id, flush=True)
    sys.stdin.read()
"""


def test_a_running_build_is_spared_and_a_killed_one_is_cleared_at_once(store):
    command = [sys.executable, "-c", BUILD_AND_WAIT, store.name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        running = other.stdout.readline().strip()
        with pytest.raises(ConflictError, match=f"process {other.pid}"):
            publish(store)
        assert built(store) == {running}
        other.send_signal(signal.SIGKILL)
    model_id = publish(store)
    assert built(store) == {model_id}


def test_a_build_on_another_machine_is_not_waited_for_and_expires(store):
    leases = {
        name: Lease("training", "elsewhere", 1, 0, time.time() - age) for name, age in [("a", 5), ("b", 900)]
    }
    store.update_state(lambda state: replace(state, leases=leases))
    for name in leases:
        store.engine.create_index(store.models.neighbours_index(name), {})
    model_id = publish(store)
    assert built(store) == {"a", model_id}


def test_a_build_that_was_cleared_away_cannot_go_live(store):
    with store.models.building() as build:
        store.update_state(lambda state: replace(state, leases={}))
        with pytest.raises(ConflictError, match="Run the command again"):
            build.publish({}, {})
    assert (store.state().model, built(store)) == ("", set())
