"""One server's settings, and the libraries that it has open."""

import ipaddress
import socket
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated
from urllib.parse import quote, unquote, urlsplit

from fastapi import Depends, Path, Request

from indexer.errors import InputError, NotFoundError
from indexer.library import Connection, Library
from indexer.library.staff import Staff

_PATIENCE_SECONDS = 2
"""How long a request waits for an overloaded engine before it answers 503."""


@dataclass(frozen=True, slots=True)
class Settings:
    url: str | None = None
    home: str | None = None
    host: str = "127.0.0.1"
    public_url: str = ""
    allowed_hosts: tuple[str, ...] = ()
    title: str = "Library catalog"

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.public_url)
            is_plain = parts.port != 0 and not (parts.query or parts.fragment or parts.username)
            usable = is_plain and parts.scheme in ("http", "https") and parts.hostname
        except ValueError:
            usable = False
        if self.public_url and not usable:
            raise InputError("--public-url must be a whole address, such as https://library.example/catalog.")

    @property
    def is_private(self) -> bool:
        """Only this machine can reach the server."""
        address = ip_address(self.host)
        return not self.public_url and (address.is_loopback if address else self.host == "localhost")


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.connection = Connection(settings.url, settings.home, patience=_PATIENCE_SECONDS)
        self.staff = Staff(self.connection.engine)
        self.library = lru_cache(maxsize=256)(self._open)

        self.public = public = urlsplit(settings.public_url)
        self.base = quote(unquote(public.path)).rstrip("/")
        """The path that every link starts with."""
        names = ("localhost", settings.host, public.hostname, *settings.allowed_hosts)
        self.hosts = {name.lower() for name in names if name}
        if not settings.is_private and not settings.public_url:
            self.hosts.add(socket.gethostname().lower())

    def _open(self, name: str) -> Library:
        try:
            return Library(name, connection=self.connection)
        except InputError as error:
            raise NotFoundError(str(error)) from error


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


# Declared async, as it never waits: FastAPI would hand a plain function to a thread.
async def _named_library(
    request: Request, library: Annotated[str, Path(description="The library's name")]
) -> Library:
    request.state.library = opened = site_of(request).library(library)
    return opened


NamedLibrary = Annotated[Library, Depends(_named_library)]
