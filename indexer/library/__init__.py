"""`Library`, the one door to catalogist for programs, commands and pages. Its methods mirror the commands."""

from indexer.library.base import Connection
from indexer.library.care import Care

__all__ = ["Connection", "Library"]


class Library(
    Care,
):
    """One named collection of records, with its vocabulary, decisions and model.

    `Library("theses")` uses the engine at CATALOGIST_URL, or else the local node. Pass `url` and `home`
    to choose others, or one `connection` to share between libraries.
    """
