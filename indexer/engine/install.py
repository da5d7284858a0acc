"""Installs OpenSearch and its JDK from conda-forge, once for all homes."""

import asyncio
import os
import shutil
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import rattler

from indexer.engine.folders import locked, program_cache
from indexer.engine.launch import Release
from indexer.errors import EngineUnavailableError
from indexer.progress import Advance, Reporter

_MEGABYTE = 1 << 20


def install(release: Release, reporter: Reporter) -> Path:
    """The folder that holds the release, which is downloaded if it is not there yet."""
    prefix = program_cache() / f"opensearch-{release.opensearch}-jdk-{release.jdk}"
    whole = prefix / "installed"
    if whole.exists():
        return prefix
    # Root's node runs as another user, who must be able to read all of it.
    mask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.parent / "install.lock", reporter, "Waiting for another command's download"):
            if not whole.exists():
                reporter.notice(f"Installing OpenSearch {release.opensearch} from conda-forge into {prefix}.")
                shutil.rmtree(prefix, ignore_errors=True)
                _download(release, prefix, reporter)
                whole.touch()
    finally:
        os.umask(mask)
    return prefix


def _download(release: Release, prefix: Path, reporter: Reporter) -> None:
    # Kept after a failure, so that the next try has less to fetch.
    downloads = prefix.with_name("downloads")

    async def fetch() -> None:
        with reporter.task("Choosing packages"):
            packages = await rattler.solve(
                ["conda-forge"],
                [f"opensearch=={release.opensearch}", f"openjdk={release.jdk}"],
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
        total = sum(package.size or 0 for package in packages) // _MEGABYTE
        with reporter.task("Downloading OpenSearch and Java, in MB", total) as advance:
            progress = _Downloads(advance)  # type: ignore[abstract]  # the other callbacks have defaults
            await rattler.install(packages, prefix, downloads / "packages", reporter=progress)

    try:
        _run(fetch())
    except Exception as error:  # rattler's errors have no common base
        raise EngineUnavailableError(
            f"OpenSearch could not be installed from conda-forge ({' '.join(str(error).split())[:300]}). "
            "Check the network and the free disk space, or give --url to use an engine that is running."
        ) from error
    shutil.rmtree(downloads)


def _run(work: Coroutine[None, None, None]) -> None:
    """Like `asyncio.run`, but also where an event loop is running already, as in a notebook."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with closing(loop), ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)


class _Downloads(rattler.InstallerReporter):
    """Adds up the progress of parallel downloads."""

    def __init__(self, advance: Advance) -> None:
        self._advance = advance
        self._bytes: dict[int, int] = {}
        self._reported = 0

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._bytes[download_idx] = progress
        megabytes = sum(self._bytes.values()) // _MEGABYTE
        self._advance(megabytes - self._reported)
        self._reported = megabytes
