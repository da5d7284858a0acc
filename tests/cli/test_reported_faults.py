"""Faults in loading, training and evaluating that users of similar tools report, as a user meets them."""

import json

import pytest

WORDS = {
    "bees": "hive honey pollen swarm nectar drone apiary wax",
    "stars": "nebula orbit telescope galaxy comet planet quasar eclipse",
    "bread": "dough yeast flour oven crust rye loaf bakery",
}


def vocabulary(path, names):
    path.write_text("".join(f"<http://example.org/{name}>\t{name}\n" for name in names))
    return path


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Annif's TSV without angle brackets. Two records have a subject that no vocabulary has."""
    lines = []
    for number in range(90):
        name = list(WORDS)[number % 3]
        words = WORDS[name].split()
        text = " ".join(words[(number // 3 + 1) * step % 8] for step in (1, 2, 3, 5))
        unknown = " http://example.org/unknown" if number < 2 else ""
        lines.append(f"{text} {number}\thttp://example.org/{name}{unknown}\n")
    path = tmp_path_factory.mktemp("corpus") / "corpus.tsv"
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def trained(module_library, cli, corpus):
    name = module_library().name
    subjects = vocabulary(corpus.with_name("subjects.tsv"), WORDS)
    return name, cli("run", name, corpus, "--vocabulary", subjects, "--language", "en")


def suggested(cli, name, text):
    line = cli("suggest", name, "--text", text, "--format", "jsonl").stdout
    return [suggestion["id"].rpartition("/")[2] for suggestion in json.loads(line)["suggestions"]]


def test_a_subject_missing_from_the_vocabulary_is_reported_and_training_goes_on(trained, cli):
    name, result = trained
    assert result.exit_code == 0
    assert "http://example.org/unknown" in result.stderr
    assert suggested(cli, name, "honey from the hive")[0] == "bees"


def test_one_error_if_no_subject_resolves(new_library, cli, corpus, tmp_path):
    other = vocabulary(tmp_path / "other.tsv", ["ships", "trains"])
    result = cli("run", new_library().name, corpus, "--vocabulary", other)
    assert (result.exit_code, result.stderr.count("Error:")) == (1, 1)
    assert "vocabulary" in result.stderr


def test_an_empty_evaluation_corpus_is_a_one_line_error(trained, cli, tmp_path):
    (tmp_path / "empty.tsv").touch()
    result = cli("evaluate", trained[0], tmp_path / "empty.tsv")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)


def test_a_record_with_no_suggestions_scores_zero(trained, cli):
    record = '{"title": "zzzz qqqq", "categories": ["http://example.org/bees"]}'
    result = cli("evaluate", trained[0], "-", "--method", "wbm", "--format", "json", input=record)
    scores = {name: value for name, value in json.loads(result.stdout).items() if name.startswith("ndcg")}
    assert scores and set(scores.values()) == {0}
    assert "nan" not in result.stdout.lower()


def test_a_new_vocabulary_under_a_trained_model(trained, cli, tmp_path):
    name = trained[0]
    assert (
        cli("vocabulary", "load", name, vocabulary(tmp_path / "new.tsv", ["ants", "bread", "bees"])).exit_code
        == 0
    )
    assert suggested(cli, name, "rye loaf from the oven")[0] == "bread"
    assert "stars" not in suggested(cli, name, "a comet in orbit")


def test_a_damaged_record_gives_status_3_and_the_others_go_in(new_library, cli, tmp_path):
    sound = "=LDR  00000nam a2200000 a 4500\n=001  1\n=003  {}\n=245  00$a{}\n\n"
    path = tmp_path / "records.mrk"
    path.write_text(sound.format("A", "Bees") + sound.format("B", "") + sound.format("C", "Stars"))
    library = new_library()
    result = cli("ingest", library.name, path)
    assert result.exit_code == 3
    assert f"{path}, line 6: it has no title" in result.stderr
    assert [record.id for record in library.records()] == ["(A)1", "(C)1"]
