"""The commands in the README and the tutorial work, and the docs' links lead somewhere."""

import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(kind, code, folder):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", "-ec", code] if kind == "sh" else [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def renamed(new_library):
    """Gives the docs' library `books` a name of this test's own."""
    name = new_library(f"test-{uuid.uuid4().hex[:12]}").name
    new_library(f"{name}-copy")
    return lambda code: re.sub(r"\bbooks\b", name, code)


def test_the_tutorial(renamed, tmp_path):
    printed = "".join(run(kind, renamed(code), tmp_path) for kind, code in blocks("docs/tutorial.md"))
    assert "Expected precision" in printed
    assert "Cooking (cooking), assigned" in printed
    assert "a Wildlife" in printed
    assert b"catalogist" in next(tmp_path.glob("*.mrc")).read_bytes()


def test_the_readme_s_commands(renamed, sample_library, tmp_path):
    """`scripts/test` is what runs this, and `serve` has tests of its own."""
    sample_library.export(tmp_path / "catalog.mrc")
    lines = [line for kind, code in blocks("README.md") if kind == "sh" for line in code.splitlines()]
    commands = [line for line in lines if line.startswith("catalogist ") and " serve" not in line]
    assert len(commands) >= 4
    assert "Expected precision" in run("sh", renamed("\n".join(commands)), tmp_path)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
