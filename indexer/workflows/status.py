"""What a library holds, in a few requests and with no model loaded."""

from indexer.care import LibraryStatus
from indexer.storage.store import Store
from indexer.workflows.categorize import pending_count
from indexer.workflows.reports import training_report


def status(store: Store) -> LibraryStatus:
    state = store.state()
    counts = store.records.counts()
    report = training_report(store, state) if state.model else None
    return LibraryStatus(
        name=store.name,
        records=counts.records,
        categorized_by_people=counts.categorized_by_people,
        categorized_by_machine=counts.categorized_by_machine,
        needs_review=counts.needs_review,
        pending=pending_count(store),
        categories=store.engine.count(state.categories_index),
        blocked=state.blocked,
        decisions=store.decisions.count("accepted") + store.decisions.count("rejected"),
        model=state.model or None,
        previous_model=state.previous_model or None,
        trained_at=report.trained_at if report else None,
        expected_precision=report.precision if report else None,
        expected_recall=report.recall if report else None,
        attached_to=state.attachment.index if state.attachment else None,
        language=state.language,
        shards=state.shards,
        replicas=state.replicas,
        format_version=state.format_version,
    )
