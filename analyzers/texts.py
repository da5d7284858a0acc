"""A batch of texts as counts of words, stems, word pairs and character 4-grams.

Each distinct word is analyzed once; the counts are then matrix products. A term is known by a 64-bit key,
so a model can look terms up in a memory-mapped array and need not load a dictionary.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analyzers import terms
from analyzers.numbering import numbered_words
from analyzers.sparse import Array, Matrix, ranges, starts_of, summed, where, with_values

GRAM_LENGTH = 4
_POWERS = np.cumprod(np.full(256, 0x9E3779B97F4A7C15, np.uint64))
_OPENING = np.exp(-np.arange(60, dtype=np.float32) / 15)
_PAIR_FACTOR = np.uint64(0xD6E8FEB86659FD93)


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def keys_of(strings: Sequence[str]) -> Array:
    """A polynomial hash of each string. Stored models depend on it."""
    if not strings:
        return np.empty(0, np.uint64)
    lengths = np.fromiter(map(len, strings), np.int64, len(strings)) + 1
    starts = starts_of(lengths)[:-1]
    place = ranges(np.zeros_like(starts), lengths) % len(_POWERS)
    keys: Array = np.add.reduceat(_code_points(" ".join(strings) + " ") * _POWERS[place], starts)
    return keys


def pair_keys(first: Array, second: Array) -> Array:
    """The key of each pair of terms, in this order."""
    keys: Array = first * _PAIR_FACTOR + second
    return keys


@dataclass(frozen=True)
class Text:
    """What is read of a record or a category name."""

    title: str
    body: str = ""
    language: str = ""
    facts: tuple[str, ...] = ()
    """Values that count whole, such as `author:smith j`."""


@dataclass(frozen=True)
class Analysis:
    """How text becomes terms."""

    standard: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The standard stop words of each language, the main language first."""
    stem: bool = True
    digits: bool = True
    title_weight: int = 4
    plain: bool = False
    """Words alone: no word pairs, character grams or facts."""

    @cached_property
    def standard_sets(self) -> Mapping[str, frozenset[str]]:
        return {language: frozenset(listed) for language, listed in self.standard.items()}


@dataclass(frozen=True)
class Terms:
    """A matrix with a column for each term that occurs in the batch."""

    matrix: Matrix
    keys: Array
    """The term of each column, ascending."""

    @classmethod
    def count(cls, starts: Array, keys: Array, weights: Array | None = None) -> "Terms":
        """Count the occurrences `keys[starts[r]:starts[r + 1]]` of each row r."""
        distinct, columns = np.unique(keys, return_inverse=True)
        return cls(summed(starts, columns, weights, len(distinct)), distinct)


@dataclass(frozen=True)
class Texts:
    """Texts as sequences of numbered words. The same spelling in two languages is two words."""

    languages: Sequence[str]
    """Of each text."""
    tokens: Array
    """The number of each word of each text, in order."""
    bounds: Array
    """Text r has its title at `tokens[bounds[2r]:bounds[2r + 1]]`, and its body up to `bounds[2r + 2]`."""
    facts: Sequence[tuple[str, ...]]
    words: Array
    word_stems: Array
    word_languages: Array
    standard: Array
    """Whether each word is a standard stop word of its language."""
    analysis: Analysis

    @classmethod
    def analyze(cls, texts: Sequence[Text], analysis: Analysis) -> "Texts":
        if not texts:
            return cls.analyze([Text("")], analysis).take(np.empty(0, np.int64))
        languages = [text.language for text in texts]
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for row, language in enumerate(languages):
            groups[language].append(row)
        tokens, lengths = [], []
        words, stems, word_languages, standard = list[str](), list[str](), list[str](), list[bool]()
        for language, rows in groups.items():
            parts = [part for row in rows for part in (texts[row].title, texts[row].body)]
            own_tokens, own_lengths, distinct = numbered_words(parts, analysis.digits)
            listed = analysis.standard_sets.get(language, frozenset())
            tokens.append(own_tokens + np.int32(len(words)))
            lengths.append(own_lengths)
            words += distinct
            stems += terms.stems(distinct, language) if analysis.stem else distinct
            word_languages += [language] * len(distinct)
            standard += map(listed.__contains__, distinct)
        order = [row for rows in groups.values() for row in rows]
        grouped = cls(
            [languages[row] for row in order], np.concatenate(tokens), starts_of(np.concatenate(lengths)),
            [texts[row].facts for row in order], np.array(words, object), np.array(stems, object),
            np.array(word_languages, object), np.array(standard, bool), analysis,
        )  # fmt: skip
        return grouped if len(groups) == 1 else grouped.take(np.argsort(order))

    def __len__(self) -> int:
        return len(self.languages)

    def take(self, rows: Array) -> "Texts":
        """These texts alone."""
        lengths = np.diff(self.bounds).reshape(-1, 2)[rows]
        tokens = self.tokens[ranges(self.bounds[2 * rows], lengths.sum(1))]
        used = np.zeros(len(self.words), bool)
        used[tokens] = True
        return Texts(
            [self.languages[row] for row in rows], (used.cumsum(dtype=np.int32) - 1)[tokens],
            starts_of(lengths.ravel()), [self.facts[row] for row in rows],
            self.words[used], self.word_stems[used], self.word_languages[used], self.standard[used],
            self.analysis,
        )  # fmt: skip

    @cached_property
    def starts(self) -> Array:
        """Where each text starts in `tokens`."""
        return self.bounds[::2].copy()

    @cached_property
    def token_rows(self) -> Array:
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.starts))

    @cached_property
    def in_title(self) -> Array:
        """Whether each token is in a title."""
        return np.tile([True, False], len(self)).repeat(np.diff(self.bounds))

    @cached_property
    def token_weights(self) -> Array:
        """A title's words count `title_weight` times. With no title, the opening words stand in for one."""
        extra = self.in_title.astype(np.float32)
        starts, title_ends = self.starts[:-1], self.bounds[1::2]
        opening = np.minimum(np.diff(self.starts), len(_OPENING)) * (title_ends == starts)
        extra[ranges(starts, opening)] = _OPENING[ranges(np.zeros_like(starts), opening)]
        return 1 + (self.analysis.title_weight - 1) * extra

    def count_words(self, weights: Array) -> Matrix:
        """(texts, words): the sum of a weight over each word's occurrences."""
        return summed(self.starts, self.tokens, weights, len(self.words))

    @cached_property
    def word_counts(self) -> Matrix:
        """(texts, words), by `token_weights`."""
        return self.count_words(self.token_weights)

    @cached_property
    def title_words(self) -> Matrix:
        """(texts, words): 1 for each word of the title."""
        starts = starts_of(np.diff(self.bounds)[::2])
        return with_values(summed(starts, self.tokens[self.in_title], None, len(self.words)), None)

    @cached_property
    def word_keys(self) -> Array:
        return keys_of(self.words.tolist())

    @cached_property
    def stem_keys(self) -> Array:
        """The key of each word's stem."""
        return keys_of(self.word_stems.tolist())

    @cached_property
    def stems_of_words(self) -> Terms:
        """(words, stems), with one entry a row."""
        return Terms.count(np.arange(len(self.words) + 1), self.stem_keys)

    @property
    def word_stem_columns(self) -> Array:
        """The column of each word's stem in this batch."""
        columns: Array = self.stems_of_words.matrix.indices
        return columns

    @cached_property
    def grams_of_words(self) -> Terms:
        """(words, grams): the character 4-grams of each word, with a mark at either end."""
        lengths = np.fromiter(map(len, self.words), np.int64, len(self.words)) + 2
        characters = _code_points("<" + "><".join(self.words) + ">")
        grams = np.maximum(lengths - GRAM_LENGTH + 1, 0)
        at = ranges(starts_of(lengths)[:-1], grams)
        keys = np.zeros(len(at), np.uint64)
        for offset in range(GRAM_LENGTH):
            keys += characters[at + offset] * _POWERS[offset]
        return Terms.count(starts_of(grams), keys)

    def by_stem(self, word_matrix: Matrix, skipped_words: Array | None = None) -> Terms:
        """(texts, stems): a matrix over words summed by stem, without the words marked as skipped."""
        if skipped_words is not None:
            word_matrix = where(word_matrix, ~skipped_words[word_matrix.indices])
        keys, columns = self.stems_of_words.keys, self.word_stem_columns[word_matrix.indices]
        return Terms(summed(word_matrix.indptr, columns, word_matrix.data, len(keys)), keys)

    @cached_property
    def stems(self) -> Terms:
        """(texts, stems)."""
        return self.by_stem(self.word_counts)

    @cached_property
    def content_stems(self) -> Terms:
        """(texts, stems), without the standard stop words."""
        return self.by_stem(self.word_counts, self.standard)

    @cached_property
    def content_pairs(self) -> Terms:
        return self.pairs(self.standard)

    @cached_property
    def whole_facts(self) -> Terms:
        """(texts, facts)."""
        keys = keys_of([fact for facts in self.facts for fact in facts])
        return Terms.count(starts_of([len(facts) for facts in self.facts]), keys)

    def pairs(self, skipped_words: Array) -> Terms:
        """(texts, pairs of stems that follow each other), passing over the words marked as skipped."""
        kept = np.flatnonzero(~skipped_words[self.tokens])
        rows, in_title, keys = self.token_rows[kept], self.in_title[kept], self.stem_keys[self.tokens[kept]]
        first = np.flatnonzero((rows[1:] == rows[:-1]) & (in_title[1:] == in_title[:-1]))
        starts = rows[first].searchsorted(np.arange(len(self) + 1))
        return Terms.count(starts, pair_keys(keys[first], keys[first + 1]), self.token_weights[kept[first]])
