import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.vocabulary import Category, Vocabulary

VOCABULARY = Vocabulary(
    [
        Category("gnd:4038403-2", "Mehrsprachigkeit", {"en": "Multilingualism"}, ("Plurilingualismus",)),
        Category("https://example.org/terms/t7", "Cats", notation="636.8", aliases=("local:cat",)),
        Category("https://example.org/terms/17", "Art--History"),
        Category("bank-1", "Bank", synonyms=("Cats",)),
        Category("bank-2", "Bank"),
        Category("old", "Aeroplanes", deprecated=True, replaced_by="older"),
        Category("older", "Air-planes", deprecated=True, replaced_by="new"),
        Category("new", "Airplanes"),
        Category("gone", "Airplanes", deprecated=True),
        Category("cafe", "Café"),
    ]
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gnd:4038403-2", "gnd:4038403-2"),
        ("(DE-588)4038403-2", "gnd:4038403-2"),
        ("<http://d-nb.info/gnd/4038403-2>", "gnd:4038403-2"),
        ("(DE-101)4038403-2", None),
        ("multilingualism", "gnd:4038403-2"),
        ("Plurilingualismus.", "gnd:4038403-2"),
        ("http://example.org/terms/t7/", "https://example.org/terms/t7"),
        ("t7", "https://example.org/terms/t7"),
        ("https://other.example/terms/t7", None),
        ("17", None),
        ("636.8", "https://example.org/terms/t7"),
        ("local:cat", "https://example.org/terms/t7"),
        ("CATS", "https://example.org/terms/t7"),
        ("Art -- History.", "https://example.org/terms/17"),
        ("Cafe\u0301", "cafe"),
        ("Bank", None),
        ("old", "new"),
        ("Aeroplanes", "new"),
        ("Airplanes", "new"),
        ("gone", "gone"),
        ("", None),
    ],
)
def test_a_name_resolves_to_one_category_or_none(name, expected):
    assert VOCABULARY.resolve(name) == expected


def test_the_records_label_is_tried_when_its_id_is_unknown():
    assert VOCABULARY.resolve("(XX)9", "Cats") == "https://example.org/terms/t7"
    assert VOCABULARY.resolve("new", "Cats") == "new"


@given(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from(["", *"abcdefg"]), min_size=1))
def test_any_web_of_successors_ends_in_the_vocabulary(successors):
    vocabulary = Vocabulary(Category(old, old.upper(), replaced_by=new) for old, new in successors.items())
    assert all(vocabulary.resolve(name) in vocabulary for name in successors)
