"""The whole application."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from threading import Thread

from fastapi import FastAPI, Request
from fastapi.staticfiles import StaticFiles

from indexer.errors import CatalogistError
from indexer.library.searching import Search, results
from indexer.web import annif, api, catalogers, keeping, login, patrons
from indexer.web.guard import Guard
from indexer.web.problems import DOCUMENTED, handle_errors
from indexer.web.rendering import STATIC
from indexer.web.site import Settings, Site, site_of

_MOST_WARMED = 8


def _warm_up(site: Site) -> None:
    """Load what first requests would wait for. Whatever fails here is tried again by those requests."""
    with suppress(CatalogistError):
        for name in site.connection.libraries()[:_MOST_WARMED]:
            try:
                site.library(name).search(Search("catalog", facets=results.FACETS))
                site.library(name).warm_up()
            except CatalogistError:
                continue
            except Exception as error:  # one library's fault must not leave the others cold
                logging.getLogger("uvicorn.error").warning('Library "%s" did not open: %r', name, error)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    Thread(target=_warm_up, args=[app.state.site], daemon=True).start()
    yield


def health(request: Request) -> dict[str, str]:
    """200 while the engine answers."""
    site_of(request).connection.ping()
    return {"status": "ok"}


def create_app(settings: Settings) -> FastAPI:
    # FastAPI's own documentation pages are left out, as they load their scripts from another site.
    app = FastAPI(
        title="catalogist",
        version=version("catalogist"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site = Site(settings)
    app.include_router(annif.router)
    app.include_router(api.router)
    for pages in (patrons, keeping, catalogers, login):
        app.include_router(pages.router, include_in_schema=False)
    app.add_api_route("/healthz", health, responses={503: DOCUMENTED[503]})
    app.mount("/static", StaticFiles(directory=STATIC))
    handle_errors(app)
    app.add_middleware(Guard, site=site)
    return app
