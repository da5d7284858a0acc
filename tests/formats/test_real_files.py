"""The real exports in the shared data, against the table in their README."""

import re
from dataclasses import replace

import pytest

from indexer.formats import read_vocabulary

pytestmark = pytest.mark.shared


def test_each_file_gives_its_count_and_first_title(shared, read_from):
    rows = re.findall(r"^\| `(.+?)` \|(.*)\|$", (shared / "formats/README.md").read_text(), re.MULTILINE)
    assert len(rows) == 29
    for name, cells in rows:
        _, _, count, _, _, title, _ = map(str.strip, cells.split("|"))
        expected = int(count.split()[0])
        if "concepts" in count:
            categories = list(read_vocabulary(shared / "formats" / name, "en"))
            assert len(categories) == expected, name
            assert title == categories[0].label or "archaeology" in {c.label for c in categories}, name
        else:
            reading = read_from(shared / "formats" / name)
            assert (len({record.id for record in reading.records}), reading.refusals) == (expected, []), name
            assert reading.titles[0].rstrip(" ./") == title.rstrip(" ./"), name


@pytest.mark.parametrize("name", ["basic", "diacritics"])
def test_marc8_and_utf8_twins_give_the_same_text(shared, read_from, name):
    old, new = (
        read_from(shared / f"formats/marc/gpo-{name}-{form}.mrc").records for form in ("marc8", "utf8")
    )
    assert [replace(record, marc="") for record in old] == [replace(record, marc="") for record in new]
