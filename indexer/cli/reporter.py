"""Notices and progress on standard error: bars on a terminal, and an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from indexer.cli.output import printable
from indexer.progress import Advance, Reporter

if TYPE_CHECKING:
    from rich.progress import Progress

_FIRST_LINE_SECONDS = 3
_LINE_SECONDS = 30


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._lock = threading.Lock()

    def notice(self, message: str) -> None:
        # Looked up now, because the bars put their own stream there, which prints above them.
        print(printable(message), file=sys.stderr, flush=True)

    def warning(self, message: str) -> None:
        self.notice(f"Warning: {message}")

    @contextmanager
    def task(self, title: str, total: int | None = None) -> Iterator[Advance]:
        with (self._bar if sys.stderr.isatty() else self._lines)(printable(title), total) as advance:
            yield advance

    @contextmanager
    def _lines(self, title: str, total: int | None) -> Iterator[Advance]:
        """Short steps stay silent; a long one says now and then that it is alive."""
        done = 0
        started = time.monotonic()
        finished = threading.Event()

        def advance(count: int) -> None:
            nonlocal done
            done += count

        def report() -> None:
            pause = _FIRST_LINE_SECONDS
            while not finished.wait(pause):
                count = f"{_count(done, total)}, " if done else ""
                self.notice(f"{title} ({count}{time.monotonic() - started:.0f} s)")
                pause = _LINE_SECONDS

        threading.Thread(target=report, daemon=True).start()
        try:
            yield advance
        finally:
            finished.set()

    @contextmanager
    def _bar(self, title: str, total: int | None) -> Iterator[Advance]:
        with self._lock:
            bars = self._bars = self._bars or _new_bars()
            task = bars.add_task(title, total=total, count="")
            bars.start()
        done = 0
        drawn = 0.0

        def advance(count: int) -> None:
            nonlocal done, drawn
            done += count
            if (now := time.monotonic()) - drawn > 0.1:
                drawn = now
                bars.update(task, completed=done, count=_count(done, total))

        try:
            yield advance
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


def _count(done: int, total: int | None) -> str:
    return f"{done:,} of {total:,}" if total else f"{done:,}"


def _new_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=Console(file=sys.stderr, soft_wrap=True),
        transient=True,
        refresh_per_second=5,
        # Results that go to a file or a pipe must not be drawn with the bars.
        redirect_stdout=sys.stdout.isatty(),
    )
