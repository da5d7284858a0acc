"""Real servers for tests, and the people who use them."""

import re
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from indexer.library.staff import Staff

PASSWORD = "correct horse battery"


@dataclass
class Server:
    url: str
    process: subprocess.Popen

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False, **options)


@contextmanager
def served(*options):
    """`catalogist serve` on a free port. A traceback in its log fails the test."""
    command = [sys.executable, "-m", "indexer.cli", "serve", "--port", "0", *options]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            yield Server(re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0], process)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)
        log.seek(0)
        logged = log.read()
        assert "Traceback" not in logged, logged
        assert process.returncode == 0, logged


@contextmanager
def account(engine, *libraries):
    staff, name = Staff(engine), f"test-{uuid.uuid4().hex[:12]}"
    staff.add_account(name, PASSWORD, [library.name for library in libraries])
    try:
        yield name
    finally:
        staff.remove("account", name)


@contextmanager
def token(engine, *libraries):
    staff, name = Staff(engine), f"test-{uuid.uuid4().hex[:12]}"
    try:
        yield staff.create_token(name, [library.name for library in libraries])
    finally:
        staff.remove("token", name)


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}
