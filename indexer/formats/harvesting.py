"""Records from an OAI-PMH endpoint."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from time import sleep
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.util import Retry, Timeout

from indexer.errors import InputError
from indexer.formats import xml_records
from indexer.formats.options import ReadOptions
from indexer.formats.sources import CHUNK, Entry, Source
from indexer.formats.xml_units import Element, text_in, units
from indexer.progress import Reporter
from indexer.records import Refusal

_MARC_PREFIXES = ("marc21", "marcxml", "marc_xml", "MARC21-xml")
_ARGUMENTS = ("metadataPrefix", "set", "from", "until", "resumptionToken")
_REDIRECTS = Retry(total=None, connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)
_BUSY = (429, 500, 502, 503, 504)
_ATTEMPTS = 6
_LONGEST_WAIT = 3600
_PAGE_BYTES = 1_000_000_000


def harvest(
    address: str, options: ReadOptions, reporter: Reporter, harvests: dict[str, str]
) -> Iterator[Entry]:
    """All records, or those changed since the time in `harvests`, which is renewed after the last page."""
    endpoint = _Endpoint(address, options, reporter)
    query = endpoint.query | {"verb": "ListRecords"}
    query |= {"set": options.oai_set} if options.oai_set else {}
    page, count = 1, 0
    try:
        query["metadataPrefix"] = options.oai_prefix or query.get("metadataPrefix") or endpoint.best_prefix()
        key = f"{endpoint.base}?{urlencode(sorted(query.items()))}"
        if key in harvests and "from" not in query:
            in_seconds = any("T" in found for found in endpoint.values("Identify", "granularity"))
            query["from"] = harvests[key] if in_seconds else harvests[key][: len("2020-01-31")]
            reporter.notice(f"{endpoint.base}: harvesting what has changed since {query['from']}.")
        started, tokens = "", set()
        while True:
            response: dict[str, Element] = {}
            for entry in xml_records.read(endpoint.get(query, f"{endpoint.base}, page {page}"), response):
                count += 1
                yield entry
            _check(response, first=page == 1)
            started = started or text_in(response.get("responseDate"))
            token = text_in(response.get("resumptionToken"))
            if not token:
                break
            if token in tokens:
                raise InputError("it gives the same resumption token again. Tell its administrator.")
            tokens.add(token)
            page, query = page + 1, {"verb": "ListRecords", "resumptionToken": token}
    except InputError as error:
        if not count:
            raise InputError(f"{endpoint.base}: {error}") from None
        yield Refusal(endpoint.base, f"page {page}", f"the harvest stopped here: {error}")
        return
    if not count and "from" not in query and page == 1:
        raise InputError(f"{endpoint.base}: it has no records in this set and format. Check --oai-set.")
    if started and "until" not in key:
        harvests[key] = started


def _check(response: dict[str, Element], first: bool) -> None:
    if (error := response.get("error")) is not None and error.get("code") != "noRecordsMatch":
        remedy = "Check the address, --oai-prefix and --oai-set" if first else "Run the command again"
        raise InputError(f"it answers {error.get('code')} ({text_in(error)[:200]}). {remedy}.")
    if not response:
        raise InputError("its answer is not OAI-PMH. Give the endpoint's base URL, or download the file.")


class _Endpoint:
    def __init__(self, address: str, options: ReadOptions, reporter: Reporter) -> None:
        try:
            parts = urlsplit(address)
        except ValueError:
            raise InputError("An OAI-PMH address is malformed. Check it.") from None
        login, _, host = parts.netloc.rpartition("@")
        self.base = parts._replace(netloc=host, query="", fragment="").geturl()
        """Without the password, so that it can be shown and stored."""
        self.query = {name: value for name, value in parse_qsl(parts.query) if name != "verb"}
        self._options = options
        self._reporter = reporter
        headers = urllib3.make_headers(
            accept_encoding="gzip", user_agent="catalogist", basic_auth=unquote(login) or None
        )
        proxy = None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)
        self._pool = (
            urllib3.ProxyManager(proxy, headers=headers) if proxy else urllib3.PoolManager(headers=headers)
        )

    def best_prefix(self) -> str:
        """MARC where the endpoint has it, since it tells subjects from keywords; else Dublin Core."""
        offered = self.values("ListMetadataFormats", "metadataPrefix")
        return next((prefix for prefix in _MARC_PREFIXES if prefix in offered), "oai_dc")

    def values(self, verb: str, name: str) -> list[str]:
        """The elements of this name in the answer to a verb; none if the endpoint cannot say."""
        try:
            found = units(self.get({"verb": verb}, self.base, attempts=2).text(), [name])
            return [text_in(unit) for _, _, unit in found if not isinstance(unit, str)]
        except InputError:
            return []

    def get(self, query: dict[str, str], name: str, attempts: int = _ATTEMPTS) -> Source:
        """One answer, fetched whole so that a slow reader does not keep the server waiting."""
        own = {key: value for key, value in self.query.items() if key not in _ARGUMENTS}
        url = f"{self.base}?{urlencode(own | query)}"
        for attempt in range(1, attempts + 1):
            wait = 0.5 * 2 ** (attempt - 1)
            try:
                answer = self._pool.request(
                    "GET",
                    url,
                    preload_content=False,
                    timeout=Timeout(connect=15, read=300),
                    retries=_REDIRECTS,
                )
                with closing(answer):
                    if answer.status == 200:
                        return Source(name, _spooled(answer), self._options, self._reporter)
                    cause = f"it answers with HTTP status {answer.status}"
                    if answer.status not in _BUSY:
                        break
                    with suppress(urllib3.exceptions.InvalidHeader):
                        wait = Retry().get_retry_after(answer) or wait
            except urllib3.exceptions.HTTPError as error:
                cause = f"it cannot be reached ({type(getattr(error, 'reason', None) or error).__name__})"
                if attempt >= 3:
                    break
            if wait > _LONGEST_WAIT:
                cause = f"it asks for a wait of {wait:.0f} seconds"
                break
            if attempt < attempts:
                self._reporter.notice(f"{self.base}: {cause}; trying again in {wait:.3g} seconds.")
                sleep(wait)
        raise InputError(f"{cause}. Check the address, or try again later.")


def _spooled(answer: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    """The body's chunks, from a temporary file that is filled before the first is given."""
    with tempfile.TemporaryFile() as file:
        for chunk in answer.stream(CHUNK):
            if file.write(chunk) and file.tell() > _PAGE_BYTES:
                raise InputError(f"a page of it has more than {_PAGE_BYTES:,} bytes. Check the address.")
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK), b"")
