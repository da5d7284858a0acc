"""Fill a template. Every value is escaped, so a record's text is never markup."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from indexer.identifiers import authority_of
from indexer.library import Library
from indexer.library.searching import results
from indexer.web import access, links
from indexer.web.site import site_of

STATIC = Path(__file__).parent / "static"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TITLE_FROM_TEXT = 90
_AUTHORS = 3


def marked(passage: results.Passage) -> Markup:
    pieces = (
        f"<mark>{escape(text)}</mark>" if matches else escape(text) for text, matches in passage.pieces()
    )
    return Markup("".join(pieces))


def title_of(record: results.PublicRecord) -> str:
    """A record with no title goes by the start of its text."""
    text = record.title or record.abstract or "; ".join(record.keywords) or record.id
    if record.title or len(text) <= _TITLE_FROM_TEXT:
        return text
    return text[:_TITLE_FROM_TEXT].rsplit(" ", 1)[0] + " …"


def byline(record: results.PublicRecord, marked_authors: Sequence[results.Passage] = ()) -> Markup:
    """The first authors, the journal or publisher, and the year."""
    names = (
        map(marked, marked_authors[:_AUTHORS]) if marked_authors else map(escape, record.authors[:_AUTHORS])
    )
    authors = "; ".join(names) + (" and others" if record.authors[_AUTHORS:] else "")
    line = " · ".join(
        filter(None, (authors, escape(record.journal or record.publisher), str(record.year or "")))
    )
    return Markup(f'<p class="byline">{line}</p>' if line else "")


def language_attributes(record: results.PublicRecord) -> Markup:
    return Markup((f' lang="{escape(record.language)}"' if record.language else "") + ' dir="auto"')


def item_link(record: results.PublicRecord) -> str:
    """Where the item itself is. Never an address that would run a script."""
    if re.match(r"(https?|ftp)://", record.url, re.IGNORECASE):
        return record.url
    if record.url.startswith("www."):
        return f"https://{record.url}"
    doi = re.search(r"10\.\d+/\S+", record.doi)
    return f"https://doi.org/{quote(doi[0])}" if doi else ""


def authority_name(category_id: str) -> str:
    """Equal labels from two thesauri are two categories, which a cataloger must be able to tell apart."""
    thesaurus = authority_of(category_id)[0]
    return {"": "Authority", "lcsh": "LC", "mesh": "MeSH"}.get(thesaurus, thesaurus.upper())


@cache
def _versioned(name: str) -> str:
    """A new release changes the address, so no browser mixes its pages with an old script."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("indexer.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    marked=marked,
    title_of=title_of,
    byline=byline,
    language_attributes=language_attributes,
    item_link=item_link,
    authority_name=authority_name,
    language_name=results.language_name,
    number="{:,}".format,
    percent=lambda share: "–" if share is None else f"{share:.0%}",
    xml=lambda text: _NOT_IN_XML.sub(" ", text),
)
_templates.globals.update(static=_versioned, parameters=links.parameters, PAGE_SIZES=links.PAGE_SIZES)


def links_of(request: Request, library: Library) -> links.Links:
    return links.Links(f"{site_of(request).base}/libraries/{library.name}")


def here(request: Request) -> str:
    """The address of this page, to come back to."""
    return links.with_query(quote(request.scope["path"]), request.scope["query_string"].decode("latin-1"))


def local_address(request: Request, address: str) -> str:
    """An address from a form, if it stays on this site; else the front page."""
    base = site_of(request).base
    is_local = address.startswith(f"{base}/") and re.fullmatch(r"/(?![/\\])[!-~]*", address)
    return address if is_local else f"{base}/"


def render(request: Request, template: str, library: Library | None = None, **values: Any) -> HTMLResponse:
    """A page. `values` can override what every page gets."""
    site = site_of(request)
    common = {
        "site_title": site.settings.title,
        "base": site.base,
        "here": here(request),
        "library": library and library.name,
        "links": library and links_of(request, library),
        "cataloger": values["cataloger"] if "cataloger" in values else access.cataloger(request),
        "csrf": access.form_token(request),
    }
    text = _templates.get_template(template).render(common | values)
    return HTMLResponse(text, values.get("status", 200), {"Cache-Control": "private, no-cache"})
