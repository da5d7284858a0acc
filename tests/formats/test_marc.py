import io
import json

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.formats.marc import binary, maker, marcxml
from indexer.formats.marc.structure import DEFAULT_LEADER, Field, MarcRecord

BOOK = (
    "001 17",
    "008 990312s1999    gw            000 0 ger d",
    "020 ## $a3161484100 (pbk.)",
    "100 1# $aSmith, John A.,$d1950-$eauthor.",
    "245 10 $aBees$h[text] :$ba life.$nPart 2,$pHives /$cJohn Smith.",
    "264 #1 $aBonn :$bWabe,$c[1999]",
    "520 ## $aFirst.$bMore.",
    "520 3# $aSecond.",
    "650 #0 $aBees$xBehavior$zU.S.",
    "651 #0 $aGermany.",
    "653 #0 $ahoney$awax",
    "655 #7 $aEssays.$2lcgft",
    "856 40 $uhttps://example.org/17",
)


def forms(marc):
    record = pymarc.Record(marc(*BOOK))
    return {"binary": marc(*BOOK), "xml": marc(*BOOK, xml=True), "mrk": str(record), "json": record.as_json()}


@pytest.mark.parametrize("form", ["binary", "xml", "mrk", "json"])
def test_what_a_record_says(read, marc, form):
    record = read(forms(marc)[form]).record
    assert (record.id, record.title) == ("17", "Bees : a life. Part 2, Hives")
    assert (record.abstract, record.keywords) == ("First. More. Second.", ("honey", "wax"))
    assert (record.authors, record.year, record.language) == (("Smith, John A.",), 1999, "de")
    assert (record.publisher, record.isbn, record.url) == ("Wabe", "3161484100", "https://example.org/17")
    assert (record.categories, record.headings) == (("Bees",), ("Bees--Behavior--U.S.", "Germany"))
    assert maker.from_text(record.marc).fields == maker.from_text(read(marc(*BOOK)).record.marc).fields


def test_language_from_041_where_008_names_none(read, marc):
    assert read(marc(f"008 {' ' * 35}mul  ", "041 0# $aengger", "245 00 $aBees")).record.language == "en"


def test_ids(read, marc):
    reading = read(
        marc("001 1", "003 DLC", "245 00 $aA")
        + marc("001 1", "003 DE-101", "245 00 $aB")
        + marc("001 2", leader="00000dam a2200000 a 4500")
        + marc("245 00 $aC", "250 ## $a1st ed.")
        + marc("245 00 $aC", "250 ## $a1st ed.", "650 #0 $aBees")
        + marc("245 00 $aC", "250 ## $a2nd ed.")
    )
    first, second, plain, with_subject, other = (record.id for record in reading.records)
    assert (first, second, reading.deleted) == ("(DLC)1", "(DE-101)1", ["2"])
    assert plain == with_subject != other


def test_map_names_fields(read, marc):
    content = marc("001 1", "245 00 $aBees", "505 0# $aHives.", "907 ## $a.b12", "990 ## $aZoo.")
    record = read(content, mapping={"id": "907$a", "abstract": "505", "categories": "990a"}).record
    assert (record.id, record.abstract, record.categories) == (".b12", "Hives.", ("Zoo",))


DAMAGE = {
    "length too small": lambda raw: b"00030" + raw[5:],
    "length too large": lambda raw: b"09000" + raw[5:],
    "length not a number": lambda raw: b"     " + raw[5:],
    "line end": lambda raw: b"\r\n" + raw + b"\n",
    "byte in the leader": lambda raw: raw[:7] + b"\xe9" + raw[8:],
    "lengths in characters": lambda raw: raw.replace(b"Two", "Twö".encode()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_that_is_repaired(read, marc, damage):
    one, two, three = (marc(f"001 {title[0]}", f"245 00 $a{title}") for title in ("One", "Two", "Three"))
    reading = read(DAMAGE[damage](one) + DAMAGE[damage](two) + three)
    assert [title[:2] for title in reading.titles] == ["On", "Tw", "Th"]
    assert not reading.refusals


@pytest.mark.parametrize("cut", [slice(10, 40), slice(-9, -1), slice(26, 30)])
def test_a_damaged_record_is_named_and_skipped(read, marc, cut):
    one, two, three = (bytearray(marc("001 1", f"245 00 $a{title}")) for title in ("One", "Two", "Three"))
    del two[cut]
    reading = read(bytes(one + two + three + one[:-5]))
    assert reading.titles == ["One", "Three"]
    assert [refusal.position for refusal in reading.refusals] == ["record 2", "record 4"]


@pytest.mark.parametrize(
    ("claim", "raw", "warned"),
    [
        (b"a", "Müller".encode(), False),
        (b" ", b"M\xe8uller", False),
        (b" ", b"M&#x00FC;ller", False),
        (b"a", b"M\xe8uller", True),
        (b" ", "Müller".encode(), True),
        (b" ", "Müller".encode("cp1252"), True),
    ],
)
def test_text_is_decoded_by_content(read, marc, claim, raw, warned):
    content = marc("245 00 $a" + "x" * len(raw)).replace(b"x" * len(raw), raw)
    reading = read(content[:9] + claim + content[10:])
    assert (reading.titles, bool(reading.warnings)) == (["Müller"], warned)


def test_escapes_and_sorting_marks_are_not_text(read, marc):
    assert read(marc("245 00 $aCO\x1bb2\x1bs levels")).titles == ["CO₂ levels"]
    assert read(marc("245 00 $a\x98Die\x9c Biene$b<<ein>> Leben")).titles == ["Die Biene : ein Leben"]


GND = "https://d-nb.info/gnd/4038403-2"


@pytest.mark.parametrize(
    ("subjects", "lines", "expected"),
    [
        ("", ["650 #7 $0(DE-101)040384039$0(DE-588)4038403-2$aX$2gnd", f"650 #7 $aX$0{GND}$2gnd"], [GND]),
        ("", ["650 #0 $aLaw.", "650 #7 $aLaw$2fast", "650 #2 $aLaw"], ["Law", "fast:Law", "mesh:Law"]),
        ("", ["650 #0 $aVitamin C.", "650 #0 $aVitamin C$xUse"], ["Vitamin C"]),
        ("", ["650 #0 $aLaws, etc."], ["Laws, etc."]),
        ("", ["650 #7 $aBank$gMöbel$1http://example.org/thing$2x"], ["x:Bank (Möbel)"]),
        ("", ["650 #0 $aAir$xPollution.$0http://id.loc.gov/authorities/subjects/sh1"], ["Air"]),
        ("", ["650 #6 $aAir$0(CaQQLa)1$xPollution$0(CaQQLa)2"], ["(CaQQLa)1"]),
        ("", ["689 00 $Ds$0(DE-588)4038403-2$aX", "689 01 $Dg$aBonn", "689 0# $5DE-101"], [GND]),
        ("mesh", ["650 #0 $aLaw", "650 #2 $aBees$0(DNLM)D001516"], ["D001516"]),
        ("600,651", ["600 10 $aLee, Ann,$d1900-1980,$edepicted.", "650 #0 $aLaw"], ["Lee, Ann, 1900-1980"]),
        ("650:subdivisions", ["650 #0 $aAir$xPollution$zOhio."], ["Air--Pollution--Ohio"]),
        ("keywords", ["650 #0 $aLaw", "653 ## $ahoney$awax."], ["honey", "wax"]),
        ("082", ["082 04 $a829/.3$a[Fic]$a690/.021 s$223"], ["829.3"]),
        ("082:2", ["082 04 $a615/.372$a004.6"], ["610", "000"]),
        ("ddc:4", ["082 04 $a615/.372$a500.01"], ["615.3", "500"]),
        ("050:2", ["050 #4 $aQA76.9$b.U5", "050 00 $aIN PROCESS"], ["QA"]),
        ("050:3", ["050 #4 $aQA76.9$b.U5"], ["QA76"]),
        ("084", ["084 ## $a54.72$2bkl", "084 ## $aST 300$2rvk"], ["bkl:54.72", "rvk:ST 300"]),
        ("084:rvk:3", ["084 ## $a54.72$2bkl", "084 ## $aST 300$2rvk"], ["ST 3"]),
    ],
)  # fmt: skip
def test_categories(read, marc, subjects, lines, expected):
    assert list(read(marc("245 00 $aT", *lines), subjects=subjects).record.categories) == expected


def test_a_numbered_heading_names_its_unnumbered_twin(read, marc):
    record = read(marc("245 00 $aT", "650 #7 $aLaw.$2fast$0(OCoLC)fst00993678")).record
    uri = "http://id.worldcat.org/fast/993678"
    assert (record.labels, record.aliases) == ({uri: "Law"}, {uri: "fast:Law"})


@pytest.mark.parametrize(
    ("heading", "note", "by_person"),
    [
        ("$81\\p", "883 0# $81\\p$aannif$c0,98426", False),
        ("$81.2\\p", "883 1# $89\\p$81\\p$adnb", False),
        ("$81\\p", "883 0# $81\\p$acatalogist$uurn:catalogist:other", False),
        ("$7(dpenmw)AI", "500 ## $aNote", False),
        ("$81\\p", "883 1# $81\\p$acatalogist", True),
        ("$81\\p", "883 2# $81\\p$adnb", True),
        ("$811\\p", "883 0# $81\\p$aannif", True),
        ("$81\\x", "883 0# $81\\p$aannif", True),
        ("$7(dpeaa)DE-101", "500 ## $aNote", True),
    ],
)
def test_machine_headings_are_not_peoples(read, marc, heading, note, by_person):
    record = read(marc("245 00 $aT", f"650 #0 {heading}$aBees", note)).record
    assert record.categories == record.headings == (("Bees",) if by_person else ())


def test_other_subject_fields_are_pointed_out(read, marc):
    assert "--subjects 6XX" in read(marc("245 00 $aT", "651 #0 $aOhio")).notices[0]


def test_authority_records_are_not_works(read, marc):
    reading = read(marc("150 ## $aBees", leader="00000nz  a2200000n  4500"))
    assert "--vocabulary" in reading.refusals[0].reason


def test_marc_in_json_that_is_not(read):
    assert "MARC-in-JSON" in read(json.dumps({"leader": "", "fields": [3]})).refusals[0].reason


TEXT = st.text("aé字 $\\{}\n&<", max_size=8) | st.sampled_from(["{dollar}", "{acute}e"])
FIELDS = st.builds(
    Field.of,
    st.sampled_from(["245", "500", "CAT"]),
    st.sampled_from(["  ", "10"]),
    st.lists(st.tuples(st.sampled_from("a0"), TEXT), min_size=1, max_size=3),
) | st.builds(Field, st.just("008"), TEXT.filter(bool))


@given(st.lists(FIELDS, min_size=1, max_size=5))
def test_every_form_keeps_the_fields(fields):
    record = MarcRecord(DEFAULT_LEADER, fields)
    assert maker.from_text(maker.to_text(record)) == record
    as_xml = io.BytesIO(marcxml.START + marcxml.serialise(record) + marcxml.END)
    for other in (pymarc.Record(binary.serialise(record)), *pymarc.parse_xml_to_array(as_xml)):
        assert fields == [
            Field(f.tag, f.data) if f.control_field else Field.of(f.tag, "".join(f.indicators), f.subfields)
            for f in other.fields
        ]


@pytest.mark.parametrize("word", ["wörd ", "字"])
def test_a_field_too_long_for_binary_is_repeated(word):
    record = MarcRecord(DEFAULT_LEADER, [Field.of("520", "3 ", [("a", word * 6000), ("b", "End")])])
    fields = pymarc.Record(binary.serialise(record)).get_fields("520")
    assert len(fields) > 1
    assert "".join(field.value() for field in fields).replace(" ", "") == word.strip() * 6000 + "End"


def test_a_record_too_long_for_binary_is_refused():
    with pytest.raises(InputError, match="marcxml"):
        binary.serialise(MarcRecord(DEFAULT_LEADER, [Field.of("500", "  ", [("a", "x" * 9000)])] * 12))


def test_control_characters_leave_marcxml_well_formed():
    record = MarcRecord(
        DEFAULT_LEADER, [Field("001", "1\x00"), Field.of("245", "\x010", [("a", "A\x0bB\uffff")])]
    )
    (parsed,) = pymarc.parse_xml_to_array(io.BytesIO(marcxml.START + marcxml.serialise(record) + marcxml.END))
    assert (parsed["001"].data, parsed["245"]["a"]) == ("1", "AB")


def test_marcedit_mnemonics(read):
    text = "=LDR  00000nam\\\\2200000\\a\\4500\r\n=245  \\0$aCaf{acute}e {dollar}5 {oslash}l\r\n"
    assert read(text).titles == ["Café $5 øl"]
