"""Self-contained HTML pages on the sweeps and on an evaluation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from indexer.errors import InputError
from indexer.experiments import ItemsetsSweep, StoplistSweep
from indexer.formats.files import whole_file
from indexer.quality import Evaluation

Result = TypeVar("Result", StoplistSweep, ItemsetsSweep, Evaluation)


@contextmanager
def report_file(path: str | Path | None, library: str) -> Iterator[Callable[[Result], Result]]:
    """A function that writes a result's page, if there is a path, and passes the result on.

    The file is opened first, so that a wrong path is refused before the long work and not after it.
    """
    if path is None:
        yield lambda result: result
        return
    # `evaluate LIBRARY --report test.jsonl` is an easy slip, and must not cost the records.
    target = Path(path)
    if target.is_file() and target.stat().st_size and target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} exists, and the report would replace it. Give a name that ends in .html.")
    with whole_file(path) as file:

        def write(result: Result) -> Result:
            from indexer.reports.pages import page

            file.write(page(library, result).encode())
            return result

        yield write
