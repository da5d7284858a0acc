import io

import openpyxl
import pytest
from pyoxigraph import RdfFormat, parse, serialize

from indexer.errors import InputError
from indexer.formats import read_vocabulary
from indexer.vocabulary import Category, Vocabulary


@pytest.fixture
def load(save):
    return lambda content, language="": {c.id: c for c in read_vocabulary(save(content), language)}


TURTLE = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <http://example.org/> .
:scheme a skos:ConceptScheme ; skos:prefLabel "The scheme"@en .
:insects a skos:Concept ; <http://www.w3.org/2000/01/rdf-schema#label> "insects" ; skos:narrower :bees .
:bees a skos:Concept ; skos:prefLabel "bees"@en-GB, "Bienen"@de ; skos:notation "595.79" ;
    skos:hiddenLabel "beez"@en ; xl:altLabel :name .
:name xl:literalForm "Immen"@de .
:apis a skos:Concept ; skos:prefLabel "apis"@en ; <http://purl.org/dc/terms/isReplacedBy> :bees .
:old a skos:Concept ; skos:prefLabel "old"@en ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
BEES, INSECTS = "http://example.org/bees", "http://example.org/insects"


@pytest.mark.parametrize("form", [None, RdfFormat.N_TRIPLES, RdfFormat.RDF_XML, RdfFormat.JSON_LD])
def test_skos(load, form):
    categories = load(serialize(parse(TURTLE, RdfFormat.TURTLE), format=form) if form else TURTLE, "de")
    assert len(categories) == 4
    labels = {"de": "Bienen", "en": "bees"}
    assert categories[BEES] == Category(BEES, "Bienen", labels, ("Immen", "beez"), "595.79", (INSECTS,))
    assert categories[INSECTS].label == "insects"
    assert categories["http://example.org/old"].deprecated
    assert Vocabulary(categories.values()).resolve("http://example.org/apis") == BEES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TURTLE.replace(":bees .", ":bees"), "not valid RDF.*line"),
        ('<!DOCTYPE r [<!ENTITY a "b">]><rdf:RDF xmlns:rdf="urn:r"></rdf:RDF>', "never expanded"),
        (serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.RDF_XML)[:-12], "cut short"),
        ('{"@id": "urn:a", "urn:b": ' + '{"urn:b": ' * 20_000 + "1" + "}" * 20_001, "nested"),
        ("<RDF>" + "<a>" * 20_000 + "</a>" * 20_000 + "</RDF>", "depth"),
        ("@prefix : <urn:> .\n:a :b " + "<<( :a :b " * 50_000 + ":c" + " )>>" * 50_000 + ".", "triple terms"),
        ("", "no categories"),
        ("id\tlabel\n", "no categories"),
        ("TY  - JOUR\nTI  - Bees\n", "holds records"),
        ('{"id": "1", "title": "Bees", "year": 1}\n{"id": "2", "title": "Ants"}', "holds records"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_files_that_are_no_vocabulary(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


@pytest.mark.parametrize("xml", [False, True])
def test_authority_records(load, marc, xml):
    def authority(status, *lines):
        return marc(*lines, leader=f"00000{status}z  a2200000n  4500", xml=xml)

    records = [
        authority("n", "001 a1", "010 ## $ash 1", "150 ## $aInsects"),
        authority("c", "001 a2", "010 ## $ash 2", "053 #0 $aQL568", "150 ## $aBees", "450 ## $aApis",
                  "550 ## $wg$aInsects", "550 ## $aHoney", "750 #7 $aBienen$9L:ger"),
        authority("x", "001 a3", "150 ## $aApis"),
        authority("d", "001 a4", "150 ## $aBugs", "682 ## $iUse$0(DLC)sh1"),
    ]  # fmt: skip
    categories = load(f"<collection>{''.join(records)}</collection>" if xml else b"".join(records))
    insects, bees = (f"http://id.loc.gov/authorities/subjects/sh{n}" for n in (1, 2))
    assert categories[bees] == Category(
        bees, "Bees", {"de": "Bienen"}, ("Apis",), "QL568", (insects,), aliases=("a2",)
    )
    assert (categories["a3"].replaced_by, categories["a4"].replaced_by) == (bees, insects)


def test_bibliographic_records_are_no_authorities(load, marc):
    with pytest.raises(InputError, match="not an authority record"):
        load(marc("001 1", "100 1# $aLee", "245 00 $aBees"))


def sheet(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "id\tlabel\tbroader\n1\tInsects\t\n2\tBees, wild\t1\n",
        'Our subjects;;\r\n\r\nName;Code;Parent\r\nInsects;1;\r\n"Bees, wild";2;1\r\n'.encode("utf-16"),
        'ID,Label,Broader\n1,Insects\n2,"Bees, wild",1\n2,"Bees, wild",\n',
        '[{"id": 1, "label": "Insects"}, {"id": 2, "label": "Bees, wild", "broader": [1]}]',
        sheet(["id", "label", "broader"], [1, "Insects"], [2, "Bees, wild", 1]),
    ],
)
def test_tables_with_a_header(load, content):
    found = [(c.id, c.label, c.broader) for c in load(content).values()]
    assert found == [("1", "Insects", ()), ("2", "Bees, wild", ("1",))]


def test_annif_tables(load):
    assert load(f'<{BEES}>\t"Killer" bees\t595\n')[BEES] == Category(BEES, '"Killer" bees', notation="595")
    categories = load(f"uri,notation,label_en,label_de\n{BEES},595,bees,Bienen\n{INSECTS},,,\n", "de")
    assert categories[BEES] == Category(BEES, "Bienen", {"en": "bees", "de": "Bienen"}, notation="595")
    assert categories[INSECTS].deprecated


@pytest.mark.parametrize("top", ["", "Subject\n", "# Ours\n"])
def test_a_plain_list(load, top):
    names = ["Cookery, French", "Art, Modern", "Names", "Bees"]
    assert list(load(top + "\n".join(names) + "\n\nBees\n")) == names


@pytest.mark.parametrize(
    "content",
    [
        "004,Computing\n510,Maths\n",
        "Our classes\n004\tComputing\n510\tMaths",
        "Computing\t004\nMaths\t510",
        "Nr\tBegriff\n004\tComputing\n510\tMaths",
    ],
)
def test_codes_and_names_without_a_header(load, content):
    assert {c.id: c.label for c in load(content).values()} == {"004": "Computing", "510": "Maths"}
