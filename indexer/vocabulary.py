"""The categories that a library can assign."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

from indexer.identifiers import canonical_id

_URI = re.compile(r"https?://(?:www\.)?(\S+)[/#]([^/#\s]+)/?", re.IGNORECASE)
_PREFIXED = re.compile(r"([A-Za-z][\w-]*):([^\s:/]+)")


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
    aliases: tuple[str, ...] = ()
    """Other ids by which records name it."""
    former_names: tuple[str, ...] = ()
    """What earlier versions of the vocabulary called it. Records that still say so keep the category."""

    @property
    def names(self) -> tuple[str, ...]:
        """Every distinct name, the label first."""
        return tuple(dict.fromkeys((self.label, *self.labels.values(), *self.synonyms)))


def category_key(category_id: str) -> int:
    """A 63-bit number for an id. The engine returns numbers much faster than strings."""
    return int.from_bytes(hashlib.blake2b(category_id.encode(), digest_size=8).digest()) >> 1


def _folded(name: str) -> str:
    """A name without the differences that catalogs make freely: case, spacing and a closing full stop."""
    spaced = unicodedata.normalize("NFC", name).replace("--", " -- ")
    return " ".join(spaced.casefold().split()).rstrip(".")


def _split_identifier(identifier: str) -> tuple[str, str]:
    """Namespace and local name: `d-nb.info/gnd` or `gnd`, and `4038403-2`. A bare id has no namespace."""
    parts = _URI.fullmatch(identifier) or _PREFIXED.fullmatch(identifier)
    return (parts[1].lower(), parts[2]) if parts else ("", identifier)


def _same_namespace(first: str, second: str, local_name: str) -> bool:
    if bool(first) != bool(second):
        return not local_name.isdigit()  # any two schemes have a number 17
    return first == second or first in re.split("[/.]", second) or second in re.split("[/.]", first)


class Vocabulary:
    """A set of categories, in order of id."""

    def __init__(self, categories: Iterable[Category] = ()) -> None:
        self._by_id = {category.id: category for category in sorted(categories, key=attrgetter("id"))}

    def __len__(self) -> int:
        return len(self._by_id)

    def __iter__(self) -> Iterator[Category]:
        return iter(self._by_id.values())

    def __contains__(self, category_id: object) -> bool:
        return category_id in self._by_id

    def __getitem__(self, category_id: str) -> Category:
        return self._by_id[category_id]

    def get(self, category_id: str) -> Category | None:
        return self._by_id.get(category_id)

    def label(self, category_id: str) -> str:
        """A category's label. One that the vocabulary lacks is its own label."""
        category = self._by_id.get(category_id)
        return category.label if category else category_id

    def is_current(self, category_id: str) -> bool:
        """Whether the vocabulary has this category and has not deprecated it."""
        category = self._by_id.get(category_id)
        return category is not None and not category.deprecated

    def resolve(self, name: str, label: str = "") -> str | None:
        """The id of the one category that an id, URI, notation or label names, or of its successor.

        `label` is tried when `name` is unknown. A name that fits several categories names none.
        """
        category = self._by_id.get(name)
        if category is None:
            fitting = self.named(name) or (self.named(label) if label else [])
            successors = {self._successor(candidate) for candidate in fitting}
            current = set(filter(self.is_current, successors)) or successors
            return current.pop() if len(current) == 1 else None
        return self._successor(category) if category.replaced_by else name

    def named(self, name: str) -> list[Category]:
        """The categories that a name fits, by the most exact kind of name that fits any."""
        name = name.strip().removeprefix("<").removesuffix(">")
        if name in self._by_id:
            return [self._by_id[name]]
        if (canonical := canonical_id(name)) in self.aliases:
            return [self.aliases[canonical]]
        namespace, local_name = _split_identifier(canonical)
        return (
            [
                category
                for other, category in self._by_local_name.get(local_name, ())
                if _same_namespace(namespace, other, local_name)
            ]
            or self._by_name.get((0, name))
            or self._by_name.get((1, _folded(name)))
            or self._by_name.get((2, _folded(name)))
            or self._by_name.get((3, _folded(name)), [])
        )

    def following(self, earlier: "Vocabulary") -> "Vocabulary":
        """This vocabulary as a new version of another: each category remembers the names that it has lost."""

        def remembering(category: Category) -> Category:
            old = earlier.get(category.id)
            if old is None or old == category:
                return category
            present = {"", category.id, category.notation, *category.names}
            former = {old.notation, *old.names, *old.former_names} - present
            return replace(category, former_names=tuple(sorted(former)))

        return Vocabulary(map(remembering, self)) if earlier else self

    def _successor(self, category: Category) -> str:
        visited = {category.id}
        while category.replaced_by in self._by_id and category.replaced_by not in visited:
            category = self._by_id[category.replaced_by]
            visited.add(category.id)
        return category.id

    @cached_property
    def aliases(self) -> Mapping[str, Category]:
        """The category that each alias, in its canonical spelling, stands for."""
        return {canonical_id(alias): category for category in self for alias in category.aliases}

    @cached_property
    def _by_local_name(self) -> dict[str, list[tuple[str, Category]]]:
        found: dict[str, list[tuple[str, Category]]] = {}
        for category in self:
            namespace, local_name = _split_identifier(canonical_id(category.id))
            found.setdefault(local_name, []).append((namespace, category))
        return found

    @cached_property
    def _by_name(self) -> dict[tuple[int, str], list[Category]]:
        """By exact notation or label (0), or by folded preferred name (1), synonym (2) or former one (3)."""
        found: dict[tuple[int, str], list[Category]] = {}
        for category in self:
            keys = {(0, category.notation), (0, category.label)}
            keys.update((1, _folded(name)) for name in (category.label, *category.labels.values()))
            keys.update((2, _folded(name)) for name in category.synonyms)
            keys.update((3, _folded(name)) for name in category.former_names)
            for key in keys:
                if key[1]:
                    found.setdefault(key, []).append(category)
        return found
