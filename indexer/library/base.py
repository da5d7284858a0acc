"""What every part of `Library` stands on: a name, a store and a reporter."""

import os
from pathlib import Path

from indexer.progress import Reporter


class Connection:
    """An engine and a home folder, which any number of libraries and threads can share.

    `url` defaults to CATALOGIST_URL, and then to the home's local node, which starts on first need.
    `home` defaults to CATALOGIST_HOME, and then to the platform's data folder.
    A request that finds the engine overloaded is retried for `patience` seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        home: str | Path | None = None,
        reporter: Reporter | None = None,
        patience: float = 60,
    ) -> None:
        from indexer.engine.client import Engine
        from indexer.engine.folders import find_home

        url = url or os.environ.get("CATALOGIST_URL")
        self.local = not url
        self.home = find_home(home)
        self.reporter = reporter or Reporter()
        self.engine = Engine(url, self.home, self.reporter, patience)

    def libraries(self) -> list[str]:
        """The names of the libraries in the engine."""
        from indexer.storage.store import library_names

        return library_names(self.engine)

    def ping(self) -> None:
        """Raise `EngineError` unless the engine answers."""
        self.engine.request("HEAD", "/")


class LibraryBase:
    """Opens a library by name. Nothing is asked of the engine until a method needs it."""

    def __init__(
        self,
        name: str,
        url: str | None = None,
        home: str | Path | None = None,
        reporter: Reporter | None = None,
        *,
        connection: Connection | None = None,
    ) -> None:
        from indexer.storage.store import Store

        self.name = name
        self.connection = connection or Connection(url, home, reporter)
        self._reporter = reporter or self.connection.reporter
        self._store = Store(self.connection.engine, name, self.connection.home)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"
