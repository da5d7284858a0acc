"""Small collections, and ways to put a library into a state that a test needs."""

import json
from dataclasses import replace

from indexer import sample
from indexer.progress import Reporter
from indexer.records import MachineCategory
from indexer.vocabulary import Category

BOOKS = [
    {"id": "1", "title": "Comets and the outer planets", "language": "en", "categories": ["sky"]},
    {"id": "2", "title": "Baking sourdough bread at home", "language": "en", "categories": ["food"]},
    {"id": "3", "title": "Volcanoes of Iceland", "language": "en", "categories": ["rock", "sky"]},
    {"id": "4", "title": "Telescopes for beginners", "language": "en"},
    {"id": "5", "title": "Soups through the winter", "language": "en"},
]
SUBJECTS = [Category("sky", "Astronomy"), Category("food", "Cooking"), Category("rock", "Geology")]
SAMPLE = [json.loads(line) for line in sample.RECORDS.read_text(encoding="utf-8").splitlines()]


class Listener(Reporter):
    """Keeps the warnings."""

    def __init__(self):
        self.warnings = []

    def warning(self, message):
        self.warnings.append(message)


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def stored(library):
    """Every record, by id."""
    return {record.id: record for record in library._store.records.scan(marc=True)}


def training(library):
    """The categories of every record that a model would learn from, by id."""
    return {record.id: set(record.categories) for _, record in library._store.records.training()}


def machine(record):
    return [category.id for category in record.machine_categories]


def propose(library, record_id, *categories, doubtful=False, value=0.0):
    """Store a proposal as `categorize` does, for tests of what happens to one afterwards."""
    proposed = tuple(MachineCategory(category, category, 0.9) for category in categories)

    def change(entry):
        seen = replace(
            entry.annotation, seen_by="test", proposed=proposed, doubtful=doubtful, review_value=value
        )
        return replace(entry, annotation=seen)

    records = library._store.records
    records.revise(records.fetch([record_id]), change)
    records.refresh()
