"""The engine's index of categorized records, in which more-like-this runs through the stoplists."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from analyzers.settings import analysis_settings, analyzer_name
from analyzers.sparse import best_first, places, row_of_entries, where
from analyzers.stoplists import Stoplist, emptied, stopped_words
from analyzers.texts import Analysis, Texts
from analyzers.vectors import Vectors, tf_idf
from indexer.engine.client import Action, Engine, path
from indexer.methods.base import Batch, Hit, Search
from indexer.records import Record
from indexer.vocabulary import category_key

LATER = -1
"""The row of a record that joined after the training."""
QUERY_TERMS = 25
_UNSEEN_TERMS = 10
_MOST_REPEATS = 3
_INDEXED_WORDS = 5000


class LaterRecord(msgspec.Struct, array_like=True):
    """What a hit tells of a record that the model does not hold."""

    id: str
    identity: int
    category_keys: list[int]


def later_record(hit: Hit) -> LaterRecord:
    return msgspec.json.decode(hit["fields"]["later"][0], type=LaterRecord)


def _field(language: str, mild: bool) -> str:
    return f"{'mild' if mild else 'text'}_{language or 'und'}"


@dataclass(frozen=True)
class Neighbours:
    """Each language has a field with its stoplist, and a milder one for records that this would empty."""

    index: str
    stoplists: Mapping[str, Stoplist]

    def create(self, engine: Engine, analysis: Analysis, settings: Mapping[str, Any]) -> None:
        texts = {
            _field(language, mild): {
                "type": "text",
                "analyzer": analyzer_name(language, mild),
                "index_options": "freqs",
            }
            for language in self.stoplists
            for mild in (False, True)
        }
        properties = {
            **texts,
            "row": {"type": "integer", "index": False},
            "later": {"type": "keyword", "index": False},
        }
        body = {
            "settings": {
                **settings,
                "refresh_interval": -1,
                "analysis": analysis_settings(self.stoplists, analysis),
            },
            "mappings": {"dynamic": False, "properties": properties},
        }
        engine.create_index(self.index, body)

    def fill(self, engine: Engine, records: Sequence[Record], texts: Texts) -> None:
        """Index the training records, and merge them into one segment, where searches are fastest."""
        writes = self._writes(records, texts, ({"row": row} for row in range(len(records))))
        # Were a repeated request to replace documents, their deleted copies would still count in the scores.
        engine.write(write._replace(op="create") for write in writes)
        engine.refresh(self.index)
        engine.request("POST", path(self.index, "_forcemerge"), params={"max_num_segments": 1})
        engine.refresh(self.index)

    def add(self, engine: Engine, records: Sequence[Record], batch: Batch) -> None:
        """Add or replace records after the training."""
        later = (
            LaterRecord(record.id, identity, [category_key(each) for each in record.categories[:1000]])
            for record, identity in zip(records, batch.identities.tolist(), strict=True)
        )
        places = ({"row": LATER, "later": msgspec.json.encode(each).decode()} for each in later)
        engine.write(self._writes(records, batch.vectors.texts, places))

    def remove(self, engine: Engine, ids: Iterable[str]) -> None:
        engine.write(Action("delete", self.index, record_id) for record_id in ids)

    def _writes(
        self, records: Sequence[Record], texts: Texts, places: Iterator[dict[str, Any]]
    ) -> Iterator[Action]:
        needs_mild, bounds = emptied(texts, stopped_words(texts, self.stoplists)), texts.bounds.tolist()
        for row, (record, document) in enumerate(zip(records, places, strict=True)):
            start, middle, end = bounds[2 * row : 2 * row + 3]
            words = texts.words[texts.tokens[start : min(end, start + _INDEXED_WORDS)]].tolist()
            text = " ".join(words[: middle - start] * (texts.analysis.title_weight // 2) + words)
            document[_field(texts.languages[row], mild=False)] = text
            if needs_mild[row]:
                document[_field(texts.languages[row], mild=True)] = text
            document["categories"] = record.categories
            yield Action("index", self.index, record.id, document)

    def query_words(self, vectors: Vectors, most: int = QUERY_TERMS) -> list[tuple[list[str], bool]]:
        """For each text, its heaviest words that the stoplist keeps, and whether it needs the mild list.

        A word is repeated by its weight in the text. Words that the model never saw get a few places of their
        own: only records that joined later can have them.
        """
        texts, space = vectors.texts, vectors.vectorizer.stems
        stopped, counts = stopped_words(texts, self.stoplists), texts.word_counts
        unseen = space.columns(texts.stem_keys) < 0
        mild = emptied(texts, stopped | unseen)
        dropped = np.where(
            mild[row_of_entries(counts)], texts.standard[counts.indices], stopped[counts.indices]
        )
        idf = space.idf_of(texts.stem_keys)
        # Equal weights go by the word itself, so that a query does not depend on the rest of the batch.
        idf += (texts.word_keys >> np.uint64(54)).astype(np.float32) * np.float32(2e-6)
        words: list[list[str]] = [[] for _ in range(len(texts))]
        for kind, wanted in [(False, most), (True, _UNSEEN_TERMS)]:
            weights = best_first(tf_idf(where(counts, ~dropped & (unseen[counts.indices] == kind)), idf))
            weights = where(weights, places(weights) < wanted)
            repeats = np.clip(
                np.rint(weights.data / idf[weights.indices] / np.log(2)), 1, _MOST_REPEATS
            ).astype(int)
            chosen = texts.words[weights.indices.repeat(repeats)].tolist()
            ends = np.concatenate([[0], repeats.cumsum()])[weights.indptr].tolist()
            for row, own in enumerate(words):
                own += chosen[ends[row] : ends[row + 1]]
        return list(zip(words, mild.tolist(), strict=True))

    def searches(self, batch: Batch, size: int, terms: int) -> list[Search | None]:
        """More-like-this for each record. A hit's `sort` is its score and its row."""
        searches: list[Search | None] = []
        for language, (words, mild) in zip(
            batch.vectors.texts.languages, self.query_words(batch.vectors, terms), strict=True
        ):
            fields = [_field(language, False), _field(language, True)] if mild else [_field(language, False)]
            clauses = [_more_like_this(field, words, terms) for field in fields]
            body = {
                "size": size,
                "query": {"bool": {"should": clauses}} if mild else clauses[0],
                "sort": ["_score", "row"],
                "docvalue_fields": ["later"],
                "stored_fields": "_none_",
                "track_total_hits": False,
            }
            searches.append(Search(self.index, body) if words else None)
        return searches


def _more_like_this(field: str, words: Sequence[str], terms: int) -> dict[str, Any]:
    # With the engine's defaults, which ask for frequent terms and 30% of them, most titles get no hit.
    return {
        "more_like_this": {
            "fields": [field],
            "like": " ".join(words),
            "min_term_freq": 1,
            "min_doc_freq": 1,
            "minimum_should_match": 1,
            "max_query_terms": terms,
            "boost_terms": 1,
        }
    }
