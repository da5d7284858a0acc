"""A proxy on loopback in front of the real engine, which adds TLS, passwords or faults."""

import json
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

HANG_UP = None
REJECTED = {"type": "rejected_execution_exception", "reason": "the queue is full"}


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    upstream: str

    @property
    def path(self):
        return urlsplit(self.target).path

    def forward(self):
        """The engine's status and decoded answer."""
        with closing(HTTPConnection(urlsplit(self.upstream).netloc)) as connection:
            headers = {"Content-Type": self.headers["Content-Type"]}
            connection.request(self.method, self.target, self.body or None, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read() or "{}")


@contextmanager
def proxy(upstream, handle, tls=None):
    """Yields its URL. `handle(request)` gives a status and an answer, or HANG_UP."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def serve(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = handle(Request(self.command, self.path, self.headers, body, upstream))
            if reply is HANG_UP:
                self.close_connection = True
                return
            status, answer = reply
            content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

        def handle(self):
            with suppress(OSError):  # the client gave up, or was killed
                super().handle()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def reject_bulk_items(request, rejects):
    """Carry out only the items whose position `rejects` spares, and answer 429 for the others."""
    lines = iter(request.body.splitlines(keepends=True))
    items = []
    for line in lines:
        (op,) = json.loads(line)
        items.append((op, line + (b"" if op == "delete" else next(lines))))
    rejected = [rejects(position) for position in range(len(items))]
    request.body = b"".join(text for (_, text), no in zip(items, rejected, strict=True) if not no)
    done = iter(request.forward()[1]["items"] if request.body else [])
    refusal = {"status": 429, "error": REJECTED}
    return 200, {
        "items": [{op: refusal} if no else next(done) for (op, _), no in zip(items, rejected, strict=True)]
    }


def lose_a_shard(answer):
    """The answer as it comes when the shard with all the hits has failed."""
    failure = {"shard": 0, "reason": {"type": "node_disconnected_exception", "reason": "disconnected"}}
    shards = {"total": 2, "successful": 1, "failed": 1, "failures": [failure]}
    return {**answer, "_shards": shards, "hits": {"total": {"value": 0}, "hits": []}}
