"""The settings and mappings of a library's indexes."""

from typing import Any

from indexer.storage.state import State

Json = dict[str, Any]

PREFIX = "catalogist."
"""The start of the name of every index that catalogist makes."""
ANNOTATION = "catalogist"
"""The object that holds all that catalogist adds to a document."""

_KEYWORD = {"type": "keyword"}
_BOOLEAN = {"type": "boolean"}
_TIME = {"type": "date", "format": "epoch_millis"}


def index_settings(state: State, shards: int = 1) -> Json:
    """Shards and replicas, for any index of the library."""
    if state.replicas is None:
        return {"number_of_shards": shards, "auto_expand_replicas": "0-1"}
    return {"number_of_shards": shards, "number_of_replicas": state.replicas}


def unindexed(state: State) -> Json:
    """An index whose documents are only ever read by id."""
    return {"settings": {**index_settings(state), "refresh_interval": "30s"}, "mappings": {"enabled": False}}


def annotation_mapping(category_id: Json = _KEYWORD) -> Json:
    """The mapping of the annotation. Fields that nobody searches are kept in `_source` alone."""
    return {
        "dynamic": False,
        "properties": {
            "categories": category_id,
            "accepted_categories": _KEYWORD,
            "rejected_categories": _KEYWORD,
            "machine_categories": {"properties": {"id": category_id}},
            "proposed": {"properties": {"id": _KEYWORD}},
            "needs_review": _BOOLEAN,
            "training": _BOOLEAN,
            "seen_by": _KEYWORD,
            "review_value": {"type": "float", "index": False},
            "arrival": {"type": "long", "index": False},
            "changed": _TIME,
        },
    }


def records_index(state: State) -> Json:
    """Every record as its source gave it, its annotation, and the fields that patrons search."""
    from indexer.storage.searchable import ANALYSIS, SEARCH_MAPPING

    return {
        # Every writer refreshes when it is done. Doing so each second meanwhile only makes small segments.
        "settings": {**index_settings(state, state.shards), "refresh_interval": "10s", "analysis": ANALYSIS},
        "mappings": {
            "dynamic": False,
            "properties": {
                "authors": {**_KEYWORD, "ignore_above": 256},
                "year": {"type": "integer"},
                "language": _KEYWORD,
                "suppressed": _BOOLEAN,
                "loaded_as": _KEYWORD,
                "large": {"type": "integer"},
                "labels": {"type": "object", "enabled": False},
                "aliases": {"type": "object", "enabled": False},
                "search": SEARCH_MAPPING,
                ANNOTATION: annotation_mapping({**_KEYWORD, "copy_to": "search.categories"}),
            },
        },
    }


def categories_index(state: State) -> Json:
    """One version of the vocabulary. It has one shard, so that a name's score is the same on any cluster."""
    from analyzers.terms import WORD_PATTERN

    analysis = {
        "tokenizer": {"words": {"type": "pattern", "pattern": WORD_PATTERN, "group": 0}},
        "analyzer": {"names": {"tokenizer": "words", "filter": ["lowercase"]}},
    }
    return {
        "settings": {**index_settings(state), "refresh_interval": "10s", "analysis": analysis},
        "mappings": {
            "dynamic": False,
            "properties": {
                "key": {"type": "long", "index": False},
                "names": {"type": "text", "analyzer": "names", "index_options": "freqs"},
                "category": {"type": "object", "enabled": False},
            },
        },
    }


def decisions_index(state: State) -> Json:
    """One document for each record and category that a cataloger has decided on."""
    return {
        "settings": index_settings(state),
        "mappings": {
            "dynamic": False,
            "properties": {
                "record": _KEYWORD,
                "category": _KEYWORD,
                "verdict": _KEYWORD,
                "assigned": _BOOLEAN,
                "at": _TIME,
            },
        },
    }
