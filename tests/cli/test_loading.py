import json

from tests.shelves import BOOKS, stored, write_jsonl


def test_ingest_reports_and_exits_with_3_after_a_refusal(cli, new_library, tmp_path):
    name, file = new_library().name, write_jsonl(tmp_path / "books.jsonl", [*BOOKS, {"id": "6"}])
    result = cli("ingest", name, file)
    assert (result.exit_code, result.stdout) == (3, "Records: 5 added, 0 changed, 0 unchanged, 1 refused.\n")
    assert "books.jsonl, line 6" in result.stderr
    result = cli("ingest", name, "-", "--format", "json", input=json.dumps(BOOKS[0]))
    assert (result.exit_code, json.loads(result.stdout)["unchanged"]) == (0, 1)


def test_full_asks_first(cli, new_library, tmp_path):
    library, file = new_library(), write_jsonl(tmp_path / "books.jsonl", BOOKS[:2])
    library.ingest(BOOKS)
    result = cli("ingest", library.name, file, "--full", input="")
    assert (result.exit_code, len(stored(library))) == (1, 5)
    assert "--yes" in result.stderr
    assert "3 removed" in cli("ingest", library.name, file, "--full", input="y\n").stdout
    assert cli("remove", library.name, "1").stdout == "Records: 1 removed.\n"


def test_vocabulary_review_and_block(cli, new_library, tmp_path):
    library, file = new_library(), tmp_path / "subjects.tsv"
    file.write_text("id\tlabel\nsky\tAstronomy\nfood\tCooking\nrock\tGeology\n")
    assert "3 added" in cli("vocabulary", "load", library.name, file).stdout
    assert "Geology" in cli("vocabulary", "show", library.name).stdout
    library.ingest(BOOKS)
    assert "Astronomy (sky)" in cli("review", library.name, "4", "--accept", "sky", "--by", "desk").stdout
    history = json.loads(cli("review", library.name, "4", "--history", "--format", "json").stdout)
    assert [(row["by"], row["verdict"]) for row in history] == [("desk", "accepted"), ("desk", "done")]
    assert (
        json.loads(cli("review", library.name, "4", "--undo", "--format", "json").stdout)["categories"] == []
    )
    cli("block", library.name, "sky")
    assert "Astronomy" in cli("block", library.name).stdout
    cli("unblock", library.name, "sky")
    assert library.blocked() == []
    result = cli("categorize", library.name)
    assert result.exit_code == 1
    assert f"catalogist train {library.name}" in result.stderr


def test_wrong_usage(cli):
    assert cli("categorize", "any", "--slice", "0/2").exit_code == 2
    assert cli("review", "any", "--accept", "sky").exit_code == 2
    assert cli("review", "any", "1", "--undo", "--accept", "sky").exit_code == 2


def test_an_empty_list_says_so(cli, new_library):
    library = new_library()
    library.ingest(BOOKS)
    for command, message in [("review", "No record waits"), ("block", "No category is blocked")]:
        result = cli(command, library.name)
        assert (result.stdout, message in result.stderr) == ("", True)
        assert message not in cli(command, library.name, "--format", "json").stderr
