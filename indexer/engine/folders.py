"""The folders that catalogist keeps on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from indexer.progress import Reporter

ROOT_HOME = Path("/var/lib/catalogist")


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find_home(given: str | Path | None = None) -> Path:
    """The folder that holds the local node's data and the cache of models."""
    if folder := given or os.environ.get("CATALOGIST_HOME"):
        return Path(folder).expanduser().resolve()
    return default_home()


def default_home() -> Path:
    # Root's node runs as another user, who cannot enter root's own folder.
    return ROOT_HOME if is_root() else platformdirs.user_data_path("catalogist")


def program_cache() -> Path:
    """Holds OpenSearch and its JDK, for all homes."""
    if folder := os.environ.get("CATALOGIST_CACHE"):
        return Path(folder).expanduser().resolve()
    return Path("/var/cache/catalogist") if is_root() else platformdirs.user_cache_path("catalogist")


@contextmanager
def locked(file: Path, reporter: Reporter, waiting: str) -> Iterator[None]:
    """One process at a time. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with reporter.task(waiting):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
