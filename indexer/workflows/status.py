"""What a library holds, in a few requests and with no model loaded."""

from indexer.care import LibraryStatus
from indexer.storage.store import Store
from indexer.workflows.categorize import pending_count


def status(store: Store) -> LibraryStatus:
    state = store.state()
    counts = store.records.counts()
    report = store.models.manifest(state.model)["report"] if state.model else {}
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
        trained_at=report.get("trained_at"),
        expected_precision=report.get("precision"),
        expected_recall=report.get("recall"),
        attached_to=state.attachment.index if state.attachment else None,
        language=state.language,
        shards=state.shards,
        replicas=state.replicas,
        format_version=state.format_version,
    )
