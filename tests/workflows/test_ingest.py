import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from indexer.errors import ConflictError, InputError, NotFoundError
from indexer.formats import ReadOptions
from indexer.records import Deletion, Record
from tests.shelves import BOOKS, SUBJECTS, Listener, machine, propose, stored, training, write_jsonl

OTHER_BOOKS = [
    {"id": "1", "title": "Medieval trade routes"},
    {"id": "2", "title": "String quartets analysed"},
    {"id": "9", "title": "Roman law"},
]


@pytest.fixture
def listener():
    return Listener()


@pytest.fixture
def library(new_library, listener):
    library = new_library(reporter=listener)
    assert library.ingest(BOOKS).added == 5
    return library


def counts(report):
    return report.added, report.changed, report.unchanged, report.removed


def test_loading_twice_writes_nothing(new_library, tmp_path):
    extra = {"z": {}, "x.y": [[], None, 1.5, 10**30], "": "x"}
    records = [*BOOKS, {"title": "Ein Buch ohne Nummer"}, {"id": "../a b?", "title": "Odd", **extra}]
    file = write_jsonl(tmp_path / "books.jsonl", records)
    library = new_library()
    assert counts(library.ingest(file)) == (7, 0, 0, 0)
    before = library._store.records.mark(), library._store.state()
    assert counts(library.ingest(file)) == (0, 0, 7, 0)
    assert (library._store.records.mark(), library._store.state()) == before
    assert list(stored(library)["../a b?"].extra.items()) == list(extra.items())


def test_a_refused_record_is_named_and_the_rest_go_in(new_library, listener, tmp_path):
    bad = [{"id": "no text"}, {"id": "x" * 600, "title": "Long id"}]
    library = new_library(reporter=listener)
    report = library.ingest(write_jsonl(tmp_path / "books.jsonl", [BOOKS[0], *bad, BOOKS[1]]))
    assert (report.added, report.refused, set(stored(library))) == (2, 2, {"1", "2"})
    assert [refusal.position for refusal in report.refusals] == ["line 2", "line 3"]
    assert all("books.jsonl" in warning for warning in listener.warnings)


def test_a_load_that_fails_creates_no_library(new_library, tmp_path):
    library = new_library()
    good, empty = write_jsonl(tmp_path / "good.jsonl", BOOKS), write_jsonl(tmp_path / "empty.jsonl", [])
    for sources, options in [([good, empty], {}), ([{"id": "1"}], {}), ([good], {"language": "Elvish"})]:
        with pytest.raises(InputError):
            library.ingest(*sources, **options)
    assert not library._store.exists()


def test_a_file_with_no_categories_keeps_them_and_another_says_how_many_go(library):
    report = library.ingest({"id": "3", "title": "Volcanoes of Iceland", "year": 1990})
    assert (report.changed, report.categories_removed, training(library)["3"]) == (1, 0, {"rock", "sky"})
    report = library.ingest({"id": "3", "title": "Volcanoes of Iceland"}, BOOKS[0])
    assert (report.categories_removed, set(training(library))) == (2, {"1", "2"})
    assert [category.id for category in library.vocabulary()] == ["food", "sky"]


def test_machine_categories_in_a_file_are_not_taken(library):
    guess = [{"id": "sky", "label": "sky", "confidence": 0.9}]
    assert library.ingest({**BOOKS[3], "machine_categories": guess, "needs_review": True}).unchanged == 1


def test_machine_categories_go_when_the_text_changes_or_people_categorize(library):
    propose(library, "4", "sky")
    propose(library, "5", "food")
    library.ingest({**BOOKS[3], "url": "https://example.org/4"})
    assert machine(stored(library)["4"]) == ["sky"]
    library.ingest({**BOOKS[3], "title": "Telescopes for experts"}, {**BOOKS[4], "categories": ["rock"]})
    assert [machine(stored(library)[record]) for record in "45"] == [[], []]


def test_another_collection_with_the_same_ids_needs_a_source_or_consent(library):
    before = stored(library)
    with pytest.raises(ConflictError, match="--source"):
        library.ingest(OTHER_BOOKS)
    assert stored(library) == before
    assert library.ingest(OTHER_BOOKS, reading=ReadOptions(source="music")).added == 3
    assert stored(library)["music:2"].title == "String quartets analysed"
    assert counts(library.ingest(OTHER_BOOKS, confirm=True)) == (1, 2, 0, 0)


def test_one_rewritten_record_is_a_correction_with_a_warning(library, listener):
    assert library.ingest(OTHER_BOOKS[0]).changed == 1
    assert 'quite different record with the same id: "1"' in listener.warnings[-1]


def test_two_files_of_one_load_with_the_same_ids_need_consent(new_library, tmp_path):
    files = write_jsonl(tmp_path / "a.jsonl", BOOKS), write_jsonl(tmp_path / "b.jsonl", OTHER_BOOKS)
    with pytest.raises(ConflictError, match=r"a\.jsonl, line 1 and .*b\.jsonl, line 1"):
        new_library().ingest(*files)


def test_an_id_that_comes_twice_is_reported(new_library, listener):
    library = new_library(reporter=listener)
    records = [*BOOKS[:2], {"id": "1", "title": BOOKS[0]["title"], "year": 2001}, OTHER_BOOKS[1]]
    report = library.ingest(records)
    assert (report.added, report.duplicates, report.refused) == (2, 1, 1)
    assert "quite different record, at record 2" in report.refusals[0].reason
    assert '"1"' in listener.warnings[-1]
    first, second = stored(library)["1"], stored(library)["2"]
    assert (first.year, first.categories, second.title) == (2001, ("sky",), BOOKS[1]["title"])
    assert counts(library.ingest(records)) == (0, 0, 2, 0)


def test_deletions_apply_in_the_order_read(library):
    report = library.ingest(Deletion("1"), Deletion("2"), BOOKS[1], BOOKS[2], Deletion("3"), Deletion("none"))
    assert (counts(report), set(stored(library))) == ((0, 0, 1, 2), {"2", "4", "5"})


def test_full_asks_and_removes_only_its_own_sources_records(library):
    music = ReadOptions(source="music")
    library.ingest(OTHER_BOOKS, reading=music)
    questions = []
    with pytest.raises(ConflictError):
        library.ingest(BOOKS[:3], full=True, confirm=questions.append)
    assert "2 of the library's 8 records" in questions[0]
    assert library.ingest(BOOKS[:3], {"id": "4"}, full=True, confirm=True).removed == 0
    assert library.ingest(BOOKS[:3], full=True, confirm=True).removed == 2
    assert library.ingest(OTHER_BOOKS[:1], reading=music, full=True, confirm=True).removed == 2
    assert set(stored(library)) == {"1", "2", "3", "music:1"}


def test_remove_is_all_or_nothing(library):
    with pytest.raises(NotFoundError, match='no record "x"'):
        library.remove("1", "x")
    assert library.remove("1", "2", "1") == 2
    assert set(stored(library)) == {"3", "4", "5"}


def test_a_missing_language_is_detected_or_given(new_library):
    german = "Die Geschichte der Stadt wird in diesem Buch von den Anfängen bis zur Gegenwart erzählt."
    library = new_library()
    library.ingest(
        [Record("1", german), Record("2", "Opus 12"), Record("3", "Tre", language="swe"), Record("4", german)]
    )
    library.ingest(Record("5", "Opus 13"), language="Finnish")
    assert [record.language for _, record in sorted(stored(library).items())] == [
        "de",
        "de",
        "sv",
        "de",
        "fi",
    ]
    assert library._store.state().language == "de"


def test_categories_are_named_by_label_and_unknown_ones_are_counted(new_library, listener):
    library = new_library(reporter=listener)
    records = [{"id": str(n), "title": f"Book {n}", "categories": ["astronomy", "Tea"]} for n in range(3)]
    assert library.ingest(records, vocabulary=SUBJECTS).unknown_categories == {"Tea": 3}
    assert '"Tea" (3)' in listener.warnings[0]
    assert stored(library)["0"].categories == ("sky", "Tea")


def test_a_vocabulary_in_which_nothing_resolves_is_one_error(new_library):
    library = new_library()
    with pytest.raises(InputError, match="None of the records' categories"):
        library.ingest({"title": "Tea", "categories": ["tea"]}, vocabulary=SUBJECTS)
    assert not library._store.exists()


def test_exported_records_come_back_with_the_same_training_set(library, new_library):
    propose(library, "4", "sky", "rock")
    library.review("4", accept="sky", done=False)
    library.review("5", accept="food", reject="rock")
    library.review("3", reject="sky")
    exported, before = list(stored(library).values()), training(library)
    assert before == {"1": {"sky"}, "2": {"food"}, "3": {"rock"}, "5": {"food"}}

    assert counts(library.ingest(exported)) == (0, 0, 5, 0)
    without_provenance = [replace(r, accepted_categories=(), rejected_categories=()) for r in exported]
    assert counts(library.ingest(without_provenance)) == (0, 0, 5, 0)
    assert library.review("5", undo=True).categories == ()

    copy = new_library()
    copy.ingest(exported)
    assert training(copy) == before
    assert stored(copy)["5"].rejected_categories == ("rock",)


def test_shards_and_replicas(new_library, engine):
    library = new_library()
    library.ingest(BOOKS, shards=2, replicas=0)
    library.ingest(BOOKS, replicas=2)
    index = library._store.records.index
    settings = engine.request("GET", f"/{index}/_settings")[index]["settings"]["index"]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("2", "2")
    with pytest.raises(InputError, match="has 2 shards"):
        library.ingest(BOOKS, shards=3)


def test_learn_needs_a_library(new_library, library):
    record = Record("", "Nebulae", categories=("sky",))
    with pytest.raises(NotFoundError):
        new_library().learn([record])
    assert [library.learn([record]).added for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("form", ["jsonl", "csv", "xlsx", "marc", "marcxml", "ris", "dspace"])
def test_a_round_trip_through_a_file_leaves_the_training_set_unchanged(new_library, tmp_path, form):
    library, file = new_library(), tmp_path / "exported"
    library.ingest(BOOKS, {"id": "6", "title": "Granite and basalt", "language": "en"}, vocabulary=SUBJECTS)
    propose(library, "4", "sky", "rock")
    propose(library, "6", "rock")
    library.review("4", accept="sky", done=False)
    library.review("5", accept="food", reject="rock")
    library.review("3", reject="sky")
    before = training(library)
    library.export(file, form)
    report = library.ingest(file)
    assert (report.added, report.categories_removed, training(library)) == (0, 0, before)


def test_a_label_that_a_later_load_brings_reaches_the_stored_categories(library):
    propose(library, "4", "sky")
    library.ingest(Record("1", BOOKS[0]["title"], categories=("sky",), labels={"sky": "Astronomy"}))
    assert stored(library)["4"].machine_categories[0].label == "Astronomy"


OAI_PAGE = """<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">
<responseDate>2020-05-06T07:08:09Z</responseDate><ListRecords><record>{}</record></ListRecords></OAI-PMH>"""
OAI_RECORD = """<header><identifier>oai:test:1</identifier></header><metadata>
<dc xmlns="http://www.openarchives.org/OAI/2.0/oai_dc/"><title xmlns="http://purl.org/dc/elements/1.1/">Tides
</title></dc></metadata>"""
OAI_DELETION = '<header status="deleted"><identifier>oai:test:1</identifier></header>'


def test_a_later_harvest_asks_only_for_what_has_changed(new_library):
    asked_from = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_GET(self):
            query = parse_qs(urlsplit(self.path).query)
            if query["verb"] == ["ListRecords"]:
                asked_from.append(query.get("from"))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(OAI_PAGE.format(OAI_DELETION if "from" in query else OAI_RECORD).encode())

    library = new_library()
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/oai"
        try:
            assert library.ingest(address).added == 1
            assert library.ingest(address).removed == 1
            assert library.ingest(address, full=True).added == 1
            assert library.ingest(address, reading=ReadOptions(source="again")).added == 1
        finally:
            server.shutdown()
    assert asked_from == [None, ["2020-05-06"], None, None]


def test_without_a_vocabulary_a_respelt_category_takes_the_old_ones_place(library):
    assert library.ingest({**BOOKS[1], "categories": ["Food"]}).changed == 1
    assert [category.id for category in library.vocabulary()] == ["Food", "rock", "sky"]
