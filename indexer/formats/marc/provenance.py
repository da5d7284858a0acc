"""Field 883, which says who made another field."""

from datetime import date

from indexer.formats.marc.structure import LOCAL, Field, MarcRecord

UNREVIEWED, ACCEPTED, BY_PERSON = "0", "1", "2"
"""First indicators. Only in catalogist's own fields does 1, "partly by machine", mean accepted."""
IN_REVIEW, REJECTED = "#in-review", "#rejected"
"""Endings of `$u`: the record's review is not done; a cataloger rejected the source's heading in `$0`."""

_PROCESS = "catalogist"


def link_numbers(field: Field, kind: str = "") -> set[str]:
    """The numbers of the field's `$8` links, of one kind or of all."""
    links = (link.strip().partition("\\") for link in field.values("8"))
    return {
        number.partition(".")[0].lstrip("0") for number, _, found in links if not kind or found in (kind, "")
    }


def links_of(notes: list[Field]) -> set[str]:
    return {number for note in notes for number in link_numbers(note, "p")}


def machine_links(record: MarcRecord) -> set[str]:
    """The link numbers of the fields that a machine made and nobody accepted."""
    by_machine = [note for note in record.tagged("883") if note.indicators[0] in (UNREVIEWED, ACCEPTED)]
    return links_of(by_machine) - links_of(own_notes(record, ACCEPTED))


def own_notes(record: MarcRecord, maker: str, library: str = "") -> list[Field]:
    """catalogist's fields 883 with this first indicator: those of one library, or of any."""
    return [
        note
        for note in record.tagged("883")
        if note.indicators[0] == maker
        and note.values("a") == [_PROCESS]
        and (not library or [uri.partition("#")[0] for uri in note.values("u")] == [_uri(library)])
    ]


def has_ending(note: Field, ending: str) -> bool:
    return any(uri.endswith(ending) for uri in note.values("u"))


def heading_note(library: str, link: str, maker: str, confidence: float | None, in_review: bool) -> Field:
    subfields = [("8", f"{link}\\p"), ("a", _PROCESS)]
    subfields += [] if confidence is None else [("c", f"{confidence:.3f}")]
    subfields += [("d", f"{date.today():%Y%m%d}"), ("u", _uri(library))]
    return with_review_state(Field.of("883", f"{maker} ", subfields), in_review)


def with_review_state(note: Field, in_review: bool) -> Field:
    ending = IN_REVIEW if in_review else ""
    subfields = (
        (code, value.partition("#")[0] + ending if code == "u" else value) for code, value in note.subfields
    )
    return Field.of(note.tag, note.indicators, subfields)


def rejection_note(library: str, category: str) -> Field:
    subfields = [("a", _PROCESS), ("u", _uri(library) + REJECTED), ("0", LOCAL + category)]
    return Field.of("883", f"{BY_PERSON} ", subfields)


def _uri(library: str) -> str:
    return f"urn:catalogist:{library}"
