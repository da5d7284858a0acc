"""Encodings, gzip, standard input, folders and limits: what all formats share."""

import gzip
import io
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.formats import ReadOptions, limits, read_records, read_stoplist
from indexer.formats.sources import pieces


@pytest.mark.parametrize(
    ("title", "encoding", "said"),
    [
        ("Größe und Maß", "cp1252", "1252"),
        ("L'économie à Genève", "cp1252", "1252"),
        ("It’s “fine” – really", "cp1252", "1252"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy", "cp1250", "1250"),
        ("История России", "cp1251", "1251"),
        ("Größe und Maß", "utf-16", "16"),
        ("Plain", "utf-16-le", "16"),
        ("Größe und Maß", "utf-8-sig", ""),
    ],
)
def test_text_is_decoded_and_its_encoding_said(read, title, encoding, said):
    reading = read(f"id\ttitle\r\n1\t{title}\r\n".encode(encoding))
    assert (reading.record.id, reading.record.title) == ("1", title)
    about = [notice for notice in reading.notices if "--encoding" in notice]
    assert said in about[0] if said else not about


def test_the_first_accent_may_come_late(read):
    rows = "".join(f"{number},An ordinary English title\n" for number in range(8000))
    assert read(f"id,title\n{rows}x,Müllers Bücher\n".encode("cp1252")).titles[-1] == "Müllers Bücher"


def test_encoding_can_be_named(read):
    assert read("title\nΩμέγα".encode("cp737"), encoding="cp737").titles == ["Ωμέγα"]
    with pytest.raises(InputError, match="--encoding"):
        read("title\nx", encoding="klingon")


def test_one_bad_byte_costs_one_record(read):
    reading = read('{"title": "Größe"}\n'.encode() + b'{"title": "\xff"}\n' + '{"title": "Maß"}\n'.encode())
    assert reading.titles == ["Größe", "Maß"]
    assert reading.refusals[0].position == "line 2"


def test_gzip_on_standard_input(read_from, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"Title;Year\nBees;1999\n"))))
    record = read_from("-").record
    assert (record.title, record.year, record.source) == ("Bees", 1999, "standard input")


def test_gzip_that_is_cut_short_gives_what_it_has_and_says_so(read):
    packed = gzip.compress(
        "".join(f'{{"id": {n}, "title": "Title {n * n}"}}\n' for n in range(3000)).encode()
    )
    reading = read(packed[: len(packed) // 2])
    assert len(reading.records) > 1000
    assert "cut short" in reading.refusals[-1].reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (b"%PDF-1.7 x", "PDF"),
        ("id,title\n", "no records"),
        ("[]", "no records"),
        (bytes(range(256)), "--input-format|--encoding|--map"),
        ("<html><p>Log in</p></html>", "no records"),
    ],
)
def test_a_file_without_records_is_one_error(read, content, cause):
    with pytest.raises(InputError, match=f"records: .*({cause})"):
        read(content)


def test_a_missing_file_fails_before_any_is_read(save):
    with pytest.raises(InputError, match=r"nowhere\.csv: there is no such file"):
        read_records([save("title\nBees"), "nowhere.csv"])


def test_source_goes_before_ids_once(read):
    reading = read('{"id": "1", "title": "A"}\n{"id": "east:2", "title": "B"}', source="east")
    assert [record.id for record in reading.records] == ["east:1", "east:2"]


@pytest.mark.parametrize(
    "options",
    [{"input_format": "doc"}, {"mapping": {"Name": "title"}}, {"subjects": "650:3"}, {"subjects": "$"}],
)
def test_options_are_checked(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_a_whole_text_as_one_record(read):
    record = read("Bees, wasps\nand ants. " * 50, "paper.txt", input_format="text").record
    assert (record.id, len(record.abstract.split())) == ("paper", 200)


def test_a_text_file_is_one_record_to_suggest_for_but_a_table_stays_a_table(read):
    prose = "Bees, wasps\nand ants, too. " * 50
    assert read(prose, "paper.txt", categories=False).record.id == "paper"
    assert read("id\ttitle\n1\tBees\n2\tAnts\n", "table.txt", categories=False).titles == ["Bees", "Ants"]
    with pytest.raises(InputError, match="`text` makes the whole file one record"):
        read(prose, "paper.txt")


def test_a_folder_of_exports_and_annif_documents(tmp_path, read_from):
    files = {
        "a.txt": "Bees and their hives. " * 20,
        "a.tsv": "<http://example.org/bee>\tbees\n",
        "b.txt": "Wasps",
        "b.key": "wasps\nstinging insects\n",
        "c.json": '{"text": "Ants", "metadata": {}, "subjects": [{"uri": "http://example.org/ant"}]}',
        "more/pubmed.txt": "PMID- 7\nTI  - Moths\n",
        "more/broken.csv": "no,header\n1,2\n",
        "README.md": "About",
        ".hidden.csv": "title\nHidden",
    }
    (tmp_path / "more").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    reading = read_from(tmp_path)
    first, second, third, fourth = reading.records
    assert (first.id, first.title, first.labels) == ("a", "", {"http://example.org/bee": "bees"})
    assert (second.title, second.categories) == ("Wasps", ("wasps", "stinging insects"))
    assert (third.categories, fourth.id) == (("http://example.org/ant",), "7")
    assert [refusal.source for refusal in reading.refusals] == [str(tmp_path / "more/broken.csv")]
    assert any("README.md" in notice for notice in reading.notices)


@given(st.text("ab\n", max_size=30), st.integers(1, 5))
def test_pieces_do_not_depend_on_the_blocks(text, size):
    blocks = (text[at : at + size] for at in range(0, len(text), size))
    assert list(pieces(blocks, "\n")) == text.splitlines()


FRAMES = {
    "jsonl": ("", '{{"title": "{}"}}\n', ""),
    "json": ("[", '{{"title": "{}"}},', '{"title": "Z"}]'),
    "csv": ("id,title\n", ",{}\n", ""),
    "annif": ("", "{}\t<http://example.org/1>\n", ""),
    "ris": ("", "TY  - JOUR\nTI  - {}\nER  - \n", ""),
    "bibtex": ("", "@misc{{,\n title = {{{}}}\n}}\n", ""),
    "mrk": ("", "=LDR  00000nam a2200000 a 4500\n=245  00$a{}\n\n", ""),
    "marc": ("", "00000nam a2200037 a 4500245000000000\x1e00\x1fa{}\x1e\x1d", ""),
    "oai-dc": ("<all>", "<dc><title>{}</title></dc>", "</all>"),
}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", 100_000)
    monkeypatch.setattr(limits, "SKIP_SIZE", 1_000_000)


@pytest.mark.parametrize("name", FRAMES)
def test_a_record_past_the_limit_is_skipped(read, small_limits, name):
    start, record, end = FRAMES[name]
    reading = read(start + "".join(map(record.format, ["Before", "long " * 80_000, "After"])) + end)
    assert reading.titles[:2] == ["Before", "After"]
    assert [refusal.reason for refusal in reading.refusals] == [limits.TOO_LONG]


@pytest.mark.parametrize("name", FRAMES)
def test_an_endless_line_is_given_up_in_bounded_memory(save, small_limits, name):
    start, record, _ = FRAMES[name]
    path = save(
        gzip.compress((start + record.format("\0").partition("\0")[0]).encode() + b"a" * 30_000_000, 1)
    )
    with pytest.raises(InputError, match="goes on for more than"):
        list(read_records(path, ReadOptions(input_format=name)))
    tracemalloc.start()
    with pytest.raises(InputError):
        list(read_records(path, ReadOptions(input_format=name)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize(
    "content",
    [
        '{"title": "A", "x": ' + "[" * 100 + "]" * 100 + '}\n{"title": "After"}',
        '{"title": "A", "x": ' + "[" * 100_000 + "]" * 100_000 + '}\n{"title": "After"}',
        "<a><dc><title>" + "<i>" * 5000 + "</i>" * 5000 + "</title></dc><dc><title>After</title></dc></a>",
        "@misc{a, title = " + "{" * 5000 + "x" + "}" * 5000 + "}\n@misc{b, title = {After}}",
    ],
    ids=["json", "deep json", "xml", "bibtex"],
)
def test_nesting_past_the_limit_is_refused(read, content):
    reading = read(content, "deep.jsonl" if content.startswith("{") else "deep")
    assert reading.titles == ["After"]
    assert "nested" in reading.refusals[0].reason


@given(st.sampled_from(list(FRAMES)), st.data())
def test_damage_anywhere_gives_records_refusals_or_one_error(read, name, data):
    start, record, end = FRAMES[name]
    content = (start + "".join(map(record.format, ["Größe", "Two", "Three"])) + end).encode()
    at = data.draw(st.integers(0, len(content)))
    junk = data.draw(st.binary(max_size=3) | st.sampled_from([b'"', b"<", b"{", b"}", b"\n", b"\\", b"&"]))
    try:
        reading = read(content[:at] + junk + content[at + data.draw(st.integers(0, 9)) :])
    except InputError as error:
        assert "records: " in str(error)
    else:
        assert reading.entries


@pytest.mark.parametrize(
    "content",
    [
        "the\nÜber\nisn't\nthe\n",
        "# Solr's\r\nthe\r\nüber # often\r\n\r\nisn't".encode("utf-8-sig"),
        "the | article\nu\u0308ber\nisn't".encode("utf-16"),
        '["the", "über", "isn\'t"]',
        "the, über, isn't".encode("cp1252"),
    ],
)
def test_stoplists_as_people_save_them(save, content):
    assert read_stoplist(save(content)) == ["the", "über", "isn't"]


def test_an_empty_stoplist_is_an_error(save):
    with pytest.raises(InputError, match="no words"):
        read_stoplist(save("# nothing\n"))
