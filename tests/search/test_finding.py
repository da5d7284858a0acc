import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Category
from indexer.errors import InputError, NotFoundError
from indexer.library.searching import Search, results
from indexer.storage.searchable import STEMMERS

VOCABULARY = [
    Category("nature", "Natural history"),
    Category("birds", "Birds", synonyms=("ornithology",), notation="598", broader=("nature",)),
    Category("owls", "Owls", broader=("birds",)),
    Category("fish", "Fishes", broader=("nature",)),
    Category("money", "Économie politique"),
    Category("unused", "Ornamental ironwork"),
]
RECORDS = [
    {"id": "heron", "title": "The grey heron", "abstract": "It wades and eats eels in quiet rivers.",
     "authors": ["Ødegård, Åse"], "year": 1968, "categories": ["birds", "fish"], "isbn": "0-306-40615-2",
     "note": "bought from Zebedee", "series": "Waterside guides"},
    {"id": "barn", "title": "Hunters of the night", "abstract": "Silent wings over quiet fields.",
     "year": 1975, "authors": ["Brook, Tam", "Ødegård, Åse"], "categories": ["owls", "birds"],
     "keywords": ["nocturnal"]},
    {"id": "eel", "title": "Eels of the rivers", "abstract": "A heron is seldom grey.", "year": 2001,
     "authors": ["Brook, Tam"], "categories": ["fish"], "doi": "10.1000/Eel.1"},
    {"id": "secret", "title": "Xylophone heron", "suppressed": True, "categories": ["birds"],
     "authors": ["Hid"]},
    {"id": "hamlet", "title": "To be OR NOT to be: what is it?"},
    {"id": "cpp", "title": "Programming in C++"},
    {"id": "c", "title": "Programming in C"},
    {"id": "fr", "title": "L'économie des pêches", "language": "fr", "categories": ["money"]},
    {"id": "de", "title": "Die Häuser der Müller an der Straße", "language": "de"},
    {"id": "el", "title": "Η οικονομία της θάλασσας", "language": "el"},
    {"id": "vi", "title": "Lịch sử Việt Nam", "language": "vi"},
    {"id": "zh", "title": "数字图书馆的信息检索技术", "language": "zh"},
    {"id": "ja", "title": "コンピュータネットワーク入門", "language": "ja"},
    {"id": "ko", "title": "도서관의 역사", "language": "ko"},
]  # fmt: skip


@pytest.fixture(scope="module")
def library(module_library):
    library = module_library()
    library.ingest(RECORDS, vocabulary=VOCABULARY, language="en")
    return library


def ids(library, query="", **options):
    return [hit.record.id for hit in library.search(Search(query, **options)).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("HERONS", "heron eel"),
        ('"grey heron"', "heron"),
        ("quiet NOT eels", "barn"),
        ("wades OR wings", "heron barn"),
        ("quiet AND (eels OR nothing)", "heron"),
        ("noctur*", "barn"),
        ("odegard ase wings", "barn"),
        ("heron 1968", "heron"),
        ("what is it", "hamlet"),
        ("c++", "cpp"),
        ("economie peche", "fr"),
        (unicodedata.normalize("NFD", "ÉCONOMIE"), "fr"),
        ("haus mueller strasse", "de"),
        ("ΟΙΚΟΝΟΜΙΑ", "el"),
        ("lich su viet", "vi"),
        ("图书馆", "zh"),
        ("图书馆信息检索", "zh"),
        ("馆图", ""),
        ("ネットワーク", "ja"),
        ("도서관", "ko"),
        ("978-0-306-40615-7", "heron"),
        ("https://doi.org/10.1000/eel.1", "eel"),
        ("title:* _exists_:note", ""),
        ("???", ""),
    ],
)
def test_a_query_finds_exactly_its_records(library, query, expected):
    assert sorted(ids(library, query)) == sorted(expected.split())


@pytest.mark.parametrize("record", [r for r in RECORDS if "suppressed" not in r], ids=lambda r: r["id"])
def test_a_pasted_title_finds_its_record_first(library, record):
    assert ids(library, record["title"])[0] == record["id"]


def test_a_field_limits_the_search(library):
    assert ids(library, "heron", field="title") == ["heron"]
    assert ids(library, "heron", field="author") == []
    assert sorted(ids(library, "brook", field="author")) == ["barn", "eel"]
    assert ids(library, "nocturnal", field="subject") == ["barn"]
    assert ids(library, "0306406152", field="isbn") == ["heron"]


def test_a_record_is_found_by_its_categorys_names(library):
    assert sorted(ids(library, "ornithology")) == ["barn", "heron"]
    [hit] = library.search("ornithology wings").hits
    assert (hit.record.id, "birds" in hit.matched_categories) == ("barn", True)
    assert ids(library, "rivers NOT ornithology") == ["eel"]


def test_a_category_finds_its_descendants_records(library):
    for found in (library.search(category="nature"), library.search("natural history")):
        assert sorted(hit.record.id for hit in found.hits) == ["barn", "eel", "heron"]
    assert ids(library, categories=("Birds", "fish")) == ["heron"]
    assert "no category" in library.search(category="nothing").notices[0]


def test_each_facet_count_is_what_choosing_it_gives(library):
    found = library.search(Search("quiet OR eels", facets=results.FACETS))
    counts = {facet.name: {value.value: value.count for value in facet.values} for facet in found.facets}
    assert counts == {
        "category": {"birds": 2, "fish": 2, "owls": 1},
        "year": {"2001": 1, "1975": 1, "1968": 1},
        "language": {"en": 3},
        "author": {"Brook, Tam": 2, "Ødegård, Åse": 2},
    }
    assert ids(library, authors=("Brook, Tam",), year_from=1970, year_to=1975) == ["barn"]
    assert ids(library, language="de") == ["de"]


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("newest", "eel barn heron"),
        ("oldest", "heron barn eel"),
        ("title", "eel heron barn"),
        ("author", "eel barn heron"),
    ],
)
def test_sorting(library, sort, expected):
    assert ids(library, categories=("nature",), sort=sort) == expected.split()


@pytest.mark.parametrize("offset", [4, 10**30])
def test_a_page_past_the_end_gives_the_last_one(library, offset):
    found = library.search(Search(categories=("nature",), limit=2, offset=offset))
    assert (found.offset, len(found.hits)) == (2, 1)
    assert "last" in found.notices[0]


def test_a_snippet_comes_from_the_field_that_matches(library):
    [hit] = library.search("nocturnal").hits
    assert (hit.snippet_field, hit.snippet.matches) == ("keywords", ((0, 9),))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("silnet wings", "silent wings"),
        ("programing NOT c++", ""),
        ("ornithologie", "ornithology"),
        ("qqqqq", ""),
    ],
)
def test_spelling_suggests_only_what_finds_something(library, query, expected):
    assert library.search(query).spelling == expected


def test_a_suppressed_record_leaves_no_trace(library):
    found = library.search("xylophone")
    assert (found.total, library.search("xylophones2 OR xylophon").spelling) == (0, "")
    assert library.public_records(["secret"]) == library.citations(["secret"]) == []
    assert "secret" not in [record.id for record in library.similar_records("heron")]
    with pytest.raises(NotFoundError):
        library.public_record("secret")


def test_similar_records_share_words_and_leave_out_the_record_itself(library):
    similar = [record.id for record in library.similar_records("heron")]
    assert similar[0] == "eel"
    assert "heron" not in similar


def test_other_fields_are_private_until_listed(new_library, cli):
    library = new_library()
    library.ingest(RECORDS[:1], language="en")
    assert (ids(library, "waterside"), library.public_record("heron").fields) == ([], {})
    assert cli("public-fields", library.name, "series").stdout == "series\n"
    assert (ids(library, "waterside"), ids(library, "zebedee")) == (["heron"], [])
    assert library.public_record("heron").fields == {"series": ("Waterside guides",)}
    assert "Zebedee" not in library.citations(["heron"])[0]
    cli("public-fields", library.name, "--none")
    assert ids(library, "waterside") == []


def test_completion_ignores_accents_and_offers_patrons_only_what_has_records(library):
    def completed(text, **options):
        return [each.id for each in library.complete_categories(text, **options)]

    assert completed("econ") == completed("ÉCON") == completed("pol éco") == ["money"]
    assert completed("orn") == completed("598") == ["birds"]
    assert completed("orn", unused=True) == ["birds", "unused"]


def test_the_tree_counts_each_record_once(library):
    def branches(parent=""):
        return [(b.category.id, b.count, b.narrower) for b in library.browse_categories(parent).branches]

    assert branches() == [("money", 1, 0), ("nature", 3, 2)]
    assert sorted(branches("nature")) == [("birds", 2, 1), ("fish", 2, 0)]
    assert [category.id for category in library.browse_categories("owls").path] == ["nature", "birds"]


def test_a_long_title_is_found_in_a_library_of_every_language(new_library):
    library = new_library()
    title = " ".join(f"word{number}" for number in range(200))
    library.ingest([{"id": code, "title": f"{code}code {title}", "language": code} for code in STEMMERS])
    assert len(ids(library, title, limit=50)) == len(STEMMERS)
    found = library.search(f"ficode {title}")
    assert (found.hits[0].record.id, "longest words" in found.notices[0]) == ("fi", True)
    assert ids(library, "图" * results.MAX_QUERY_LENGTH) == []
    with pytest.raises(InputError, match="too many alternatives"):
        library.search(" OR ".join(title.split()[:100]))


@settings(max_examples=60)
@given(
    st.text(max_size=30) | st.text('ab"()* ANDORT图\\\x00', max_size=20),
    st.sampled_from(["all", "isbn", "subject"]),
)
def test_no_query_is_an_error_or_shows_a_suppressed_record(library, query, field):
    assert "secret" not in ids(library, query, field=field, facets=results.FACETS)


def test_the_command_prints_records_and_says_how_many(library, cli):
    table = cli("search", library.name, "quiet", "--category", "owls")
    assert "Hunters of the night" in table.stdout and "Owls; Birds" in table.stdout
    assert "1 to 1 of 1" in table.stderr
    line = json.loads(cli("search", library.name, "wades", "--format", "jsonl").stdout)
    assert (line["id"], line["categories"], "note" in line) == ("heron", ["birds", "fish"], False)
    missed = cli("search", library.name, "silnet")
    assert (missed.exit_code, missed.stdout) == (0, "")
    assert "Did you mean: silent" in missed.stderr
