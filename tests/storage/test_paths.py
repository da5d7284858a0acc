from hypothesis import given
from hypothesis import strategies as st

from indexer.storage.paths import read_document, values_at


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "ab", "c"]), st.sampled_from(["object", "list", "dot"])), max_size=4
    )
)
def test_a_path_is_found_however_the_document_nests_it(steps):
    key, value = "leaf", "found"
    for name, form in reversed(steps):
        if form == "dot":
            key = f"{name}.{key}"
        else:
            key, value = name, {key: value} if form == "object" else [{"other": 1}, {key: value}]
    path = ".".join([*(name for name, _ in steps), "leaf"])
    assert list(values_at({key: value}, path)) == ["found"]


def test_values_are_joined_listed_and_converted():
    source = {
        "t": "Main",
        "sub": "Sub",
        "s": [{"id": 4}, {"id": "x"}, {"id": None}],
        "d": "1999-05-01",
        "k": "map",
    }
    paths = {"title": ("t", "sub"), "categories": ("s.id",), "year": ("d",), "kind": ("k",)}
    record = read_document({"_id": " 7.0", "_source": source}, paths)
    assert (record.id, record.title, record.categories) == (" 7.0", "Main : Sub", ("4", "x"))
    assert (record.year, record.extra) == (1999, {"kind": "map"})


def test_a_document_without_text_is_neither_learnt_nor_shown():
    record = read_document({"_id": "1", "_source": {"c": "x"}}, {"title": ("t",), "categories": ("c",)})
    assert (record.categories, record.suppressed) == ((), True)
