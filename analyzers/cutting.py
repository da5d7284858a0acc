"""Remove a stoplist's words from texts, with Yang and Wilbur's fallback for a text that it would empty."""

from dataclasses import replace

import numpy as np

from analyzers.sparse import Array, starts_of
from analyzers.stoplists import emptied
from analyzers.texts import Texts


def kept_tokens(texts: Texts, stopped: Array, kept_by_milder: Array) -> Array:
    """Whether each token stays. A text with none but stopped words keeps what the next milder list left."""
    return np.where(emptied(texts, stopped)[texts.token_rows], kept_by_milder, ~stopped[texts.tokens])


def cut_texts(texts: Texts, kept: Array) -> Texts:
    """The texts with these tokens alone. No word that is left counts as a stop word."""
    cut = replace(
        texts,
        tokens=texts.tokens[kept],
        bounds=starts_of(kept)[texts.bounds],
        standard=np.zeros(len(texts.words), bool),
    )
    return cut.take(np.arange(len(texts)))
