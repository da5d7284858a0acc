"""A language's stoplist, cut from its word strengths."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from analyzers import terms
from analyzers.chance import CHANCE
from analyzers.sparse import Array, column_counts, find
from analyzers.strings import Strings
from analyzers.texts import Texts, keys_of


@dataclass(frozen=True)
class WordTable:
    """Every word of a language's records. A word has the strength of its stem."""

    words: Strings
    strengths: Array
    chance: Array
    """The strength that a word must pass to be stronger than chance."""
    records: Array
    occurrences: Array

    @classmethod
    def of(cls, texts: Texts, language: str, stem_strengths: Array, stem_chance: Array) -> "WordTable":
        """From the strength, in this language, of each stem of the batch."""
        own = texts.word_languages == language
        return cls(
            Strings.of(texts.words[own]),
            stem_strengths[texts.word_stem_columns[own]],
            stem_chance[texts.word_stem_columns[own]].astype(np.float32),
            column_counts(texts.word_counts)[own].astype(np.int32),
            np.bincount(texts.tokens, minlength=len(texts.words))[own].astype(np.int32),
        )


@dataclass(frozen=True)
class Stoplist:
    """The words that a language's analyzer drops. They are whole words, since stemmers differ."""

    mild: tuple[str, ...]
    """The standard list with the user's words: all that is dropped from a record that `weak` would empty."""
    weak: Strings
    """The further words that the strength cut drops."""
    keys: Array
    """Of the words on either list, ascending."""
    threshold: float | str | None
    unique_cut: float
    """The share of the distinct words that the two lists remove."""
    occurrence_cut: float

    @classmethod
    def cut(
        cls,
        table: WordTable,
        threshold: float | str | None,
        mild: Collection[str],
        protected: Collection[str] = (),
    ) -> "Stoplist":
        """The `mild` words and those whose strength is at most the threshold, but no protected word."""
        words = np.array(table.words.tolist(), object)
        keys = keys_of(words.tolist())
        mild = tuple(sorted(set(mild) - set(protected)))
        is_mild = np.isin(keys, keys_of(mild))
        weak = table.strengths <= (
            table.chance if threshold == CHANCE else -1 if threshold is None else threshold
        )
        weak &= ~is_mild & ~np.isin(keys, keys_of(list(protected)))
        stopped = is_mild | weak
        return cls(
            mild,
            Strings.of(sorted(words[weak].tolist())),
            np.sort(np.concatenate([keys_of(mild), keys[weak]])),
            threshold,
            float(stopped.sum() / max(len(words), 1)),
            float(table.occurrences[stopped].sum() / max(table.occurrences.sum(), 1)),
        )

    @property
    def words(self) -> list[str]:
        return [*self.mild, *self.weak.tolist()]


def listed_words(entries: Collection[str], digits: bool = True) -> set[str]:
    """The words of a list that a user wrote, as the analysis spells them."""
    return {word for entry in entries for word in terms.words(entry, digits)}


def stopped_words(texts: Texts, stoplists: Mapping[str, Stoplist]) -> Array:
    """Whether each word of the batch is on its language's stoplist."""
    stopped = np.zeros(len(texts.words), bool)
    for language in stoplists.keys() & set(texts.languages):
        own = texts.word_languages == language
        stopped[own] = find(stoplists[language].keys, texts.word_keys[own]) >= 0
    return stopped


def emptied(texts: Texts, stopped: Array) -> Array:
    """Whether the stopped words are all that each text has."""
    kept: Array = np.bincount(texts.token_rows[~stopped[texts.tokens]], minlength=len(texts)) == 0
    return kept
