"""A patron's saved records and search history. They live in cookies: the server keeps nothing."""

from typing import Annotated
from urllib.parse import quote, unquote, urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from indexer.errors import InputError
from indexer.library import Library
from indexer.library.searching import Search
from indexer.web.access import same_origin, set_cookie
from indexer.web.links import parameters, read_search
from indexer.web.rendering import links_of, local_address, render
from indexer.web.site import NamedLibrary

router = APIRouter(prefix="/libraries/{library}")

_SAVED, _HISTORY = "catalogist_saved", "catalogist_history"
_SAVED_DAYS = 30
# A browser drops a cookie of more than 4 kB, and proxies refuse a header of more than 8 kB.
_SAVED_BYTES, _HISTORY_BYTES = 3800, 2000
_SEARCHES_KEPT = 15


def _read(request: Request, cookie: str) -> list[str]:
    return [unquote(item) for item in request.cookies.get(cookie, "").split("|") if item]


def _packed(items: list[str]) -> str:
    return "|".join(quote(item, safe="") for item in items)


def saved_ids(request: Request) -> list[str]:
    return _read(request, _SAVED)


def remember(request: Request, response: Response, library: Library, search: Search) -> None:
    """The history ends with the browser's session, as the next patron may use the same computer."""
    latest = urlencode(parameters(search, "page", "size", "sort"))
    if latest and len(_packed([latest])) <= _HISTORY_BYTES:
        searches = list(dict.fromkeys([latest, *_read(request, _HISTORY)]))[:_SEARCHES_KEPT]
        while len(_packed(searches)) > _HISTORY_BYTES:
            searches.pop()
        set_cookie(request, response, _HISTORY, _packed(searches), links_of(request, library).home)


@router.get("/saved")
def saved(request: Request, library: NamedLibrary) -> Response:
    searches = [read_search(QueryParams(query)) for query in _read(request, _HISTORY)]
    categories = library.category_details({each for search in searches for each in search.categories})
    labels = {category.id: category.label for category in categories}
    ids = saved_ids(request)
    records = library.public_records(ids)
    return render(
        request, "saved.html", library, records=records, saved=ids, searches=searches, labels=labels
    )


@router.post("/saved", dependencies=[Depends(same_origin)])
def change_saved(
    request: Request,
    library: NamedLibrary,
    save: Annotated[str, Form()] = "",
    drop: Annotated[str, Form()] = "",
    clear: Annotated[str, Form()] = "",
    back: Annotated[str, Form()] = "",
) -> Response:
    """`save` and `drop` are percent-encoded ids, since a form would change the line ends in one."""
    home = links_of(request, library).home
    response = RedirectResponse(local_address(request, back or f"{home}/saved"), 303)
    if clear == "history":
        set_cookie(request, response, _HISTORY, "", home)
        return response
    wanted = [] if clear else [each for each in (*saved_ids(request), unquote(save)) if each != unquote(drop)]
    ids = _packed([record.id for record in library.public_records(wanted)])
    if len(ids) > _SAVED_BYTES:
        raise InputError("Your list of saved records is full. Download its citations, then clear it.")
    set_cookie(request, response, _SAVED, ids, home, _SAVED_DAYS)
    return response
