"""The client against the real engine, with a proxy between them where a fault is wanted."""

import itertools
import threading
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.engine import bulk
from indexer.engine.client import Action, Engine, RefusedError, path
from indexer.errors import EngineError, EngineUnavailableError, InputError
from tests.proxy import HANG_UP, REJECTED, lose_a_shard, proxy, reject_bulk_items

IDS = [str(number) for number in range(25)]


def made_index(engine):
    name = f"test-client-{uuid.uuid4().hex}"
    engine.create_index(name, {"mappings": {"properties": {"n": {"type": "integer"}}}})
    yield name
    engine.delete_index(name)


empty = pytest.fixture(made_index, name="empty")
module_index = pytest.fixture(made_index, name="module_index", scope="module")


@pytest.fixture(scope="module")
def filled(engine, module_index):
    engine.write(numbered(module_index), refresh=True)
    return module_index


def numbered(index):
    return [Action("index", index, key, {"n": int(key)}) for key in IDS]


def at_first(times, ending, fault):
    """A handler that applies a fault to the first requests whose path has that ending."""
    count = itertools.count()

    def handle(request):
        if request.method != "DELETE" and request.path.endswith(ending) and next(count) < times:
            return fault(request)
        return request.forward()

    return handle


def carried_out_but_lost(request):
    request.forward()
    return HANG_UP


FAULTS = {
    "429": lambda request: (429, {"error": REJECTED}),
    "gateway": lambda request: (502, b"<html>Bad gateway</html>"),
    "lost answer": carried_out_but_lost,
    "failed shard": lambda request: (200, lose_a_shard(request.forward()[1])),
    "timed out": lambda request: (200, {**request.forward()[1], "timed_out": True, "hits": {"hits": []}}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_search_outlasts_a_passing_fault(engine_url, filled, fault):
    with proxy(engine_url, at_first(2, "_search", FAULTS[fault])) as url:
        assert (
            len(Engine(url).search(filled, {"size": 100}, filter_path="hits.hits._id")["hits"]["hits"]) == 25
        )


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_an_error_not_an_empty_answer(engine_url, filled, fault):
    with proxy(engine_url, FAULTS[fault]) as url, pytest.raises(EngineUnavailableError):
        Engine(url, patience=0.1).search(filled, {})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_scan_gives_every_hit_once_when_its_scroll_fails(engine_url, filled, fault):
    with proxy(engine_url, at_first(2, "/scroll", FAULTS[fault])) as url:
        assert [hit["_id"] for hit in Engine(url).scan(filled, {"size": 4})] == IDS


def test_slices_share_the_hits(engine, filled):
    parts = [[hit["_id"] for hit in engine.scan(filled, {"size": 4}, (part, 3))] for part in range(3)]
    assert all(parts)
    assert sorted(itertools.chain(*parts), key=int) == IDS


def test_an_abandoned_scan_frees_its_scroll(engine, filled):
    hits = engine.scan(filled, {"size": 4})
    next(hits)
    hits.close()
    assert engine.request("GET", path(filled, "_stats"))["_all"]["total"]["search"]["open_contexts"] == 0


def test_a_silent_engine_is_asked_again_and_then_named(engine_url, filled, monkeypatch):
    over = threading.Event()
    with proxy(engine_url, at_first(1, "_search", lambda request: over.wait() and HANG_UP)) as url:
        monkeypatch.setenv("CATALOGIST_TIMEOUT", "2")
        assert Engine(url).count(filled) == 25
    monkeypatch.setenv("CATALOGIST_TIMEOUT", "0.2")
    with (
        proxy(engine_url, lambda request: over.wait() and HANG_UP) as url,
        pytest.raises(EngineUnavailableError, match="CATALOGIST_TIMEOUT"),
    ):
        Engine(url).count(filled)
    over.set()


def spoil_items(request):
    status, answer = request.forward()
    responses = answer["responses"]
    responses[0] = {"status": 429, "error": REJECTED}
    responses[-1] = lose_a_shard(responses[-1])
    return status, answer


def test_failed_items_of_an_msearch_are_asked_again(engine_url, filled):
    bodies = [{"query": {"term": {"n": number}}} for number in (3, 99, 5, 7)]
    with proxy(engine_url, at_first(2, "_msearch", spoil_items)) as url:
        answers = Engine(url).msearch(filled, bodies, "responses.hits.hits._id")
    found = [[hit["_id"] for hit in answer.get("hits", {}).get("hits", [])] for answer in answers]
    assert found == [["3"], [], ["5"], ["7"]]


def test_an_msearch_item_that_keeps_failing_raises(engine, engine_url, filled):
    with proxy(engine_url, spoil_items) as url, pytest.raises(EngineUnavailableError):
        Engine(url, patience=0.1).msearch(filled, [{}, {}])
    with pytest.raises(RefusedError, match="index_not_found"):
        engine.msearch([filled, f"{filled}-absent"], [{}, {}])


def test_a_failed_shard_is_not_taken_for_a_missing_document(engine_url, filled):
    failed = {"docs": [{"_id": "3", "error": {"type": "no_shard_available_action_exception"}}]}
    with proxy(engine_url, at_first(1, "_mget", lambda request: (200, failed))) as url:
        assert list(Engine(url).mget(filled, ["3", "99"])) == ["3"]


def test_rejected_bulk_items_are_sent_again_and_invalid_ones_reported(engine, engine_url, empty):
    actions = numbered(empty)
    actions[2] = Action("index", empty, "2", {"n": "two"})
    fault = at_first(2, "_bulk", lambda request: reject_bulk_items(request, lambda position: position % 2))
    with proxy(engine_url, fault) as url:
        outcomes = list(Engine(url).bulk(actions, max_actions=10, refresh=True))
    assert [outcome.action.id for outcome in outcomes] == IDS
    assert [(outcome.action.id, outcome.status) for outcome in outcomes if outcome.error] == [("2", 400)]
    assert engine.count(empty) == 24


@pytest.mark.parametrize("block", ["read_only_allow_delete", "write"])
def test_a_blocked_index_stops_the_work_with_a_remedy(engine, empty, block):
    engine.request("PUT", path(empty, "_settings"), {f"index.blocks.{block}": True})
    with pytest.raises(EngineError, match=r"read-only.*Free disk space"):
        list(engine.bulk(numbered(empty)))


@given(st.lists(st.text(max_size=40)), st.integers(1, 5), st.integers(1, 400))
def test_requests_keep_their_bounds_and_outcomes_their_order(texts, max_actions, max_bytes):
    def send(lines):
        count = lines.count(b"\n") // 2
        assert count <= max_actions
        assert len(lines) <= max_bytes or count == 1
        return [{"index": {"status": 201, "result": "created"}}] * count

    actions = [Action("index", "i", str(number), {"text": text}) for number, text in enumerate(texts)]
    assert [outcome.action for outcome in bulk.stream(send, actions, 0, max_actions, max_bytes)] == actions


def test_any_id_works_in_a_path(engine, empty):
    @settings(max_examples=30)
    @given(st.sampled_from([".", "..", "a/b", "a+b c", "%2F", "?x#y"]) | st.text(min_size=1, max_size=9))
    def check(key):
        assert engine.request("GET", path(empty, "_doc", key), allow=(404,))["_id"] == key

    check()


@pytest.mark.parametrize("name", ["*", "_all", "a,b", "", "a*", "-a", "..", "<a>", "a?", "remote:a"])
def test_a_pattern_never_reaches_the_engine(dead_url, name):
    engine = Engine(dead_url)
    for operation in (engine.delete_index, engine.refresh, engine.indexes, engine.index_exists):
        with pytest.raises(InputError):
            operation(name)


def test_a_dead_node_is_passed_over(engine_url, dead_url, filled):
    engine = Engine(f"{dead_url}, {engine_url}")
    assert [engine.count(filled) for _ in range(4)] == [25] * 4


def test_an_unreachable_engine_is_named_with_a_remedy(dead_url):
    with pytest.raises(
        EngineUnavailableError, match=f"{dead_url} cannot be reached .Connection refused.*--url"
    ):
        Engine(dead_url, patience=0.1).version()


@pytest.mark.parametrize("reply", [(200, b"<html>Dashboards</html>"), (302, b"")])
def test_another_kind_of_server_is_recognized(engine_url, reply):
    with proxy(engine_url, lambda request: reply) as url, pytest.raises(EngineError, match="not OpenSearch"):
        Engine(url).version()
