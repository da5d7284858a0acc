"""A model: all that one training produces. Saving it, and opening the live one."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from analyzers.sparse import Array, Matrix, places
from analyzers.stoplists import Stoplist, WordTable
from analyzers.strings import Strings
from analyzers.texts import Analysis, Texts
from analyzers.vectors import TermSpace, Vectorizer, Vectors
from indexer.evaluation.measures import Trial
from indexer.methods.base import Batch
from indexer.methods.expnet import ExpNet, ExpNetRanker
from indexer.methods.fusion import Panel, Scorer
from indexer.methods.itemsets import ItemsetsRanker
from indexer.methods.judge import Judge
from indexer.methods.llsf import LlsfRanker
from indexer.methods.names import Names, NameTerms
from indexer.methods.neighbours import Neighbours
from indexer.methods.network import Network
from indexer.methods.reading import Reader, identities
from indexer.methods.relations import Relations
from indexer.methods.thresholds import Policy
from indexer.methods.wbm import Wbm, WbmRanker
from indexer.ranking import CategoryTable, Ranking
from indexer.records import Record
from indexer.storage.plain import restore
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.reports import live_model_id


@dataclass(frozen=True)
class Model:
    """The names of these classes and of their fields are part of the stored format."""

    reader: Reader
    vectorizer: Vectorizer
    word_tables: Mapping[str, WordTable]
    neighbours: Neighbours
    panel: Panel
    scorers: Mapping[str, Scorer]
    policies: Mapping[str, Policy]
    trials: Mapping[str, Trial]
    """Each method's suggestions for the held-out records. There are none if confidences are estimates."""
    trained_ids: Strings
    trained_identities: Array
    """Ascending."""
    vocabulary: str
    """The version that the panel's table and names come from."""

    def batch(self, records: Sequence[Record]) -> Batch:
        return Batch(Vectors(self.reader.texts(records), self.vectorizer), identities(records))

    def known_words(self, texts: Texts) -> Array:
        """Whether the library's records or the categories' names have each word's stem."""
        names = cast(WbmRanker, self.panel.rankers["wbm"]).method.names
        spaces = self.vectorizer.stems, names.stems.space
        return np.asarray(np.any([space.columns(texts.stem_keys) >= 0 for space in spaces], axis=0))

    def assigned(
        self, method: str, policy: Policy, confidences: Matrix, rankings: Mapping[str, Ranking]
    ) -> Array:
        """Whether each entry of a method's confidences is assigned. For itemsets, θ decides."""
        ranker = self.panel.rankers.get(method)
        if isinstance(ranker, ItemsetsRanker):
            within = ranker.assigned(rankings[method], confidences)
            return within & (places(confidences) == 0) if policy.single else within
        return policy.assigned(confidences)

    def for_vocabulary(self, vocabulary: Vocabulary, state: State) -> "Model":
        """The same model with other categories. Those that it knows keep their columns."""
        table = CategoryTable.of(vocabulary, self.panel.table.ids.tolist())
        rankers = dict(self.panel.rankers)
        names = Names.of(vocabulary, table, self.vectorizer)
        rankers["wbm"] = cast(WbmRanker, rankers["wbm"]).renamed(Wbm(state.categories_index, table, names))
        expnet = cast(ExpNetRanker, rankers["expnet"])
        rankers["expnet"] = replace(expnet, method=replace(expnet.method, table=table))
        return replace(
            self,
            panel=replace(self.panel, rankers=rankers, table=table),
            vocabulary=vocabulary_version(state),
        )


CLASSES = (
    Analysis, CategoryTable, ExpNet, ExpNetRanker, ItemsetsRanker, Judge, LlsfRanker, Model, Names, NameTerms,
    Neighbours, Network, Panel, Policy, Reader, Relations, Scorer, Stoplist, Strings, TermSpace, Trial,
    Vectorizer, Wbm, WbmRanker, WordTable,
)  # fmt: skip
_opened: WeakKeyDictionary[Store, tuple[str, Model]] = WeakKeyDictionary()
_opening = threading.Lock()


def vocabulary_version(state: State) -> str:
    return f"{state.categories_index} {state.vocabulary}"


def open_model(store: Store, state: State, model_id: str = "") -> Model:
    """The live model, or a given one, fitted to the vocabulary as it is now. A process opens each once."""
    model_id = model_id or live_model_id(store, state)
    opened_id, model = _opened.get(store, ("", None))
    if model is not None and (opened_id, model.vocabulary) == (model_id, vocabulary_version(state)):
        return model
    with _opening:
        opened_id, model = _opened.get(store, ("", None))
        if model is None or opened_id != model_id:
            stored = store.models.open(model_id)
            model = cast(Model, restore(stored.manifest["model"], stored.arrays, CLASSES))
        if model.vocabulary != vocabulary_version(state):
            model = model.for_vocabulary(store.vocabulary(state), state)
        _opened[store] = (model_id, model)
        return model
