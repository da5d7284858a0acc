import pytest
import requests
from annif_client import AnnifClient

from indexer import Category, sample
from indexer.formats import read_vocabulary

STARS = "Astronomers point their telescopes at distant stars, planets and galaxies."


@pytest.fixture
def annif(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return AnnifClient(api_base=f"{server.url}/v1/")


def test_projects_and_vocabularies(annif, client, desk):
    assert annif.api_info["version"]
    project = annif.get_project(desk.name)
    assert project in annif.projects
    assert (project["project_id"], project["language"], project["is_trained"]) == (desk.name, "en", True)
    assert project["modification_time"] == desk.status().trained_at
    assert {"vocab_id": desk.name, "languages": ["en"], "size": 16, "loaded": True} in client.get(
        "/v1/vocabs"
    ).json()["vocabs"]
    with pytest.raises(ValueError, match="no library"):
        annif.get_project("no-such-project")


def test_suggest_agrees_with_the_library(annif, desk):
    results = annif.suggest(desk.name, STARS, limit=3)
    [own] = desk.suggest(text=STARS, limit=3)
    assert results == [
        {"uri": each.id, "label": each.label, "notation": None, "score": pytest.approx(each.confidence)}
        for each in own.suggestions
    ]
    assert [each["uri"] for each in annif.suggest(desk.name, STARS, threshold=0.5)] == ["astronomy"]
    assert annif.suggest(desk.name, STARS, limit=0) == annif.suggest(desk.name, " ") == []


def test_a_batch_keeps_its_order_and_ids(annif, desk):
    documents = [
        {"text": STARS, "document_id": "a"},
        {"text": ""},
        {"text": "", "metadata": {"title": "Recipes for soup"}},
    ]
    answers = annif.suggest_batch(desk.name, documents, limit=1)
    assert [(each["document_id"], [r["uri"] for r in each["results"]]) for each in answers] == [
        ("a", ["astronomy"]),
        (None, []),
        (None, ["cooking"]),
    ]


def test_a_form_may_have_metadata_unknown_fields_and_a_long_text(client, desk):
    for form in ({"text": "", "metadata_title": STARS, "project": "x"}, {"text": STARS * 20_000}):
        response = client.post(
            f"/v1/projects/{desk.name}/suggest", data=form, headers={"Origin": "https://other.example"}
        )
        assert response.json()["results"][0]["uri"] == "astronomy"
        assert response.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize(
    ("call", "sent"),
    [
        ("suggest", {"data": {"limit": 1}}),
        ("suggest", {"data": {"text": "x", "limit": -1}}),
        ("suggest", {"data": {"text": "x", "threshold": 2}}),
        ("suggest", {"data": {"text": "x", "threshold": "nan"}}),
        ("suggest", {"data": {"text": "x", "language": "fi"}}),
        ("suggest-batch", {"json": {"documents": [{"text": "x"}] * 33}}),
        ("suggest-batch", {"json": {"documents": [{"text": "x", "metadata": {"year": 1}}]}}),
    ],
)
def test_invalid_input_is_a_problem_with_status_400(client, desk, call, sent):
    response = client.post(f"/v1/projects/{desk.name}/{call}", **sent)
    assert (response.status_code, response.headers["content-type"]) == (400, "application/problem+json")
    assert set(response.json()) == {"type", "title", "status", "detail"}


def test_labels_come_in_the_language_asked_for_once_there_is_a_model(annif, client, new_library):
    library = new_library()
    named = Category("astronomy", "Astronomy", {"en": "Astronomy", "fi": "tähtitiede"}, notation="520")
    others = [each for each in read_vocabulary(sample.VOCABULARY) if each.id != named.id]
    library.ingest(sample.RECORDS, vocabulary=[named, *others])
    address, form = f"/v1/projects/{library.name}/suggest", {"text": STARS, "language": "fi"}
    assert (client.post(address, data=form).status_code, annif.get_project(library.name)["is_trained"]) == (
        503,
        False,
    )
    library.train()
    best = client.post(address, data=form).json()["results"][0]
    assert (best["label"], best["notation"]) == ("tähtitiede", "520")


def test_learning_needs_a_token_and_shows_patrons_nothing(annif, server, desk, token):
    text = "Wibbleton snorkwright flimflams"
    documents = [{"text": text, "subjects": [{"uri": "music", "label": "Music"}]}]
    with pytest.raises(requests.HTTPError, match="403"):
        annif.learn(desk.name, documents)
    with_token = AnnifClient(api_base=server.url.replace("//", f"//token:{token}@") + "/v1/")
    assert with_token.learn(desk.name, documents).status_code == 204
    [answer] = desk.suggest(text=text, method="expnet")
    assert answer.suggestions[0].id == "music"
    assert desk.search("snorkwright").total == 0


def test_detect_language(annif):
    assert annif.detect_language(STARS, ["fi", "en"])["results"][0]["language"] == "en"
    assert annif.detect_language(STARS, ["fi", "sv"])["results"][0] == {"language": None, "score": 1}
    with pytest.raises(requests.HTTPError, match="400"):
        annif.detect_language(STARS, ["en", "fi", "sv", "de", "fr", "es"])
