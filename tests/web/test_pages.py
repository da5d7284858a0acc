import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html
from starlette.datastructures import QueryParams

from indexer.library.searching import Search
from indexer.web.links import parameters, read_search

MARKUP = '<script>alert("x")</script> & <b>'
ODD_IDS = ["a/b", "..", ".", "a/../b", "/lead", "trail/", "100%25 ?#&+", "http://x.example/1", "é 图", "a\\b"]
ODD_CATEGORY = 'R&D / <i>"50%"</i> #1+2?'


@pytest.fixture(scope="module")
def odd(module_library):
    library = module_library()
    library.ingest(
        [{"id": each, "title": f"Oddity {number}"} for number, each in enumerate(ODD_IDS)],
        {"id": "markup", "title": f"Heron {MARKUP}", "abstract": f"{MARKUP} heron \x0b",
         "authors": [MARKUP], "keywords": [MARKUP],
         "categories": [ODD_CATEGORY], "url": "javascript:alert(1)", "note": "staff only"},
        {"id": "secret", "title": "Hidden heron", "suppressed": True},
        language="en",
    )  # fmt: skip
    return f"/libraries/{library.name}"


def page(client, address, status=200, **params):
    response = client.get(address, params=params or None)
    assert response.status_code == status, response.text
    return html.fromstring(response.text)


def text(tree, path="//main"):
    return " ".join(" ".join(element.text_content().split()) for element in tree.xpath(path))


def result_links(tree):
    return tree.xpath("//ol[@class='results']//h2/a/@href")


def test_any_id_works_in_a_link(client, odd):
    links = result_links(page(client, odd, q="oddity"))
    shown = [text(page(client, link), "//dt[.='Record']/following-sibling::dd") for link in links]
    assert sorted(shown) == sorted(ODD_IDS)


def test_any_category_name_and_author_work_in_a_link(client, odd):
    links = page(client, f"{odd}/records/markup").xpath("//article//li/a/@href")
    assert len(links) == 3
    for link in links:
        assert text(page(client, link), "//h1") == "1–1 of 1 record"


@pytest.mark.parametrize(
    "address", ["?q=heron+script", "/records/markup", "/categories", "/facets/author", f"?q={MARKUP}"]
)
def test_text_is_never_markup(client, odd, address):
    tree = page(client, odd + address)
    assert tree.xpath("//body//script | //body//b | //body//i | //a[starts-with(@href, 'javascript')]") == []
    assert MARKUP in text(tree) or ODD_CATEGORY in text(tree)
    assert "staff only" not in text(tree)


def test_the_feed_is_well_formed(client, odd):
    feed = etree.fromstring(client.get(f"{odd}/feed?q=heron").content)
    assert [title.text for title in feed.findall("{*}entry/{*}title")] == [f"Heron {MARKUP}"]


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/records/secret", 404, "has no record"),
        ("/records?id=secret", 404, "has no record"),
        ("/records/" + "x" * 3000, 404, "has no record"),
        ("/citations?id=secret", 404, "no such record"),
        ("/categories?parent=nothing", 404, "has no category"),
        ("/categories?page=" + "9" * 25, 200, "no category to show"),
        ("/nothing", 404, "nothing at this address"),
        ("-unknown", 404, "There is no library"),
        ("*", 404, "cannot be the name"),
        ('?q="heron', 200, "quotation mark"),
        ("?q=oddity&page=99999999999999", 200, "the last one"),
        ("?page=two", 400, "whole number"),
        ("?from=123456", 400, "four digits"),
        ("?sort=colour", 400, "Choose one of"),
        ("?q=" + "x" * 2001, 400, "fewer words"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_address_gets_a_message(client, odd, address, status, message):
    assert message in text(page(client, odd + address, status))


def test_with_no_hits_there_are_ways_on(client, odd):
    tree = page(client, odd, q="heron", field="author", **{"from": 2000})
    assert {"Search again without the filters", "Search in all fields"} <= set(tree.xpath("//main//a/text()"))


def test_no_link_leads_past_the_deepest_page(client, new_library):
    library = new_library()
    library.ingest(({"id": str(number), "title": "heron"} for number in range(10_100)), language="en")
    tree = page(client, f"/libraries/{library.name}", q="heron", page=505)
    assert "Only the first 10,000" in text(tree)
    assert text(tree, "//h1") == "9,981–10,000 of 10,100 records"
    assert tree.xpath("//a[@rel='next']") == []
    assert page(client, result_links(tree)[-1]).xpath("//nav//a[@rel]/@rel") == ["prev"]


def test_saved_records_and_history_are_kept_in_the_browser(client, odd):
    page(client, odd, q="heron")
    for record in ("markup", "a%2Fb", "secret"):
        client.post(f"{odd}/saved", data={"save": record})
    tree = page(client, f"{odd}/saved")
    assert (len(result_links(tree)), text(tree, "//aside//li")) == (2, "heron")
    assert client.get(f"{odd}/citations").text.count("TY  - ") == 2
    client.post(f"{odd}/saved", data={"drop": "markup"})
    client.post(f"{odd}/saved", data={"clear": "history"})
    tree = page(client, f"{odd}/saved")
    assert (text(tree, "//ol//h2"), tree.xpath("//aside//li")) == ("Oddity 0", [])


def test_an_untrained_library_keeps_the_pasted_text(client, odd):
    response = client.post(f"{odd}/suggest", data={"abstract": "A heron"})
    tree = html.fromstring(response.text)
    assert (response.status_code, text(tree, "//textarea")) == (503, "A heron")
    assert "catalogist train" in text(tree)


PAGES = [
    "",
    "/feed",
    "/facets/year",
    "/facets/category",
    "/categories",
    "/records",
    "/records/markup",
    "/citations",
]
PARAMETERS = [
    "q",
    "category",
    "author",
    "language",
    "from",
    "to",
    "page",
    "size",
    "n",
    "id",
    "parent",
    "find",
]
VALUES = (
    st.text(max_size=12) | st.integers().map(str) | st.sampled_from(["heron", "markup", "1", "-9999", "9999"])
)


@settings(max_examples=80)
@given(st.sampled_from(PAGES), st.dictionaries(st.sampled_from(PARAMETERS), VALUES, max_size=3))
def test_no_address_is_a_server_error(server, odd, address, params):
    with server.client(verify=False) as client:  # no certificates to load
        assert client.get(odd + address, params=params).status_code in (200, 400, 404)


NAMES = st.lists(st.text(min_size=1), max_size=3, unique=True).map(tuple)


@given(
    st.builds(
        Search, st.text().map(str.strip), categories=NAMES, authors=NAMES, year_to=st.integers(-9, 9999)
    )
)
def test_a_search_survives_its_address(search):
    assert read_search(QueryParams(str(QueryParams(parameters(search))))) == search


def test_equal_labels_from_several_thesauri_are_told_apart(client, new_library):
    library, ids = new_library(), ["Bees", "fast:Bees", "http://id.worldcat.org/fast/829914", "D001516"]
    subjects = {"categories": ids, "category_labels": dict.fromkeys(ids, "Bees")}
    library.ingest([{"title": f"Bees {number}", **subjects} for number in range(20)], language="en")
    library.train()
    page = client.post(f"/libraries/{library.name}/suggest", data={"abstract": "Bees"})
    headings = [" ".join(h.text_content().split()) for h in html.fromstring(page.text).xpath("//ol//h3")]
    assert len(set(headings)) == len(ids), headings
