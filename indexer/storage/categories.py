"""The versions of a library's vocabulary, in the engine and in the cache."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import msgspec

from indexer.engine.client import Action
from indexer.errors import ConflictError
from indexer.storage import layout
from indexer.storage.cache import read_checked, write_checked
from indexer.storage.state import State
from indexer.vocabulary import Category, Vocabulary, category_key

if TYPE_CHECKING:
    from indexer.storage.store import Store

_FIELDS = [field.name for field in fields(Category)]


def _compact(category: Category) -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := getattr(category, name)) or name == "label"}


def _writes(index: str, categories: Iterable[Category]) -> Iterator[Action]:
    from analyzers.terms import words

    for category in categories:
        key = category_key(category.id)
        names = [] if category.deprecated else [" ".join(words(name)) for name in category.names]
        yield Action("index", index, str(key), {"key": key, "names": names, "category": _compact(category)})


class Categories:
    """Reads and writes the vocabulary."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._remembered = ("", Vocabulary())

    def vocabulary(self, state: State) -> Vocabulary:
        """The version that a state names: from memory, else from the cache, else from the engine."""
        version, vocabulary = self._remembered
        if version == state.vocabulary:
            return vocabulary
        cached = read_checked(self._store.cache / "vocabulary") or b""
        version_line, _, content = cached.partition(b"\n")
        if version_line == state.vocabulary.encode():
            vocabulary = Vocabulary(msgspec.json.decode(content, type=list[Category]))
            self._remembered = (state.vocabulary, vocabulary)
            return vocabulary
        hits = self._store.engine.scan(state.categories_index, {"size": 5000})
        vocabulary = Vocabulary(msgspec.convert(hit["_source"]["category"], Category) for hit in hits)
        self._remember(state.vocabulary, vocabulary)
        return vocabulary

    def replace(self, vocabulary: Vocabulary, loaded: bool = True) -> State:
        """Build a new version beside the live one, and switch to it. An equal version changes nothing."""
        store = self._store
        version = hashlib.sha256(msgspec.json.encode(list(vocabulary), order="sorted")).hexdigest()[:20]
        state = store.state()
        if (state.vocabulary, state.vocabulary_loaded) == (version, loaded):
            return state
        with store.leases.hold("vocabulary load") as lease_id:
            index = store.index("categories", lease_id)
            store.engine.create_index(index, layout.categories_index(state))
            created = (write._replace(op="create") for write in _writes(index, vocabulary))
            store.engine.write(created, max_actions=5000)
            store.engine.refresh(index)

            def switched(state: State) -> State:
                if state.categories_index == index:
                    return state
                return replace(
                    state,
                    vocabulary=version,
                    vocabulary_loaded=loaded,
                    categories_index=index,
                    previous_categories_index=state.categories_index,
                    blocked=tuple(sorted({vocabulary.resolve(name) or name for name in state.blocked})),
                    edition=state.edition + 1,
                    unsettled=version,
                )

            self._remember(version, vocabulary)
            return store.leases.switch(lease_id, switched)

    def amend(self, state: State, categories: Collection[Category], unused: Collection[str] = ()) -> State:
        """Add, change or drop some of the categories met in records, in the index that `state` names."""
        if not categories and not unused:
            return state
        engine, index = self._store.engine, state.categories_index
        before = self.vocabulary(state)
        engine.write(_writes(index, categories), max_actions=5000)
        engine.write(Action("delete", index, str(category_key(category_id))) for category_id in unused)
        engine.refresh(index)
        version = os.urandom(10).hex()
        renamed = any(c.id in before and before[c.id].label != c.label for c in categories)

        def amended(now: State) -> State:
            if now.categories_index != index:
                raise ConflictError(
                    f'Library "{self._store.name}" was given a vocabulary meanwhile. Run the command again.'
                )
            if now.vocabulary == state.vocabulary:  # nobody else has amended it, so it need not be read back
                kept = (category for category in before if category.id not in unused)
                self._remember(version, Vocabulary([*kept, *categories]))
            elif self._remembered[0] == version != now.vocabulary:
                self._remember("", Vocabulary())
            return replace(now, vocabulary=version, unsettled=version if renamed else now.unsettled)

        return self._store.update_state(amended)

    def _remember(self, version: str, vocabulary: Vocabulary) -> None:
        self._remembered = (version, vocabulary)
        content = msgspec.json.encode([_compact(category) for category in vocabulary])
        write_checked(self._store.cache / "vocabulary", b"%b\n%b" % (version.encode(), content))
