"""Measure a method against people's categories."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

import numpy as np

from analyzers.sparse import from_rows, starts_of
from indexer.errors import InputError, NotTrainedError
from indexer.evaluation.measures import Trial, calibration_bins, f1, measures, precision_curve, ratio
from indexer.options import SuggestOptions
from indexer.progress import Reporter
from indexer.quality import CategoryResult, Evaluation
from indexer.records import Record
from indexer.storage.entries import resolver
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.model import open_model
from indexer.workflows.suggest import suggest

_CURVE_POINTS = 100


def people_gave(record: Record, vocabulary: Vocabulary) -> list[str]:
    """A test record's categories by their ids. One that the vocabulary lacks stays, and counts as missed."""
    return list(dict.fromkeys(map(resolver(record, vocabulary), record.categories)))


def check_known(given: Sequence[str], vocabulary: Vocabulary, reporter: Reporter) -> None:
    """Warn if the library lacks some of the test records' categories, and refuse if it lacks all."""
    unknown = sum(each not in vocabulary for each in given)
    if not given:
        raise InputError("None of these records has categories to compare with. Give categorized records.")
    if unknown == len(given):
        raise InputError(
            f'None of these records\' categories, such as "{given[0]}", is in the library. '
            "Give records that use the library's vocabulary."
        )
    if unknown:
        reporter.warning(
            f"{unknown:,} of the records' {len(given):,} categories are not in the library, "
            "and count as missed."
        )


def evaluate_held_out(store: Store, method: str) -> Evaluation:
    """The figures of the records that training held out."""
    model = open_model(store, store.state())
    if not model.trials:
        raise NotTrainedError(
            f'Library "{store.name}" had too few categorized records to hold some out. '
            "Name a file of categorized records to evaluate on."
        )
    table = model.panel.table
    return evaluation_of(method, model.trials[method], table.ids.tolist(), table.labels.tolist(), True)


def evaluate(
    store: Store, records: Iterable[Record], options: SuggestOptions, reporter: Reporter
) -> Evaluation:
    """The figures of these records, without those that the model was trained on."""
    uncategorized = trained_on = 0

    def categorized() -> Iterator[Record]:
        nonlocal uncategorized
        for record in records:
            uncategorized += not record.categories
            if record.categories:
                yield record

    asked, checked = tee(categorized())
    suggestions, vocabulary = suggest(store, asked, options), store.vocabulary()
    numbers: dict[str, int] = {}
    columns, confidences, assigned, lengths = array("i"), array("f"), array("b"), []
    given, given_lengths = array("i"), []
    with reporter.task("Evaluating") as advance:
        for result, record in zip(suggestions, checked, strict=True):
            advance(1)
            if result.trained_on:
                trained_on += 1
                continue
            truth = people_gave(record, vocabulary)
            given.extend(numbers.setdefault(each, len(numbers)) for each in truth)
            given_lengths.append(len(truth))
            columns.extend(numbers.setdefault(each.id, len(numbers)) for each in result.suggestions)
            confidences.extend(each.confidence for each in result.suggestions)
            assigned.extend(each.assigned for each in result.suggestions)
            lengths.append(len(result.suggestions))
    if trained_on and not lengths:
        raise InputError(
            f"The model was trained on all {trained_on:,} of these records, so they cannot measure it. "
            "Give other records, or no file to see the held-out figures."
        )
    ids = list(numbers)
    check_known([ids[column] for column in given], vocabulary, reporter)
    trial = Trial(
        from_rows(starts_of(lengths), np.asarray(columns), np.asarray(confidences), len(ids)),
        from_rows(starts_of(given_lengths), np.asarray(given), None, len(ids)),
        np.asarray(assigned).astype(bool),
    )
    labels = list(map(vocabulary.label, ids))
    return evaluation_of(options.method, trial, ids, labels, False, trained_on, uncategorized)


def evaluation_of(
    method: str,
    trial: Trial,
    ids: Sequence[str],
    labels: Sequence[str],
    held_out: bool,
    trained_on: int = 0,
    uncategorized: int = 0,
) -> Evaluation:
    """All that is reported of a trial. `ids` and `labels` are those of its columns."""
    relevant, assigned, right = trial.per_category()
    shares = np.round(
        [ratio(right, assigned), ratio(right, relevant), f1(right, assigned, relevant)], 4
    ).T.tolist()
    categories = [
        CategoryResult(ids[c], labels[c], int(relevant[c]), int(assigned[c]), int(right[c]), *shares[c])
        for c in np.flatnonzero(relevant + assigned).tolist()
    ]
    thresholds, reaching, found = precision_curve(trial.suggested.data, trial.right)
    points = np.unique(found.searchsorted(np.linspace(0, found.max(initial=0), _CURVE_POINTS)))[: len(found)]
    curve = np.round(
        [thresholds[points], found[points] / reaching[points], found[points] / trial.truth.nnz], 4
    ).T
    return Evaluation(
        method=method,
        held_out=held_out,
        records=trial.truth.shape[0],
        trained_on=trained_on,
        uncategorized=uncategorized,
        measures=measures(trial),
        categories=tuple(sorted(categories, key=lambda each: (-each.records, each.id))),
        precision_recall=tuple(map(tuple, curve.tolist())),
        calibration=tuple(
            (round(float(claimed / count), 4), round(float(hits / count), 4), int(count))
            for count, claimed, hits in zip(*calibration_bins(trial), strict=True)
            if count
        ),
    )
