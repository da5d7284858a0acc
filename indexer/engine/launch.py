"""Lays out a local node's folder and starts its Java process.

Java is called directly. OpenSearch's shell script starts five other JVMs first, and it breaks on a path
with a space, such as the data folder of macOS.
"""

import os
import re
import socket
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from indexer.engine.folders import ROOT_HOME, is_root
from indexer.errors import EngineUnavailableError, InputError
from indexer.progress import Reporter

# OpenSearch refuses to run as root. This is the conventional user `nobody`.
_UNPRIVILEGED = 65534
_SMALLEST_HEAP_MB, _LARGEST_HEAP_MB = 512, 4096
_OWN_FOLDERS = ("config", "data", "extensions", "logs", "plugins", "tmp")

_SETTINGS = {
    "cluster.name": "catalogist",
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "transport.port": "0",
    "node.portsfile": "true",
    "action.destructive_requires_name": "true",
    "cluster.max_shards_per_node": "5000",
    # The defaults are percentages, which block every write on a large disk that is mostly full.
    "cluster.routing.allocation.disk.watermark.low": "400mb",
    "cluster.routing.allocation.disk.watermark.high": "300mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
    # The parallel collector lets garbage fill the heap, which this breaker would take for real use.
    "indices.breaker.total.use_real_memory": "false",
}

_JAVA_OPTIONS = (
    # Batch work on few cores wants throughput; G1 spends it on short pauses.
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-XX:ErrorFile=logs/crash.log",
    # The rest are what OpenSearch's own launcher sets.
    "-Xss1m",
    "--add-modules=jdk.incubator.vector",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
)

_LOGGING = """\
status = error
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1.}] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""


@dataclass(frozen=True)
class Release:
    """Versions on conda-forge, and the Java options that only this release needs."""

    opensearch: str
    jdk: str
    java_options: tuple[str, ...]


RELEASE = Release("3.5.0", "25", ("-javaagent:agent/opensearch-agent.jar", "-XX:+UseCompactObjectHeaders"))


def home_option(folder: Path) -> str:
    """The argument that tells this node's process from every other."""
    return f"-Dopensearch.path.home={folder.resolve()}"


def heap_megabytes() -> int:
    """CATALOGIST_HEAP, or a quarter of the memory of this machine or container, within bounds."""
    if size := os.environ.get("CATALOGIST_HEAP"):
        match = re.fullmatch(r"(\d{1,6}) ?([mg])i?b?", size.strip().lower())
        megabytes = int(match[1]) * (1024 if match[2] == "g" else 1) if match else 0
        if megabytes < 256:
            raise InputError(f'CATALOGIST_HEAP is "{size}". Give a size of 256m or more, such as 8g.')
        return megabytes
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no container, or one with no limit
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(max(memory // 4 >> 20, _SMALLEST_HEAP_MB), _LARGEST_HEAP_MB)


def make_folder(folder: Path, reporter: Reporter) -> None:
    """Create the node's folder in its home, or link it to a place that the node's user can reach."""
    if os.path.lexists(folder):
        return
    home = folder.parent
    if not _reachable(home) and {entry.name for entry in home.iterdir()} <= {f"{folder.name}.lock"}:
        # Made for this purpose, as by `mktemp -d`, so there is nothing in it to expose.
        home.chmod(home.stat().st_mode | 0o001)
    if _reachable(home):
        folder.mkdir()
    else:
        for parent in (ROOT_HOME, ROOT_HOME / "linked"):
            if not parent.exists():
                parent.mkdir(exist_ok=True)
                parent.chmod(0o755)
        folder.symlink_to(tempfile.mkdtemp(prefix=f"{home.name}-", dir=ROOT_HOME / "linked"))
        reporter.warning(
            f"OpenSearch does not run as root, and other users cannot enter {home}. "
            f"So {folder} is a link to {folder.resolve()}, and a copy of the home must follow it."
        )
    folder.chmod(0o755 if is_root() else 0o700)


def launch(
    folder: Path, prefix: Path, release: Release, port: int, settings: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    """Start a node that outlives this process, on `port` if that is free."""
    folder = folder.resolve()
    for needed in (folder, prefix):
        if not _reachable(needed):
            raise EngineUnavailableError(
                f"OpenSearch does not run as root, and its user (uid {_UNPRIVILEGED}) cannot enter {needed}. "
                "Let other users pass through the folders above it (chmod o+x), or move it."
            )
    _lay_out(folder, prefix / "libexec" / "opensearch")
    heap = heap_megabytes()
    settings = {**_SETTINGS, "http.port": str(port if _is_free(port) else 0), **settings}
    command = [
        str(prefix / "lib" / "jvm" / "bin" / "java"),
        f"-Xms{heap // 4}m",
        f"-Xmx{heap}m",
        *_JAVA_OPTIONS,
        *release.java_options,
        f"-Djava.io.tmpdir={folder / 'tmp'}",
        f"-Duser.home={folder / 'tmp'}",
        f"-Dopensearch.path.conf={folder / 'config'}",
        home_option(folder),
        *("-cp", "lib/*", "org.opensearch.bootstrap.OpenSearch"),
        *(f"-E{name}={value}" for name, value in settings.items()),
    ]
    log = folder / "node.log"
    if log.exists():
        log.replace(folder / "previous.log")
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            # Nothing is inherited: the caller's environment may hold secrets and other Java options.
            env={"PATH": os.defpath, "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **_as_node_user(),
        )
    # Collects the exit status, so that a stopped node is no zombie while this process lives.
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _lay_out(folder: Path, package: Path) -> None:
    for name in ("agent", "bin", "lib", "modules"):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(package / name)
    for name in _OWN_FOLDERS:
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    if not (logging := folder / "config" / "log4j2.properties").exists():
        logging.write_text(_LOGGING)
    (folder / "logs" / "http.ports").unlink(missing_ok=True)
    if is_root():
        # Every file, since root may have copied the home from elsewhere.
        for name in _OWN_FOLDERS:
            for entry in (folder / name, *(folder / name).rglob("*")):
                os.lchown(entry, _UNPRIVILEGED, _UNPRIVILEGED)


def _as_node_user() -> dict[str, Any]:
    return {"user": _UNPRIVILEGED, "group": _UNPRIVILEGED, "extra_groups": []} if is_root() else {}


def _reachable(folder: Path) -> bool:
    if not is_root():
        return True
    test = subprocess.run(["test", "-x", folder], env={"PATH": os.defpath}, check=False, **_as_node_user())
    return test.returncode == 0


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
