"""A home's own OpenSearch node: finding it, starting it on first need, and stopping it."""

import hashlib
import json
import secrets
import shlex
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import asdict, dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.engine.folders import default_home, locked
from indexer.errors import EngineUnavailableError
from indexer.progress import Reporter

if TYPE_CHECKING:
    import psutil

    from indexer.engine.launch import Release

_START_SECONDS = 300
_STOP_SECONDS = 60


@dataclass(frozen=True)
class NodeStatus:
    """Whether a home's node runs, and where."""

    running: bool
    url: str | None
    """None while the node is stopped or still starting."""
    pid: int | None
    home: str
    data: str
    log: str


@dataclass(frozen=True)
class _Start:
    """What `node.json` says of the latest start."""

    pid: int = 0
    token: str = ""
    port: int = 0
    ready: bool = False

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


class LocalNode:
    """The node whose data is in `home`. `settings` are added to OpenSearch's own."""

    def __init__(
        self,
        home: Path,
        reporter: Reporter | None = None,
        release: "Release | None" = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self._home = home
        self._folder = home / "node"
        self._reporter = reporter or Reporter()
        self._release = release
        self._settings = settings or {}

    def url(self) -> str | None:
        """The node's address, if what answers there is this node."""
        start = self._read()
        return start.url if start.ready and self._answers(start) else None

    def status(self) -> NodeStatus:
        process = self._process()
        folder = self._folder.resolve()
        return NodeStatus(
            running=process is not None,
            url=self.url() if process else None,
            pid=process.pid if process else None,
            home=str(self._home),
            data=str(folder / "data"),
            log=str(folder / "node.log"),
        )

    def start(self) -> str:
        """The address of the node, which is installed and started if need be."""
        if url := self.url():
            return url
        try:
            self._home.mkdir(parents=True, exist_ok=True)
            with self._lock():
                if url := self.url():
                    return url
                process = self._process() or self._launch()
                with self._reporter.task("Starting OpenSearch"):
                    url = self._wait(process)
        except OSError as error:
            raise EngineUnavailableError(
                f"The local node cannot be set up ({error.filename or self._home}: {error.strerror}). "
                "Check that folder and its disk, or choose others with --home and CATALOGIST_CACHE."
            ) from error
        self._reporter.notice(
            f"A local OpenSearch node is running at {url}, with its data in {self._folder.resolve()}.\n"
            f"It keeps running until you stop it: {self.command('stop')}"
        )
        return url

    def stop(self) -> bool:
        """Stop the node and wait until it is gone; false if it was not running."""
        import psutil

        if not self._folder.exists():
            return False
        with self._lock():
            if not (process := self._process()):
                return False
            with self._reporter.task("Stopping OpenSearch"), suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + _STOP_SECONDS
                while _alive(process):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.05)
        return True

    def command(self, verb: str) -> str:
        """The `node` command for this home, as a user would type it."""
        home = "" if self._home == default_home() else f" --home {shlex.quote(str(self._home))}"
        return f"catalogist node {verb}{home}"

    def _lock(self) -> AbstractContextManager[None]:
        return locked(self._home / "node.lock", self._reporter, "Waiting for the local node")

    def _launch(self) -> "psutil.Process":
        import psutil

        from indexer.engine import launch
        from indexer.engine.install import install

        release = self._release or launch.RELEASE
        prefix = install(release, self._reporter)
        launch.make_folder(self._folder, self._reporter)
        start = _Start(token=secrets.token_hex(8), port=self._read().port)
        settings = {"node.name": self._name(start), **self._settings}
        pid = launch.launch(self._folder, prefix, release, start.port, settings).pid
        self._write(replace(start, pid=pid))
        try:
            return psutil.Process(pid)
        except psutil.NoSuchProcess:
            raise self._failure("stopped while starting") from None

    def _wait(self, process: "psutil.Process") -> str:
        start = self._read()
        deadline = time.monotonic() + _START_SECONDS
        while _alive(process):
            with suppress(FileNotFoundError, ValueError):  # until OpenSearch has written the file
                port = int((self._folder / "logs" / "http.ports").read_text().rpartition(":")[2])
                start = replace(start, port=port, ready=True)
                if self._answers(start) and _has_recovered(port):
                    self._write(start)
                    return start.url
            if time.monotonic() > deadline:
                raise self._failure(f"does not answer after {_START_SECONDS} seconds")
            time.sleep(0.1)
        raise self._failure("stopped while starting")

    def _failure(self, what: str) -> EngineUnavailableError:
        log = self._folder.resolve() / "node.log"
        lines = log.read_text(errors="replace").splitlines()
        causes = [line for line in lines if line[:1].isalpha() and ("Exception" in line or "Error" in line)]
        cause = f" ({causes[0][:300]})" if causes else ""
        return EngineUnavailableError(
            f"The local node {what}{cause}. Read {log}, "
            f"then try `{self.command('stop')}` and run the command again."
        )

    def _name(self, start: _Start) -> str:
        # The path counts too, so that a copy of a home does not take the original's node for its own.
        return hashlib.sha256(bytes(self._folder.resolve()) + start.token.encode()).hexdigest()[:16]

    def _answers(self, start: _Start) -> bool:
        return _get(start.port, "/").get("name") == self._name(start)

    def _process(self) -> "psutil.Process | None":
        """The node's process. After a reboot its number may belong to another program."""
        import psutil

        from indexer.engine.launch import home_option

        with suppress(psutil.Error):
            process = psutil.Process(self._read().pid)
            if home_option(self._folder) in process.cmdline():
                return process
        return None

    def _read(self) -> _Start:
        try:
            return _Start(**json.loads((self._folder / "node.json").read_bytes()))
        except (OSError, ValueError):
            return _Start()

    def _write(self, start: _Start) -> None:
        aside = self._folder / "node.json.new"
        aside.write_text(json.dumps(asdict(start)))
        aside.replace(self._folder / "node.json")


def _alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        # Java's first thread ends before the others, which still hold the port and the data's lock.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def _has_recovered(port: int) -> bool:
    """Whether the node has opened every index that it can."""
    health = _get(port, "/_cluster/health?wait_for_events=languid&timeout=1s")
    if health.get("timed_out", True):
        return False
    if health["status"] != "red":
        return True
    # Red with nothing left to try means one damaged index, which must not keep the others from use.
    busy = health["initializing_shards"] or health["number_of_in_flight_fetch"]
    return bool(health["unassigned_shards"]) and not busy


def _get(port: int, path: str) -> dict[str, Any]:
    """A JSON answer from loopback, or nothing: any program may have the port by now."""
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=3)) as connection:
            connection.request("GET", path)
            answer = json.loads(connection.getresponse().read(1 << 16))
    except (OSError, HTTPException, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}
