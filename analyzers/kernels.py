"""Inner loops that numba compiles, and the threads that share their work."""

import operator
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Loading numba takes longer than the interpreter needs for a record or two.
_INTERPRETED_STEPS = 500_000
_lock = threading.Lock()


class Kernel:
    """A loop over arrays, written once: interpreted until a process has enough work, then compiled."""

    steps_so_far = 0

    def __init__(self, loop: Callable[..., Any], *helpers: Callable[..., Any], **numba_options: Any) -> None:
        self.interpreted = loop
        self._helpers = helpers
        self._options = numba_options
        self._compiled: Callable[..., Any] | None = None

    def for_steps(self, steps: int) -> Callable[..., Any]:
        """The form to call for work of about this many inner steps."""
        Kernel.steps_so_far += steps
        return self.compiled if Kernel.steps_so_far > _INTERPRETED_STEPS else self.interpreted

    @property
    def compiled(self) -> Callable[..., Any]:
        with _lock:
            if self._compiled is None:
                import numba.extending

                for helper in self._helpers:
                    numba.extending.register_jitable(helper)
                self._compiled = numba.njit(nogil=True, cache=True, **self._options)(self.interpreted)
            return self._compiled


def always_compile() -> None:
    """For a long-lived process, which would rather pay once at the start."""
    Kernel.steps_so_far += _INTERPRETED_STEPS


def in_parallel(work: Callable[[T], R], parts: Iterable[T], threads: int = CORES) -> list[R]:
    """`work` of each part, in order, on all cores. It pays for work that releases the interpreter's lock."""
    pending = list(parts)
    if len(pending) < 2:
        return [work(part) for part in pending]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, pending))
    finally:
        pool.shutdown(cancel_futures=True)


def all_of(jobs: Iterable[Callable[[], R]]) -> list[R]:
    """The results of different jobs, run on all cores."""
    return in_parallel(operator.call, jobs)


def spans(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `range(count)`; one empty slice when there is nothing."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
