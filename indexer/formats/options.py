"""What a user can say about how records are to be read and written."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from indexer.errors import InputError

INPUT_FORMATS = (
    "jsonl",
    "json",
    "csv",
    "tsv",
    "xlsx",
    "marc",
    "marcxml",
    "mrk",
    "ris",
    "bibtex",
    "nbib",
    "pubmed-xml",
    "oai-dc",
    "endnote",
    "wos",
    "annif",
    "text",
)
OUTPUT_FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "marc", "marcxml", "ris", "dspace")
MAPPABLE_FIELDS = (
    "id",
    "title",
    "subtitle",
    "abstract",
    "keywords",
    "authors",
    "year",
    "language",
    "publisher",
    "journal",
    "url",
    "isbn",
    "doi",
    "suppressed",
    "categories",
)
KEYWORDS = "keywords"
"""The value of `subjects` that makes the authors' keywords the categories."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read records. The defaults suit a file as its exporter wrote it."""

    input_format: str = ""
    """One of `INPUT_FORMATS`; empty to recognise each file."""
    encoding: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """Field to column, key or tag. `A+B` names two columns, and an empty name none."""
    subjects: str = ""
    """Where categories come from: `keywords`, or MARC fields such as `650,651:gnd` or `082:3`."""
    separator: str = ""
    """What divides the keywords or categories in one cell."""
    sheet: str = ""
    source: str = ""
    """A name to put before every id, as `NAME:ID`."""
    oai_prefix: str = ""
    oai_set: str = ""
    categories: bool = True
    """Whether the caller uses the records' categories, and so wants to hear what is wrong with them."""

    def __post_init__(self) -> None:
        if self.input_format and self.input_format not in INPUT_FORMATS:
            raise InputError(
                f'There is no input format "{self.input_format}". Use one of: {", ".join(INPUT_FORMATS)}.'
            )
        for name in self.mapping:
            if name not in MAPPABLE_FIELDS:
                raise InputError(
                    f'A record has no field "{name}". Write FIELD=COLUMN, where FIELD is one of: '
                    f"{', '.join(MAPPABLE_FIELDS)}."
                )
        if self.subjects not in ("", KEYWORDS):
            from indexer.formats.marc.selection import Selection

            Selection.parse(self.subjects)

    def prefixed(self, record_id: str) -> str:
        """An id with the name of its source before it, once."""
        prefix = self.source and f"{self.source}:"
        return prefix + record_id.removeprefix(prefix)
