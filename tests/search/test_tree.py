from hypothesis import given
from hypothesis import strategies as st

from indexer.search.tree import CategoryTree
from indexer.vocabulary import Category, Vocabulary

IDS = st.sampled_from("abcdef")


@given(st.dictionaries(IDS, st.lists(IDS, max_size=2, unique=True)))
def test_any_links_give_a_tree_in_which_every_category_can_be_reached(broader):
    tree = CategoryTree(Vocabulary(Category(name, name, broader=tuple(up)) for name, up in broader.items()))
    assert tree.with_descendants(tree.tops(set(broader))) == set(broader)
    for name in broader:
        below = {name}
        for _ in broader:
            below |= {other for other, up in broader.items() if below.intersection(up)}
        assert tree.with_descendants([name]) == below
        assert set(tree.path(name)) <= tree.with_ancestors([name]) - {name}
