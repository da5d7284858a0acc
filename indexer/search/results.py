"""What a patron asks, and what they are shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, get_args

from indexer.errors import InputError
from indexer.records import MachineCategory
from indexer.suggestions import Reasons

SearchField = Literal["all", "title", "author", "subject", "isbn"]
SortOrder = Literal["relevance", "newest", "oldest", "author", "title", "added"]
TreeOrder = Literal["name", "size"]
FacetName = Literal["category", "year", "language", "author"]

FACETS: tuple[FacetName, ...] = get_args(FacetName)
MAX_QUERY_LENGTH = 2000
MAX_DEPTH = 10_000
"""How many results can be paged through: the engine's default result window."""
MAX_FILTERS = 20
MAX_FACET_SIZE = 1000
MAX_YEAR = 9999


@lru_cache(maxsize=1024)
def language_name(spelling: str) -> str:
    """A language's English name, or the spelling itself if it names none."""
    import iso639

    from analyzers.languages import language_code

    code = language_code(spelling)
    return iso639.Lang(code).name.partition(" (")[0] if iso639.is_language(code) else spelling


@dataclass(frozen=True, slots=True)
class Search:
    """A query with its filters, order and page."""

    query: str = ""
    field: SearchField = "all"
    categories: tuple[str, ...] = ()
    """A record must have each of these, or one of its descendants."""
    authors: tuple[str, ...] = ()
    language: str = ""
    year_from: int | None = None
    year_to: int | None = None
    sort: SortOrder = "relevance"
    offset: int = 0
    limit: int = 20
    facets: tuple[FacetName, ...] = ()
    facet_size: int = 8

    def __post_init__(self) -> None:
        for value, kind in ((self.field, SearchField), (self.sort, SortOrder)):
            if value not in get_args(kind):
                raise InputError(f'"{value}" is not known. Choose one of: {", ".join(get_args(kind))}.')
        if len(self.query) > MAX_QUERY_LENGTH:
            raise InputError(f"The query is longer than {MAX_QUERY_LENGTH:,} characters. Use fewer words.")
        if len(self.categories) + len(self.authors) > MAX_FILTERS:
            raise InputError(f"A search can have at most {MAX_FILTERS} filters. Remove some.")
        if self.offset < 0 or not 0 <= self.limit <= MAX_DEPTH:
            raise InputError(f"The offset must not be negative, and the limit must be 0 to {MAX_DEPTH:,}.")
        if not 1 <= self.facet_size <= MAX_FACET_SIZE:
            raise InputError(f"A facet can list 1 to {MAX_FACET_SIZE:,} values.")
        if any(abs(year or 0) > MAX_YEAR for year in (self.year_from, self.year_to)):
            raise InputError("A year has at most four digits. Correct the range of years.")

    @property
    def is_filtered(self) -> bool:
        years = self.year_from is not None or self.year_to is not None
        return bool(self.categories or self.authors or self.language or years)


@dataclass(frozen=True, slots=True)
class NamedCategory:
    """A category as a link shows it."""

    id: str
    label: str
    notation: str = ""


@dataclass(frozen=True, slots=True)
class PublicRecord:
    """The part of a record that anyone may see."""

    id: str
    title: str
    abstract: str
    keywords: tuple[str, ...]
    authors: tuple[str, ...]
    year: int | None
    language: str
    publisher: str
    journal: str
    url: str
    isbn: str
    doi: str
    headings: tuple[str, ...]
    categories: tuple[str, ...]
    category_labels: Mapping[str, str]
    """The name of each id in `categories`."""
    machine_categories: tuple[MachineCategory, ...]
    fields: Mapping[str, tuple[str, ...]]
    """Those of the source's other fields that the library has made public."""


@dataclass(frozen=True, slots=True)
class Passage:
    """Plain text, and where the query matches it."""

    text: str
    matches: tuple[tuple[int, int], ...] = ()
    """The start and end of each match, in characters."""

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, cut into parts that match and parts that do not."""
        cuts = [0, *(at for match in self.matches for at in match), len(self.text)]
        return [(self.text[cuts[n] : cuts[n + 1]], n % 2 == 1) for n in range(len(cuts) - 1)]


@dataclass(frozen=True, slots=True)
class Hit:
    """A record that a search found."""

    record: PublicRecord
    title: Passage
    authors: tuple[Passage, ...]
    snippet: Passage
    snippet_field: str
    """The field that the snippet is from: the abstract, unless only another field matches."""
    matched_categories: tuple[str, ...]
    """The record's categories that have a name or synonym with a word of the query."""


@dataclass(frozen=True, slots=True)
class FacetValue:
    """A value to narrow a search by, and how many records that leaves."""

    value: str
    label: str
    count: int


@dataclass(frozen=True, slots=True)
class Facet:
    """The commonest values among the records found."""

    name: FacetName
    values: tuple[FacetValue, ...]
    has_more: bool


@dataclass(frozen=True, slots=True)
class SearchResults:
    """One page of results."""

    total: int
    offset: int
    """Lower than the one asked for, if that lay past the last page that can be shown."""
    hits: tuple[Hit, ...]
    facets: tuple[Facet, ...] = ()
    categories: tuple[NamedCategory, ...] = ()
    """The categories that the search is filtered by."""
    spelling: str = ""
    """When nothing is found, a similar query that finds something."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Completion:
    """A category with a name that starts as the typed words do."""

    id: str
    label: str
    notation: str
    matched_name: str


@dataclass(frozen=True, slots=True)
class CategoryDetails:
    """A category, with what a cataloger needs to judge it."""

    id: str
    label: str
    notation: str = ""
    authority_url: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    synonyms: tuple[str, ...] = ()
    broader: tuple[NamedCategory, ...] = ()


@dataclass(frozen=True, slots=True)
class Branch:
    """A category in the tree. The count includes its descendants' records, each once."""

    category: NamedCategory
    count: int
    narrower: int
    """How many of its direct children have records."""


@dataclass(frozen=True, slots=True)
class TreePage:
    """One page of the categories under a parent, or at the top. Those with no record are left out."""

    parent: CategoryDetails | None
    count: int
    """The records under the parent, if there is one."""
    path: tuple[NamedCategory, ...]
    """The parent's ancestors, from the top down."""
    branches: tuple[Branch, ...]
    total: int
    order: TreeOrder


@dataclass(frozen=True, slots=True)
class Candidate:
    """A category for a cataloger to judge."""

    category: CategoryDetails
    confidence: float | None = None
    """None for a category that the model did not suggest."""
    assigned: bool = False
    reasons: Reasons | None = None
    verdict: Literal["accepted", "rejected", ""] = ""


@dataclass(frozen=True, slots=True)
class ReviewSheet:
    """All that the review screen shows of one record."""

    record: PublicRecord
    given: tuple[NamedCategory, ...]
    """The categories that came with the record."""
    candidates: tuple[Candidate, ...]
    needs_review: bool
    suppressed: bool
