"""Training on libraries of every size and kind."""

import random
from dataclasses import replace

import pytest

from indexer import Category, Record
from indexer.errors import InputError, NotTrainedError
from indexer.options import METHODS
from tests.invented import TOPICS, invented_records

VOCABULARY = [Category(topic, topic.title(), synonyms=(words[0],)) for topic, words in TOPICS.items()]
GERMAN = {
    "stars": ["Komet", "Sternbild", "Umlaufbahn", "Fernrohr", "Finsternis", "Weltall"],
    "soups": ["Brühe", "Linsen", "Kelle", "Zwiebeln", "Graupen", "Eintopf"],
}


def best(library, record, **options):
    (result,) = library.suggest(record if isinstance(record, Record) else Record("q", record), **options)
    return result.suggestions[0]


@pytest.fixture
def trained(new_library):
    def train(records, vocabulary=None, **options):
        library = new_library()
        library.ingest(records, vocabulary=vocabulary)
        library.train(**options)
        return library

    return train


def test_too_few_records_and_no_model_each_get_the_remedy(cli, new_library):
    library = new_library()
    library.ingest(invented_records(19))
    with pytest.raises(NotTrainedError, match=r"too few categorized records: 19.*load a vocabulary"):
        library.train()
    for arguments in (["suggest", library.name, "--text", "comet"], ["evaluate", library.name]):
        result = cli(*arguments)
        assert result.exit_code == 1
        assert f"catalogist train {library.name}" in result.stderr


@pytest.mark.parametrize("categorized", [None, 0, 1, 19])
def test_a_vocabulary_alone_matches_names_and_leaves_all_for_review(new_library, categorized):
    library = new_library()
    library.load_vocabulary(VOCABULARY)
    if categorized is not None:
        library.ingest(invented_records(categorized), {"id": "u", "title": "Old ships"})
    assert library.train().estimated
    assert best(library, "A book of sailing ships").id == "ships"
    assert best(library, "The comet").id == "stars"
    for method in METHODS:
        (result,) = library.suggest(text="A comet and ships", method=method, explain=True)
        assert result.estimated
        assert result.needs_review
        assert not any(each.assigned for each in result.suggestions)


@pytest.mark.parametrize("count", [20, 21, 60])
def test_a_small_library_learns(trained, count):
    library = trained(invented_records(count))
    assert library.evaluate(invented_records(40, prefix="t")).measures["ndcg@10"] > 0.95


@pytest.mark.parametrize(
    "records",
    [
        [{"id": str(n), "title": "Annual report", "categories": ["reports"]} for n in range(25)],
        [{"id": str(n), "title": f"word{n}x", "categories": [f"c{n}"]} for n in range(25)],
        [
            {"id": str(n), "title": "The - of", "language": "en", "categories": [f"c{n % 2}"]}
            for n in range(25)
        ],
    ],
    ids=["all the same", "nothing in common", "only stop words"],
)
def test_degenerate_libraries_train_and_answer(trained, records):
    library = trained(records)
    assert library.training_report().records == 25
    for method in METHODS:
        assert [each.id for each in library.suggest(records[:2], method=method, explain=True)] == ["0", "1"]


def test_equal_input_gives_equal_output(trained):
    first, second = (trained(invented_records(120, noise=0.3)) for _ in range(2))
    asked = list(invented_records(30, prefix="t"))
    assert list(first.suggest(asked, explain=True)) == list(second.suggest(asked, explain=True))


def test_confidence_and_precision_hold_on_new_records(trained):
    library = trained(invented_records(900, noise=0.3))
    report, found = (
        library.training_report(),
        library.evaluate(invented_records(900, noise=0.3, prefix="t")).measures,
    )
    assert found["calibration_error"] < 0.05
    assert found["assigned_precision"] == pytest.approx(report.precision, abs=0.05)
    assert [gain.method for gain in report.methods] == ["expnet", "wbm", "llsf", "itemsets"]


@pytest.mark.parametrize(("listed", "recall"), [(False, 0), (True, 1)])
def test_headings_that_only_held_out_records_have_are_found_only_in_a_vocabulary(trained, listed, recall):
    names = ["".join(random.Random(number).choices("bdfgklmnprt", k=9)) for number in range(80)]
    records = [
        {"id": name, "title": f"Notes on {name}", "language": "en", "categories": [name]} for name in names
    ]
    library = trained(records, [Category(name, name) for name in names] if listed else None)
    assert library.training_report().recall == pytest.approx(recall, abs=0.05)


def test_a_precision_out_of_reach_assigns_nothing(cli, new_library):
    library = new_library()
    library.ingest(invented_records(200, noise=0.9), {"id": "u", "title": "comet nebula orbit"})
    assert "Precision 95% cannot be reached" in cli("train", library.name, "--precision", "0.95").stdout
    library.categorize()
    (record,) = [record for record in library.records() if record.id == "u"]
    assert (record.machine_categories, record.needs_review) == ((), True)
    assert next(library.suggest(record)).suggestions


def test_one_class_a_record_is_assigned_at_most_one(trained):
    library = trained(invented_records(100, second=0))
    assert library.training_report().single_category
    for method in METHODS:
        results = library.suggest(invented_records(20, second=1, prefix="t"), method=method)
        assert max(sum(each.assigned for each in result.suggestions) for result in results) <= 1


def test_languages_have_their_own_stoplists_and_share_the_categories(trained):
    german = invented_records(40, GERMAN, "de", filler=["die", "war", "über", "Buch"], prefix="d")
    english = [{**each, "authors": [f"{each['categories'][0]} society"]} for each in invented_records(80)]
    library = trained([*english, *german])
    assert [cut.language for cut in library.training_report().cuts] == ["en", "de"]
    detected = best(library, "Ein Buch über das Fernrohr und die Kometen im Weltall")
    assert (detected.id, detected.assigned) == ("stars", True)
    # No German record is about ships.
    assert best(library, Record("q", "Anchor, Keel und Mast", language="de")).id == "ships"


def test_many_languages_in_one_library(trained):
    languages = ["en", "de", "fr", "fi", "pl", "sw"]
    library = trained(each for code in languages for each in invented_records(12, language=code, prefix=code))
    assert len(library.training_report().cuts) == 6
    for code in languages:
        assert best(library, Record("q", "comet orbit nebula", language=code)).id == "stars"


def test_chinese_titles_are_categorized(trained):
    topics = {
        "stars": ["彗星", "星云", "轨道", "望远镜", "银河系"],
        "soups": ["鸡汤", "扁豆", "洋葱", "面条", "炖菜"],
    }
    records = invented_records(40, topics, "zh", second=0, filler=["研究", "指南", "现代"])
    library = trained(
        {**each, "title": (each["title"] + each["abstract"]).replace(" ", ""), "abstract": ""}
        for each in records
    )
    for method in ("fusion", "expnet", "llsf"):
        assert best(library, "用望远镜观察银河系和彗星", method=method).id == "stars"


@pytest.mark.parametrize("field", ["authors", "keywords", "publisher", "journal", "series"])
def test_other_fields_count_as_evidence(trained, field):
    chance = random.Random(0)

    def record(number, topic):
        value = f"{TOPICS[topic][0]} house"
        title = " ".join(chance.sample(["annual", "report", "papers", "notes", "review", "letters"], 3))
        return {
            "id": str(number),
            "title": title,
            "language": "en",
            field: [value] if field.endswith("s") and field != "series" else value,
            "categories": [topic],
        }

    library = trained(
        [record(n, chance.choice(sorted(TOPICS))) for n in range(80)],
        fields=["series"] if field == "series" else [],
    )
    assert library.evaluate([record(100 + n, topic) for n, topic in enumerate(TOPICS)]).measures["p@1"] == 1


def test_an_unknown_evidence_field_is_refused(trained):
    with pytest.raises(InputError, match='field "series"'):
        trained(invented_records(30), fields=["series"])


def test_a_record_that_the_stoplist_would_empty_falls_back_to_the_milder_one(trained):
    lonely = {"id": "lonely", "title": "The zeppelin", "language": "en", "categories": ["ships"]}
    library = trained([*invented_records(60), lonely], cut=0.1)
    found = best(library, "A zeppelin", method="expnet", explain=True)
    assert [each.id for each in found.reasons.similar_records] == ["lonely"]


def test_a_reviewed_record_informs_expnet_at_once_and_a_removed_one_stops(trained):
    library = trained(invented_records(60), VOCABULARY)
    library.ingest({"id": "new", "title": "Zeppelin gondola hangar", "language": "en"})
    library.review("new", accept=["ships"])
    found = best(library, "Gondola of a zeppelin", method="expnet", explain=True)
    assert (found.id, [each.id for each in found.reasons.similar_records]) == ("ships", ["new"])
    library.remove("new")
    assert not next(library.suggest(text="Gondola of a zeppelin", method="expnet")).suggestions


def test_the_machine_s_categories_are_never_trained_on(trained):
    library = trained(
        [*invented_records(40), *({**each, "categories": []} for each in invented_records(30, prefix="u"))]
    )
    assert library.categorize().categorized > 20
    assert library.train().records == 40


def test_a_new_vocabulary_version_under_a_trained_model(trained):
    library = trained(invented_records(80), VOCABULARY)
    stars, soups, ships, _ = VOCABULARY
    library.load_vocabulary(
        [
            Category("aardvarks", "Aardvarks"),
            replace(stars, label="Astronomy"),
            replace(soups, deprecated=True),
            ships,
        ]
    )
    for method in METHODS:
        results = library.suggest(invented_records(30, prefix="t"), method=method, explain=True)
        assert not {each.id for result in results for each in result.suggestions} & {"soups", "songs"}
    assert best(library, "comet nebula orbit").label == "Astronomy"
    for method in ("wbm", "fusion"):
        assert best(library, "The aardvark", method=method, explain=True).reasons.matched_name == "Aardvarks"


def test_with_every_category_deprecated_nothing_is_suggested(trained):
    library = trained(invented_records(30), VOCABULARY)
    library.load_vocabulary([replace(category, deprecated=True) for category in VOCABULARY])
    assert next(library.suggest(text="comet")).suggestions == ()


def test_a_sample_keeps_all_of_a_small_category(trained, caplog):
    rare = [{"id": f"rare{n}", "title": f"zeppelin hangar {n}", "categories": ["airships"]} for n in range(5)]
    with caplog.at_level("INFO", "catalogist"):
        library = trained([*invented_records(400), *rare], max_records=100)
    report = library.training_report()
    assert (report.categorized, report.records) == (405, pytest.approx(100, abs=25))
    assert "Training on a sample" in caplog.text
    assert all(result.trained_on for result in library.suggest(rare))


def test_settings_are_remembered_and_a_rollback_returns_to_the_model_before(trained):
    library = trained(invented_records(40), precision=0.9)
    first = library.training_report()
    assert library.train().target_precision == 0.9
    second = library.training_report()
    assert library.train(defaults=True).target_precision == 0.7
    assert library.rollback() == second != first
    assert best(library, "comet nebula").id == "stars"
