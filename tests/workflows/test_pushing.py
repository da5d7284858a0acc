import uuid

import pytest

from indexer.engine.client import RefusedError
from indexer.errors import ConflictError, InputError, NotFoundError
from indexer.storage.state import State
from indexer.workflows.pushing import push_to_index, push_to_template
from tests.analyzing import analyzed

ANALYSIS = {
    "filter": {"catalogist_weak": {"type": "stop", "stopwords": ["paper", "study"]}},
    "analyzer": {"catalogist_en": {"tokenizer": "standard", "filter": ["lowercase", "catalogist_weak"]}},
}


@pytest.fixture(scope="module")
def store(module_library):
    store = module_library()._store
    store.create(State())
    return store


@pytest.fixture
def name(engine):
    name = f"test-owner-{uuid.uuid4().hex[:12]}"
    yield name
    engine.delete_index(name)
    for kind in ("_index_template", "_component_template", "_template"):
        engine.request("DELETE", f"/{kind}/{name}", allow=(404,))


def test_a_push_asks_and_then_installs(store, engine, name):
    engine.create_index(name, {})
    with pytest.raises(ConflictError, match=f"closing {name}"):
        push_to_index(store, ANALYSIS, name, confirm=False)
    assert push_to_index(store, ANALYSIS, name, confirm=True).changed == (name,)
    assert analyzed(engine, name, "catalogist_en", "Paper comets") == ["comets"]
    assert push_to_index(store, ANALYSIS, name, confirm=False).changed == ()


def test_the_index_is_reopened_when_the_engine_refuses_the_settings(store, engine, name):
    engine.create_index(name, {})
    with pytest.raises(RefusedError):
        push_to_index(store, {"analyzer": {"broken": {"tokenizer": "none such"}}}, name, confirm=True)
    assert engine.count(name) == 0


def test_a_rerun_reopens_what_a_killed_push_closed_but_not_what_the_owner_did(store, engine, name):
    engine.create_index(name, {})
    engine.request("POST", f"/{name}/_close")
    push_to_index(store, ANALYSIS, name, confirm=False)
    with pytest.raises(RefusedError, match="closed"):
        engine.count(name)
    store.write_note("closed", {"index": name})
    push_to_index(store, ANALYSIS, name, confirm=False)
    assert analyzed(engine, name, "catalogist_en", "Paper comets") == ["comets"]


@pytest.mark.parametrize("kind", ["index", "component", "legacy"])
def test_a_template_gains_the_analyzers_and_keeps_the_rest(store, engine, name, kind):
    content = {"settings": {"number_of_shards": 2}, "mappings": {"properties": {"t": {"type": "keyword"}}}}
    if kind == "legacy":
        engine.request("PUT", f"/_template/{name}", {"index_patterns": [name], **content})
    elif kind == "index":
        engine.request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "template": content})
    else:
        engine.request("PUT", f"/_component_template/{name}", {"template": content})
    assert [push_to_template(store, ANALYSIS, name).changed for _ in range(2)] == [(name,), ()]
    if kind == "component":
        engine.request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "composed_of": [name]})
    engine.create_index(name, {})
    made = engine.request("GET", f"/{name}")[name]
    assert (made["settings"]["index"]["number_of_shards"], made["mappings"]) == ("2", content["mappings"])
    assert analyzed(engine, name, "catalogist_en", "Paper comets") == ["comets"]


def test_wrong_targets(store, name):
    for target in ("", f"{name}*", f"{name},{name}", store.index("records")):
        with pytest.raises(InputError):
            push_to_index(store, ANALYSIS, target, confirm=False)
    with pytest.raises(NotFoundError, match="no index"):
        push_to_index(store, ANALYSIS, name, confirm=True)
    with pytest.raises(NotFoundError, match="no template"):
        push_to_template(store, ANALYSIS, name)
