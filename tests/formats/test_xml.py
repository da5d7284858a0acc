from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.formats.xml_units import units


@pytest.fixture
def three(marc):
    return [
        marc(f"001 {n}", f"245 00 $a{title}", xml=True) for n, title in enumerate(("One", "Two", "Three"))
    ]


def prefixed(xml):
    return xml.replace("<", "<marc:").replace("<marc:/", "</marc:")


def test_envelopes(read, three):
    sru = "".join(
        f"<zs:record><zs:recordSchema>marcxml</zs:recordSchema><zs:recordData>{data}</zs:recordData></zs:record>"
        for data in (three[0], escape(three[1]), f"<![CDATA[{three[2]}]]>")
    )
    for content in (
        f'<marc:collection xmlns:marc="urn:m"><!-- <record> -->{prefixed("".join(three))}</marc:collection>',
        f'<zs:searchRetrieveResponse xmlns:zs="urn:z">{sru}</zs:searchRetrieveResponse>',
        "".join(f'<?xml version="1.0"?>\n<collection>{record}</collection>\n' for record in three),
    ):
        reading = read(content)
        assert (reading.titles, reading.refusals) == (["One", "Two", "Three"], [])


def test_an_oai_response(read, three):
    dublin_core = (
        "<oai_dc:dc><dc:title>Bees</dc:title><dc:creator>Lee, A.</dc:creator><dc:subject>Honey</dc:subject>"
        "<dc:subject>Cookery, French</dc:subject>"
        "<dc:date>2020-01-01T10:00:00Z</dc:date><dc:date>1999</dc:date>"
        "<dc:identifier>https://example.org/2</dc:identifier><dc:identifier>doi:10.1000/x</dc:identifier>"
        "<dc:description>Hives.</dc:description><dc:language>en_US</dc:language></oai_dc:dc>"
    )
    records = [("", three[0]), (' status="deleted"', ""), ("", "<mods><a/></mods>"), ("", dublin_core)]
    body = "".join(
        f"<record><header{status}><identifier>oai:{n}</identifier></header><metadata>{data}</metadata></record>"
        for n, (status, data) in enumerate(records)
    )
    reading = read(f"<OAI-PMH><ListRecords>{body}<resumptionToken/></ListRecords></OAI-PMH>")
    from_marc, record = reading.records
    assert (from_marc.id, reading.deleted, reading.refusals[0].position) == (
        "oai:0",
        ["oai:1"],
        "record 3 (line 1)",
    )
    assert (record.id, record.abstract, record.year, record.language) == ("oai:3", "Hives.", 1999, "en")
    assert record.categories == ("Honey", "Cookery, French")
    assert (record.url, record.doi) == ("https://example.org/2", "10.1000/x")


def test_a_lone_inverted_subject_stays_whole(read):
    assert read("<dc><title>T</title><subject>Art, French</subject></dc>").record.categories == (
        "Art, French",
    )


def test_pubmed(read):
    reading = read("""<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd"><PubmedArticleSet>
    <PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
      <Journal><JournalIssue><PubDate><MedlineDate>1999 Mar</MedlineDate></PubDate></JournalIssue></Journal>
      <ArticleTitle>CO<sub>2</sub> and <i>Apis</i>.</ArticleTitle>
      <Abstract><AbstractText Label="AIM">One.</AbstractText><AbstractText>Two.</AbstractText></Abstract>
      <AuthorList><Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author></AuthorList></Article>
      <MeshHeadingList><MeshHeading><DescriptorName UI="D001516">Bees</DescriptorName>
        <QualifierName>genetics</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation></PubmedArticle>
    <PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>A book</BookTitle></Book></BookDocument>
    </PubmedBookArticle><DeleteCitation><PMID>9</PMID></DeleteCitation></PubmedArticleSet>""")
    article, book = reading.records
    assert (article.title, article.abstract, article.year) == ("CO2 and Apis.", "AIM: One. Two.", 1999)
    assert (article.authors, article.labels, article.headings) == (
        ("Lee, Ann",),
        {"D001516": "Bees"},
        ("Bees--genetics",),
    )
    assert (book.id, book.title, reading.deleted) == ("8", "A book", ["9"])


@pytest.mark.parametrize(
    ("old", "new"),
    [("Two", "R&D"), ("Two", "a < b"), ("</subfield>", ""), ("</record>", ""), ("<record>", "")],
)
def test_a_damaged_record_is_named_and_skipped(read, three, old, new):
    reading = read(
        "<collection>\n" + "\n".join([three[0], three[1].replace(old, new), three[2]]) + "</collection>"
    )
    assert reading.titles == ["One", "Three"]
    assert [refusal.position for refusal in reading.refusals] == ["record 2 (line 3)"]


def test_control_characters_are_dropped(read, three):
    assert read(three[1].replace("Two", "T\x0bw&#x1F;o")).titles == ["Two"]


@pytest.mark.parametrize("lost", [0, 20])
def test_a_file_that_is_cut_short_says_so(read, three, lost):
    content = "<collection>" + "".join(three)
    reading = read(content[: len(content) - lost])
    assert reading.titles[:2] == ["One", "Two"]
    assert "cut short" in reading.refusals[0].reason


def test_a_declared_encoding_is_followed(read):
    content = '<?xml version="1.0" encoding="ISO-8859-2"?><dc><title>Łódź</title></dc>'
    assert read(content.encode("iso-8859-2")).titles == ["Łódź"]


def test_entities_are_never_fetched_or_expanded(read, save, three):
    secret = save("a secret", "secret.txt")
    declared = f'<!DOCTYPE c [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY text "grown">]>'
    body = three[0].replace("One", "&file;") + three[1].replace('"245"', '"&text;"') + three[2]
    reading = read(f"{declared}<collection>{body}</collection>")
    assert reading.titles == ["Three"]
    assert all("never expanded" in refusal.reason for refusal in reading.refusals)
    assert len(reading.refusals) == 2


def test_an_error_page_is_no_record(read):
    with pytest.raises(InputError, match="no records"):
        read('<OAI-PMH><error code="badVerb">No</error></OAI-PMH>')


@given(st.integers(1, 40))
def test_units_do_not_depend_on_the_blocks(size):
    text = "<all>\n<!-- <dc> --><x:dc a='1'><t><![CDATA[</dc>]]></t></x:dc>\n"
    text += "<dcx/><dc/>\n<dc>\n<t>b</t></dc></all>"
    found = units((text[at : at + size] for at in range(0, len(text), size)), ["dc"])
    assert [(line, unit.findtext("t")) for _, line, unit in found] == [(2, "</dc>"), (3, None), (4, "b")]


@pytest.mark.parametrize(("method", "categories"), [("Automated", ()), ("Curated", ("D001516",))])
def test_only_mesh_headings_that_a_person_checked_are_categories(read, method, categories):
    record = read(f"""<PubmedArticleSet><PubmedArticle><MedlineCitation IndexingMethod="{method}">
    <PMID>7</PMID><Article><ArticleTitle>Hives</ArticleTitle></Article>
    <MeshHeadingList><MeshHeading><DescriptorName UI="D001516">Bees</DescriptorName></MeshHeading>
    </MeshHeadingList></MedlineCitation></PubmedArticle></PubmedArticleSet>""").record
    assert (record.categories, record.headings) == (categories, ("Bees",))
