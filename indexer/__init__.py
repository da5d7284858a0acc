"""catalogist gives library records their subject categories. Start with `Library`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from indexer.errors import CatalogistError

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.records import Record
    from indexer.suggestions import RecordSuggestions, Suggestion
    from indexer.vocabulary import Category

__all__ = ["CatalogistError", "Category", "Library", "Record", "RecordSuggestions", "Suggestion"]

# Imported on first use, so that `catalogist --help` loads none of it.
_MODULES = {
    "Category": "indexer.vocabulary",
    "Library": "indexer.library",
    "Record": "indexer.records",
    "RecordSuggestions": "indexer.suggestions",
    "Suggestion": "indexer.suggestions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'indexer' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
