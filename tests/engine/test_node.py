"""The local node, started for real."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from indexer.engine import launch
from indexer.engine.client import Action, Engine
from indexer.engine.folders import is_root
from indexer.engine.install import install
from indexer.engine.node import LocalNode
from indexer.errors import EngineUnavailableError, InputError
from indexer.progress import Reporter
from tests.nodes import spawn, wait_until
from tests.proxy import proxy


def test_the_life_of_a_node(new_home, cli):
    home = new_home()
    starts = [spawn("node", "start", "--format", "json", "--home", home) for _ in range(2)]
    (first, said_first), (second, said_second) = [start.communicate() for start in starts]
    assert json.loads(first) == json.loads(second)
    said = said_first + said_second
    assert said.count("catalogist node stop") == 1
    assert str(home / "node") in said

    status = json.loads(cli("--home", home, "node", "status", "--format", "json").stdout)
    process = psutil.Process(status["pid"])
    assert urlsplit(status["url"]).hostname == "127.0.0.1"
    assert process.uids().real != 0
    assert os.getsid(process.pid) != os.getsid(0)

    engine = Engine(home=home, patience=0.1)
    engine.write([Action("index", "kept", "1", {"n": 1})])

    copy = new_home()
    (copy / "node").mkdir()
    shutil.copy(home / "node" / "node.json", copy / "node")
    assert LocalNode(copy).url() is None
    assert not LocalNode(copy).stop()

    process.send_signal(signal.SIGKILL)
    wait_until(lambda: not psutil.pid_exists(process.pid))
    with pytest.raises(EngineUnavailableError, match="catalogist node start"):
        engine.count("kept")
    assert Engine(home=home).count("kept") == 1
    assert engine.count("kept") == 1

    assert "has stopped" in cli("node", "stop", "--home", home).stdout
    assert not LocalNode(home).status().running
    assert "was not running" in cli("node", "stop", "--home", home).stdout


def test_after_a_reboot_others_may_have_the_port_and_the_pid(new_home, engine_url):
    home = new_home()
    (home / "node").mkdir()
    methods = set()

    def another_engine(request):
        methods.add(request.method)
        return 200, {"name": "another", "cluster_name": "catalogist"}

    with (
        subprocess.Popen(
            [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
        ) as other,
        proxy(engine_url, another_engine) as url,
    ):
        stale = {"pid": other.pid, "token": "old", "port": urlsplit(url).port, "ready": True}
        (home / "node" / "node.json").write_text(json.dumps(stale))
        assert not LocalNode(home).stop()
        engine = Engine(home=home)
        assert engine.create_index("mine", {})
        assert engine.url != url
        assert other.poll() is None
    assert methods == {"GET"}


def test_a_node_that_cannot_start_says_why(new_home):
    with pytest.raises(EngineUnavailableError, match=r"unknown setting \[no\.such\].*node\.log"):
        LocalNode(new_home(), settings={"no.such": "setting"}).start()


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(EngineUnavailableError, match="--home"):
        LocalNode(tmp_path / "home").start()


def test_a_failed_download_leaves_nothing_that_counts_as_installed(tmp_path, monkeypatch):
    async def offline(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setenv("CATALOGIST_CACHE", str(tmp_path))
    monkeypatch.setattr("rattler.solve", offline)
    for _ in range(2):
        with pytest.raises(EngineUnavailableError, match=r"no route.*--url"):
            install(launch.RELEASE, Reporter())


@pytest.mark.skipif(not is_root(), reason="only root's node runs as another user")
def test_roots_private_folders_stay_private(new_home, monkeypatch):
    fresh, private, elsewhere = new_home(), new_home(), new_home()
    monkeypatch.setattr(launch, "ROOT_HOME", elsewhere)
    for folder in (fresh, private):
        folder.chmod(0o700)
    (private / "diary.txt").touch()
    for folder in (fresh, private):
        launch.make_folder(folder / "node", Reporter())
    assert not (fresh / "node").is_symlink()
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    assert (private / "node").resolve().is_relative_to(elsewhere)


@pytest.mark.parametrize(("given", "megabytes"), [("8g", 8192), ("512M", 512), (" 2 GB", 2048)])
def test_the_heap_can_be_set(monkeypatch, given, megabytes):
    monkeypatch.setenv("CATALOGIST_HEAP", given)
    assert launch.heap_megabytes() == megabytes


@pytest.mark.parametrize("given", ["8", "1m", "lots"])
def test_a_heap_that_is_no_size_is_refused(monkeypatch, given):
    monkeypatch.setenv("CATALOGIST_HEAP", given)
    with pytest.raises(InputError, match="CATALOGIST_HEAP"):
        launch.heap_megabytes()
