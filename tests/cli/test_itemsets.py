"""`itemsets`, and the method's parameters in `train`."""

import json

import pytest

from indexer.methods import itemsets
from indexer.methods.apriori import Limits
from indexer.options import ItemsetOptions
from indexer.vocabulary import Category
from tests.invented import TOPICS, invented_records

RECORDS = list(invented_records(120))


@pytest.fixture(scope="module")
def library(module_library, cli):
    library = module_library()
    library.ingest(RECORDS, vocabulary=[Category(each, f"On {each}") for each in [*TOPICS, "unused"]])
    options = (
        "--min-frequency 5%,0.04,3% --alpha 6 --beta 4,2 --weight-factors 3,2 --theta 10% --min-records 5"
    )
    assert cli("train", library.name, *options.split()).exit_code == 0
    return library


def test_every_parameter_is_stored(library):
    assert library.training_options().itemsets == ItemsetOptions(
        (0.05, 0.04, 0.03), 6, (4, 2), (3, 2), 0.1, 5
    )


def test_rules_tell_what_the_records_hold(cli, library):
    rules = json.loads(cli("itemsets", "--format", "json", library.name, "On stars").stdout)
    assert sorted(len(rule["words"]) for rule in rules) == [1] * 6 + [2] * 4 + [3] * 2
    assert [rule["weight"] for rule in rules] == sorted((rule["weight"] for rule in rules), reverse=True)
    for rule in rules:
        holders = [r for r in RECORDS if set(rule["words"]) <= {*r["title"].split(), *r["abstract"].split()}]
        both, members = (sum("stars" in r["categories"] for r in own) for own in (holders, RECORDS))
        assert (rule["records"], rule["in_category"], rule["category_records"]) == (
            len(holders),
            both,
            members,
        )
        assert rule["weight"] == pytest.approx(both / members / (1 + len(holders) - both), rel=1e-3)
    table = cli("itemsets", library.name, "stars", "--size", 3, "--limit", 1).stdout
    assert table.count(" + ") == 2


def test_with_no_category_each_has_a_line(cli, library, engine_url):
    lines = cli("itemsets", "--url", engine_url, library.name).stdout.splitlines()[2:]
    assert {line.split()[0] for line in lines} == set(TOPICS)
    assert all(line.split()[-1] in TOPICS[line.split()[0]] for line in lines)
    assert len(list(library.itemsets())) == 4 * 12


def test_a_category_with_no_rules_or_an_unknown_one(cli, library):
    result = cli("itemsets", "show", library.name, "unused", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])
    assert "--min-records" in result.stderr
    result = cli("itemsets", library.name, "cheese")
    assert result.exit_code == 1
    assert 'no category "cheese"' in result.stderr


def test_theta_decides_what_is_assigned_and_a_change_keeps_the_other_parameters(new_library):
    def assigned():
        (found,) = library.suggest(text="comet nebula orbit quasar broth", method="itemsets")
        return [each.id for each in found.suggestions if each.assigned]

    library = new_library()
    library.ingest(RECORDS)
    library.train(itemsets={"alpha": 8})
    assert assigned() == ["stars"]
    library.train(itemsets={"theta": 0.1})
    assert assigned() == ["stars", "soups"]
    assert library.training_options().itemsets.alpha == 8


def test_a_refused_frequency_leaves_the_model_and_the_settings(cli, library, monkeypatch):
    monkeypatch.setattr(itemsets, "OUTER_LIMITS", Limits(5000, 10**8))
    before = library._store.state()
    result = cli("train", library.name, "--min-frequency", "0.1%,0.1%,0.1%")
    assert result.exit_code == 1
    assert "`--min-frequency 0.1%," in result.stderr
    assert library._store.state() == before
