"""Hynek, Ježek and Rohlík's experiment: their thirteen settings on a library's records, beside the fusion."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from analyzers.sparse import Array, Matrix, pick, places, row_lengths, stacked, take_rows, where
from indexer.errors import InputError
from indexer.evaluation.measures import Trial, measures, ratio
from indexer.experiments import ItemsetsResult, ItemsetsSweep
from indexer.methods.fusion import FUSION
from indexer.methods.itemsets import Itemsets, fitting_min_records, within_theta
from indexer.options import ItemsetOptions, TrainOptions
from indexer.progress import Reporter
from indexer.records import Record
from indexer.storage.store import Store
from indexer.workflows.bench import Bench, confidences_for, scores_of
from indexer.workflows.reports import training_options
from indexer.workflows.train import STORED_SUGGESTIONS, build_model

PAPER_MIN_RECORDS = 50
_DEPTH = 50


def paper_settings(min_records: int) -> Iterator[ItemsetOptions]:
    """The table's columns in order: θ varies, then the weight factors, then α."""
    with_pairs = ItemsetOptions((0.021, 0.021), 20, (20,), (10, 1), 0.75, min_records)
    for theta in (0.75, 0.6, 0.4, 0.3):
        yield replace(with_pairs, theta=theta)
    for factors in ((9, 3), (7, 4), (5, 5), (4, 6)):
        yield replace(with_pairs, weight_factors=factors)
    for alpha in (500, 400, 350, 300, 100):
        yield replace(with_pairs, min_frequencies=(0.006,), alpha=alpha)


def _usual_min_records(sizes: Array, reporter: Reporter) -> int:
    least = fitting_min_records(sizes, PAPER_MIN_RECORDS)
    if least < PAPER_MIN_RECORDS:
        reporter.notice(
            f"The categories are small for the paper's least of {PAPER_MIN_RECORDS} records, so those with "
            f"{least} or more are used. --min-records sets this."
        )
    return least


def _figures(trial: Trial) -> dict[str, float]:
    found = measures(trial)
    return {
        **{name: found[name] for name in ("rho", "P", "R", "P*", "R*")},
        "mean": round((found["P"] + found["R"]) / 2, 4),
        "mean*": round((found["P*"] + found["R*"]) / 2, 4),
        "f1": round(float(ratio(2 * found["P"] * found["R"], found["P"] + found["R"])), 4),
        "ndcg@10": found["ndcg@10"],
    }


def _within(bench: Bench, large: Array) -> tuple[Array, Matrix]:
    """The test records that have a large category, and their categories without the small ones."""
    truth = where(bench.truth, pick(large, bench.truth.indices, False))
    rows = np.flatnonzero(row_lengths(truth))
    return rows, truth[rows]


def _fusion(store: Store, bench: Bench, large: Array, reporter: Reporter) -> Trial:
    """A model of the same training records, which is never made live."""
    rows, truth = _within(bench, large)
    with store.leases.hold("sweep") as lease, threadpool_limits(1, "blas"):
        model, _ = build_model(store, lease, store.index("sweep", lease), bench.study, reporter)
        scorer, panel = model.scorers[FUSION], model.panel
        with reporter.task("Ranking with the fusion"):
            confidences = stacked(
                [
                    scorer.confidences(panel, batch, panel.rank(batch, store.engine, scorer.members))
                    for batch in bench.batches(bench.study.vectors)
                ]
            )
    confidences = take_rows(where(confidences, large[confidences.indices]), rows)
    return Trial(confidences, truth, model.policies[FUSION].assigned(confidences))


def sweep_itemsets(
    store: Store,
    options: TrainOptions,
    own: bool,
    min_records: int | None,
    test: Iterable[Record] | None,
    fusion: bool,
    reporter: Reporter,
) -> ItemsetsSweep:
    """The paper's settings and, with `own`, that of `options`. Only categories of `min_records` count."""
    bench = Bench.read(store, options, test, reporter)
    training, batches = bench.study.training, bench.batches(bench.study.vectors)
    min_records = min_records or _usual_min_records(training.sizes, reporter)
    large = training.sizes >= min_records
    rows, truth = _within(bench, large)
    if not len(rows):
        raise InputError(
            f"No test record has a category with {min_records:,} training records; the largest category has "
            f"{int(training.sizes.max()):,}. Give a lower --min-records."
        )
    settings = {str(number): each for number, each in enumerate(paper_settings(min_records), 1)}
    if own:
        settings = {"own": replace(options.itemsets, min_records=min_records), **settings}
    results, trials, refused = [], {}, set()
    with reporter.task("Sweeping", len(settings)) as advance:
        for column, setting in settings.items():
            advance(1)
            if setting.min_frequencies in refused:
                continue
            try:
                ranker = Itemsets(setting).train(training)
            except InputError as error:
                if column == "own":
                    raise
                refused.add(setting.min_frequencies)
                reporter.warning(f"The columns with pairs are left out. {error}")
                continue
            scores = take_rows(scores_of(ranker, batches, store.engine, _DEPTH), rows)
            trials[column] = Trial(scores, truth, within_theta(scores, setting.theta))
            results.append(
                ItemsetsResult(column, setting, ranker.frequencies, ranker.frequent, _figures(trials[column]))
            )
    results.sort(key=lambda result: result.column == "own")
    # The paper's plain mean would favour a low θ, which buys recall by assigning nearly everything.
    best = max(results, key=lambda result: result.measures["f1"])
    scores = trials[best.column].suggested
    assigned = trials[best.column].chosen[places(scores) < STORED_SUGGESTIONS]
    details = [
        bench.evaluation("itemsets", Trial(confidences_for("itemsets", scores, truth), truth, assigned))
    ]
    if fusion:
        trial = _fusion(store, bench, large, reporter)
        results.append(ItemsetsResult(FUSION, None, (), (), _figures(trial)))
        details.append(bench.evaluation(FUSION, trial))
    split = replace(bench.split, test=len(rows))
    return ItemsetsSweep(split, min_records, int(large.sum()), tuple(results), best, tuple(details))


def keep_setting(store: Store, setting: ItemsetOptions) -> None:
    """Make it the library's setting for its next training."""
    options = msgspec.to_builtins(replace(training_options(store), itemsets=setting))
    store.update_state(lambda state: replace(state, training=options))
