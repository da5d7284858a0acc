"""What becomes of a stored record when a load brings one with its id."""

from dataclasses import dataclass, field, replace

from analyzers.terms import words
from indexer.records import Record
from indexer.storage.entries import Entry, carried_over, resolver
from indexer.storage.languages import text_of
from indexer.vocabulary import Vocabulary

_EXAMPLES = 5


@dataclass(slots=True)
class Sample:
    """How often something happened, and the first few cases."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, example: str) -> None:
        self.count += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(example)

    def __str__(self) -> str:
        more = self.count - len(self.examples)
        return ", ".join(self.examples) + (f" and {more:,} more" if more else "")


def _overlap(first: str, second: str) -> float:
    """The share of the shorter text that the other has too. Words count by length, so `the` counts little."""
    one, other = set(words(first)), set(words(second))
    shorter = min(sum(map(len, one)), sum(map(len, other)))
    return sum(map(len, one & other)) / shorter if shorter else 0.0


def quite_different(old: Record, new: Record) -> bool:
    """Whether two records are probably of different works, rather than two versions of one."""
    if (
        text_of(old) == text_of(new)
        or (old.doi and old.doi == new.doi)
        or (old.isbn and old.isbn == new.isbn)
    ):
        return False
    return _overlap(old.title, new.title) < 0.6 and _overlap(text_of(old), text_of(new)) < 0.6


def as_given(record: Record) -> Record:
    """A loaded record without what a model said of it. `needs_review` marks a half-done review."""
    unfinished = record.needs_review and bool(record.accepted_categories)
    if record.machine_categories or record.needs_review != unfinished:
        return replace(record, machine_categories=(), needs_review=unfinished)
    return record


def _names_the_same(new: Record, entry: Entry, vocabulary: Vocabulary, loaded: bool) -> bool:
    """Whether a record's categories are just those that the library shows, as in a file that it exported."""
    shown = set(entry.annotation.categories)
    if set(new.categories) == set(map(vocabulary.label, shown)):
        return True
    resolve = resolver(new, vocabulary)
    # Without a vocabulary file, a bare name that is spelt anew is a new category.
    return shown == {resolve(name) if loaded or name in new.labels else name for name in new.categories}


def replaced(
    entry: Entry, new: Record, file_has_categories: bool, vocabulary: Vocabulary, loaded: bool
) -> Entry:
    """The entry after a load; the very same object if nothing changes.

    A file with no categories says nothing about them. One that came from `export` must not turn decisions
    into the source's word, or they could not be undone and a half-done review would enter training.
    """
    old, shown = entry.given, entry.annotation
    if new == old:
        return entry
    same_text = text_of(new) == text_of(old)
    if same_text and old.marc and not new.marc:
        new = replace(new, marc=old.marc)  # a spreadsheet of categories must not thin out the MARC export
    newly_rejected = (name for name in new.rejected_categories if name not in shown.rejected_categories)
    rejected = tuple(dict.fromkeys((*old.rejected_categories, *newly_rejected)))
    if not file_has_categories or _names_the_same(new, entry, vocabulary, loaded):
        relabelled = {
            name: label
            for name, label in new.labels.items()
            if name in old.categories and label != vocabulary.label(name)
        }
        new = replace(
            new,
            categories=old.categories,
            accepted_categories=old.accepted_categories,
            rejected_categories=rejected,
            needs_review=old.needs_review,
            labels={**old.labels, **relabelled},
            aliases=old.aliases,
            headings=new.headings or old.headings,
        )
    else:
        decided_here = set(new.accepted_categories).intersection(shown.accepted_categories)
        decided_here.difference_update(old.categories)
        new = replace(
            new,
            categories=tuple(name for name in new.categories if name not in decided_here),
            accepted_categories=tuple(name for name in new.accepted_categories if name not in decided_here),
            rejected_categories=rejected,
        )
    if new == old:
        return entry
    return Entry(new, carried_over(shown, same_text), entry.loaded_as)
