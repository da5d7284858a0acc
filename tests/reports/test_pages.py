"""The HTML reports."""

import base64

import pytest
from lxml import etree, html

from indexer import sample
from indexer.errors import InputError
from indexer.vocabulary import Category
from tests.invented import TOPICS, invented_records

MARKUP = "<script>alert(1)</script> $x^{$ & Co"
DETAILS = ["Precision against recall", "Calibration"]


@pytest.fixture(scope="module")
def library(module_library):
    library = module_library()
    library.ingest(
        invented_records(100, noise=0.2), vocabulary=[Category(t, f"{t} {MARKUP}") for t in TOPICS]
    )
    library.train()
    return library


@pytest.mark.parametrize(
    ("command", "options", "pictures", "worst"),
    [
        (["evaluate"], [], [], 1),
        (
            ["stoplist", "sweep"],
            ["--cuts", "0.1,chance", "--method", "llsf", "--method", "wbm"],
            ["Precision against cut", "Cut ratios", "Savings in time", "Savings in memory"],
            2,
        ),
        (["itemsets", "sweep"], [], ["The settings compared"], 2),
    ],
)
def test_a_page_holds_its_pictures_and_keeps_labels_as_text(
    cli, library, tmp_path, command, options, pictures, worst
):
    result = cli(*command, library.name, *options, "--report", tmp_path / "report.html")
    assert result.exit_code == 0, result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["report.html"]
    page = html.parse(tmp_path / "report.html")
    assert page.xpath("//section[img]/h2/text()") == pictures + DETAILS
    assert not page.xpath("//script | //link | //*[@href]")
    for source in page.xpath("//@src"):
        picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert etree.fromstring(picture).tag.endswith("svg")
    tables = page.xpath("//section[starts-with(h2, 'The categories that do worst')]//tbody")
    assert len(tables) == worst
    for table in tables:
        assert MARKUP in table.xpath("tr/th/text()")[0]
        f1 = [float(each) for each in table.xpath("tr/td[last()]/text()")]
        assert f1 == sorted(f1)


def test_equal_results_give_equal_pages(library, tmp_path):
    for name in ("a.html", "b.html"):
        library.evaluate(report=tmp_path / name)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_a_page_on_records_with_no_suggestions(library, tmp_path):
    found = library.evaluate(
        [{"title": "zzyzx", "categories": ["stars"]}], method="itemsets", report=tmp_path / "r"
    )
    assert found.measures["rho"] == 1
    assert "on 1 records" in (tmp_path / "r").read_text()


def test_a_file_of_records_is_never_replaced_by_a_report(cli, library, tmp_path):
    (tmp_path / "test.jsonl").write_bytes(sample.RECORDS.read_bytes())
    result = cli("evaluate", library.name, "--report", tmp_path / "test.jsonl")
    assert result.exit_code == 1
    assert (tmp_path / "test.jsonl").read_bytes() == sample.RECORDS.read_bytes()


def test_a_wrong_path_is_refused_before_the_work_and_a_failure_leaves_no_file(library, tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        library.sweep_stoplists(tmp_path / "absent.jsonl", report=tmp_path / "absent" / "report.html")
    with pytest.raises(InputError, match=r"absent\.jsonl"):
        library.sweep_stoplists(tmp_path / "absent.jsonl", report=tmp_path / "report.html")
    assert not list(tmp_path.iterdir())
