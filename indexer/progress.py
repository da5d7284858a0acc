"""How long work tells its caller what it is doing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Reporter:
    """Sends notices to the `catalogist` logger and shows no progress. The command line overrides both."""

    def notice(self, message: str) -> None:
        """Something that the user may like to know."""
        logging.getLogger("catalogist").info(message)

    def warning(self, message: str) -> None:
        """Something that the user may have to act on."""
        logging.getLogger("catalogist").warning(message)

    @contextmanager
    def task(self, title: str, total: int | None = None) -> Iterator[Advance]:
        """A step of long work. Call the yielded function with each number of items done."""
        yield lambda done: None
