"""The engine's analyzers against the local analysis."""

import uuid

import numpy as np
import pytest

from analyzers import terms
from analyzers.settings import analysis_settings, analyzer_name
from analyzers.stoplists import Stoplist, WordTable
from analyzers.texts import Analysis, Text, Texts
from indexer.engine.client import path
from tests.analyzing import analyzed


@pytest.fixture
def index_for(engine):
    """An index with empty stoplists for some languages."""
    name = f"catalogist.test-{uuid.uuid4().hex[:12]}.analysis"

    def create(languages, analysis):
        table = WordTable.of(Texts.analyze([Text("")], analysis), "", np.empty(0), np.empty(0))
        stoplists = dict.fromkeys(languages, Stoplist.cut(table, None, ()))
        engine.create_index(name, {"settings": {"analysis": analysis_settings(stoplists, analysis)}})
        return name

    yield create
    engine.delete_index(name)


def test_the_engine_splits_and_folds_as_python_does(engine, index_for):
    cases = {
        "en": "The LRLTRAN-Compiler, 2nd ed. (café) İSTANBUL ΟΔΟΣ Straße हिन्दी",
        "zh": "图书馆学研究 DNA",
        "ja": "図書館の歴史",
        "ko": "도서관 역사",
    }
    index = index_for(cases, Analysis(stem=False))
    for language, text in cases.items():
        words = terms.words(text)
        assert analyzed(engine, index, analyzer_name(language), text) == words
        assert analyzed(engine, index, analyzer_name(language), " ".join(words)) == words


def test_the_engine_accepts_every_language(engine, index_for):
    index = index_for([*terms.SNOWBALL, "sw", ""], Analysis())
    assert analyzed(engine, index, analyzer_name("en"), "the libraries") == ["the", "librari"]
    assert analyzed(engine, index, analyzer_name("sw"), "Vitabu") == ["vitabu"]


def test_the_live_analyzer_drops_the_stoplist_s_words(engine, sample_library):
    (index,) = engine.indexes(f"catalogist.{sample_library.name}.neighbours.")
    settings = engine.request("GET", path(index, "_settings"))[index]["settings"]["index"]["analysis"]
    weak, standard = (
        settings["filter"][f"catalogist_en_{kind}"]["stopwords"] for kind in ("strength", "standard")
    )
    (cut,) = sample_library.training_report().cuts
    assert len(weak) + len(standard) == cut.words > 1000
    text = " ".join([*weak, *standard, "telescopes"])
    assert analyzed(engine, index, "catalogist_en", text) == ["telescop"]
    assert len(analyzed(engine, index, "catalogist_en_mild", text)) == len(weak) + 1
    mapping = engine.request("GET", path(index, "_mapping"))[index]["mappings"]["properties"]
    assert mapping["text_en"]["analyzer"] == "catalogist_en"
