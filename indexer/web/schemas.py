"""The bodies and parameters of the JSON API."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from indexer.library.searching import results
from indexer.options import METHODS, MOST_SUGGESTIONS
from indexer.records import MachineCategory

MOST_RECORDS_TO_SUGGEST = 1000
MOST_RECORDS_TO_ADD = 10_000
_MOST_CATEGORIES = 1000
_RECORD_FORM = (
    "A record in the JSON Lines form: id, title, abstract, keywords, authors, year, language and so on."
)
_EXAMPLE = {
    "title": "Pruning fruit trees",
    "abstract": "How to shape apple and pear trees in a small garden.",
}


class _Request(BaseModel):
    """A misspelt name is refused, not passed over."""

    model_config = ConfigDict(extra="forbid")


class SearchParameters(_Request):
    q: str = Field("", max_length=results.MAX_QUERY_LENGTH, description="Words, phrases, AND, OR and NOT")
    field: results.SearchField = "all"
    category: list[str] = Field([], description="A category's id; its descendants count too")
    author: list[str] = []
    language: str = ""
    year_from: int | None = None
    year_to: int | None = None
    sort: results.SortOrder = "relevance"
    offset: int = Field(0, ge=0)
    limit: int = Field(20, ge=0, le=200)
    facet: list[results.FacetName] = []
    facet_size: int = Field(8, ge=1, le=results.MAX_FACET_SIZE)

    def search(self) -> results.Search:
        return results.Search(
            self.q,
            categories=tuple(self.category),
            authors=tuple(self.author),
            facets=tuple(dict.fromkeys(self.facet)),
            **self.model_dump(exclude={"q", "category", "author", "facet"}),
        )


class SuggestParameters(_Request):
    method: str = Field("fusion", json_schema_extra={"enum": list(METHODS)})
    limit: int = Field(10, ge=0, le=MOST_SUGGESTIONS)
    explain: bool = Field(False, description="Give the reasons for each suggestion")
    exclude: list[str] = Field([], max_length=_MOST_CATEGORIES, description="Categories not to suggest")


class SuggestOne(SuggestParameters):
    record: dict[str, Any] = Field(description=_RECORD_FORM, examples=[_EXAMPLE])


class SuggestBatch(SuggestParameters):
    records: list[dict[str, Any]] = Field(max_length=MOST_RECORDS_TO_SUGGEST, examples=[[_EXAMPLE]])


class NewRecords(_Request):
    records: list[dict[str, Any]] = Field(
        min_length=1, max_length=MOST_RECORDS_TO_ADD, description=_RECORD_FORM, examples=[[_EXAMPLE]]
    )


class Review(_Request):
    record: str = Field(min_length=1)
    accept: list[str] = Field([], max_length=_MOST_CATEGORIES)
    reject: list[str] = Field([], max_length=_MOST_CATEGORIES)
    done: bool | None = Field(None, description="Accepting finishes the review, unless this is false")
    undo: bool = Field(False, description="Take back this token's last call on the record")
    withdraw: list[str] = Field(
        [], max_length=_MOST_CATEGORIES, description="Take back the verdicts on these"
    )


class Block(_Request):
    category: str = Field(min_length=1)
    action: Literal["block", "unblock"] = "block"


class Blocked(BaseModel):
    blocked: list[str]
    records_changed: int


class ReviewedRecord(BaseModel):
    """Where a record's categories stand."""

    model_config = ConfigDict(from_attributes=True)

    id: str
    title: str
    categories: list[str]
    machine_categories: list[MachineCategory]
    accepted_categories: list[str]
    rejected_categories: list[str]
    needs_review: bool
