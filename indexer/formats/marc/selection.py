"""Which of a MARC record's fields give its categories: the value of `--subjects`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from indexer.errors import InputError

HEADING_TAGS = ("600", "610", "611", "630", "647", "648", "650", "651")
_NAMED_TAGS = {
    "6xx": HEADING_TAGS,
    "keywords": ("653",),
    "ddc": ("082",),
    "dewey": ("082",),
    "lcc": ("050",),
    "udc": ("080",),
}
_SUBDIVISIONS = "subdivisions"


@dataclass(frozen=True, slots=True)
class Selection:
    tags: tuple[str, ...] = ("650",)
    thesaurus: str = ""
    """The one thesaurus or classification scheme to take; empty for all."""
    depth: int = 0
    """How much of a class number to keep; 0 for all."""
    subdivisions: bool = False

    @staticmethod
    @lru_cache(maxsize=16)
    def parse(choice: str) -> "Selection":
        """Parts with `:` between them: tags, a thesaurus, a depth, or the word `subdivisions`."""
        tags: list[str] = []
        thesaurus, depth, subdivisions = "", 0, False
        for part in filter(None, re.split(r"[:,\s]+", choice.lower())):
            if part in _NAMED_TAGS or re.fullmatch(r"[069]\d\d", part):
                tags += _NAMED_TAGS.get(part, [part])
            elif re.fullmatch(r"[1-9]\d?", part) and any(map(is_class_tag, tags)):
                depth = int(part)
            elif part == _SUBDIVISIONS:
                subdivisions = True
            elif re.fullmatch(r"[a-z][\w/-]*", part) and not thesaurus:
                thesaurus = part
            else:
                raise InputError(
                    f'"{part}" in --subjects {choice} is not understood. Give `keywords`; fields and one '
                    "thesaurus, as in 650,651:gnd; or a class number's field and a depth, as in 082:3."
                )
        return Selection(tuple(tags) or ("650",), thesaurus, depth, subdivisions)


def is_class_tag(tag: str) -> bool:
    return tag.startswith("0")
