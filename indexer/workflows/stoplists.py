"""The live model's word strengths and stoplists."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from analyzers.settings import analysis_settings
from analyzers.stoplists import listed_words
from indexer.errors import NotFoundError
from indexer.experiments import WordStrength
from indexer.progress import Reporter
from indexer.records import Record
from indexer.storage.store import Store
from indexer.workflows.model import Model, open_model
from indexer.workflows.settings import chosen_language


def live_analysis(store: Store) -> dict[str, Any]:
    """The value for an index's `settings.analysis`. See `analyzers.settings.analyzer_name` for the names."""
    model = open_model(store, store.state())
    return analysis_settings(model.neighbours.stoplists, model.reader.analysis)


def strong_words(store: Store, record: Record) -> list[str]:
    """A record's heaviest words that the stoplist keeps, heaviest first."""
    model = open_model(store, store.state())
    ((words, _),) = model.neighbours.query_words(model.batch([record]).vectors)
    return list(dict.fromkeys(words))


def _languages(store: Store, model: Model, spelling: str) -> list[str]:
    """The one that the user names, or else all, the main one first."""
    known, chosen = list(model.word_tables), chosen_language(spelling)
    if chosen and chosen not in known:
        raise NotFoundError(
            f'Library "{store.name}" has no stoplist for "{chosen}". '
            f"Its languages: {', '.join(known) or 'none'}."
        )
    return [chosen] if chosen else known


def stopped_in(store: Store, language: str, reporter: Reporter) -> list[str]:
    """One language's stop words, in order. A word that one language stops may matter in another."""
    model = open_model(store, store.state())
    first, *others = _languages(store, model, language)
    if others:
        reporter.notice(f"This is the list for {first}. Use --language for {', '.join(others)}.")
    return sorted(model.neighbours.stoplists[first].words)


def word_strengths(
    store: Store, words: Sequence[str], language: str, commonest_first: bool, reporter: Reporter
) -> Iterator[WordStrength]:
    """These words, or else all that the library's records have, the strongest first."""
    model = open_model(store, store.state())
    languages = _languages(store, model, language)
    tables = [model.word_tables[each] for each in languages]
    spelt = [word for table in tables for word in table.words.tolist()]
    owners = np.arange(len(tables)).repeat([len(table.words) for table in tables])
    strengths, chance, records, occurrences = (
        np.concatenate([getattr(table, name) for table in tables])
        for name in ("strengths", "chance", "records", "occurrences")
    )
    lists = [model.neighbours.stoplists[each] for each in languages]
    stopped = [
        {**dict.fromkeys(each.weak.tolist(), "strength"), **dict.fromkeys(each.mild, "standard")}
        for each in lists
    ]
    how = [stopped[owner].get(word, "no") for owner, word in zip(owners.tolist(), spelt, strict=True)]
    measured = np.array(how) != "standard"
    keys = [-records, np.where(measured, -strengths, 1)]
    order = np.lexsort(keys[::-1] if commonest_first else keys).tolist()
    if words:
        wanted = listed_words(words, model.reader.analysis.digits)
        order = [at for at in order if spelt[at] in wanted]
        if missing := sorted(wanted - {spelt[at] for at in order}):
            reporter.warning(f"The records that the model learnt from do not have: {', '.join(missing)}.")
    return (
        WordStrength(
            spelt[at],
            languages[owners[at]],
            round(float(strengths[at]), 4) if measured[at] else None,
            round(float(chance[at]), 4) if measured[at] else None,
            int(records[at]),
            int(occurrences[at]),
            how[at],
        )
        for at in order
    )
