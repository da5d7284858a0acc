"""Both papers' experiments, on the real engine."""

import csv
import json
from itertools import pairwise

import pytest

from indexer import sample
from indexer.errors import InputError, NotFoundError, NotTrainedError
from indexer.methods import itemsets
from indexer.methods.apriori import Limits
from indexer.vocabulary import Category
from indexer.workflows import swept_methods
from tests.invented import invented_records
from tests.shelves import SAMPLE, Listener, write_jsonl

CATEGORIZED = [record for record in SAMPLE if record.get("categories")]
TEST = CATEGORIZED[::4]


@pytest.fixture(scope="module", autouse=True)
def one_try():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(swept_methods, "_MOST_RUNS", 1)
        yield


@pytest.fixture(scope="module")
def untrained(module_library):
    library = module_library()
    library.ingest([record for record in SAMPLE if record not in TEST], vocabulary=sample.VOCABULARY)
    return library


@pytest.fixture(scope="module")
def test_file(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("sweeps") / "test.jsonl", TEST)


def footprint(library):
    store = library._store
    return store.state(), sorted(store.engine.indexes(store.index()))


def lines(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_whole_sweep_needs_no_model_and_leaves_nothing(cli, untrained, test_file):
    before = footprint(untrained)
    rows = lines(cli("stoplist", "sweep", untrained.name, "--test", test_file, "--format", "jsonl"))
    assert footprint(untrained) == before
    stoplists = ["none", "standard", *(tenths / 10 for tenths in range(10))]
    assert [(row["stoplist"], row["method"]) for row in rows] == [
        (stoplist, method) for stoplist in stoplists for method in ("expnet", "wbm", "llsf")
    ]
    for method in range(3):
        own = rows[method::3]
        assert not any(
            own[0][key] for key in ("unique_cut", "occurrence_cut", "time_saving", "memory_saving")
        )
        for milder, harder in pairwise(own):
            assert milder["unique_cut"] <= harder["unique_cut"] < 1
            assert milder["occurrence_cut"] <= harder["occurrence_cut"] < 1
        assert own[1]["occurrence_cut"] > 0.2 > own[1]["unique_cut"]
        assert own[1]["ap10"] > 0.6
        assert own[5]["memory_saving"] > max(own[1]["memory_saving"], 0.3)
        # Nearly every record would be emptied by now. With no fallback, ranking would be random: about 0.15.
        assert own[-1]["fallbacks"] > 100
        assert own[-1]["ap10"] > 0.35


def test_a_threshold_falls_back_alike_whichever_others_are_tried(untrained):
    alone, among = (
        untrained.sweep_stoplists(TEST, methods="llsf", cuts=cuts).results[-1]
        for cuts in ([0.7], [0.55, 0.7])
    )
    assert (alone.words, alone.ap10, alone.fallbacks) == (among.words, among.ap10, among.fallbacks)


def test_the_live_model_is_left_alone_and_its_records_are_not_learnt_from(sample_library):
    before, total = footprint(sample_library), len(CATEGORIZED)
    sweep = sample_library.sweep_stoplists(TEST, cuts=["chance"], methods="expnet")
    assert (sweep.split.training, sweep.split.test) == (total - len(TEST), len(TEST))
    assert sweep.strength_records == len(SAMPLE)
    assert sweep.results[-1].stoplist == "chance"
    assert sweep.results[-1].unique_cut > sweep.results[1].unique_cut
    held = sample_library.sweep_itemsets().split
    assert held.held_out
    assert held.training + held.test <= total
    assert held.test == pytest.approx(total / 4, abs=15)
    assert footprint(sample_library) == before


def test_an_interrupted_sweep_leaves_no_index(untrained, monkeypatch):
    def interrupt(*_):
        assert footprint(untrained)[1] != before[1]
        raise KeyboardInterrupt

    before = footprint(untrained)
    monkeypatch.setattr(swept_methods, "scores_of", interrupt)
    with pytest.raises(KeyboardInterrupt):
        untrained.sweep_stoplists(methods="expnet")
    assert footprint(untrained) == before


def test_the_paper_s_conditions_and_their_variants(untrained):
    def results(**options):
        return untrained.sweep_stoplists(TEST, cuts=[], **options).results

    paper = results(paper=True, standard=["the"])
    assert [each.variant for each in paper[:3]] == ["30 neighbours", "atc", "SVD"]
    assert paper[0].words - paper[3].words == 1
    assert paper[0].words < results(methods="wbm")[0].words  # years are no words
    assert all(each.ap10 > 0.5 for each in paper)
    truncated = results(paper=True, standard=["the"], methods="llsf", rank=2, ridge=1)[0]
    assert truncated.variant == "SVD, rank 2, ridge 1"
    assert truncated.ap10 < paper[2].ap10 - 0.2


def test_related_records_by_cosine_or_by_number(untrained):
    def pairs(**options):
        return untrained.sweep_stoplists(TEST, cuts=[], methods="wbm", **options).related_pairs

    assert pairs(related=4) == 2 * len(SAMPLE)
    assert pairs(cosine=0.1) > pairs(cosine=0.2) > 0


@pytest.mark.parametrize(
    ("weighting", "ap10"), [("bnn", 0.5), ("bnc", 1), ("nnn", 1), ("bnc.bnn", 1), ("bnn.bnc", 0.5)]
)
def test_smart_weightings_rescore_the_engine_s_matches(new_library, weighting, ap10):
    # The long name shares two words with the record. The short one shares one, which the record repeats.
    library, names = new_library(), {"short": "comet", "long": "broth lentil ladle simmer onion stock"}
    topics = {"short": list("abcd"), "long": list("efgh")}
    library.ingest(invented_records(24, topics), vocabulary=[Category(*each) for each in names.items()])
    test = [{"title": "comet comet comet broth lentil", "language": "en", "categories": ["short"]}]
    assert library.sweep_stoplists(test, cuts=[], methods="wbm", weighting=weighting).results[0].ap10 == ap10


def test_each_language_is_cut_by_its_own_list(new_library):
    library, topics = new_library(), {"stars": ["komet", "stern", "mond", "sonne"], "soups": list("wxyz")}
    german = invented_records(40, topics, "de", filler=["die", "war", "und"], prefix="d")
    library.ingest(german, invented_records(40, filler=["die", "war", "the"]))
    uncut, standard = library.sweep_stoplists(cuts=[], methods="expnet").results
    assert uncut.words - standard.words == 4
    assert standard.ap10 > 0.9


def test_what_a_sweep_cannot_use_is_named(untrained, new_library):
    library = new_library()
    with pytest.raises(NotFoundError):
        library.sweep_stoplists()
    library.ingest(invented_records(10))
    with pytest.raises(NotTrainedError, match="at least 20"):
        library.sweep_itemsets()
    for test, options, message in [
        ([{"title": "Comets"}], {}, "None of these records has categories"),
        ([{"title": "Comets", "categories": ["QB721"]}], {}, "QB721"),
        (TEST, {"weighting": "tfidf"}, "no SMART weighting"),
        (TEST, {"svd": False, "ridge": 1}, "SVD"),
        (TEST, {"cuts": [1.5]}, "from 0 to below 1"),
        (TEST, {"methods": "fusion"}, "expnet, wbm, llsf"),
        (TEST, {"colour": 1}, "no option"),
    ]:
        with pytest.raises(InputError, match=message):
            untrained.sweep_stoplists(test, **options)
    with pytest.raises(InputError, match="lower --min-records"):
        untrained.sweep_itemsets(min_records=500)


def test_an_unknown_test_category_counts_as_missed(untrained):
    test = [{**record, "categories": [*record["categories"], "elsewhere"]} for record in TEST]
    known, unknown = (untrained.sweep_stoplists(each, cuts=[], methods="llsf") for each in (TEST, test))
    assert unknown.results[0].ap10 < known.results[0].ap10 - 0.3


def test_the_thirteen_columns_with_one_s_own_and_the_fusion(cli, untrained, test_file):
    command = "itemsets", "sweep", untrained.name, "--test", test_file, "--min-records", 3
    rows = lines(cli(*command, "--min-frequency", "2%,2%,2%", "--beta", "9,4", "--format", "jsonl"))
    assert [row["column"] for row in rows] == [*map(str, range(1, 14)), "own", "fusion"]
    assert [row["theta"] for row in rows[:5]] == [0.75, 0.6, 0.4, 0.3, 0.75]
    assert [row["weight_factors"] for row in rows[4:8]] == [[9, 3], [7, 4], [5, 5], [4, 6]]
    assert [row["alpha"] for row in rows[7:13]] == [20, 500, 400, 350, 300, 100]
    assert [len(row["frequent"]) for row in rows] == [2] * 8 + [1] * 5 + [3, 0]
    assert rows[0]["P"] > rows[3]["P"]
    assert rows[0]["R"] < rows[3]["R"]
    for row in rows:
        assert row["P"] == pytest.approx(row["P*"] * (1 - row["rho"]), abs=2e-4)
        assert row["R"] > 0.6
    table = cli(*command, "--no-fusion").stdout
    assert table.splitlines()[3].split()[-13:] == list(map(str, range(1, 14)))
    assert (
        len(list(csv.DictReader(cli(*command, "--no-fusion", "--format", "csv").stdout.splitlines()))) == 13
    )


def test_the_best_setting_is_kept_for_the_next_training_and_measures_the_same_there(new_library):
    library, test = new_library(), list(invented_records(60, noise=0.3, prefix="t"))
    library.ingest(invented_records(120, noise=0.3))
    sweep = library.sweep_itemsets(test, fusion=False, keep=True, min_records=1)
    assert sweep.best.measures["f1"] == max(each.measures["f1"] for each in sweep.results)
    assert library.training_options().itemsets == sweep.best.options
    assert not library._store.state().model
    library.train()
    found = library.evaluate(test, method="itemsets").measures
    assert all(found[name] == sweep.best.measures[name] for name in ("P", "R", "P*", "R*", "rho"))


def test_columns_that_do_not_fit_in_memory_are_left_out(untrained, monkeypatch):
    monkeypatch.setattr(itemsets, "OUTER_LIMITS", Limits(100, 10**8))
    monkeypatch.setattr(untrained, "_reporter", listener := Listener())
    assert [each.column for each in untrained.sweep_itemsets(fusion=False).results] == [
        *map(str, range(9, 14))
    ]
    assert "would do" in listener.warnings[0]


@pytest.mark.shared
@pytest.mark.slow
def test_cacm_shows_the_paper_s_pattern(new_library, shared):
    library, cacm = new_library(), shared / "corpora" / "cacm"
    library.ingest(
        cacm / "train.jsonl.gz", cacm / "uncategorized.jsonl.gz", vocabulary=cacm / "vocabulary.tsv"
    )
    smart = (shared / "stoplists" / "smart.txt").read_text().split()

    def sweep(method, **options):
        return library.sweep_stoplists(
            cacm / "test.jsonl.gz", cuts=[0.1, 0.2, 0.3], methods=method, **options
        )

    paper = {"paper": True, "standard": smart, "cosine": 0.15}
    expnet = sweep("expnet", **paper)
    assert expnet.strength_records == 3203
    # The figures of a plain dense implementation.
    for results, field, expected in [
        (expnet.results, "unique_cut", [0, 0.05, 0.87, 0.94, 0.97]),
        (expnet.results, "occurrence_cut", [0, 0.44, 0.69, 0.81, 0.87]),
        (expnet.results, "ap10", [0.456, 0.469, 0.466, 0.444, 0.412]),
        (sweep("llsf", **paper).results, "ap10", [0.453, 0.459, 0.347, 0.301, 0.361]),
        (sweep("llsf", ridge=1, **paper).results, "ap10", [0.467, 0.478, 0.467, 0.447, 0.409]),
    ]:
        assert [getattr(each, field) for each in results] == pytest.approx(expected, abs=0.02)
    uncut, *cut = sweep("expnet").results
    assert uncut.ap10 >= 0.426
    assert max(each.unique_cut for each in cut if each.ap10 >= uncut.ap10 - 0.015) >= 0.75


@pytest.mark.shared
@pytest.mark.slow
def test_czech_theses_with_single_terms(new_library, shared):
    library, czech = new_library(), shared / "corpora" / "czech"
    library.ingest(czech / "train.jsonl.gz", vocabulary=czech / "vocabulary.tsv")
    found = library.sweep_itemsets(czech / "test.jsonl.gz", fusion=False).results[12].measures
    assert [found["P"], found["R"], found["rho"]] == pytest.approx([0.34, 0.35, 0.51], abs=0.015)
