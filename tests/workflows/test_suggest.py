"""What every method owes its callers, and the reasons for suggestions."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from indexer import Library, Record, sample
from indexer.errors import InputError, NotFoundError
from indexer.options import METHODS
from tests.nodes import temporary_home

STARS = Record("new", "Astronomy with a small TELESCOPE", "Observing Galaxies, planets and stars at night.")
BREAD = Record("other", "Baking bread", "Recipes for the home kitchen and its oven.")
every_method = pytest.mark.parametrize("method", METHODS)


def ranked(result):
    return [(each.id, pytest.approx(each.confidence, abs=2e-4), each.assigned) for each in result.suggestions]


@pytest.fixture(scope="module")
def records(sample_library):
    return list(sample_library.records())


@every_method
def test_the_right_category_comes_first_with_falling_confidences(sample_library, method):
    (result,) = sample_library.suggest(STARS, method=method, limit=3)
    confidences = [each.confidence for each in result.suggestions]
    assert (result.suggestions[0].id, result.suggestions[0].label) == ("astronomy", "Astronomy")
    assert result.suggestions[0].assigned
    assert len(confidences) <= 3
    assert confidences == sorted(confidences, reverse=True)
    assert 0 <= confidences[-1] <= confidences[0] <= 1


@every_method
def test_a_record_gets_the_same_alone_and_among_many_batches(sample_library, records, method):
    many = records * 3
    together = list(sample_library.suggest(many, method=method))
    assert [result.id for result in together] == [record.id for record in many]
    for at in range(0, len(many), 97):
        (alone,) = sample_library.suggest(many[at], method=method)
        assert ranked(alone) == ranked(together[at])


@every_method
@pytest.mark.parametrize(
    "text",
    [
        "xqzt vvkrp zzyzx",
        "the of and",
        "?!",
        "Die Geschichte der Musik und der Architektur in den deutschen Ländern, mit Jazz und Piano",
        "图书馆学研究的历史与发展",
    ],
)
def test_unknown_words_and_languages_get_no_confident_category(sample_library, method, text):
    (result,) = sample_library.suggest(text=text, method=method, explain=True)
    assert result.needs_review
    assert not any(each.assigned or each.confidence >= 0.1 for each in result.suggestions)


@every_method
def test_another_machine_gets_the_same_from_the_engine(sample_library, engine_url, method):
    with temporary_home() as home:
        elsewhere = Library(sample_library.name, engine_url, home)
        assert list(elsewhere.suggest(STARS, BREAD, method=method)) == list(
            sample_library.suggest(STARS, BREAD, method=method)
        )


def test_categories_in_the_input_are_never_looked_at(sample_library):
    assert list(sample_library.suggest(replace(STARS, categories=("law",)))) == list(
        sample_library.suggest(STARS)
    )


@every_method
def test_excluded_and_rejected_categories_are_left_out(sample_library, method):
    (excluded,) = sample_library.suggest(STARS, method=method, exclude=["Astronomy"])
    (rejected,) = sample_library.suggest(replace(STARS, rejected_categories=("astronomy",)), method=method)
    assert "astronomy" not in [each.id for each in excluded.suggestions + rejected.suggestions]


def test_bad_requests_are_named(sample_library):
    with pytest.raises(NotFoundError, match='no category "phrenology"'):
        sample_library.suggest(STARS, exclude=["phrenology"])
    with pytest.raises(InputError, match="no method"):
        sample_library.suggest(STARS, method="magic")
    with pytest.raises(InputError, match="text is empty"):
        sample_library.suggest(text="  ")


def test_reasons_come_from_every_method_in_the_record_s_spelling(sample_library, records):
    (result,) = sample_library.suggest(STARS, explain=True)
    reasons, by_id = result.suggestions[0].reasons, {record.id: record for record in records}
    assert (reasons.matched_name, reasons.matched_words) == ("Astronomy", ("Astronomy",))
    assert {"TELESCOPE", "Galaxies"} & set(reasons.words)
    assert ("TELESCOPE",) in reasons.itemsets
    assert len(reasons.similar_records) == 3
    for similar in reasons.similar_records:
        assert "astronomy" in by_id[similar.id].categories
        assert similar.title == by_id[similar.id].title
    assert ranked(result) == ranked(next(sample_library.suggest(STARS)))


def test_a_training_record_is_marked_and_is_never_its_own_neighbour(sample_library, records):
    trained = [record for record in records if record.categories][:30]
    for result in sample_library.suggest(trained, explain=True):
        assert result.trained_on
        assert result.id not in [r.id for each in result.suggestions for r in each.reasons.similar_records]
    assert not next(sample_library.suggest(replace(STARS, id=trained[0].id))).trained_on


def test_a_book_length_text(sample_library):
    words = " ".join(f"word{number} planets telescope" for number in range(30_000))
    (result,) = sample_library.suggest(Record("long", "Stars", words, language="en"), explain=True)
    assert result.suggestions[0].id == "astronomy"


def test_the_command_writes_a_line_a_record_and_names_refused_ones(cli, sample_library):
    lines = '{"id": "a", "title": "Baking bread: recipes"}\n{broken\n{"id": "b", "title": "Telescopes"}\n'
    result = cli("suggest", sample_library.name, "-", "--format", "jsonl", "--limit", "1", input=lines)
    written = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["id"], line["suggestions"][0]["id"]) for line in written] == [
        ("a", "cooking"),
        ("b", "astronomy"),
    ]
    assert result.exit_code == 3
    assert "line 2" in result.stderr


def test_one_record_needs_no_compiler(sample_library):
    program = (
        "import sys; from indexer import Library; "
        "(result,) = Library(sys.argv[1]).suggest(text='telescopes'); "
        "print(result.suggestions[0].id, 'numba' in sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program, sample_library.name], capture_output=True, text=True, check=True
    )
    assert run.stdout.split() == ["astronomy", "False"]


def test_evaluation_leaves_out_training_records_and_says_so(cli, sample_library, tmp_path):
    file = tmp_path / "test.jsonl"
    new = [
        {"title": STARS.title, "categories": ["Astronomy"]},
        {"title": BREAD.title, "abstract": BREAD.abstract, "categories": ["law"]},
    ]
    file.write_text(sample.RECORDS.read_text() + "".join(json.dumps(each) + "\n" for each in new))
    result = cli("evaluate", sample_library.name, file, "--format", "json")
    found = json.loads(result.stdout)
    assert (found["records"], found["trained_on"], found["uncategorized"], found["p@1"]) == (2, 204, 96, 0.5)
    assert "204 records that the model was trained on" in result.stderr
    with pytest.raises(InputError, match="trained on all"):
        sample_library.evaluate(sample.RECORDS)
    with pytest.raises(InputError, match="None of these records has categories"):
        sample_library.evaluate(STARS)


def test_with_no_file_evaluation_gives_the_held_out_figures(sample_library):
    report, evaluation = sample_library.training_report(), sample_library.evaluate()
    assert evaluation.held_out
    assert (evaluation.records, evaluation.measures["micro_precision"]) == (report.held_out, report.precision)
    assert sum(category.records for category in evaluation.categories) == 240
