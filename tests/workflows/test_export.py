import csv
import gzip
import io
import json
import os
import stat
from dataclasses import replace
from datetime import UTC, datetime

import openpyxl
import pymarc
import pytest
import rispy

from indexer.errors import InputError, NotFoundError
from indexer.formats import ReadOptions, writing
from indexer.formats.options import OUTPUT_FORMATS
from indexer.records import Record
from indexer.vocabulary import Category

WORDS = {
    "Bees": "hive honey pollen swarm nectar drone apiary wax",
    "Stars": "nebula orbit telescope galaxy comet planet quasar eclipse",
    "Bread": "dough yeast flour oven crust rye loaf bakery",
}
CLASSES = {"Bees": "638.1", "Stars": "523.8", "Bread": "641.815"}
NUMBERS = {"Bees": "(DE-588)4000001-1", "Stars": "(DE-588)4000002-2", "Bread": "(DE-588)4000003-3"}
RECORDS = [
    Record(
        "1",
        "=SUM(A1) and other <r>formulas</r>.",
        "-5 degrees; “Größe” 字",
        ("a, b", "@home"),
        ("Smith, J.", "Day; C."),
        1999,
        "de",
        categories=("gnd:4000001-1", "Cookery, French"),
    ),
    Record("+2 b", "'@quoted", language="en", suppressed=True, categories=("4.10", "a | b", "-x", "N/A")),
    Record("3", "Half reviewed", language="en"),
    Record("4", "Reviewed", language="en"),
    Record("5", "Long", "word " * 8000 + "end", language="en", categories=("4.10",)),
]


def training_set(library):
    """What a model would learn from."""
    return {
        record.id: (record.title, record.abstract.split(), record.keywords, record.authors, record.categories)
        for _, record in library._store.records.training()
    }


def reviewed(library):
    library.ingest(RECORDS, vocabulary=[Category("gnd:4000001-1", "Bienen"), Category("4.10", "4.10")])
    library.review("3", accept=["4.10"], done=False)
    library.review("4", accept=["gnd:4000001-1"])
    return library


@pytest.fixture(scope="module")
def library(module_library):
    return reviewed(module_library())


@pytest.mark.parametrize("name", OUTPUT_FORMATS)
def test_a_round_trip_leaves_the_training_set_unchanged(library, new_library, tmp_path, name):
    before = training_set(library)
    assert set(before) == {"1", "+2 b", "4", "5"}
    assert library.export(tmp_path / "out", name).written == 5
    for target in (new_library(), library):
        target.ingest(tmp_path / "out")
        assert training_set(target) == before
        assert [record.id for record in target.records() if record.suppressed] == ["+2 b"]
        assert target.vocabulary()["gnd:4000001-1"].label == "Bienen"


def test_spreadsheet_cells_stay_text(library, tmp_path):
    library.export(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].data_type) == (RECORDS[0].title, "s")
    for name in ("csv", "dspace"):
        library.export(tmp_path / "out", name)
        cells = [cell for row in csv.reader((tmp_path / "out").read_text().splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_an_edited_category_does_not_take_the_old_ones_label(library, new_library, tmp_path):
    path = tmp_path / "out.csv"
    library.export(path)
    path.write_text(path.read_text().replace(",gnd:4000001-1,Bienen", ",Wasps,Bienen"))
    other = new_library()
    other.ingest(path)
    assert other.vocabulary()["Wasps"].label == "Wasps"


def test_since(new_library, cli):
    library = new_library()
    library.ingest(RECORDS)
    since = datetime.now(UTC).isoformat()
    library.review("4", accept=["4.10"])
    lines = cli("export", library.name, "--since", since).stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["4"]
    assert cli("export", library.name, "--since", "01/02/2027").exit_code == 2


def test_the_name_chooses_format_and_packing(library, cli, tmp_path):
    assert cli("export", library.name, "--output", tmp_path / "out.ris.gz").exit_code == 0
    assert len(rispy.loads(gzip.decompress((tmp_path / "out.ris.gz").read_bytes()).decode())) == 5


def test_a_failed_export_leaves_the_old_file(library, new_library, tmp_path, monkeypatch):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    path.chmod(0o640)
    with pytest.raises(NotFoundError):
        new_library().export(path)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(writing, "to_json", lambda record: {"x": 1 / (record.id != "4")})
        library.export(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    library.export(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    with pytest.raises(InputError, match="cannot be written"):
        library.export(tmp_path / "absent" / "out.jsonl")


def test_a_pipe_is_written_to_and_not_replaced(new_library, tmp_path):
    library = new_library()
    library.ingest(RECORDS[2])
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    library.export(tmp_path / "pipe")
    assert json.loads(os.read(reader, 10_000))["id"] == "3"
    os.close(reader)


def test_a_record_too_long_for_marc_is_named(new_library, cli, tmp_path):
    library = new_library()
    library.ingest(RECORDS[2], replace(RECORDS[4], abstract="word " * 25_000))
    result = cli("export", library.name, "--output", tmp_path / "out.mrc")
    assert result.exit_code == 3
    assert 'record "5"' in result.stderr
    assert len(parsed(tmp_path / "out.mrc")) == 1


def test_dspace_gets_its_own_columns_back(new_library, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id,collection,dc.title[en],dc.subject[en],dc.rights\n7,1/2,Bees,Honey||Wrong,Free\n8,1/2,Wax,Wax,\n+,1/2,New,Wax,"
    )
    library = new_library()
    library.ingest(tmp_path / "in.csv")
    library.review("7", accept=["Wax"], reject=["Wrong"])
    library.export(tmp_path / "out.csv", "dspace")
    first, _, new = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert {name: cell for name, cell in first.items() if cell} == {
        "id": "7",
        "collection": "1/2",
        "dc.title[en]": "Bees",
        "dc.subject[en]": "Honey||Wax",
        "dc.rights": "Free",
    }
    assert new["id"] == "+"
    assert library.ingest(tmp_path / "out.csv").added == 0


def parsed(path):
    return list(pymarc.MARCReader(io.BytesIO(path.read_bytes())))


def lines(record):
    return [str(field) for field in record.fields]


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    """150 records with a heading and a class, and then 3 with neither."""
    path = tmp_path_factory.mktemp("catalog") / "catalog.mrc"
    with path.open("wb") as file:
        for number in range(153):
            subject = list(WORDS)[number % 3]
            words = WORDS[subject].split()
            title = " ".join(words[(number // 3 * step + step) % 8] for step in (1, 2, 3, 5)) + f" {number}"
            fields = [("245", "00", ("a", title)), ("500", "  ", ("8", "1\\c"), ("a", "Note"))]
            if number < 150:
                fields.insert(0, ("082", "04", ("a", CLASSES[subject]), ("2", "23")))
                fields.append(
                    ("650", " 7", ("a", subject), ("0", NUMBERS[subject]), ("x", "Part"), ("2", "gnd"))
                )
            record = pymarc.Record()
            record.add_field(pymarc.Field("001", data=str(number)))
            for tag, indicators, *subfields in [
                *fields,
                ("999", "  ", ("a", "Local")),
                ("049", "  ", ("a", "X")),
            ]:
                record.add_field(
                    pymarc.Field(tag, list(indicators), [pymarc.Subfield(*s) for s in subfields])
                )
            file.write(record.as_marc())
    return path


def run(library, path, subjects=""):
    library.ingest(path, language="en", reading=ReadOptions(subjects=subjects))
    library.train()
    library.categorize()
    return library


@pytest.fixture(scope="module")
def headings(module_library, catalog):
    return run(module_library(), catalog)


def test_marc_comes_back_with_the_assigned_headings(headings, catalog, tmp_path):
    headings.export(tmp_path / "out.mrc")
    before, after = parsed(catalog), parsed(tmp_path / "out.mrc")
    assert [record.as_marc() for record in after[:150]] == [record.as_marc() for record in before[:150]]
    *start, heading, note, local, last = lines(after[150])
    assert [*start, local, last] == lines(before[150])
    assert heading == r"=650  \7$82\p$aBees$0(DE-588)4000001-1$2gnd"
    assert note.startswith(r"=883  0\$82\p$acatalogist$c")
    assert note.endswith(f"$uurn:catalogist:{headings.name}")


@pytest.mark.parametrize("name", OUTPUT_FORMATS)
def test_machine_categories_never_come_back_as_peoples(headings, new_library, tmp_path, name):
    assert [len(record.machine_categories) for record in headings.records()][150:] == [1, 1, 1]
    headings.export(tmp_path / "out", name)
    other = new_library()
    other.ingest(tmp_path / "out")
    assert training_set(other) == training_set(headings)


def test_two_libraries_each_replace_only_their_own_headings(new_library, catalog, tmp_path):
    subjects = run(new_library(), catalog)
    subjects.review("151", accept=["Stars"])
    subjects.review("0", reject=["Bees"])
    subjects.export(tmp_path / "one.mrc")
    run(new_library(), tmp_path / "one.mrc", "082:3").export(tmp_path / "two.mrc")
    subjects.ingest(tmp_path / "two.mrc")
    subjects.categorize()
    subjects.block("Bread")
    subjects.export(tmp_path / "three.mrc")

    def added(record):
        return [
            (f.tag, f.indicator1 if f.tag == "883" else f["a"])
            for f in record.get_fields("082", "650", "883")
        ]

    bees, stars, bread = map(added, parsed(tmp_path / "three.mrc")[150:])
    assert bees == [("082", "638"), ("650", "Bees"), ("883", "0"), ("883", "0")]
    assert stars == [("082", "523"), ("650", "Stars"), ("883", "1"), ("883", "0")]
    assert bread == [("082", "641"), ("883", "0")]
    other = new_library()
    other.ingest(tmp_path / "three.mrc")
    assert training_set(other) == training_set(subjects)
    assert ("151" in training_set(other), "0" in training_set(other)) == (True, False)
