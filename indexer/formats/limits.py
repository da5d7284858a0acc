"""How large and how deep input may be. Each limit is far above real use."""

from collections.abc import Iterable

from indexer.errors import InputError

RECORD_SIZE = 10_000_000
"""Characters in one record. A longer one is skipped."""
SKIP_SIZE = 10 * RECORD_SIZE
"""Characters skipped in search of a record's end, before the file is given up."""
NESTING = 64
"""Levels of JSON arrays and objects, or of LaTeX braces, in one record."""

TOO_LONG = f"it is longer than {RECORD_SIZE:,} characters"
TOO_DEEP = f"it is nested more than {NESTING} levels deep"


def check_skipped(size: int) -> None:
    """Give up on a record or line that shows no sign of ending."""
    if size > SKIP_SIZE:
        raise InputError(
            f"a record or line goes on for more than {SKIP_SIZE:,} characters, and the limit is "
            f"{RECORD_SIZE:,}. Check that this is the right file."
        )


def check_nesting(values: Iterable[object]) -> None:
    """Refuse JSON values that are nested too deep."""
    for _ in range(NESTING):
        nested = [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return
        values = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
    raise InputError(TOO_DEEP)
