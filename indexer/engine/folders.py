"""The folders that catalogist keeps on this machine."""

import os
from pathlib import Path

import platformdirs


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find_home(given: str | Path | None = None) -> Path:
    """The folder that holds the local node's data and the cache of models."""
    if folder := given or os.environ.get("CATALOGIST_HOME"):
        return Path(folder).expanduser().resolve()
    # Root's node runs as another user, who cannot enter root's own folder.
    return Path("/var/lib/catalogist") if is_root() else platformdirs.user_data_path("catalogist")


def program_cache() -> Path:
    """Holds OpenSearch and its JDK, for all homes."""
    if folder := os.environ.get("CATALOGIST_CACHE"):
        return Path(folder).expanduser().resolve()
    return Path("/var/cache/catalogist") if is_root() else platformdirs.user_cache_path("catalogist")
