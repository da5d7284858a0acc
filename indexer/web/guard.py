"""What every request passes first: the checks of host and size, the proxy's path, and the safety headers."""

from contextlib import suppress
from urllib.parse import unquote, urlsplit

from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.web.site import Site, ip_address

MAX_BODY_BYTES = 20_000_000
TOO_LARGE = f"The request is larger than {MAX_BODY_BYTES // 1_000_000} MB. Send less at a time."

_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._root = app, site, unquote(site.base)
        # As in Annif, any page may call /v1. Browsers send no cookie with such a call.
        self._open_app = CORSMiddleware(
            app, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["Authorization"]
        )

    def _is_ours(self, host: str) -> bool:
        """A hostile page can point a name of its own at this server, but never a bare address."""
        with suppress(ValueError):
            parts = urlsplit(f"//{host}")
            name = (parts.hostname or "").rstrip(".")
            is_plain = parts.netloc == host and "@" not in host and parts.port != 0
            address = ip_address(name)
            is_reachable = address is not None and (address.is_loopback or not self._site.settings.is_private)
            return is_plain and (name in self._site.hosts or is_reachable)
        return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        if not self._is_ours(headers.get(b"host", b"").decode("latin-1")):
            remedy = "Start it with --public-url or --allow-host to add one."
            return await PlainTextResponse(f"The server does not go by this host name. {remedy}", 400)(
                scope, receive, send
            )
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return await PlainTextResponse(TOO_LARGE, 413)(scope, receive, send)

        # A proxy may pass its part of the path on, or strip it.
        inner = scope["path"]
        if inner == self._root or inner.startswith(self._root + "/"):
            inner = inner.removeprefix(self._root) or "/"
        scope = {**scope, "root_path": self._root, "path": self._root + inner}
        if scope["method"] == "HEAD":  # FastAPI would refuse it; the server leaves the body out
            scope["method"] = "GET"
        if self._site.public.netloc:  # so that redirects and feeds name the proxy, whatever it sent
            others = (header for header in scope["headers"] if header[0] != b"host")
            host = (b"host", self._site.public.netloc.encode("idna"))
            scope.update(scheme=self._site.public.scheme, headers=[host, *others])
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._open_app if b"origin" in headers and inner.startswith("/v1/") else self._app
        return await app(scope, receive_within_limit, send_with_headers)
