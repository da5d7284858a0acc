"""The vocabulary of a library that has no vocabulary file: the categories met in its records."""

from dataclasses import replace

from indexer.identifiers import canonical_id
from indexer.records import Record
from indexer.vocabulary import Category, Vocabulary


class MetCategories:
    """Collects what records add to a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._met: dict[str, Category] = {}
        self._by_alias: dict[str, str] = {}

    @property
    def changes(self) -> list[Category]:
        """The categories that are new, or have a new label or alias."""
        known = self._vocabulary
        return [met for met in self._met.values() if met.id not in known or known[met.id] != met]

    def meet(self, record: Record) -> None:
        for name in record.categories:
            if name not in self._met and name not in self._by_alias:
                self._meet(name, record.labels.get(name, ""), record.aliases.get(name, ""))
            elif name in record.labels and name in self._met and self._met[name].label == name:
                self._met[name] = replace(self._met[name], label=record.labels[name])

    def _known(self, category_id: str) -> Category | None:
        return self._met.get(category_id) or self._vocabulary.get(category_id)

    def _meet(self, name: str, label: str, alias: str) -> None:
        vocabulary = self._vocabulary
        if name in vocabulary:
            self._met[name] = replace(vocabulary[name], label=label) if label else vocabulary[name]
        elif canonical_id(name) in vocabulary.aliases:
            self._by_alias[name] = vocabulary.aliases[canonical_id(name)].id
        elif alias and (twin := self._known(alias)) and not twin.aliases:
            # Real catalogs have one heading both with and without its authority number.
            self._met[twin.id] = replace(twin, aliases=(name,))
            self._by_alias[name] = twin.id
        elif not label and (found := vocabulary.resolve(name)) and vocabulary[found].label == name:
            self._by_alias[name] = found
        else:
            taken = not alias or alias in self._by_alias or alias in vocabulary.aliases or self._known(alias)
            self._met[name] = Category(name, label or name, aliases=() if taken else (alias,))
            self._by_alias.update(dict.fromkeys(self._met[name].aliases, name))
