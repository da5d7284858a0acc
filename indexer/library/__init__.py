"""`Library`, the one door to catalogist for programs, commands and pages. Its methods mirror the commands."""

from indexer.library.attaching import Attaching
from indexer.library.base import Connection
from indexer.library.care import Care
from indexer.library.experiments import Experiments
from indexer.library.exporting import Exporting
from indexer.library.reviewing import Reviewing
from indexer.library.running import Running
from indexer.library.searching import Searching

__all__ = ["Connection", "Library"]


class Library(
    Running,
    Reviewing,
    Attaching,
    Searching,
    Exporting,
    Experiments,
    Care,
):
    """One named collection of records, with its vocabulary, decisions and model.

    `Library("theses")` uses the engine at CATALOGIST_URL, or else the local node. Pass `url` and `home`
    to choose others, or one `connection` to share between libraries.
    """
