"""MARC-8, the character set of older records."""

import re
from contextlib import suppress

UNDEFINED = re.compile(rb"\A[^\x1b]*?[\x80-\x87\x8a-\x8c\x8f-\xa0\xaf\xbb\xbe\xbf\xc9-\xdf\xfc\xfd\xff]")
"""Finds a byte that means nothing in the default, Latin set."""
_REFERENCE = re.compile(r"&#x((?!00[01]|[dD][89a-fA-F])(?:10|[0-9a-fA-F])?[0-9a-fA-F]{4});")


def decode(value: bytes) -> str:
    """One subfield's text."""
    if value.isascii() and b"\x1b" not in value:
        return value.decode()
    from pymarc import marc8_to_unicode

    text: str = marc8_to_unicode(value, hide_utf8_warnings=True)
    return text


def without_escapes(value: str) -> str:
    """A subfield in which a conversion to Unicode left escapes to other sets, such as subscripts."""
    if "\x1b" in value and value.isascii():
        with suppress(UnicodeDecodeError):
            return decode(value.encode())
    return value


def with_references(text: str) -> str:
    """MARC-8 spells a character that it lacks as `&#x1E9E;`."""
    return _REFERENCE.sub(lambda found: chr(int(found[1], 16)), text)
