import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.search.syntax import NOTHING, Not, Term, parse, shortened, terms


def shown(node):
    if isinstance(node, Term):
        return "_".join(node.words) + "*" * node.is_prefix
    if isinstance(node, Not):
        return "-" + shown(node.part)
    return "(" + (" " if node.needed == len(node.parts) else "|").join(map(shown, node.parts)) + ")"


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("Cats  dogs", "(cats dogs)"),
        ("cats AND dogs OR mice", "((cats dogs)|mice)"),
        ("cats AND (dogs OR mice)", "(cats (dogs|mice))"),
        ("cats NOT dogs", "(cats -dogs)"),
        ("cats AND NOT (dogs OR mice)", "(cats -(dogs|mice))"),
        ("cats or dogs", "(cats or dogs)"),
        ('"black cat" „weiße Maus“', "(black_cat weisse_maus)"),
        ('"cats OR dogs"', "cats_or_dogs"),
        ("comput* a*", "(comput* a)"),
        ("title:x -y +z ~2 /a/ [b] {c} ^3 \\", "(title x y z 2 a b c 3)"),
        ("O'Brien object-oriented 4.12", "(o_brien object oriented 4_12)"),
        ("C++ C# C", "(cplusplus csharp c)"),
        ("图书馆 ÉCONOMIE", "(图_书_馆 economie)"),
    ],
)
def test_queries_are_read_as_patrons_mean_them(query, tree):
    parsed = parse(query)
    assert (shown(parsed.root), parsed.notice) == (tree, "")


@pytest.mark.parametrize(
    "query",
    [
        '"cats dogs',
        "(cats dogs",
        "cats) dogs",
        "cats dogs AND",
        "OR cats dogs",
        "(" * 50 + "cats dogs" + ")" * 50,
    ],
)
def test_bad_syntax_becomes_plain_words_with_a_notice(query):
    parsed = parse(query)
    assert shown(parsed.root) == "(cats dogs)"
    assert "without operators" in parsed.notice


def test_signs_alone_are_no_query():
    assert parse("*** --- ???").root == NOTHING


QUERIES = st.lists(
    st.sampled_from(["a", "bb", "ccc", "dddd", "AND", "OR", "NOT", "(", ")", '"']), max_size=12
)


def matches(node, words):
    if isinstance(node, Term):
        return words.issuperset(node.words)
    if isinstance(node, Not):
        return not matches(node.part, words)
    return sum(matches(part, words) for part in node.parts) >= node.needed


@given(QUERIES, st.integers(1, 4), st.sets(st.sampled_from(["a", "bb", "ccc", "dddd"])))
def test_a_shortened_query_loses_no_record(tokens, most, words):
    root = parse(" ".join(tokens)).root
    short = shortened(root, most)
    if short is not None:
        assert len(list(terms(short))) <= most
        assert matches(short, words) or not matches(root, words)


@given(st.text())
def test_any_text_parses_into_terms_that_have_words(text):
    assert all(term.words for term in terms(parse(text).root))
