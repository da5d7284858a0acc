"""Homes and processes for tests that run nodes and commands of their own."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from indexer.engine.launch import RELEASE, Release
from indexer.engine.node import LocalNode

RELEASES = {"3.5": RELEASE, "2.19": Release("2.19.1", "21", ("-Djava.security.manager=allow",))}


@contextmanager
def temporary_home():
    """A home outside pytest's own folder, which root's node could not enter. Its node stops at the end."""
    with tempfile.TemporaryDirectory(prefix="catalogist test-") as name:
        home = Path(name).resolve()
        home.chmod(0o755)
        try:
            yield home
        finally:
            LocalNode(home).stop()


def spawn(*arguments, **environment):
    """A command in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "indexer.cli", *map(str, arguments)],
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.05)
