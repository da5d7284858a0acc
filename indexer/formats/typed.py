"""A text that someone typed or pasted, as a record."""

from indexer.errors import InputError
from indexer.records import Record

_LONGEST_TITLE = 200


def text_record(text: str) -> Record:
    """A short first line is its title."""
    first, _, rest = text.strip().partition("\n")
    if not first:
        raise InputError("The text is empty. Give a title, an abstract or both.")
    return Record("text", first.strip(), rest) if len(first) <= _LONGEST_TITLE else Record("text", "", text)
