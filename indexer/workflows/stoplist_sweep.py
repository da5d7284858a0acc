"""Yang and Wilbur's experiment: what each method loses and saves as more words are stopped."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from analyzers.chance import CHANCE
from analyzers.cutting import cut_texts, kept_tokens
from analyzers.kernels import always_compile
from analyzers.sparse import Array
from analyzers.stoplists import Stoplist, WordTable, emptied, listed_words, stopped_words
from analyzers.vectors import Vectorizer, Vectors
from indexer.evaluation.measures import Trial
from indexer.evaluation.whole_ranking import whole_ranking_precision
from indexer.experiments import CutResult, StoplistSweep
from indexer.methods.thresholds import Policy
from indexer.options import PAPER_CUTS, SweepOptions, Threshold, TrainOptions
from indexer.progress import Reporter
from indexer.quality import Evaluation
from indexer.records import Record
from indexer.storage.store import Store
from indexer.workflows.bench import Bench, confidences_for
from indexer.workflows.study import Study
from indexer.workflows.swept_methods import Run, SweptMethods

_QUICK_SVD = 4000
"""Up to this many training records, the paper's conditions include the SVD."""


@dataclass(frozen=True)
class _Step:
    name: str | float
    kept: Array
    """Whether each token of the study's texts stays."""
    fell_back: Array
    """Whether each text took a milder list."""


def _steps(study: Study, tables: Mapping[str, WordTable], cuts: Iterable[Threshold]) -> Iterator[_Step]:
    """No stoplist, the standard one, and these cuts. Each falls back down the paper's thresholds."""
    texts, protected = study.vectors.texts, listed_words(study.options.protect)

    def step(name: str | float, threshold: Threshold | None, milder: _Step) -> _Step:
        lists = {
            language: Stoplist.cut(tables[language], threshold, mild, protected)
            for language, mild in study.reader.analysis.standard.items()
        }
        stopped = stopped_words(texts, lists)
        fell_back = emptied(texts, stopped) & (np.diff(texts.starts) > 0)
        return _Step(name, kept_tokens(texts, stopped, milder.kept), fell_back)

    yield (uncut := _Step("none", np.ones(len(texts.tokens), bool), np.zeros(len(texts), bool)))
    yield (standard := step("standard", None, uncut))
    thresholds, rung = {float(cut) for cut in cuts if not isinstance(cut, str)}, standard
    for threshold in sorted(thresholds | {cut for cut in PAPER_CUTS if cut < max(thresholds, default=0)}):
        current = step(threshold, threshold, rung)
        rung = current if threshold in PAPER_CUTS else rung
        if threshold in thresholds:
            yield current
    if CHANCE in cuts:
        yield step(CHANCE, CHANCE, standard)


def _settled(options: SweepOptions, study: Study, reporter: Reporter) -> SweepOptions:
    """With the choices that the user left open made."""
    paper, svd = study.options.paper, options.svd
    if svd is None:
        svd = bool(options.rank or options.ridge) or (paper and len(study.records) <= _QUICK_SVD)
        if paper and not svd and "llsf" in options.methods:
            reporter.notice(
                f"With over {_QUICK_SVD:,} training records the SVD is slow, so LLSF is solved per category. "
                "Use --svd to wait for it, or --max-records for a sample."
            )
    return replace(
        options,
        cuts=tuple(dict.fromkeys(options.cuts)),
        methods=tuple(dict.fromkeys(options.methods)),
        svd=svd,
        weighting=options.weighting or ("atc" if paper else None),
    )


def _in_detail(bench: Bench, method: str, run: Run) -> Evaluation:
    confidences = confidences_for(method, run.scores, bench.truth)
    policy = Policy.tune(Trial(confidences, bench.truth), bench.study.options.precision, single=False)
    return bench.evaluation(method, Trial(confidences, bench.truth, policy.assigned(confidences)))


def _saving(cost: float, uncut: float) -> float:
    return round(1 - cost / uncut, 4) if uncut else 0.0


def _result(bench: Bench, step: _Step, method: str, run: Run, uncut: Run) -> CutResult:
    """The ratios are those of the training and test records, after the fallback."""
    texts, records = bench.study.vectors.texts, len(bench.study.records) + len(bench.test)
    tokens = texts.tokens[: texts.starts[records]]
    kept = tokens[step.kept[: len(tokens)]]
    words, words_left = (int(np.count_nonzero(np.bincount(each))) for each in (tokens, kept))
    return CutResult(
        stoplist=step.name,
        method=method,
        unique_cut=_saving(words_left, words),
        occurrence_cut=_saving(len(kept), len(tokens)),
        ap10=round(whole_ranking_precision(Trial(run.scores, bench.truth)), 4),
        time_saving=_saving(run.seconds, uncut.seconds),
        memory_saving=_saving(run.memory_bytes, uncut.memory_bytes),
        seconds=round(run.seconds, 3),
        memory_bytes=run.memory_bytes,
        words=words_left,
        fallbacks=int(step.fell_back[:records].sum()),
        variant=run.variant,
    )


def sweep_stoplists(
    store: Store,
    training: TrainOptions,
    options: SweepOptions,
    test: Iterable[Record] | None,
    reporter: Reporter,
) -> StoplistSweep:
    """Needs no model, and changes nothing. Its index is cleared away however it ends."""
    always_compile()
    bench = Bench.read(store, training, test, reporter)
    study, options = bench.study, _settled(options, bench.study, reporter)
    with reporter.task("Finding word strengths"):
        tables = {language: study.word_table(language) for language in study.reader.analysis.standard}
        pairs = sum(len(study.related[language][0]) for language in tables)
    if not pairs:
        reporter.warning("No two records are related, so every word has strength 0. Try a lower --cosine.")
    results, details, uncut = [], [], dict[str, Run]()
    total = (2 + len(options.cuts)) * len(options.methods)
    with store.leases.hold("sweep") as lease, reporter.task("Sweeping", total) as advance:
        no_stoplists = {language: Stoplist.cut(table, None, ()) for language, table in tables.items()}
        methods = SweptMethods(store.engine, bench, options, store.index("sweep", lease), no_stoplists)
        for step in _steps(study, tables, options.cuts):
            texts = cut_texts(study.vectors.texts, step.kept)
            vectors = Vectors(texts, Vectorizer.fit(texts))
            for method in options.methods:
                run = methods.run(method, vectors)
                results.append(_result(bench, step, method, run, uncut.setdefault(method, run)))
                if step.name == "none" and method == "wbm" and not run.scores.nnz:
                    reporter.warning(
                        "No test record has a word of a category's name, so WBM ranks at random."
                    )
                if step.name == "standard":
                    details.append(_in_detail(bench, method, run))
                advance(1)
    return StoplistSweep(bench.split, len(study.vectors), pairs, tuple(results), tuple(details))
