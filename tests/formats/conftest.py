from dataclasses import dataclass, field

import pymarc
import pytest

from indexer.formats import ReadOptions, read_records
from indexer.progress import Reporter
from indexer.records import Deletion, Record, Refusal


@dataclass
class Reading(Reporter):
    """What was read, and what the reader said meanwhile."""

    entries: list = field(default_factory=list)
    notices: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    def notice(self, message):
        self.notices.append(message)

    def warning(self, message):
        self.warnings.append(message)

    @property
    def records(self):
        return [entry for entry in self.entries if isinstance(entry, Record)]

    @property
    def refusals(self):
        return [entry for entry in self.entries if isinstance(entry, Refusal)]

    @property
    def deleted(self):
        return [entry.id for entry in self.entries if isinstance(entry, Deletion)]

    @property
    def titles(self):
        return [record.title for record in self.records]

    @property
    def record(self):
        (only,) = self.entries
        assert isinstance(only, Record), only
        return only


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")

    def write(content, name="records"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read_from():
    def read(path, harvests=None, **options):
        reading = Reading()
        reading.entries.extend(read_records(path, ReadOptions(**options), reading, harvests))
        return reading

    return read


@pytest.fixture(scope="session")
def read(save, read_from):
    """Read content from a file. By default its name says nothing of its format."""
    return lambda content, name="records", **options: read_from(save(content, name), **options)


@pytest.fixture(scope="session")
def marc():
    """A record that pymarc writes, from lines such as `650 #0 $aBees` and `001 17`."""

    def build(*lines, leader="00000nam a2200000 a 4500", xml=False):
        record = pymarc.Record(leader=leader)
        for line in lines:
            if line < "010":
                record.add_field(pymarc.Field(line[:3], data=line[4:]))
            else:
                subfields = [pymarc.Subfield(part[0], part[1:]) for part in line.split("$")[1:]]
                indicators = pymarc.Indicators(*line[4:6].replace("#", " "))
                record.add_field(pymarc.Field(line[:3], indicators, subfields))
        return pymarc.record_to_xml(record).decode() if xml else record.as_marc()

    return build
