"""The public pages: search, a record, the category tree."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from indexer.errors import NotFoundError
from indexer.library import Library
from indexer.library.searching import Search, results
from indexer.web.keeping import remember, saved_ids
from indexer.web.links import page_number, parameters, read_search, whole_number
from indexer.web.rendering import links_of, render
from indexer.web.site import NamedLibrary, site_of

router = APIRouter()

_CATEGORIES_A_PAGE = 90
_FACET_VALUES = 200
_CITATION_FILES = {
    "ris": ("application/x-research-info-systems", "ris"),
    "bibtex": ("application/x-bibtex", "bib"),
}


@router.get("/")
def libraries(request: Request) -> Response:
    site = site_of(request)
    names = site.connection.libraries()
    if len(names) == 1:
        return RedirectResponse(links_of(request, site.library(names[0])).home, 302)
    return render(request, "libraries.html", names=names)


@router.get("/libraries/{library}")
def search_page(request: Request, library: NamedLibrary) -> Response:
    search = read_search(request.query_params)
    found = library.search(replace(search, facets=results.FACETS))
    search = replace(search, offset=found.offset, categories=tuple(each.id for each in found.categories))
    response = render(
        request,
        "search.html",
        library,
        search=search,
        found=found,
        pages=min(-(-found.total // search.limit), results.MAX_DEPTH // search.limit),
        context=urlencode(parameters(search, "page")),
        saved=saved_ids(request),
    )
    remember(request, response, library, search)
    return response


@router.get("/libraries/{library}/facets/{name}")
def facet_page(request: Request, library: NamedLibrary, name: results.FacetName) -> Response:
    search = read_search(request.query_params)
    found = library.search(replace(search, offset=0, limit=0, facets=(name,), facet_size=_FACET_VALUES))
    return render(request, "facet.html", library, search=search, found=found, facet=found.facets[0])


@router.get("/libraries/{library}/feed")
def feed(request: Request, library: NamedLibrary) -> Response:
    search = replace(read_search(request.query_params), sort="added", offset=0)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    origin = f"{request.url.scheme}://{request.url.netloc}"
    response = render(
        request, "feed.xml", library, search=search, found=library.search(search), now=now, origin=origin
    )
    response.headers["Content-Type"] = "application/atom+xml; charset=utf-8"
    return response


def _place(request: Request, library: Library, search: Search, record_id: str) -> dict[str, object] | None:
    """Where the record stands in the search that led to it, if it still does."""
    position = whole_number(request.query_params, "n")
    if position is None or not 1 <= position <= results.MAX_DEPTH:
        return None
    first = max(position - 2, 0)
    found = library.search(replace(search, offset=first, limit=min(position + 1, results.MAX_DEPTH) - first))
    ids = {found.offset + n: hit.record.id for n, hit in enumerate(found.hits, 1)}
    if ids.get(position) != record_id:
        return None
    links, context = links_of(request, library), parameters(search, "page")
    near = {n: links.record(other, urlencode([*context, ("n", n)])) for n, other in ids.items()}
    return {
        "position": position,
        "total": found.total,
        "previous": near.get(position - 1),
        "next": near.get(position + 1),
        "results": links.search(search, offset=position - 1) + f"#result-{position}",
    }


@router.get("/libraries/{library}/records/{record_id:path}")
def record_page(request: Request, library: NamedLibrary, record_id: str) -> Response:
    search = read_search(request.query_params)
    return render(
        request,
        "record.html",
        library,
        record=library.public_record(record_id),
        similar=library.similar_records(record_id),
        search=search,
        place=_place(request, library, search, record_id),
        saved=saved_ids(request),
    )


@router.get("/libraries/{library}/records")
def record_page_by_parameter(request: Request, library: NamedLibrary, id: str) -> Response:
    """For the ids that no path can hold, such as `..`."""
    return record_page(request, library, id)


@router.get("/libraries/{library}/citations")
def citations(
    request: Request,
    library: NamedLibrary,
    id: Annotated[list[str] | None, Query(max_length=1000)] = None,
    style: Literal["ris", "bibtex"] = "ris",
) -> Response:
    """Of the records that are named, or else of the saved ones."""
    entries = library.citations(id or saved_ids(request), style)
    if not entries:
        raise NotFoundError("There is no such record to cite. Try a search.")
    media_type, suffix = _CITATION_FILES[style]
    disposition = {"Content-Disposition": f'attachment; filename="{library.name}.{suffix}"'}
    return Response("\n".join(entries), headers=disposition, media_type=f"{media_type}; charset=utf-8")


@router.get("/libraries/{library}/categories")
def category_tree(
    request: Request,
    library: NamedLibrary,
    parent: str = "",
    order: results.TreeOrder | None = None,
    find: Annotated[str, Query(max_length=results.MAX_QUERY_LENGTH)] = "",
) -> Response:
    page = page_number(request.query_params)
    offset = (page - 1) * _CATEGORIES_A_PAGE
    tree = library.browse_categories(parent, offset, _CATEGORIES_A_PAGE, order=order, find=find)
    pages = -(-tree.total // _CATEGORIES_A_PAGE)
    return render(request, "categories.html", library, tree=tree, find=find, page=page, pages=pages)
