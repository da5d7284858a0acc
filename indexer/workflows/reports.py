"""The live model's report and the options of its training, which need no arrays."""

from dataclasses import replace

import msgspec

from indexer.errors import NotTrainedError
from indexer.options import TrainOptions
from indexer.quality import TrainingReport
from indexer.storage.state import State
from indexer.storage.store import Store


def live_model_id(store: Store, state: State) -> str:
    if not state.model:
        raise NotTrainedError(
            f'Library "{store.name}" is not trained yet. Run `catalogist train {store.name}`.'
        )
    return state.model


def training_report(store: Store, state: State | None = None) -> TrainingReport:
    """The report that the live model's training ended with."""
    manifest = store.models.manifest(live_model_id(store, state or store.state()))
    return msgspec.convert(manifest["report"], TrainingReport)


def training_options(store: Store) -> TrainOptions:
    """The options of the last training, or the defaults."""
    return msgspec.convert(store.state().training, TrainOptions)


def remember_options(store: Store, options: TrainOptions) -> None:
    """Keep those that the user set, so that the others follow the defaults of later releases."""
    usual = msgspec.to_builtins(TrainOptions())
    chosen = {name: value for name, value in msgspec.to_builtins(options).items() if value != usual[name]}
    store.update_state(lambda state: replace(state, training=chosen))
