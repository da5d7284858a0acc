"""`stoplist show` and `export`, and the options of `train` that shape the list."""

import csv
import json

import pytest

from indexer import sample
from indexer.engine.client import path
from tests.invented import invented_records


@pytest.fixture(scope="module")
def library(module_library):
    """Each test trains it anew."""
    library = module_library()
    library.ingest(sample.RECORDS, vocabulary=sample.VOCABULARY)
    return library


@pytest.fixture
def train(cli, library):
    def run(*options):
        result = cli("train", library.name, "--defaults", *options)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run


def analyzed(library, text, index=None):
    """What the engine's analyzer leaves of a text."""
    store = library._store
    index = index or store.models.open(store.state().model).neighbours_index
    answer = store.engine.request(
        "POST", path(index, "_analyze"), {"analyzer": "catalogist_en", "text": text}
    )
    return [token["token"] for token in answer["tokens"]]


def test_show_lists_the_strongest_words_and_agrees_with_the_list(cli, sample_library):
    shown = cli("stoplist", "show", sample_library.name, "--format", "jsonl").stdout
    rows = [json.loads(line) for line in shown.splitlines()]
    strengths = [row["strength"] for row in rows if row["stopped"] != "standard"]
    assert strengths == sorted(strengths, reverse=True)
    listed, threshold = set(sample_library.stoplist()), sample_library.training_report().cuts[0].threshold
    assert all((row["word"] in listed) == (row["stopped"] != "no") for row in rows)
    assert all(row["strength"] <= threshold for row in rows if row["stopped"] == "strength")
    table = cli("stoplist", "show", sample_library.name).stdout
    assert "Stoplist (en)" in table
    assert len(table.splitlines()) < 50


def test_show_picks_words(cli, sample_library):
    def shown(*arguments):
        result = cli("stoplist", "show", sample_library.name, "--format", "csv", *arguments)
        return list(csv.DictReader(result.stdout.splitlines())), result.stderr

    rows, warnings = shown("The", "Stars", "zzyzx")
    assert [(row["word"], row["stopped"]) for row in rows] == [("stars", "no"), ("the", "standard")]
    assert "zzyzx" in warnings
    rows, _ = shown("--kept", "--commonest-first", "--limit", 7)
    assert [row["stopped"] for row in rows] == ["no"] * 7
    assert [int(row["records"]) for row in rows] == sorted(
        (int(row["records"]) for row in rows), reverse=True
    )


def test_exported_settings_make_an_index_that_drops_the_exported_words(cli, sample_library, engine, tmp_path):
    words = cli("stoplist", "export", sample_library.name).stdout
    assert len(words.split()) == sample_library.training_report().cuts[0].words
    cli("stoplist", "export", sample_library.name, "--format", "json", "--output", tmp_path / "settings.json")
    index = f"exported-{sample_library.name}"
    engine.create_index(index, json.loads((tmp_path / "settings.json").read_text()))
    try:
        assert analyzed(sample_library, f"{words} Stars", index) == ["star"]
    finally:
        engine.delete_index(index)


def test_each_language_has_its_own_list(cli, new_library):
    library = new_library()
    library.ingest(invented_records(30), invented_records(20, language="de", prefix="d"))
    assert "catalogist train" in cli("stoplist", "show", library.name).stderr
    library.train()
    main = cli("stoplist", "export", library.name)
    assert "--language for de" in main.stderr
    assert "die" not in main.stdout.split()
    assert "die" in cli("stoplist", "export", library.name, "--language", "German").stdout.split()
    assert {each.language for each in library.word_strengths("comet")} == {"en", "de"}
    assert "en, de" in cli("stoplist", "export", library.name, "--language", "fi").stderr


def test_words_are_added_and_protected_words_are_never_stopped(train, library, tmp_path):
    (tmp_path / "stop.txt").write_bytes("\ufeff# ours\r\nCourt\r\nmusic\r\n".encode())
    (tmp_path / "keep.txt").write_text("music\nadrift\n")
    lists = "--stoplist", tmp_path / "stop.txt", "--protect-list", tmp_path / "keep.txt"
    assert "up to 0.2;" in train("--cut", 0.2, "--stop", "Stars", "--protect", "IT", *lists)
    assert analyzed(library, "stars court music it adrift abuse the garden") == [
        "music",
        "it",
        "adrift",
        "garden",
    ]
    assert [each.stopped for each in library.word_strengths("music", "it", "adrift")] == ["no"] * 3
    library.train()
    assert analyzed(library, "stars adrift") == ["adrift"]


def test_an_exported_list_can_be_trained_with(cli, train, library, sample_library, tmp_path):
    cli("stoplist", "export", sample_library.name, "-o", tmp_path / "list.txt")
    train("--cut", "standard", "--stoplist", tmp_path / "list.txt")
    assert library.stoplist() == sample_library.stoplist()


def test_the_test_against_chance(train, library):
    assert "no stronger than chance" in train("--cut", "chance")
    stopped, kept = (list(library.word_strengths(stopped=each)) for each in (True, False))
    assert all(each.strength <= each.chance for each in stopped if each.stopped == "strength")
    assert all(each.strength >= each.chance for each in kept)
    assert len(stopped) > len(kept) > 100
    assert library.training_options().cut == library.training_report().cuts[0].threshold == "chance"


def test_the_paper_s_conditions_with_a_standard_list_of_one_s_own(train, library, tmp_path):
    (tmp_path / "standard.txt").write_text("and\nthey'd\n")
    train("--paper", "--standard", tmp_path / "standard.txt", "--cut", "standard")
    assert analyzed(library, "They and the Stars of 1914") == ["the", "stars", "of"]
    strengths = {each.word: each.strength for each in library.word_strengths()}
    assert strengths["garden"] != strengths["gardening"]
    assert not any(character.isdigit() for word in strengths for character in word)
    assert next(library.suggest(text="Telescopes and the stars")).suggestions[0].id == "astronomy"


def test_fewer_related_records_leave_more_words_with_no_strength(cli, train, library):
    train("--cut", 0, "--cosine", 0.25)
    by_cosine = len(library.stoplist())
    cli("train", library.name, "--related", 20)
    assert (library.training_options().cosine, library.training_options().cut) == (None, 0)
    assert len(library.stoplist()) < by_cosine


@pytest.mark.parametrize(
    "options",
    [
        ("--cut", "1"),
        ("--cut", "nan"),
        ("--cosine", "0.2", "--related", "5"),
        ("--theta", "75"),
        ("--beta", "x"),
    ],
)
def test_wrong_usage(cli, library, options):
    result = cli("train", library.name, *options)
    assert result.exit_code == 2
    assert options[0] in result.stderr
