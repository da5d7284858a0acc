import json

import pytest

from indexer import Library, sample
from indexer.errors import InputError
from indexer.progress import Reporter
from indexer.records import Record
from indexer.workflows import categorize as workflow
from tests.nodes import spawn
from tests.shelves import SAMPLE, machine, stored

UNCATEGORIZED = [record for record in SAMPLE if not record.get("categories")]


@pytest.fixture(scope="module")
def trained(module_library):
    library = module_library()
    library.ingest(sample.RECORDS, vocabulary=sample.VOCABULARY)
    library.train()
    return library


@pytest.fixture
def library(trained):
    """With every uncategorized record new to the model."""
    trained.remove(*(record["id"] for record in UNCATEGORIZED))
    trained.ingest(UNCATEGORIZED)
    return trained


def assert_as_suggested(library, method="fusion"):
    records = stored(library)
    for result in library.suggest([records[record["id"]] for record in UNCATEGORIZED], method=method):
        assert machine(records[result.id]) == [s.id for s in result.suggestions if s.assigned]
        assert records[result.id].needs_review == result.needs_review


def test_it_writes_what_suggest_assigns_and_leaves_peoples_records_alone(library):
    before = {key: record for key, record in stored(library).items() if record.categories}
    assert workflow.pending_count(library._store) == len(UNCATEGORIZED)
    report = library.categorize()
    after = stored(library)
    assert report.records == len(UNCATEGORIZED)
    assert report.categories == sum(len(record.machine_categories) for record in after.values()) > 0
    assert before.items() <= after.items()
    assert workflow.pending_count(library._store) == 0
    assert_as_suggested(library)


def test_only_what_is_new_or_changed_is_done_again(library):
    library.categorize()
    assert library.categorize().records == 0
    library.ingest(UNCATEGORIZED[1:], {**UNCATEGORIZED[0], "abstract": "Now about something else."})
    assert library.categorize().records == 1
    assert library.categorize("itemsets").records == len(UNCATEGORIZED)
    assert_as_suggested(library, "itemsets")


def test_it_goes_on_where_it_was_interrupted(library, monkeypatch):
    real_write = workflow._Run._write

    def write_once(run, batch):
        real_write(run, batch)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(workflow, "_WRITE_BATCH", 30)
        patch.setattr(workflow._Run, "_write", write_once)
        library.categorize()
    assert library.categorize().records == len(UNCATEGORIZED) - 30
    assert_as_suggested(library)


def test_slices_share_the_work(library):
    done = [library.categorize(slice=(part, 3)).records for part in (2, 1, 3)]
    assert sum(done) == len(UNCATEGORIZED)
    assert min(done) > 0
    assert_as_suggested(library)
    with pytest.raises(InputError, match="no slice 0/3"):
        library.categorize(slice=(0, 3))


def test_what_happens_during_a_run_wins(library, monkeypatch):
    real_write = workflow._Run._write
    first, second = UNCATEGORIZED[:2]

    def overtaken(run, batch):
        library.ingest({**first, "categories": ["law"]}, {**second, "abstract": "Rewritten."})
        library.block("music")
        real_write(run, batch)

    with monkeypatch.context() as patch:
        patch.setattr(workflow._Run, "_write", overtaken)
        library.categorize()
    records = stored(library)
    library.unblock("music")
    assert (records[first["id"]].categories, machine(records[first["id"]])) == (("law",), [])
    assert (records[second["id"]].abstract, machine(records[second["id"]])) == ("Rewritten.", [])
    assert not any("music" in machine(record) for record in records.values())
    assert any("music" in machine(record) for record in stored(library).values())


def test_a_review_informs_expnet_at_once(trained):
    text = "Telescope comet sourdough violin courtroom"

    def best_neighbours():
        (result,) = trained.suggest([Record("asked", text)], method="expnet", explain=True)
        return {similar.id for s in result.suggestions for similar in s.reasons.similar_records}

    trained.ingest(Record("odd", text))
    assert "odd" not in best_neighbours()
    trained.review("odd", accept="gardening")
    assert "odd" in best_neighbours()
    trained.review("odd", undo=True)
    assert "odd" not in best_neighbours()
    trained.learn([Record("odd", text, categories=("gardening",))])
    assert "odd" in best_neighbours()
    trained.remove("odd")
    assert "odd" not in best_neighbours()


def test_watch_outlasts_an_index_that_cannot_be_written(library, engine):
    settings = f"/{library._store.records.index}/_settings"
    warnings = []

    class Administrator(Reporter):
        def warning(self, message):
            warnings.append(message)
            engine.request("PUT", settings, {"index.blocks.write": None})

    engine.request("PUT", settings, {"index.blocks.write": True})
    watcher = Library(library.name, reporter=Administrator(), connection=library.connection)
    assert next(watcher.watch(interval=0.01)).records == len(UNCATEGORIZED)
    assert len(warnings) == 1


def test_the_watch_command_prints_each_round_and_ends_cleanly(library):
    with spawn("watch", library.name, "--format", "jsonl", "--interval", "0.1") as process:
        try:
            assert json.loads(process.stdout.readline())["records"] == len(UNCATEGORIZED)
            library.ingest({**UNCATEGORIZED[0], "abstract": "Now about something else."})
            assert json.loads(process.stdout.readline())["records"] == 1
        finally:
            process.terminate()
    assert process.returncode == 0
