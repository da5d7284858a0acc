"""OAI-PMH, against a server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from indexer.errors import InputError
from indexer.formats import harvesting


class Repository(BaseHTTPRequestHandler):
    """Two records a page. `server.faults` are given first, one for each ListRecords request."""

    def do_GET(self):
        server = self.server
        query = dict(parse_qsl(urlsplit(self.path).query))
        if query["verb"] == "Identify":
            return self.answer(f"<Identify><granularity>{server.granularity}</granularity></Identify>")
        if query["verb"] == "ListMetadataFormats":
            return self.answer(
                "".join(f"<metadataPrefix>{name}</metadataPrefix>" for name in server.prefixes)
            )
        server.queries.append(query)
        if server.faults and (fault := server.faults.pop(0)):
            return self.answer(*fault)
        start, _, since = query.get("resumptionToken", f"0 &{query.get('from', '')}").partition(" &")
        changed = [(key, title) for key, (stamp, title) in server.records.items() if stamp >= since]
        if not changed:
            return self.answer('<error code="noRecordsMatch"/>')
        end = int(start) + 2
        token = f"{end} &amp;{since}" if end < len(changed) else ""
        page = "".join(self.record(*item) for item in changed[int(start) : end])
        return self.answer(f"<ListRecords>{page}<resumptionToken>{token}</resumptionToken></ListRecords>")

    def record(self, key, title):
        if title is None:
            return f'<record><header status="deleted"><identifier>{key}</identifier></header></record>'
        header = f"<header><identifier>{key}</identifier></header>"
        return f"<record>{header}<metadata><dc><title>{title}</title></dc></metadata></record>"

    def answer(self, body, status=200, headers=()):
        content = f"<OAI-PMH><responseDate>{self.server.now}</responseDate>{body}</OAI-PMH>".encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Repository)
    server.records = {f"oai:{n}": ("2020-01-01", f"Title {n}") for n in range(5)}
    server.now, server.granularity, server.prefixes = "2020-02-01T10:00:00Z", "YYYY-MM-DD", ["oai_dc"]
    server.faults, server.queries, server.waits = [], [], []
    server.url = f"http://127.0.0.1:{server.server_port}/oai"
    monkeypatch.setattr(harvesting, "sleep", server.waits.append)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("granularity", "since"), [("YYYY-MM-DD", "2020-02-01"), ("YYYY-MM-DDThh:mm:ssZ", "2020-02-01T10:00:00Z")]
)
def test_a_later_harvest_takes_only_what_changed(server, read_from, granularity, since):
    server.granularity, harvests = granularity, {}
    assert len(read_from(server.url, harvests).records) == 5
    assert server.queries[1] == {"verb": "ListRecords", "resumptionToken": "2 &"}
    assert read_from(server.url, harvests).entries == []
    server.records |= {"oai:1": ("2020-03-01", "Changed"), "oai:2": ("2020-03-01", None)}
    later = read_from(server.url, harvests)
    assert (later.titles, later.deleted, server.queries[-1]["from"]) == (["Changed"], ["oai:2"], since)


def test_sets_and_formats(server, read_from):
    server.prefixes, harvests = ["oai_dc", "marc21"], {}
    read_from(server.url, harvests, oai_set="theses")
    read_from(f"{server.url}?verb=ListRecords&metadataPrefix=oai_dc", harvests)
    assert server.queries[0] == {"verb": "ListRecords", "set": "theses", "metadataPrefix": "marc21"}
    assert server.queries[3] == {"verb": "ListRecords", "metadataPrefix": "oai_dc"}


def test_a_busy_or_broken_answer_is_asked_for_again(server, read_from):
    server.faults = [None, ("", 503, {"Retry-After": "7"}), ("", 200, {"Content-Length": 9999})]
    reading = read_from(server.url)
    assert (len(reading.entries), len(reading.records), server.waits[0]) == (5, 5, 7)


def test_a_harvest_that_breaks_off_keeps_its_old_position(server, read_from):
    server.faults, harvests = [None, ('<error code="badResumptionToken">Expired</error>',)], {}
    reading = read_from(server.url, harvests)
    assert (len(reading.records), harvests) == (2, {})
    assert "badResumptionToken" in reading.refusals[0].reason


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([("", 404)], "status 404"),
        ([("", 503)] * 9, "status 503"),
        ([("", 503, {"Retry-After": "9000"})], "wait of 9000 seconds"),
        ([('<error code="cannotDisseminateFormat"/>',)], "--oai-prefix"),
        ([("<resumptionToken>again</resumptionToken>",)] * 9, "same resumption token"),
    ],
)
def test_an_endpoint_that_fails(server, read_from, faults, cause):
    server.faults = faults
    with pytest.raises(InputError, match=cause) as raised:
        read_from(server.url.replace("//", "//ann:secret@"))
    assert "secret" not in str(raised.value)


def test_ingest_harvests_and_remembers(server, new_library):
    library = new_library()
    assert library.ingest(server.url).added == 5
    server.records["oai:2"] = ("2020-03-01", None)
    report = library.ingest(server.url)
    assert (report.removed, report.unchanged) == (1, 0)
    assert library.ingest(server.url).added == 0
