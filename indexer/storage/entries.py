"""A record as stored, and the rules that give it its categories.

A stored record has two parts. The source's part changes only by a load. The annotation is
what catalogist adds, and `settle` alone derives it.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from indexer.records import MachineCategory, Record
from indexer.vocabulary import Vocabulary

# In `seen_by`: the proposal is kept for now, though the record has changed since.
_STALE = "stale"


def now_ms() -> int:
    return time.time_ns() // 1_000_000


@dataclass(frozen=True, slots=True)
class Annotation:
    """The `catalogist` object of a document."""

    categories: tuple[str, ...] = ()
    """The source's, plus the accepted, minus the rejected, as ids of the vocabulary."""
    accepted_categories: tuple[str, ...] = ()
    rejected_categories: tuple[str, ...] = ()
    machine_categories: tuple[MachineCategory, ...] = ()
    needs_review: bool = False
    training: bool = False
    """People have categorized the record, so models learn from it and leave it alone."""

    seen_by: str = ""
    """The model and method that gave the next three fields; empty if none has seen this text."""
    proposed: tuple[MachineCategory, ...] = ()
    """What the model assigned, before blocks and decisions. Taking one of those back restores it."""
    doubtful: bool = False
    review_value: float = 0.0

    arrival: int = 0
    """Sorts records by when they first came."""
    changed: int = 0
    """When the record or its categories last changed, in milliseconds since 1970."""
    fingerprint: str = ""
    """In an attached index, a hash of the owner's fields when this was written."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A record as its source gave it, and what catalogist has added."""

    given: Record
    annotation: Annotation = Annotation()
    loaded_as: str = ""
    """The name of its source, where a load gave one."""

    @property
    def record(self) -> Record:
        """The record as everybody else sees it."""
        annotation = self.annotation
        return replace(
            self.given,
            categories=annotation.categories,
            accepted_categories=annotation.accepted_categories,
            rejected_categories=annotation.rejected_categories,
            machine_categories=annotation.machine_categories,
            needs_review=annotation.needs_review,
        )


@dataclass(frozen=True, slots=True)
class Review:
    """Where the catalogers' decisions on one record stand."""

    verdicts: Mapping[str, bool] = field(default_factory=dict)
    """True for an accepted category, False for a rejected one."""
    done: bool | None = None
    """None if nobody has said."""


@dataclass(frozen=True, slots=True)
class Rules:
    """What a library allows at one moment."""

    vocabulary: Vocabulary
    blocked: frozenset[str] = frozenset()

    def assignable(self, categories: Iterable[MachineCategory]) -> tuple[MachineCategory, ...]:
        """Those that a model may give, under their present labels."""
        return tuple(
            MachineCategory(category.id, self.vocabulary[category.id].label, category.confidence)
            for category in categories
            if self.vocabulary.is_current(category.id) and category.id not in self.blocked
        )


def resolver(record: Record, vocabulary: Vocabulary) -> Callable[[str], str]:
    """Turns a name in this record into the vocabulary's id. An unknown name is kept as it is."""
    return lambda name: vocabulary.resolve(name, record.labels.get(name, "")) or name


def settle(entry: Entry, review: Review | None, rules: Rules) -> Entry:
    """The entry with the category fields that its source, its review and the model's proposal give."""
    given, before = entry.given, entry.annotation
    resolve = resolver(given, rules.vocabulary)

    # A file exported from another library brings that library's decisions. This one's override them.
    verdicts = dict.fromkeys(map(resolve, given.accepted_categories), True)
    from_source = [category for category in map(resolve, given.categories) if category not in verdicts]
    done = bool(verdicts) and not given.needs_review
    verdicts.update((resolve(name), False) for name in given.rejected_categories)
    if review is not None:
        verdicts.update((resolve(name), verdict) for name, verdict in review.verdicts.items())
        done = done if review.done is None else review.done

    from_source = [category for category in from_source if verdicts.get(category, True)]
    accepted = tuple(category for category, verdict in verdicts.items() if verdict)
    training = bool(from_source) or (done and bool(accepted))
    machine = () if training else rules.assignable(c for c in before.proposed if c.id not in verdicts)
    unfinished = bool(accepted) or (bool(before.seen_by) and (before.doubtful or not machine))
    after = replace(
        before,
        categories=tuple(dict.fromkeys((*from_source, *accepted))),
        accepted_categories=accepted,
        rejected_categories=tuple(category for category, verdict in verdicts.items() if not verdict),
        machine_categories=machine,
        needs_review=unfinished and not training and not done,
        training=training,
    )
    return entry if after == before else Entry(given, replace(after, changed=now_ms()), entry.loaded_as)


def carried_over(annotation: Annotation, same_text: bool) -> Annotation:
    """The annotation of a record that its source has changed: the model must look at it again."""
    proposed = annotation.proposed if same_text else ()
    return replace(annotation, seen_by=_STALE if proposed else "", proposed=proposed, changed=now_ms())
