"""Train a library: word strengths, the stoplist in the engine, the methods, the fusion and its threshold."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from analyzers.sparse import Matrix, places, row_lengths, take_rows, where
from analyzers.stoplists import Stoplist, WordTable, listed_words
from analyzers.strings import Strings
from indexer.errors import NotTrainedError
from indexer.evaluation.measures import Trial, measures
from indexer.evaluation.splits import folds_to_hold_out
from indexer.methods.base import Method
from indexer.methods.calibration import HeldOut, fit_fusion, fit_single, hold_out, method_gains
from indexer.methods.cut import choose_cut
from indexer.methods.expnet import ExpNet
from indexer.methods.fusion import FUSION, GUESSES, Fusion, Scorer
from indexer.methods.itemsets import Itemsets
from indexer.methods.judge import Judge
from indexer.methods.llsf import Llsf
from indexer.methods.names import Names
from indexer.methods.neighbours import Neighbours
from indexer.methods.thresholds import Policy, telling_records
from indexer.methods.wbm import Wbm
from indexer.options import TrainOptions
from indexer.progress import Reporter
from indexer.quality import Cut, TrainingReport
from indexer.ranking import Ranking
from indexer.storage import layout
from indexer.storage.plain import flatten
from indexer.storage.store import Store
from indexer.workflows.model import Model, vocabulary_version
from indexer.workflows.neighbours import catch_up
from indexer.workflows.reports import remember_options, training_options
from indexer.workflows.study import Study

FEWEST_RECORDS = 20
"""With fewer categorized records, only names are matched."""
STORED_SUGGESTIONS = 20


def train(store: Store, options: TrainOptions | None, reporter: Reporter) -> TrainingReport:
    """Build a model beside the live one, and switch to it. With no options, the last training's hold."""
    options = options or training_options(store)
    # The work is already spread over the cores, where threads of the BLAS library would only spin.
    with store.models.building() as build, threadpool_limits(1, "blas"):
        mark = store.records.mark()
        study = Study.read(store, options, reporter)
        _check_enough(store, study)
        model, report = build_model(store, build.id, build.neighbours_index, study, reporter)
        with reporter.task("Storing the model"):
            description, arrays = flatten(model)
            build.publish({"report": msgspec.to_builtins(report), "mark": mark, "model": description}, arrays)
    remember_options(store, options)
    catch_up(store)
    return report


def _check_enough(store: Store, study: Study) -> None:
    found = len(study.records)
    if found < FEWEST_RECORDS and not (study.state.vocabulary_loaded and study.table.current.any()):
        raise NotTrainedError(
            f'Library "{store.name}" has too few categorized records: {found}, where training needs '
            f"{FEWEST_RECORDS}. Load more records that have categories, or load a vocabulary with "
            f"`catalogist vocabulary load {store.name} FILE` to match its names instead."
        )


def _stoplists(study: Study, held_out: Sequence[int]) -> tuple[dict[str, WordTable], dict[str, Stoplist]]:
    options, texts, tables, stoplists = study.options, study.vectors.texts, {}, {}
    for language, mild in study.reader.analysis.standard.items():
        threshold = None if options.cut == "standard" else options.cut
        if options.cut is None and held_out:
            threshold = choose_cut(study.training, held_out, language, texts, study.related[language])
        tables[language] = study.word_table(language)
        stoplists[language] = Stoplist.cut(tables[language], threshold, mild, listed_words(options.protect))
    return tables, stoplists


def build_model(
    store: Store, model_id: str, neighbours_index: str, study: Study, reporter: Reporter
) -> tuple[Model, TrainingReport]:
    """A model that is not stored yet, and its report. It creates and fills the neighbours index."""
    engine, records, table = store.engine, study.records, study.table
    with reporter.task("Finding word strengths"):
        training = study.training
        held_out = (
            folds_to_hold_out(training.folds, training.categories) if len(records) >= FEWEST_RECORDS else []
        )
        word_tables, stoplists = _stoplists(study, held_out)
    neighbours, ids = (
        Neighbours(neighbours_index, stoplists),
        Strings.of(record.id for record in records),
    )

    def push() -> None:
        neighbours.create(engine, study.reader.analysis, layout.index_settings(study.state))
        neighbours.fill(engine, records, training.batch.vectors.texts)

    with reporter.task("Pushing the stoplist and fitting the methods"), ThreadPoolExecutor(1) as background:
        pushed = background.submit(push)
        names = Names.of(study.vocabulary, table, study.vectors.vectorizer)
        members: dict[str, Method] = {
            "expnet": ExpNet(neighbours, table, ids),
            "wbm": Wbm(study.state.categories_index, table, names),
            "llsf": Llsf(),
            "itemsets": Itemsets(study.options.itemsets),
        }
        fusion = Fusion(members, table)
        panel = fusion.train(training)
        pushed.result()
    report = TrainingReport(
        model=model_id,
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        records=len(records),
        categorized=study.categorized,
        categories=int(np.count_nonzero(training.sizes)),
        cuts=tuple(
            Cut(
                language,
                each.threshold,
                len(each.keys),
                round(each.unique_cut, 4),
                round(each.occurrence_cut, 4),
            )
            for language, each in stoplists.items()
        ),
        target_precision=study.options.precision,
    )
    guessing = {name: Scorer((name,), Judge(GUESSES[name])) for name in members}
    model = Model(
        study.reader, study.vectors.vectorizer, word_tables, neighbours, panel,
        {**guessing, FUSION: guessing["wbm"]}, dict.fromkeys([*members, FUSION], Policy()), {},
        ids, np.sort(training.batch.identities), vocabulary_version(study.state),
    )  # fmt: skip
    if not held_out:
        return model, report
    with reporter.task("Ranking held-out records", int(np.isin(training.folds, held_out).sum())) as advance:
        held = hold_out(fusion, training, held_out, engine, advance, study.state.vocabulary_loaded)
    with reporter.task("Fitting the fusion"):
        single = bool(np.mean(row_lengths(training.categories) == 1) >= 0.99)
        return _calibrated(model, replace(report, single_category=single), held)


def _calibrated(model: Model, report: TrainingReport, held: HeldOut) -> tuple[Model, TrainingReport]:
    """The model with its confidences and thresholds fitted, and the report with what to expect."""
    gains = method_gains(held)
    fitted: Mapping[str, tuple[Scorer, Matrix]] = {
        FUSION: fit_fusion(held, [gain.method for gain in gains if gain.used]),
        **{name: fit_single(name, ranking, held.truth) for name, ranking in held.rankings.items()},
    }
    precision, single = report.target_precision, report.single_category
    rows = telling_records(Trial(fitted[FUSION][1], held.truth), held.newest, precision, single)
    truth, scorers, policies, trials = take_rows(held.truth, rows), {}, {}, {}
    rankings = {name: Ranking(take_rows(each.scores, rows)) for name, each in held.rankings.items()}
    for name, (scorer, all_confidences) in fitted.items():
        confidences = take_rows(all_confidences, rows)
        scorers[name], policies[name] = scorer, Policy.tune(Trial(confidences, truth), precision, single)
        assigned = model.assigned(name, policies[name], confidences, rankings)
        kept = (places(confidences) < STORED_SUGGESTIONS) | assigned
        trials[name] = Trial(where(confidences, kept), truth, assigned[kept])
    policy, found = policies[FUSION], measures(trials[FUSION])
    confidences = take_rows(fitted[FUSION][1], rows)
    needs_review, _ = policy.review(confidences, policy.assigned(confidences))
    return replace(model, scorers=scorers, policies=policies, trials=trials), replace(
        report,
        estimated=False,
        held_out=len(rows),
        threshold=None if policy.threshold is None else round(policy.threshold, 4),
        precision=None if policy.threshold is None else found["assigned_precision"],
        recall=found["assigned_recall"],
        review_share=round(float(needs_review.mean()), 4),
        ndcg=found["ndcg@10"],
        methods=gains,
    )
