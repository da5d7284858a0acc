"""Logging in and out."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from indexer.library.staff import LoginError, TooManyLoginsError
from indexer.web.access import SESSION_COOKIE, same_origin, set_cookie, signed_form
from indexer.web.rendering import local_address, render
from indexer.web.site import site_of

router = APIRouter()


def _continue(request: Request, session: str, address: str) -> Response:
    response = RedirectResponse(local_address(request, address), 303)
    set_cookie(request, response, SESSION_COOKIE, session, site_of(request).base)
    return response


def _refused(request: Request, error: LoginError, name: str, address: str) -> Response:
    status = 429 if isinstance(error, TooManyLoginsError) else 403
    response = render(request, "login.html", name=name, next=address, problem=str(error), status=status)
    if isinstance(error, TooManyLoginsError):
        response.headers["Retry-After"] = str(error.seconds)
    return response


@router.get("/login")
def login_page(
    request: Request, address: Annotated[str, Query(alias="next")] = "", link: str = ""
) -> Response:
    if not link:
        return render(request, "login.html", name="", next=address, problem="")
    try:
        return _continue(request, site_of(request).staff.follow_link(link), address)
    except LoginError as error:
        return _refused(request, error, "", address)


@router.post("/login", dependencies=[Depends(same_origin)])
def log_in(
    request: Request,
    name: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    address: Annotated[str, Form(alias="next")] = "",
) -> Response:
    try:
        session = site_of(request).staff.log_in(name, password, request.client.host if request.client else "")
    except LoginError as error:
        return _refused(request, error, name, address)
    return _continue(request, session, address)


@router.post("/logout", dependencies=[Depends(signed_form)])
def log_out(request: Request) -> Response:
    site_of(request).staff.log_out(request.cookies.get(SESSION_COOKIE, ""))
    return _continue(request, "", "")
