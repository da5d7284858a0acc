"""Cutting texts, with the stepwise fallback."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analyzers.cutting import cut_texts, kept_tokens
from analyzers.texts import Analysis, Text, Texts

LADDER = [set("a"), set("ab"), set("abc"), set("abcd")]
PART = st.lists(st.sampled_from("abcde"), max_size=3)


@given(st.lists(st.tuples(PART, PART), min_size=1, max_size=6))
def test_each_text_takes_the_longest_list_that_leaves_it_a_word(records):
    texts = Texts.analyze([Text(" ".join(t), " ".join(b)) for t, b in records], Analysis({"": ("a",)}))
    kept = np.ones(len(texts.tokens), bool)
    for step, stoplist in enumerate(LADDER):
        kept = kept_tokens(texts, np.array([word in stoplist for word in texts.words], bool), kept)
        cut, expected = cut_texts(texts, kept), []
        for title, body in records:
            applied = next((each for each in LADDER[step::-1] if {*title, *body} - each), set())
            expected += [[word for word in part if word not in applied] for part in (title, body)]
        assert [cut.words[cut.tokens[a:b]].tolist() for a, b in pairwise(cut.bounds)] == expected
        assert not cut.standard.any()
