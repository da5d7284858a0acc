"""The choice of a category's label among its names."""

from collections.abc import Mapping


def choose_label(labels: Mapping[str, str], language: str, otherwise: str) -> str:
    """The name in `language`, else the one in no stated language, in English, or in the first by code."""
    return next((labels[code] for code in (language, "", "en", *sorted(labels)) if code in labels), otherwise)
