"""The same analysis as engine settings: an analyzer for each language, with its stoplist inline."""

from collections.abc import Mapping
from typing import Any

from analyzers.stoplists import Stoplist
from analyzers.terms import LETTERS_PATTERN, SNOWBALL, WORD_PATTERN
from analyzers.texts import Analysis

_NO_ENGINE_STEMMER = {"eo", "fa", "ne", "pl", "sr", "st", "ta", "yi"}  # in some supported release
_CHARACTER_PAIRS = {"zh", "ja", "ko"}


def analyzer_name(language: str, mild: bool = False) -> str:
    """The analyzer with a language's whole stoplist, or with its mild part alone."""
    return f"catalogist_{language or 'und'}" + ("_mild" if mild else "")


def analysis_settings(stoplists: Mapping[str, Stoplist], analysis: Analysis) -> dict[str, Any]:
    """The value of an index's `settings.analysis`. Words are stopped before they are stemmed."""
    filters: dict[str, Any] = {}
    analyzers: dict[str, Any] = {}
    for language, stoplist in stoplists.items():
        name = analyzer_name(language)
        tokenizer, first, last = "catalogist_words", ["lowercase"], []
        if language in _CHARACTER_PAIRS:  # `cjk_bigram` reads the script that the standard tokenizer notes
            tokenizer, first = "standard", ["lowercase", "cjk_bigram"]
        if analysis.stem and language in SNOWBALL.keys() - _NO_ENGINE_STEMMER:
            filters[f"{name}_stem"] = {"type": "stemmer", "language": SNOWBALL[language]}
            last.append(f"{name}_stem")
        for mild, kind, listed in [
            (True, "standard", stoplist.mild),
            (False, "strength", stoplist.weak.tolist()),
        ]:
            if listed:  # with no words, a stop filter takes the engine's English ones
                filters[f"{name}_{kind}"] = {"type": "stop", "stopwords": list(listed)}
                first.append(f"{name}_{kind}")
            analyzers[analyzer_name(language, mild)] = {
                "type": "custom",
                "tokenizer": tokenizer,
                "filter": first + last,
            }
    pattern = WORD_PATTERN if analysis.digits else LETTERS_PATTERN
    tokenizers = {"catalogist_words": {"type": "pattern", "pattern": pattern, "group": 0}}
    return {"tokenizer": tokenizers, "filter": filters, "analyzer": analyzers}
