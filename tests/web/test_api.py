import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer import sample
from tests.web import serving
from tests.web.serving import bearer

STARS = {"title": "Stars and galaxies", "abstract": "Astronomers point telescopes at distant planets."}


@pytest.fixture
def api(desk):
    return f"/api/libraries/{desk.name}"


def test_search_gives_what_the_library_gives(client, api, desk):
    found = client.get(f"{api}/search", params={"q": "telescope", "facet": "category", "limit": 3}).json()
    expected = desk.search("telescope", limit=3)
    assert [hit["record"]["id"] for hit in found["hits"]] == [hit.record.id for hit in expected.hits]
    assert (found["total"], found["facets"][0]["values"][0]["value"]) == (expected.total, "astronomy")
    assert client.get(f"{api}/records/puzzle%2F0%20%C3%A9").json()["title"] == "Stars and soups"


def test_suggest_gives_reasons_and_leaves_out_what_is_excluded(client, api):
    best = client.post(f"{api}/suggest", json={"record": STARS, "explain": True}).json()["suggestions"][0]
    assert best["id"] == "astronomy" and best["reasons"]["similar_records"]
    batch = {"records": [STARS | {"id": "b"}, STARS | {"id": "a"}], "exclude": ["astronomy"], "limit": 2}
    answers = client.post(f"{api}/suggest-batch", json=batch).json()
    assert [answer["id"] for answer in answers] == ["b", "a"]
    assert "astronomy" not in [each["id"] for answer in answers for each in answer["suggestions"]]


def test_added_records_are_searchable_and_a_suppressed_one_is_never_a_reason(client, api, desk, token):
    hidden = STARS | {"id": "hidden", "categories": ["astronomy"], "suppressed": True}
    records = [hidden, {"id": "new", "title": "Zymurgy", "note": "staff only"}, {"id": "empty"}]
    report = client.post(f"{api}/records", json={"records": records}, headers=bearer(token)).json()
    assert (report["added"], report["refusals"][0]["position"]) == (2, "record 3")
    found = client.get(f"{api}/search?q=zymurgy")
    assert found.json()["total"] == 1 and "staff only" not in found.text

    assert "hidden" not in client.post(f"{api}/suggest", json={"record": STARS, "explain": True}).text
    assert "records/hidden" not in client.post(f"/libraries/{desk.name}/suggest", data=STARS).text


def test_review_undo_and_block(client, api, token):
    def post(address, **body):
        return client.post(f"{api}/{address}", json=body, headers=bearer(token)).json()

    record = client.get(f"{api}/review", headers=bearer(token)).json()[0]["id"]
    reviewed = post("review", record=record, accept=["law"], reject=["music"])
    assert (reviewed["categories"], reviewed["rejected_categories"], reviewed["needs_review"]) == (
        ["law"],
        ["music"],
        False,
    )
    undone = post("review", record=record, undo=True)
    assert (undone["categories"], undone["needs_review"]) == ([], True)
    assert post("blocks", category="astronomy")["blocked"] == ["astronomy"]
    assert "astronomy" not in [each["id"] for each in post("suggest", record=STARS)["suggestions"]]
    assert post("blocks", category="astronomy", action="unblock")["blocked"] == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"record": {}}', "no title"),
        (b'{"record": {"title": "x"}, "limt": 3}', "limt"),
        (b'{"record": {"title": "x"}, "method": "magic"}', "Choose from"),
        (b'{"record": {"title": "\\ud800"}}', "JSON"),
        (b'{"record": {"title": NaN}}', "JSON"),
        (b'{"record": {"title": "\xff"}}', "JSON"),
        (b"[" * 100_000, "JSON"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_body_gets_a_problem(client, api, body, message):
    response = client.post(f"{api}/suggest", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.headers["content-type"]) == (400, "application/problem+json")
    assert message in response.json()["detail"]


def test_a_new_model_is_served_at_once_and_no_request_fails_meanwhile(client, new_library):
    library = new_library()
    library.run(sample.RECORDS)
    moons = [
        {"title": f"Quorls of Zebulon, volume {number}", "categories": ["quorls"]} for number in range(12)
    ]

    def best():
        response = client.post(
            f"/api/libraries/{library.name}/suggest", json={"record": {"title": "Quorls"}, "method": "llsf"}
        )
        assert response.status_code == 200, response.text
        return [each["id"] for each in response.json()["suggestions"][:1]]

    def train_twice():
        library.ingest(moons, language="en")
        library.train()
        library.train()

    assert best() != ["quorls"]
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(train_twice)
        while not training.done():
            best()
        training.result()
    assert best() == ["quorls"]


@pytest.mark.parametrize("examples", [8, pytest.param(150, marks=pytest.mark.slow)])
def test_schemathesis_finds_no_server_error(server, engine, new_library, tmp_path, examples):
    library = new_library()
    library.run(sample.RECORDS, vocabulary=sample.VOCABULARY)
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\nlibrary = "{library.name}"\nproject_id = "{library.name}"\n'
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with serving.token(engine, library) as secret:
        run = subprocess.run(
            [
                *(
                    sys.executable,
                    "-m",
                    "schemathesis.cli",
                    "run",
                    f"{server.url}/openapi.json",
                    "--checks",
                    checks,
                ),
                *("--header", f"Authorization: Bearer {secret}", "--generation-deterministic"),
                *("--max-examples", str(examples), "--suppress-health-check", "all"),
                *("--phases", "examples,fuzzing" + ",coverage" * (examples > 8)),
            ],
            cwd=tmp_path,
            env={**os.environ, "NO_PROXY": "127.0.0.1"},
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr
    assert "passed" in run.stdout
