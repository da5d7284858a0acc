import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.formats.cells import guard, join_cell, split_cell, unguard
from indexer.formats.delimited import rows
from indexer.records import Record

BEES = Record(
    "007", "Bees, wasps", authors=("Smith, J.", "Lee, A."), year=1999, categories=("Insects", "Honey")
)


@pytest.mark.parametrize(
    "content",
    [
        'id,title,authors,year,categories\n007,"Bees, wasps","Smith, J.; Lee, A.",1999,Insects|Honey\n',
        'sep=;\r\nID;TITLE;Author(s);Jahr;Subjects\r\n'
        '007;Bees, wasps;"Smith, J., Lee, A.";1999;"Insects; Honey"\r\n',
        "Record ID\tTitel\tAuthor 1\tAuthor 2\tYear\tSubject\tSubject\r"
        "007\tBees, wasps\tSmith, J.\tLee, A.\t1999\tInsects\tHoney",
        'New books,,,,\n,,,,\nid, Title , authors, year, category\n\n'
        '="007", "Bees, wasps", "Smith, J. and Lee, A.", 1999.0, "Insects\nHoney"\n,,,,\n',
        "id|title|authors|year|categories\n007|Bees, wasps|Smith, J.;Lee, A.|1999|['Insects', 'Honey']\n\x1a",
        '001,245 $a,100 $a,700 $a,260 $c,650 $a\n007,"Bees, wasps","Smith, J.","Lee, A.",1999,Insects;Honey',
    ],
)  # fmt: skip
def test_tables_as_people_save_them(read, content):
    assert read(content).record == BEES


def test_it_says_which_column_it_took(read):
    reading = read("Key,Document Title,Abstract Note,Description,Notes\nK,Bees,Hives,Torn cover,Ask Bo")
    assert 'id from "Key", title from "Document Title", abstract from "Abstract Note"' in reading.notices[0]
    assert reading.record.extra == {"Description": "Torn cover", "Notes": "Ask Bo"}


def test_map_covers_other_names(read):
    content = "Nr,Werk,Fach A,Fach B,Subject\n4,Bees,Zoology,Farming,x"
    with pytest.raises(InputError, match=r'--map title=COLUMN.*"Werk"'):
        read(content)
    record = read(content, mapping={"id": "nr", "title": "Werk", "categories": "Fach A+Fach B"}).record
    assert (record.id, record.title, record.categories) == ("4", "Bees", ("Zoology", "Farming"))
    with pytest.raises(InputError, match='no column "Fahc"'):
        read(content, mapping={"title": "Werk", "categories": "Fahc"})


def test_a_guessed_id_that_repeats_is_not_used(read):
    content = "Identifier,Title\n" + "".join(f"{n % 900},Title {n}\n" for n in range(901))
    reading = read(content)
    assert len({record.id for record in reading.records}) == 901
    assert '"Identifier" is not used as the id' in reading.warnings[0]
    assert read(content, mapping={"id": "Identifier"}).records[-1].id == "0"
    assert read(content.replace("Identifier", "id")).records[-1].id == "0"


def test_numbers_and_padding_as_programs_write_them(read):
    record = read("id,title,language,class\n12.0,Bees\0\0,ＥＮ.,1.0").record
    assert (record.id, record.title, record.language, record.categories) == ("12", "Bees", "en", ("1.0",))


def test_an_id_that_a_spreadsheet_rounded_is_refused(read):
    reading = read("MMS ID,Title\n9.91012E+17,Bees\n12,Wasps")
    assert reading.titles == ["Wasps"]
    assert "rounded" in reading.refusals[0].reason


def test_long_and_short_rows_are_read(read):
    reading = read("id,title,year\n1,Bees,1999,more\n2,Wasps\nid,title,year\n3,Ants,2001,,")
    assert reading.titles == ["Bees", "Wasps", "Ants"]
    assert reading.records[0].extra == {"column 4": "more"}
    assert "line 2 has more cells" in reading.warnings[0]


def test_stray_quotation_marks(read):
    reading = read(
        'id,title,year\n1,"Hamlet" revisited,1999\n2,"Never closed,2000\n3,Fine,2001\n4,"A, B",2002'
    )
    assert reading.titles == ['"Hamlet" revisited', "Fine", "A, B"]
    assert reading.refusals[0].position == "line 3"
    assert read('id\ttitle\n1\t"Open\n2\tA 12" disc\n3\tLast').titles == ['"Open', 'A 12" disc', "Last"]


@given(
    st.lists(st.lists(st.text('a ,;"\t\n', max_size=5), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
)
def test_sound_tables_are_read_as_the_csv_module_reads_them(table, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([["a", "b", "c"], *table])
    expected = [cells for row in table if any(cells := [cell.strip() for cell in row])]
    assert [cells for _, cells in rows(iter(text.getvalue().split("\n")), delimiter)][1:] == expected


@pytest.mark.parametrize(
    ("field", "cell", "values"),
    [
        ("authors", "Smith, J.", ["Smith, J."]),
        ("authors", "García Márquez, Gabriel José", ["García Márquez, Gabriel José"]),
        ("authors", "King, Martin Luther, Jr., 1929-1968", ["King, Martin Luther, Jr., 1929-1968"]),
        ("authors", "Smith J., Lee A.B.", ["Smith J.", "Lee A.B."]),
        ("authors", "Smith JA, Lee B", ["Smith JA", "Lee B"]),
        ("authors", "Ann Lee, Bo Chen and Cy Day", ["Ann Lee", "Bo Chen", "Cy Day"]),
        ("authors", "Food and Drug Administration", ["Food and Drug Administration"]),
        ("keywords", "1,3-butadiene, acid (weak, organic)", ["1,3-butadiene", "acid (weak, organic)"]),
        ("categories", "Cookery, French", ["Cookery, French"]),
        ("categories", "4.12, 4.20", ["4.12", "4.20"]),
        ("categories", "<http://a.org/1> http://a.org/2", ["<http://a.org/1>", "http://a.org/2"]),
        ("categories", "a; b||c", ["a; b", "c"]),
        ("categories", "N/A", []),
        ("categories", "NA", ["NA"]),
    ],
)
def test_cells_with_several_values(field, cell, values):
    assert split_cell(cell, field) == values


def test_commas_between_categories_are_settled_by_the_column(read):
    lists = read('title,subjects\nA,"Art, History"\nB,History\nC,"History, Art"')
    assert lists.records[0].categories == ("Art", "History")
    inverted = 'title,subjects\nA,"Cookery, French"\nB,"Art, French"'
    assert read(inverted).records[0].categories == ("Cookery, French",)
    assert "--separator" in read(inverted).warnings[0]
    assert read(inverted, separator=",").records[0].categories == ("Cookery", "French")


@given(
    st.lists(st.text("aJ1 .,;|'\"[]\\-=é😀", min_size=1).map(str.strip).filter(bool), max_size=4),
    st.sampled_from(["authors", "keywords", "categories"]),
)
def test_a_joined_cell_splits_into_the_same_values(values, field):
    assert split_cell(join_cell(values, field), field) == values


@given(st.text("'=+-@a\"\t"))
def test_a_guarded_cell_is_no_formula_and_reads_back(text):
    assert not guard(text).startswith(tuple("=+-@\t"))
    assert unguard(guard(text)) == text


def test_keywords_become_categories_on_request(read):
    content = "Title,Author Keywords\nBees,hives; honey"
    assert "--subjects keywords" in read(content).notices[-1]
    assert not any("--subjects" in notice for notice in read(content, categories=False).notices)
    record = read(content, subjects="keywords").record
    assert (record.categories, record.keywords) == (("hives", "honey"), ())


def test_dspace_columns(read):
    header = "id,dc.title[en],dc.title[fr],dc.subject[en],dc.subject.lcsh,local.subject.machine[en]"
    first, second = read(f"{header}\n5,Bees,,a; b||Honey::sh1::600,Hives,Wasps\n+,,Guêpes,,,").records
    assert (first.categories, first.labels) == (("a; b", "sh1", "Hives"), {"sh1": "Honey"})
    assert "Wasps" not in str(first)
    assert second.title == "Guêpes"
    assert second.id != "+"


def test_annif_tables(read):
    first, second = read('"Bees" in hives\t<http://a.org/1> http://a.org/2\nWasps\t\n').records
    assert (first.title, first.categories) == ('"Bees" in hives', ("http://a.org/1", "http://a.org/2"))
    assert (second.title, second.categories) == ("Wasps", ())
    assert read('"Bees, wasps";"<http://a.org/1> <http://a.org/2>"').record.categories == first.categories
    record = read("document_id,text,subject_uris\nd,Bees,<http://a.org/1> <http://a.org/2>").record
    assert (record.id, record.title, record.categories) == ("d", "Bees", first.categories)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_workbook_s_cells_keep_their_meaning(read):
    table = [["Acquisitions"], [], [None, "ID", "Title", "Date", "Class", "ISBN"]]
    table.append([None, 12.0, 1984, datetime.datetime(1949, 6, 8), 823.912, 9780451524935])
    record = read(workbook(About=[["Made in May"]], Books=table)).record
    assert (record.id, record.title, record.year, record.isbn) == ("12", "1984", 1949, "9780451524935")
    assert (record.categories, record.position) == (("823.912",), 'sheet "Books", row 4')


def test_a_workbook_as_excel_saves_it(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Title", "Class"])
        sheet.write_rich_string(1, 0, "On ", book.add_format({"italic": True}), "Apis", " größe")
        sheet.write_number(1, 1, 4.1, book.add_format({"num_format": "000.00"}))
    record = read(file.getvalue()).record
    assert (record.title, record.categories) == ("On Apis größe", ("004.10",))
    entity = b'<!DOCTYPE a [<!ENTITY e "grown">]><sst'
    with pytest.raises(InputError, match="workbook"):
        read(repacked(file.getvalue(), "sharedStrings.xml", lambda xml: xml.replace(b"<sst", entity)))


def test_a_second_sheet_of_records_is_mentioned(read):
    content = workbook(Old=[["Title"], ["Bees"]], New=[["Title"], ["Wasps"]])
    assert read(content).titles == ["Bees"]
    assert "--sheet" in read(content).warnings[0]
    assert read(content, sheet="new").titles == ["Wasps"]
    with pytest.raises(InputError, match="Old, New"):
        read(content, sheet="Newer")


def repacked(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part.endswith(name) else old.read(part))
    return file.getvalue()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: b'<!DOCTYPE a [<!ENTITY e "grown">]>' + xml.replace(b"Bees", b"&e;"), "workbook"),
        (lambda xml: xml + b" " * 20_000_000, "past the limit"),
        (lambda xml: xml[:-40], "workbook"),
    ],
)
def test_workbooks_that_are_refused(read, change, cause):
    with pytest.raises(InputError, match=cause):
        read(repacked(workbook(Books=[["Title"], ["Bees"]]), "sheet1.xml", change))


def test_an_open_document_spreadsheet(read):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cell = (
        '<table:table-row><table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    )
    table = "".join(cell.format(text) + "</table:table-row>" for text in ("Title", "Bees"))
    names = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(file.getvalue()).titles == ["Bees"]


@pytest.mark.parametrize(
    "corpus",
    [
        "Bees\t<http://a.org/1>\n",
        "text,subject_uris\nBees,<http://a.org/1>\n",
        '{"text": "Bees", "subjects": [{"uri": "http://a.org/1"}]}\n',
    ],
)
def test_a_training_corpus_is_public_only_on_request(read, corpus):
    hidden, shown = read(corpus).record, read(corpus, mapping={"suppressed": ""}).record
    assert (hidden.suppressed, shown.suppressed) == (True, False)
    assert hidden.id == shown.id


def test_a_titled_record_or_a_text_without_subjects_is_no_training_corpus(read):
    records = read("title,text,subject_uris\nHives,Bees,<http://a.org/1>\n,Wasps,\n").records
    assert [record.suppressed for record in records] == [False, False]
