"""RIS, nbib, EndNote, Web of Science and BibTeX."""

import bibtexparser
import pytest
import rispy

from indexer.formats import citation
from indexer.records import Record

RIS = "TY  - JOUR\nTI  - One\nER  - \n\nTY  - BOOK\nT1  - Two\nER  - \n"


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + RIS,
        RIS.removesuffix("ER  - \n"),
        RIS.replace("ER  - \n", ""),
        RIS.replace("ER  - ", "ER  -").replace("\n", "\r\n"),
        RIS.replace("TY", "1.\nProvider: A library\nContent: text/plain\n\nTY"),
        RIS.replace("  - ", " - "),
        RIS.replace("T1  - ", "T1\xa0\xa0–\xa0"),
        RIS.replace("TY  - BOOK\n", ""),
        f"\ufeff{RIS}".replace("TY  - BOOK", "\ufeffTY  - BOOK"),
    ],
)
def test_ris_as_exporters_write_it(read, content):
    reading = read(content)
    assert (reading.titles, reading.refusals) == (["One", "Two"], [])


@pytest.mark.parametrize(
    "content",
    [
        "TY  - JOUR\nID  - 7\nT1  - Bees in\n hives\nA1  - Lee, A.\nA1  - Day, C.\nY1  - 1999//\n"
        "N2  - Text.\nKW  - honey\nbees wax\nJF  - Apis\nDO  - https://doi.org/10.1/x\nER  - ",
        "%0 Journal Article\n%M 7\n%T Bees in hives\n%A Lee, A.\n%A Day, C.\n%D 1999\n%X Text.\n"
        "%K honey, bees wax\n%J Apis\n%R 10.1/x\n",
        "FN Web of Science\nVR 1.0\nPT J\nAU Lee, A.\n   Day, C.\nTI Bees in\n   hives\n"
        "SO Apis\nDE honey; bees\n   wax\nAB Text.\nPY 1999\nDI 10.1/x\nUT 7\nER\n\nEF",
        "PMID- 7\nDP  - 1999 Mar\nTI  - Bees in \n      hives\nLID - 10.1/x [doi]\nAB  - Text.\n"
        "FAU - Lee, A.\nAU  - Lee A\nFAU - Day, C.\nJT  - Apis\nOT  - honey\nOT  - bees wax\n",
        '% A comment\n@string{ap = "Ap"}\n@Online{7,\n title = "{B}ees in\n hives", month = jul,'
        " date = {1999-03},\n"
        ' author = {Lee, A. and Day, C. and others}, abstract = {Text.}, journaltitle = ap # "is",\n'
        " keywords = {honey, bees wax}, doi = {10.1/x},\n}",
    ],
    ids=["ris", "endnote", "wos", "nbib", "bibtex"],
)
def test_each_format_gives_the_same_record(read, content):
    record = read(content).record
    assert (record.id, record.title, record.abstract, record.year) == ("7", "Bees in hives", "Text.", 1999)
    assert (record.authors, record.keywords) == (("Lee, A.", "Day, C."), ("honey", "bees wax"))
    assert (record.journal, record.doi, record.categories) == ("Apis", "10.1/x", ())


def test_mesh_headings_are_the_categories(read):
    record = read(
        "PMID- 7\nTI  - T\nMH  - *Bees/*genetics/growth &\n      development\nMH  - Mice, Nude\n"
    ).record
    assert record.categories == ("Bees", "Mice, Nude")
    assert record.headings == ("Bees--genetics", "Bees--growth & development", "Mice, Nude")


def test_map_names_tags(read):
    assert read("TY  - JOUR\nTI  - T\nC1  - Bees; Wax", mapping={"categories": "c1"}).record.categories == (
        "Bees",
        "Wax",
    )


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Garc{\'i}a Mart\'{\i}nez D{\'\i}az", "García Martínez Díaz"),
        (r"J{\=u}ras Ko{\v s}ice \v{S}ibenik Fran\c{c}ois", "Jūras Košice Šibenik François"),
        (r"M\"uller Stra\ss e {\O}rsted Erd\H{o}s", "Müller Straße Ørsted Erdős"),
        (r"\emph{E. coli} and {\it other} \textbf{DNA}", "E. coli and other DNA"),
        (r"50% of R&D, 5\% of A\&B, $5 or $6", "50% of R&D, 5% of A&B, $5 or $6"),
        (r"$\alpha$-helix, 1990--1995, Dr.~No", "α-helix, 1990–1995, Dr. No"),
        (r"Mail a@b.org \unknown{this} \frac", "Mail a@b.org this"),
    ],
)
def test_latex_becomes_text(read, latex, text):
    assert read(f"@misc{{a, title = {{{latex}}}}}").titles == [text]


def test_bibtex_entries_stand_alone(read):
    reading = read(
        "Scopus\n@ARTICLE{Day Jr.1997, title = {One}, note = {a}, note = {b}}\n"
        "@article{broken, title = {Never closed,\n year = 1999\n"
        "@comment{not a record}\n@book(b, title = {Two}) @book{b, title = {Three}}\n"
    )
    assert reading.titles == ["One", "Two", "Three"]
    assert [refusal.position for refusal in reading.refusals] == ["line 3"]
    assert len({record.id for record in reading.records}) == 3
    assert 'the key "b"' in reading.warnings[0]


RECORD = Record(
    "a b/1",
    "R&D {in} 50% of\nER  - C:\\dir_1",
    authors=("Lee, A.", "Food and Drug Administration"),
    year=1999,
    categories=("c1",),
    labels={"c1": "Bees"},
    extra={"N1": "staff note", "TY": "JOUR"},
)


def test_a_citation_is_read_by_other_programs():
    (entry,) = rispy.loads(citation(RECORD, "ris"))
    assert (entry["title"], entry["keywords"]) == (" ".join(RECORD.title.split()), ["Bees"])
    assert bibtexparser.parse_string(citation(RECORD, "bibtex")).entries[0]["year"] == "1999"


@pytest.mark.parametrize("style", ["ris", "bibtex"])
def test_a_citation_reads_back_and_is_public(read, style):
    text = citation(RECORD, style)
    record = read(text).record
    assert (record.title, record.authors) == (" ".join(RECORD.title.split()), RECORD.authors)
    assert "staff note" not in text
