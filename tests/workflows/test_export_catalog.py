"""A real catalog, with the subjects taken off every fifth record, through `run` and `export`."""

import gzip
import shutil
import subprocess

import pymarc
import pytest

pytestmark = [pytest.mark.shared, pytest.mark.slow]


def topics(record):
    """Each topical heading's thesaurus and main term."""
    return {(field.indicator2, field.get("2"), field["a"].rstrip(". ")) for field in record.get_fields("650")}


def test_headings_come_back_in_marc(shared, new_library, cli, tmp_path):
    records = list(
        pymarc.MARCReader(gzip.decompress((shared / "formats/marc/gpo-catalog.mrc.gz").read_bytes()))
    )
    removed = [topics(record) for record in records[4::5]]
    for record in records[4::5]:
        record.remove_fields(*map(str, range(600, 700)))
    (tmp_path / "in.mrc").write_bytes(b"".join(record.as_marc() for record in records))

    name, out = new_library().name, tmp_path / "out.mrc"
    assert cli("run", name, tmp_path / "in.mrc").exit_code == 0
    assert cli("export", name, "--format", "marc", "--output", out).exit_code == 0

    exported = list(pymarc.MARCReader(out.read_bytes()))
    for before, after in zip(records, exported, strict=True):
        kept = [field for field in after.fields if not field.get("8", "").endswith("\\p")]
        assert list(map(str, kept)) == list(map(str, before.fields))
    assigned = [topics(record) for record in exported[4::5]]
    right = sum(len(given & true) for given, true in zip(assigned, removed, strict=True))
    total, wanted = sum(map(len, assigned)), sum(map(len, removed))
    print(f"{right} of {total} assigned headings are among the {wanted} removed from {len(removed)} records")
    assert total > 500
    assert right / total > 0.65
    if yaz := shutil.which("yaz-marcdump"):
        checked = subprocess.run([yaz, "-n", out], capture_output=True, check=True)
        assert checked.stdout + checked.stderr == b""
