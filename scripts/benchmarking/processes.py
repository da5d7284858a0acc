"""Time whole processes, and requests to a server."""

import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

Command = Sequence[str | Path]
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Cost:
    """Seconds, and the peak resident memory in MiB."""

    wall: float = 0
    cpu: float = 0
    memory: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.memory, other.memory))

    def __str__(self) -> str:
        return f"{self.wall:.3g} s, {self.cpu:.3g} s CPU, {self.memory:,.0f} MiB"


def timed(command: Command, environment: Mapping[str, str], output: Path | None = None) -> Cost:
    """Run a command to its end. Its messages are shown only if it fails."""
    # A child's peak memory starts at its parent's, so a small process stands between.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "status = subprocess.call(sys.argv[2:]); used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "figures = time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024; "
        "print(*figures, file=open(sys.argv[1], 'w')); sys.exit(status)"
    )
    with tempfile.NamedTemporaryFile("r") as figures, (output or Path(os.devnull)).open("wb") as stdout:
        whole = [sys.executable, "-S", "-c", measure, figures.name, *command]
        run = subprocess.run(whole, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True)
        if run.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr[-3000:]}")
        return Cost(*map(float, figures.read().split()))


class Client:
    """One kept-alive connection to a server on loopback."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def ask(
        self, path: str, body: str | None = None, headers: Mapping[str, str] = _FORM
    ) -> tuple[int, float]:
        """The status, and the milliseconds until the whole answer is read."""
        start = time.perf_counter()
        self._connection.request(
            "GET" if body is None else "POST", path, body and body.encode(), dict(headers)
        )
        response = self._connection.getresponse()
        response.read()
        return response.status, 1000 * (time.perf_counter() - start)


@contextmanager
def serving(command: Command, environment: Mapping[str, str]) -> Iterator[tuple[int, psutil.Process]]:
    """Start a server that takes `--port`, and yield its port and process once it answers."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    quiet = subprocess.DEVNULL
    server = subprocess.Popen([*command, "--port", str(port)], env=environment, stdout=quiet, stderr=quiet)
    try:
        for _ in range(600):
            with suppress(OSError):
                Client(port).ask("/v1/")
                break
            time.sleep(0.2)
        yield port, psutil.Process(server.pid)
    finally:
        server.terminate()
        server.wait()
