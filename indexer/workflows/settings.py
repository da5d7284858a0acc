"""The settings with which a library is created, and those that can change later."""

from dataclasses import replace

from analyzers.languages import language_code
from indexer.engine.client import path
from indexer.errors import InputError
from indexer.loads import LoadOptions
from indexer.storage.state import State
from indexer.storage.store import Store


def chosen_language(spelling: str) -> str:
    """The code of the language that a user names, or empty if they name none."""
    code = language_code(spelling)
    if spelling and not code:
        raise InputError(f'"{spelling}" is not a language. Give a code such as en, de or fin.')
    return code


def open_or_create(store: Store, settings: State, options: LoadOptions) -> State:
    """Create the library if it is new, and give it the shards and replicas asked for."""
    state = store.create(replace(settings, shards=options.shards or 1, replicas=options.replicas))
    if options.shards not in (None, state.shards):
        raise InputError(
            f'Library "{store.name}" has {state.shards} shards, and the engine cannot change that. '
            "Leave out --shards, or load the records into a new library."
        )
    if options.replicas in (None, state.replicas):
        return state
    replicas = {"auto_expand_replicas": "false", "number_of_replicas": options.replicas}
    for index in store.engine.indexes(store.index()):
        store.engine.request("PUT", path(index, "_settings"), replicas, allow=(404,))
    return store.update_state(lambda state: replace(state, replicas=options.replicas))
