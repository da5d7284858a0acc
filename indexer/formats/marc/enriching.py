"""A record's original MARC with the library's headings added."""

import re
from collections.abc import Iterable
from itertools import accumulate, count

from indexer.formats.marc import maker, provenance
from indexer.formats.marc.description import describe, subfield_text
from indexer.formats.marc.headings import THESAURI, Heading, fields_by_people, headings_of, selected_headings
from indexer.formats.marc.provenance import ACCEPTED, BY_PERSON, UNREVIEWED, link_numbers, links_of, own_notes
from indexer.formats.marc.records import id_of
from indexer.formats.marc.selection import Selection, is_class_tag
from indexer.formats.marc.structure import LOCAL, Field, MarcRecord
from indexer.identifiers import authority_of
from indexer.records import Record
from indexer.vocabulary import Vocabulary

_INDICATOR = {thesaurus: indicator for indicator, thesaurus in THESAURI.items()}
_CLASS_INDICATORS = {"082": "04", "083": "0 ", "050": " 4", "060": " 4"}


class Enricher:
    """Adds one library's headings to its records."""

    def __init__(self, library: str, subjects: str, vocabulary: Vocabulary) -> None:
        self._library = library
        self._selection = Selection.parse(subjects)
        self._vocabulary = vocabulary
        self._examples: dict[str, Field] = {}

    def learn(self, records: Iterable[Record], wanted: set[str]) -> None:
        """See how catalogers write the wanted categories: their tags, indicators, subfields and numbers."""
        left = set() if "653" in self._selection.tags else set(wanted)
        for record in records if left else ():
            if record.marc and not left.isdisjoint(record.categories):
                for category, heading in self._headings(fields_by_people(maker.from_text(record.marc))):
                    if category in left and heading.label:
                        self._examples[category] = heading.field
                        if heading.field.values("0") or is_class_tag(heading.field.tag):
                            left.remove(category)
                if not left:
                    break

    def enrich(self, record: Record) -> MarcRecord:
        marc = self._without_own(maker.from_text(record.marc), record) if record.marc else describe(record)
        given = self._headings(fields_by_people(marc))
        present = {category for category, _ in given}
        used = {number for field in marc.fields for number in link_numbers(field)}
        links = (str(number) for number in count(1) if str(number) not in used)
        added = [] if id_of(marc) == record.id else [Field.of("035", "  ", [("a", LOCAL + record.id)])]

        def add_with_note(field: Field, made_by: str, confidence: float | None) -> None:
            link = next(links)
            in_review = made_by == ACCEPTED and record.needs_review
            added.append(Field.of(field.tag, field.indicators, [("8", f"{link}\\p"), *field.subfields]))
            added.append(provenance.heading_note(self._library, link, made_by, confidence, in_review))

        for category in record.categories:
            if category not in present:
                field = self._exact_field(category, record)
                if category in record.accepted_categories:
                    add_with_note(field, ACCEPTED, None)
                else:
                    added.append(field)
        for assigned in record.machine_categories:
            if assigned.id not in present:
                add_with_note(self._field(assigned.id, assigned.label), UNREVIEWED, assigned.confidence)
        rejected = dict.fromkeys(
            heading.id for category, heading in given if category in record.rejected_categories
        )
        added += [provenance.rejection_note(self._library, name) for name in rejected]
        for field in added:
            marc.fields.insert(_place(field.tag, marc.fields), field)
        return marc

    def _headings(self, fields: list[Field]) -> list[tuple[str, Heading]]:
        """Each heading after the id that it has in the library."""
        return [
            (self._vocabulary.resolve(heading.id, heading.label) or heading.id, heading)
            for heading in selected_headings(fields, self._selection)
        ]

    def _without_own(self, marc: MarcRecord, record: Record) -> MarcRecord:
        """The record without what an earlier export of this library added, but for what is still accepted."""
        stale = own_notes(marc, UNREVIEWED, self._library) + own_notes(marc, BY_PERSON, self._library)
        accepted = own_notes(marc, ACCEPTED, self._library)
        for note in accepted:
            linked = [field for field in marc.fields if links_of([note]) & link_numbers(field, "p")]
            found = [category for category, _ in self._headings(linked)]
            if found and set(found).isdisjoint(record.categories):
                stale.append(note)
        links = links_of(stale)
        kept = [
            provenance.with_review_state(field, record.needs_review) if field in accepted else field
            for field in marc.fields
            if field not in stale and not (links and field.tag != "883" and links & link_numbers(field, "p"))
        ]
        return MarcRecord(marc.leader, kept)

    def _exact_field(self, category: str, record: Record) -> Field:
        """A field that is read back as just this category."""
        field = self._field(category, record.labels.get(category, category))
        read = next(headings_of(field, self._selection), None)
        if read and category in (
            read.id,
            self._vocabulary.resolve(read.id, read.label) if record.marc else "",
        ):
            return field
        return Field.of(
            field.tag, field.indicators, [*field.subfields, ("0", LOCAL + subfield_text(category))]
        )

    def _field(self, category: str, label: str) -> Field:
        example = self._examples.get(category)
        thesaurus, number = authority_of(category)
        number = number or (category if re.match(r"https?://|\([\w-]+\)\S", category) else "")
        if example:
            if not number or example.values("0") or is_class_tag(example.tag):
                return example
            return Field.of(example.tag, example.indicators, [*example.subfields, ("0", number)])
        selection = self._selection
        tag = "650" if {"650", "653", "689"}.intersection(selection.tags) else selection.tags[0]
        thesaurus = selection.thesaurus or thesaurus
        if is_class_tag(tag):
            notation = self._vocabulary[category].notation if category in self._vocabulary else ""
            name = notation or (label if "://" in category else category)
            scheme = [("2", thesaurus)] if thesaurus else []
            return Field.of(tag, _CLASS_INDICATORS.get(tag, "  "), [("a", subfield_text(name)), *scheme])
        subfields = [("a", subfield_text(label)), ("0", subfield_text(number or LOCAL + category))]
        if thesaurus in _INDICATOR:
            return Field.of(tag, f" {_INDICATOR[thesaurus]}", subfields)
        return Field.of(tag, " 7", [*subfields, ("2", thesaurus or "local")])


def _place(tag: str, fields: list[Field]) -> int:
    """The place that leaves the fewest fields on the wrong side: real records are only roughly in order."""
    gains = list(accumulate((1 if field.tag <= tag else -1 for field in fields), initial=0))
    return gains.index(max(gains))
