"""Turn each error into a status and a message: a page for people, and RFC 9457 JSON for programs."""

import logging
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from indexer.errors import (
    CatalogistError,
    ConflictError,
    EngineUnavailableError,
    InputError,
    NotFoundError,
    NotTrainedError,
    StoredDataError,
)
from indexer.web.access import LoginNeededError
from indexer.web.rendering import here, render
from indexer.web.site import site_of

_PROBLEM = "application/problem+json"
_STATUSES = {
    InputError: 400,
    NotFoundError: 404,
    ConflictError: 409,
    NotTrainedError: 503,
    StoredDataError: 503,
}
_UNAVAILABLE = "The catalog's search engine is not answering just now. Try again in a moment."
_REFUSED = "The catalog's search engine refused the request. The server's log has the reason."
_PLAIN_STATUSES = {404: "There is nothing at this address.", 405: "This address does not take that method."}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


_DESCRIPTION = {"content": {_PROBLEM: {"schema": Problem.model_json_schema()}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    413: {"description": "The body is too large", "content": {"text/plain": {"schema": {"type": "string"}}}},
    "4XX": {"description": "The request cannot be met as it stands", **_DESCRIPTION},
    503: {"description": "The engine or the model cannot answer", **_DESCRIPTION},
}


def _answer(request: Request, status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    path = request.scope["path"].removeprefix(request.scope["root_path"])
    title = HTTPStatus(status).phrase
    response: Response
    if status == 413:
        response = PlainTextResponse(detail, status)
    elif path.split("/")[1] in ("api", "v1", "healthz") or "x-in-background" in request.headers:
        problem = Problem(title=title, status=status, detail=detail)
        response = JSONResponse(problem.model_dump(), status, media_type=_PROBLEM)
    else:
        # The engine may be what failed, so nothing here asks it who is logged in.
        library = getattr(request.state, "library", None)
        response = render(request, "problem.html", library, cataloger=None, status=status, detail=detail)
    response.headers.update(headers or {})
    return response


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case LoginNeededError() if request.method == "GET":
            return RedirectResponse(
                f"{site_of(request).base}/login?{urlencode({'next': here(request)})}", 303
            )
        case LoginNeededError():
            return _answer(
                request, 403, "You are not logged in, so this was not saved. Log in, and do it again."
            )
        case HTTPException():
            is_plain = error.detail == HTTPStatus(error.status_code).phrase
            detail = _PLAIN_STATUSES.get(error.status_code, error.detail) if is_plain else error.detail
            return _answer(request, error.status_code, detail, dict(error.headers or {}))
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
            return _answer(request, 400, "; ".join(faults) + ".")
        case ClientDisconnect():
            return Response(status_code=400)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return _answer(request, status, str(error))
    # What went wrong with the engine names its address and indexes, which are not for visitors.
    logging.getLogger("uvicorn.error").warning("%s", error)
    return _answer(
        request,
        503,
        _UNAVAILABLE if isinstance(error, EngineUnavailableError) else _REFUSED,
        {"Retry-After": "5"},
    )


def handle_errors(app: FastAPI) -> None:
    for kind in (CatalogistError, HTTPException, RequestValidationError, LoginNeededError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
