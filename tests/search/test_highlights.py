import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.search.highlights import SNIPPET_LENGTH, Highlighter, snippet
from indexer.search.syntax import parse, terms


def highlight(query, text, language="en"):
    return Highlighter(terms(parse(query).root, wanted_only=True), language).passage(text)


def bracketed(passage):
    return "".join(f"[{text}]" if matches else text for text, matches in passage.pieces())


@pytest.mark.parametrize(
    ("query", "language", "expected"),
    [
        ("library", "en", "[Libraries], not librettos"),
        ("garbage collection", "en", "On [Garbage Collecting]"),
        ('"art of war"', "en", "Of the [art of war], and of art"),
        ("cats NOT dogs", "en", "[cats] and dogs"),
        ("comput*", "en", "[Computers] compile"),
        ("economie", "fr", "L'[Économie]"),
        ("economie", "fr", "L'[E\u0301conomie]"),
        ("haus", "de", "Alte [Häuser]"),
        ("图书馆", "zh", "数字[图书馆]的图"),
        ("c++", "en", "[C++] and C"),
    ],
)
def test_matches_are_marked_as_the_record_spells_them(query, language, expected):
    assert bracketed(highlight(query, expected.replace("[", "").replace("]", ""), language)) == expected


def test_a_snippet_shows_where_most_words_match():
    text = "A heron. " + "Nothing here. " * 40 + "The heron eats an eel. " + "Nor here. " * 40
    shown = bracketed(snippet(highlight("heron eel", text)))
    assert "The [heron] eats an [eel]." in shown
    assert shown.startswith("… ") and shown.endswith(" …")


WORDS = st.lists(
    st.sampled_from(["cat", "cats", "Dog", "é", "图", "书", "<b>", ",", '"', "x" * 70]), max_size=80
)


@given(WORDS.map(" ".join), WORDS.map(" ".join) | st.text())
def test_marking_never_changes_the_text(query, text):
    passage = highlight(query, text)
    short = snippet(passage)
    assert "".join(piece for piece, _ in passage.pieces()) == text
    assert "".join(piece for piece, _ in short.pieces()) == short.text
    assert short.text.removeprefix("… ").removesuffix(" …") in text
    assert len(short.text) <= SNIPPET_LENGTH + 4
