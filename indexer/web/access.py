"""Who a request is from, and whether it may change anything."""

import hashlib
import hmac
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from indexer.library import Library
from indexer.library.staff import StaffMember
from indexer.web.site import NamedLibrary, site_of

SESSION_COOKIE = "catalogist_session"
_BEARER = HTTPBearer(auto_error=False, description="Made by `catalogist token create NAME`.")


class LoginNeededError(Exception):
    """A page for staff was asked for by someone who is not logged in."""


def set_cookie(request: Request, response: Response, name: str, value: str, path: str, days: int = 0) -> None:
    """No script can read it, and no other site can post with it. An empty value removes it."""
    age = (days * 86_400 or None) if value else 0
    secure = request.url.scheme == "https"
    response.set_cookie(
        name, value, max_age=age, path=path or "/", httponly=True, secure=secure, samesite="lax"
    )


def cataloger(request: Request) -> StaffMember | None:
    """Whoever is logged in. Visitors without the cookie cost no request to the engine."""
    if not hasattr(request.state, "cataloger"):
        secret = request.cookies.get(SESSION_COOKIE)
        request.state.cataloger = site_of(request).staff.by_session(secret) if secret else None
    member: StaffMember | None = request.state.cataloger
    return member


def form_token(request: Request) -> str:
    """Proves that a form came from one of this session's own pages."""
    return hmac.new(request.cookies.get(SESSION_COOKIE, "").encode(), b"form", hashlib.sha256).hexdigest()


async def same_origin(request: Request) -> None:
    """Refuse a form that a browser says was sent from another site."""
    fetched_from, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if fetched_from is not None:
        is_ours = fetched_from in ("same-origin", "none")
    else:
        is_ours = origin is None or origin.partition("://")[2] == request.headers["host"].lower()
    if not is_ours:
        raise HTTPException(
            403, "This form was sent from another site. Open the page here and send it again."
        )


async def signed_form(request: Request, csrf: Annotated[str, Form()] = "") -> None:
    await same_origin(request)
    if not hmac.compare_digest(csrf.encode(), form_token(request).encode()):
        raise HTTPException(403, "This form is from an earlier login. Reload the page and send it again.")


def _allowed(member: StaffMember, library: Library) -> StaffMember:
    if not member.may_change(library.name):
        raise HTTPException(
            403, f'"{member.name}" may not change library "{library.name}". Ask its administrator.'
        )
    return member


def _logged_in(request: Request, library: NamedLibrary) -> StaffMember:
    member = cataloger(request)
    if member is None:
        raise LoginNeededError
    return _allowed(member, library)


def token_holder(request: Request, library: Library, secret: str, status: int) -> StaffMember:
    """Whose token this is. An API takes no cookie, so another site cannot call it in a cataloger's name."""
    member = site_of(request).staff.by_token(secret) if secret else None
    if member is None:
        detail = (
            "This needs a valid token. Make one with `catalogist token create NAME`, "
            "and send it in the header `Authorization: Bearer TOKEN`."
        )
        raise HTTPException(status, detail, {"WWW-Authenticate": "Bearer"})
    return _allowed(member, library)


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]


def _with_token(request: Request, library: NamedLibrary, bearer: Bearer) -> StaffMember:
    return token_holder(request, library, bearer.credentials if bearer else "", 401)


Cataloger = Annotated[StaffMember, Depends(_logged_in)]
TokenHolder = Annotated[StaffMember, Depends(_with_token)]
