"""The categories that a library can assign."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Category:
    """One subject heading or class."""

    id: str
    label: str
    labels: Mapping[str, str] = field(default_factory=dict)
    """The preferred name in each language that the vocabulary states."""
    synonyms: tuple[str, ...] = ()
    notation: str = ""
    broader: tuple[str, ...] = ()
    deprecated: bool = False
    replaced_by: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        """Every distinct name, the label first."""
        return tuple(dict.fromkeys((self.label, *self.labels.values(), *self.synonyms)))


def category_key(category_id: str) -> int:
    """A 63-bit number for an id. The engine returns numbers much faster than strings."""
    return int.from_bytes(hashlib.blake2b(category_id.encode(), digest_size=8).digest()) >> 1


class Vocabulary:
    """A set of categories, in order of id."""

    def __init__(self, categories: Iterable[Category] = ()) -> None:
        self._by_id = {category.id: category for category in sorted(categories, key=lambda c: c.id)}

    def __len__(self) -> int:
        return len(self._by_id)

    def __iter__(self) -> Iterator[Category]:
        return iter(self._by_id.values())

    def __contains__(self, category_id: object) -> bool:
        return category_id in self._by_id

    def __getitem__(self, category_id: str) -> Category:
        return self._by_id[category_id]
