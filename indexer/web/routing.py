"""A router for programs: strict JSON, and errors described in OpenAPI."""

from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.routing import APIRoute

from indexer.errors import InputError
from indexer.records import Refusal
from indexer.web.problems import DOCUMENTED


class _StrictRequest(Request):
    async def json(self) -> Any:
        """Python's own parser lets through NaN and half characters, which nothing after it can take."""
        try:
            return msgspec.json.decode((await self.body()).removeprefix(b"\xef\xbb\xbf"))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise HTTPException(400, f"The body is not usable JSON in UTF-8 ({error}).") from error


class _StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handler(_StrictRequest(request.scope, request.receive))

        return strictly


def json_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=_StrictRoute, responses=DOCUMENTED)


def refuse(refusal: Refusal) -> NoReturn:
    """An answer has one item for each record asked about, so none can be passed over."""
    raise InputError(f"{refusal.position.capitalize()}: {refusal.reason}")
