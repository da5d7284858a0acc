"""Libraries at the edges of what can be learnt from: every method still answers."""

import pytest

from indexer.vocabulary import Category
from tests.invented import TOPICS, invented_records

METHODS = ("fusion", "expnet", "wbm", "llsf", "itemsets")
COMETS = {"id": "comets", "title": "comet nebula orbit quasar"}
NO_WORDS = {"id": "signs", "title": "!!!"}


def assigned(library, record):
    """The categories that each method assigns."""
    results = (next(library.suggest(record, method=method, explain=True)) for method in METHODS)
    return [[each.id for each in result.suggestions if each.assigned] for result in results]


@pytest.mark.parametrize("title", ["???", "the of"])
def test_records_without_telling_words_teach_nothing(new_library, title):
    library = new_library()
    library.ingest({"id": f"r{n}", "title": title, "categories": ["ab"[n % 2]]} for n in range(24))
    assert library.train().threshold is None
    assert not any(assigned(library, COMETS) + assigned(library, NO_WORDS))


def test_more_languages_than_names_are_stemmed_for(new_library):
    library, languages = new_library(), ("de", "en", "fi", "fr", "it", "sv")
    library.ingest(each for code in languages for each in invented_records(20, language=code, prefix=code))
    assert len(library.train().cuts) == len(languages)
    for code in languages:
        assert assigned(library, {**COMETS, "language": code})[0] == ["stars"]


def test_a_vocabulary_that_withdraws_every_category(new_library):
    library = new_library()
    library.ingest(invented_records(30), vocabulary=[Category(name, name) for name in TOPICS])
    library.train()
    library.ingest(COMETS, vocabulary=[Category(name, name, deprecated=True) for name in TOPICS])
    for method in METHODS:
        (result,) = library.suggest(COMETS, method=method, explain=True)
        assert (result.suggestions, result.needs_review) == ((), True)
