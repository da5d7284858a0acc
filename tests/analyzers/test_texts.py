"""Words, counts and weights, against the obvious way to get them."""

from collections import Counter
from math import log

import numpy as np
import pytest
import Stemmer
from hypothesis import example, given
from hypothesis import strategies as st

from analyzers import terms
from analyzers.languages import detect_language, language_code
from analyzers.numbering import numbered_words
from analyzers.standard import standard_words
from analyzers.strings import Strings
from analyzers.texts import Analysis, Text, Texts, keys_of
from analyzers.vectors import Vectorizer, Vectors

ANALYSIS = Analysis({"en": ("the", "of"), "de": ("die", "war")}, title_weight=3)
sentences = st.lists(
    st.sampled_from(["The", "of", "cats", "Cat", "war", "Bücher", "b2", "x"]), max_size=8
).map(" ".join)
texts = st.lists(st.builds(Text, sentences, sentences, st.sampled_from(["en", "de"])), max_size=5)


def counted(found, row):
    values = found.matrix.toarray()[row]
    return {int(found.keys[column]): values[column] for column in np.flatnonzero(values)}


def keyed(counts):
    return dict(zip(keys_of(list(counts)).tolist(), counts.values(), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Time-sharing, 2nd ed.", ["time", "sharing", "2nd", "ed"]),
        ("Cafe\u0301 İSTANBUL ΟΔΟΣ", ["café", "istanbul", "οδοσ"]),
        ("Biblio\xadthek", ["bibliothek"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("图书馆学。DNA分析", ["图书", "书馆", "馆学", "dna", "分析"]),
        ("コンピューター", ["コン", "ンピ", "ピュ", "ュー", "ータ", "ター"]),
        ("도서관 책", ["도서", "서관", "책"]),
    ],
)
def test_words(text, words):
    assert terms.words(text) == words


def test_every_snowball_language_has_a_code():
    assert set(terms.SNOWBALL.values()) == set(Stemmer.algorithms()) - {"porter", "dutch_porter"}


def test_a_language_without_a_stemmer_keeps_its_words():
    assert terms.stems(["vitabu"], "sw") == ["vitabu"]


def test_standard_lists_are_a_language_s_own_and_hold_no_subjects():
    assert {"die", "war"} <= standard_words("de")
    assert not {"die", "war", "computer", "information", "system"} & standard_words("en")
    assert "trabajo" not in standard_words("es")
    assert "design" not in standard_words("cs")
    assert "ikke" in standard_words("no")
    assert standard_words("sw") == frozenset()


@pytest.mark.parametrize(
    ("spelling", "code"),
    [("ger", "de"), ("deu", "de"), ("German", "de"), ("en_US", "en"), ("und", ""), ("?", "")],
)
def test_language_codes(spelling, code):
    assert language_code(spelling) == code


def test_detection_falls_back_to_a_likely_language():
    assert detect_language("Die Geschichte der deutschen Sprache im Mittelalter\x00", ["en"]) == "de"
    assert detect_language("1984", ["fi", "sv"]) == "fi"


@given(texts)
def test_stem_counts_match_counting_word_by_word(given_texts):
    given_texts = [text for text in given_texts if text.title]
    analyzed = Texts.analyze(given_texts, ANALYSIS)
    for row, text in enumerate(given_texts):
        words = [
            w
            for w in terms.words(text.title) * 3 + terms.words(text.body)
            if w not in ANALYSIS.standard[text.language]
        ]
        assert counted(analyzed.content_stems, row) == keyed(Counter(terms.stems(words, text.language)))


@given(
    st.lists(st.text("aB é\u0301-\n\xa0\x00图书Σ", max_size=30) | st.text(max_size=30), max_size=6),
    st.booleans(),
)
@example([" ".join(f"w{number}" for number in range(3000)), "w7 w"], True)
def test_numbered_words_are_each_text_s_words(parts, digits):
    tokens, lengths, distinct = numbered_words(parts, digits)
    expected = [terms.words(part, digits) for part in parts]
    assert [distinct[token] for token in tokens] == [word for own in expected for word in own]
    assert lengths.tolist() == list(map(len, expected))
    assert len(set(distinct)) == len(distinct)


def test_with_no_title_the_opening_words_weigh_more():
    weights = Texts.analyze([Text("a", "b c"), Text("", "d " * 100)], ANALYSIS).token_weights
    assert weights[[0, 1, 2, 3, 18, 102]] == pytest.approx([3, 1, 1, 3, 1 + 2 / np.e, 1])


def test_grams_and_pairs():
    analyzed = Texts.analyze([Text("The", "history of cats", "en"), Text("history", "cats", "en")], ANALYSIS)
    grams = analyzed.grams_of_words
    assert grams.matrix.sum(1).tolist() == [2, 6, 1, 3]  # <the the>, <his hist … ory>, <of>, <cat cats ats>
    assert analyzed.content_pairs.matrix.toarray().tolist() == [[1], [0]]  # no pair spans title and body


def test_stem_weights_on_paper():
    analyzed = Texts.analyze([Text("The", "cat cat dog", "en"), Text("The", "dog", "en")], ANALYSIS)
    cat, dog = log(3) * (1 + log(3 / 2)), log(2) * (1 + log(3 / 3))
    weights = Vectors(analyzed, Vectorizer.fit(analyzed)).stems.toarray()[0]
    assert sorted(weights[weights > 0]) == pytest.approx(np.array([dog, cat]) / np.hypot(cat, dog))


@given(texts.filter(bool), st.data())
def test_a_text_has_the_same_features_alone_and_in_a_batch(given_texts, data):
    analyzed = Texts.analyze(given_texts, ANALYSIS)
    vectorizer, row = Vectorizer.fit(analyzed), data.draw(st.integers(0, len(given_texts) - 1))
    expected = Vectors(analyzed, vectorizer).features.toarray()[[row]]
    for alone in (Texts.analyze([given_texts[row]], ANALYSIS), analyzed.take(np.array([row]))):
        assert Vectors(alone, vectorizer).features.toarray() == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.text(max_size=300), unique=True, max_size=8))
def test_strings_come_back_and_have_distinct_keys(strings):
    held = Strings.of(strings)
    assert held.tolist() == held.take(np.arange(len(strings))) == strings
    assert len(set(keys_of(strings))) == len(strings)


def test_keys_never_change():
    """Stored models hold them."""
    assert keys_of(["cat", "bücher"]).tolist() == [10549615751021815228, 13126088611160595024]
