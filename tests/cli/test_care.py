"""`run`, `demo`, `status` and `delete`."""

import json

from indexer import sample
from indexer.engine.client import path
from indexer.storage.state import FORMAT_VERSION


def test_run_does_all_three_steps_and_reports_refusals(cli, new_library, tmp_path):
    library = new_library()
    (tmp_path / "bad.jsonl").write_text('{"id": "fine", "title": "Roses"}\n{"id": "no text"}\n')
    result = cli("run", library.name, sample.RECORDS, tmp_path / "bad.jsonl", "--precision", 0.8)
    assert result.exit_code == 3
    assert "bad.jsonl, line 2" in result.stderr
    status = json.loads(cli("status", library.name, "--format", "json").stdout)
    assert (status["records"], status["categorized_by_people"], status["pending"]) == (301, 204, 0)
    assert status["categorized_by_machine"] > 50
    assert status["expected_precision"] >= 0.8
    assert library.name in cli("status").stdout


def test_run_checks_its_options_before_it_loads(cli, new_library):
    library = new_library()
    assert cli("run", library.name, sample.RECORDS, "--precision", 70).exit_code != 0
    assert not library.exists()


def test_the_demo_shows_results_and_can_be_repeated(cli, new_library):
    library = new_library()
    for _ in range(2):
        result = cli("demo", "--library", library.name)
        assert result.exit_code == 0
        assert "Climbers and Wall Shrubs" in result.stdout
        assert "Gardening" in result.stdout
        assert f"/libraries/{library.name}" in result.stdout


def test_the_demo_keeps_out_of_a_users_library(cli, new_library):
    library = new_library()
    library.ingest({"id": "s001", "title": "Mine"})
    result = cli("demo", "--library", library.name)
    assert (result.exit_code, "--library" in result.stderr) == (1, True)
    assert [record.title for record in library.records()] == ["Mine"]


def test_delete_asks_first(cli, new_library, engine):
    library = new_library()
    library.ingest({"title": "Tides"}, {"title": "Dunes"})
    for answer in ("", "\n", "no\n"):
        result = cli("delete", library.name, input=answer)
        assert (result.exit_code, "2 records" in result.stderr, library.exists()) == (1, True, True)
    assert cli("delete", library.name, input="y\n").exit_code == 0
    assert engine.indexes(f"catalogist.{library.name}.") == []
    for command in ("status", "delete"):
        assert f'no library "{library.name}"' in cli(command, library.name).stderr


def test_a_library_of_a_newer_format_is_refused_but_hides_no_others(cli, new_library, engine, sample_library):
    library = new_library()
    library.ingest({"title": "Tides"})
    state = path(f"catalogist.{library.name}.library", "_doc", "state")
    engine.request("PUT", state, {"format_version": FORMAT_VERSION + 1})
    assert "Upgrade catalogist" in cli("status", library.name).stderr
    listing = cli("status")
    assert (listing.exit_code, sample_library.name in listing.stdout) == (0, True)
    assert library.name in listing.stderr
    assert cli("delete", library.name, input="yes\n").exit_code == 0
