"""A cataloger's decisions on records, and blocks on categories."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from indexer.decisions import WHOLE_RECORD, Decision, Verdict
from indexer.errors import InputError, NotFoundError
from indexer.records import Record
from indexer.storage.entries import Entry, now_ms
from indexer.storage.state import State
from indexer.storage.store import Store
from indexer.vocabulary import Vocabulary
from indexer.workflows.remove import no_such_record
from indexer.workflows.revising import revise
from indexer.workflows.vocabulary import category_id, correct_proposals


def _entry(store: Store, record_id: str) -> Entry:
    found = store.records.fetch([record_id])
    if not found:
        raise no_such_record(store, record_id)
    return found[0].entry


def _apply(store: Store, record_id: str) -> Record:
    """Write the decisions, as they now stand, into the record."""
    revisions = revise(store, store.records.fetch([record_id]), always=True)
    if not revisions:
        raise no_such_record(store, record_id)
    store.records.refresh()
    return revisions[-1].after.record


def _named(store: Store, vocabulary: Vocabulary, entry: Entry, name: str) -> str:
    """A record's own categories can be named even if the vocabulary lacks them."""
    own = (*entry.annotation.categories, *entry.annotation.rejected_categories)
    return name if name in own else category_id(store, vocabulary, name)


def history(store: Store, record_id: str) -> list[Decision]:
    """All decisions on a record that have not been taken back, oldest first."""
    decisions = (decision for each in store.decisions.histories([record_id]) for decision in each)
    return sorted(decisions, key=lambda decision: (decision.at, decision.step, not decision.category))


def review(
    store: Store, record_id: str, accept: Sequence[str], reject: Sequence[str], done: bool | None, by: str
) -> Record:
    """Record decisions as one step. Accepting finishes the review unless `done` is False."""
    vocabulary, entry = store.vocabulary(), _entry(store, record_id)
    verdicts: dict[str, Verdict] = {_named(store, vocabulary, entry, name): "accepted" for name in accept}
    for category in verdicts:
        if category in vocabulary and vocabulary[category].deprecated:
            raise InputError(f'The vocabulary has withdrawn category "{category}". Accept a current one.')
    for name in reject:
        if verdicts.setdefault(_named(store, vocabulary, entry, name), "rejected") != "rejected":
            raise InputError(f'"{name}" is both accepted and rejected. Choose one.')
    if done is not None or accept:
        verdicts[WHOLE_RECORD] = "open" if done is False else "done"
    if not verdicts:
        return entry.record
    store.records.check_writable()
    earlier = history(store, record_id)
    # Later than every earlier decision, whatever the clocks of two machines say.
    at = max([now_ms(), *(decision.at + 1 for decision in earlier)])
    if accept and done is False:
        # This only declines to finish. Another cataloger's finished review stays so.
        del verdicts[WHOLE_RECORD]
    assigned = {c.id for c in entry.annotation.proposed} | {d.category for d in earlier if d.assigned}
    step = os.urandom(8).hex()
    store.decisions.add(
        record_id,
        [Decision(record_id, c, verdict, by, at, step, c in assigned) for c, verdict in verdicts.items()],
    )
    return _apply(store, record_id)


def undo(store: Store, record_id: str, categories: Sequence[str], by: str) -> Record:
    """Take back the last step, by one cataloger or by anyone; or else every decision on some categories."""
    vocabulary, entry = store.vocabulary(), _entry(store, record_id)
    decisions = history(store, record_id)
    if categories:
        wanted = {_named(store, vocabulary, entry, name) for name in categories}
        taken = [
            d for d in decisions if d.category and (vocabulary.resolve(d.category) or d.category) in wanted
        ]
    else:
        own = [decision for decision in decisions if by in ("", decision.by)]
        taken = [decision for decision in own if decision.step == own[-1].step]
    if not taken:
        whose = f" by {by}" if by and not categories else ""
        raise NotFoundError(f'Record "{record_id}" has no such decision{whose} to take back.')
    store.records.check_writable()
    store.decisions.withdraw(record_id, taken)
    return _apply(store, record_id)


def block(store: Store, names: Collection[str]) -> int:
    """Bar categories from all suggestions, and take them off stored records. Counts those records."""
    vocabulary = store.vocabulary()
    ids = {category_id(store, vocabulary, name) for name in names}
    store.update_state(lambda state: replace(state, blocked=tuple(sorted(ids.union(state.blocked)))))
    return correct_proposals(store, ids)


def unblock(store: Store, names: Collection[str]) -> int:
    """Lift blocks, and give the categories back to the records that lost them. Counts those records."""
    before = store.state()
    vocabulary = store.vocabulary(before)
    ids = {name if name in before.blocked else category_id(store, vocabulary, name) for name in names}

    def lifted(state: State) -> State:
        if ids.isdisjoint(state.blocked):
            return state
        blocked = tuple(category for category in state.blocked if category not in ids)
        return replace(state, blocked=blocked, edition=state.edition + 1)

    store.update_state(lifted)
    return correct_proposals(store, ids)
