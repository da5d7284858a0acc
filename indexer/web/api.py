"""The JSON API. Reading and suggesting are open; the rest needs a token."""

from typing import Annotated, Any

from fastapi import Query, Request

from indexer.library import Library
from indexer.library.searching import results
from indexer.loads import IngestReport
from indexer.suggestions import RecordSuggestions
from indexer.web import schemas
from indexer.web.access import TokenHolder
from indexer.web.routing import json_router, refuse
from indexer.web.site import NamedLibrary, site_of

router = json_router("/api/libraries", "catalogist")

Limit = Annotated[int, Query(ge=1, le=200)]
Typed = Annotated[str, Query(max_length=results.MAX_QUERY_LENGTH)]


@router.get("")
def list_libraries(request: Request) -> list[str]:
    """The names of the libraries."""
    return site_of(request).connection.libraries()


@router.get("/{library}/search")
def search(
    library: NamedLibrary, parameters: Annotated[schemas.SearchParameters, Query()]
) -> results.SearchResults:
    """Search as the pages do. Matches are given as positions in plain text."""
    return library.search(parameters.search())


@router.get("/{library}/records/{record_id:path}")
def get_record(library: NamedLibrary, record_id: str) -> results.PublicRecord:
    """A record's public fields."""
    return library.public_record(record_id)


@router.get("/{library}/records")
def get_records(
    library: NamedLibrary, id: Annotated[list[str], Query(max_length=200)]
) -> list[results.PublicRecord]:
    """Those of the named records that there are."""
    return library.public_records(id)


@router.post("/{library}/records")
def add_records(library: NamedLibrary, holder: TokenHolder, body: schemas.NewRecords) -> IngestReport:
    """Add or replace records by id. An unusable one is named in `refusals`, and the rest go in."""
    return library.learn(body.records)


@router.get("/{library}/similar")
def similar_records(library: NamedLibrary, id: str, limit: Limit = 5) -> list[results.PublicRecord]:
    """The records that are most like one."""
    return library.similar_records(id, limit)


@router.get("/{library}/categories")
def complete_categories(
    library: NamedLibrary, q: Typed, limit: Limit = 10, unused: bool = False
) -> list[results.Completion]:
    """Categories by the start of a name's words. With `unused`, also those that no record has."""
    return library.complete_categories(q, limit, unused)


@router.get("/{library}/tree")
def browse_categories(
    library: NamedLibrary, parent: str = "", offset: Annotated[int, Query(ge=0)] = 0, limit: Limit = 100
) -> results.TreePage:
    """The categories at the top of the tree or under `parent`, with counts of records."""
    return library.browse_categories(parent, offset, limit)


def _suggest(
    library: Library, forms: list[dict[str, Any]], how: schemas.SuggestParameters
) -> list[RecordSuggestions]:
    return list(library.suggest(forms, **how.model_dump(exclude={"record", "records"}), on_refusal=refuse))


@router.post("/{library}/suggest")
def suggest(library: NamedLibrary, body: schemas.SuggestOne) -> RecordSuggestions:
    """Rank categories for one record. Nothing is stored."""
    return _suggest(library, [body.record], body)[0]


@router.post("/{library}/suggest-batch")
def suggest_batch(library: NamedLibrary, body: schemas.SuggestBatch) -> list[RecordSuggestions]:
    """Rank categories for each record, in order. Nothing is stored."""
    return _suggest(library, body.records, body)


@router.get("/{library}/review")
def review_queue(
    library: NamedLibrary, holder: TokenHolder, limit: Limit = 20
) -> list[schemas.ReviewedRecord]:
    """The records that need review, most useful first."""
    return list(map(schemas.ReviewedRecord.model_validate, library.review_queue(limit)))


@router.post("/{library}/review")
def review(library: NamedLibrary, holder: TokenHolder, body: schemas.Review) -> schemas.ReviewedRecord:
    """Accept and reject a record's categories, or take decisions back."""
    record = library.review(body.record, **body.model_dump(exclude={"record"}), by=holder.name)
    return schemas.ReviewedRecord.model_validate(record)


@router.post("/{library}/blocks")
def block(library: NamedLibrary, holder: TokenHolder, body: schemas.Block) -> schemas.Blocked:
    """Bar a category from all suggestions, or allow it again."""
    changed = (library.block if body.action == "block" else library.unblock)(body.category)
    return schemas.Blocked(blocked=[category.id for category in library.blocked()], records_changed=changed)
