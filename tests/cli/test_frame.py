"""What all commands share: options, exit statuses, output and progress."""

import csv
import io
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import pytest

from indexer.cli import reporter
from indexer.cli.output import print_object, print_rows
from indexer.library import Library
from tests.nodes import spawn, wait_until


def test_help_imports_nothing_heavy():
    code = "import sys, indexer.cli as cli; cli.main(['--help'], standalone_mode=False); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"opensearchpy", "msgspec", "numpy", "rich", "indexer.library"} & set(modules)


def test_status_loads_no_model(sample_library):
    _, said = spawn("status", sample_library.name, PYTHONPROFILEIMPORTTIME="1").communicate()
    modules = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "opensearchpy" in modules
    assert not {"numpy", "numba", "scipy", "rattler", "fastapi"} & modules


@pytest.mark.parametrize("place", range(4))
def test_the_url_can_stand_anywhere(cli, dead_url, monkeypatch, place):
    monkeypatch.setattr("indexer.engine.transport.BRIEFLY", 0)
    arguments = ["vocabulary", "show", "books"]
    arguments[place:place] = ["--url", dead_url]
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith(f"Error: The engine at {dead_url} cannot be reached")


def test_wrong_usage_is_status_2_with_a_hint(cli):
    result = cli("categorise", "books")
    assert (result.exit_code, "Did you mean 'categorize'?" in result.stderr) == (2, True)
    assert cli("status", "--format", "pdf").exit_code == 2


def test_a_fault_of_the_program_shows_no_traceback(cli, monkeypatch):
    monkeypatch.setattr(Library, "status", lambda library: 1 / 0)
    result = cli("status", "books", env={"CATALOGIST_DEBUG": ""})
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_closed_pipe_ends_quietly(sample_library):
    with spawn("vocabulary", "show", sample_library.name) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@dataclass
class Row:
    id: str
    year: int | None
    share: float
    names: tuple[str, ...]


ROWS = [Row("=1+1", 1999, 0.5, ("海", "b")), Row("two\nlines\x1b[2J", None, 12.25, ())]


def test_a_table_is_aligned_and_holds_no_terminal_commands(capsys):
    print_rows(ROWS, "table", ("names", "id", "year", "share"))
    assert capsys.readouterr().out.splitlines() == [
        "Names  ID             Year   Share",
        "-----  -------------  ----  ------",
        "海; b  =1+1           1999   0.500",
        "       two lines\ufffd[2J        12.250",
    ]


def test_csv_keeps_formulas_as_text(capsys):
    print_rows(ROWS[:1], "csv")
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [
        ["id", "year", "share", "names"],
        ["'=1+1", "1999", "0.5", "海||b"],
    ]


@pytest.mark.parametrize("count", range(3))
def test_json_is_whole_for_any_number_of_rows(capsys, count):
    print_rows(ROWS[:count], "json")
    whole = json.loads(capsys.readouterr().out)
    print_rows(ROWS[:count], "jsonl")
    assert whole == list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [row["id"] for row in whole] == [row.id for row in ROWS[:count]]


def test_one_object_has_a_line_for_each_field(capsys):
    print_object({"needs_review": 1200, "url": None}, "table")
    assert capsys.readouterr().out == "Needs review  1,200\nURL\n"


def test_a_log_hears_of_long_steps_only(capsys, monkeypatch):
    terminal, said = reporter.TerminalReporter(), []
    with terminal.task("Short", 5) as advance:
        advance(5)
    monkeypatch.setattr(reporter, "_FIRST_LINE_SECONDS", 0.2)
    with terminal.task("Long", 2000) as advance:
        advance(1000)
        wait_until(lambda: said.append(capsys.readouterr().err) or "".join(said).endswith("\n"))
    assert "".join(said).startswith("Long (1,000 of 2,000, ")


def test_a_terminal_gets_bars_and_wrapped_tables():
    code = """
from indexer.cli.output import print_rows
from indexer.cli.reporter import TerminalReporter
with TerminalReporter().task("Reading [a]", 10) as advance:
    advance(4)
    import time; time.sleep(0.5)
print_rows([{"id": "1", "title": "word " * 20}], "table")
"""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "COLUMNS": "60", "TERM": "xterm"}
    shown = b""
    with subprocess.Popen([sys.executable, "-c", code], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a terminal's output
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert b"Reading [a]" in shown
    assert b"4 of 10" in shown
    assert [line.count(b"word") for line in shown.splitlines() if b"word" in line] == [11, 9]
