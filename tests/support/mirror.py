"""A loopback HTTP server that serves files at the sources' URL paths and reproduces their error responses."""

import hashlib
import json
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NOT_AVAILABLE = "/legislative/roll-call-vote-not-available.htm"
ERROR_PAGE = (200, "<html><body>Service unavailable</body></html>", {})
TRUNCATED = "truncated"


@dataclass
class Request:
    path: str
    query: dict
    authorization: str | None
    received_at: float
    sent_bytes: int = 0


class MirrorServer(ThreadingHTTPServer):
    """`files` maps a path to its content, or to a function of the query parameters.

    `failures` maps a path to responses that are sent first, each `TRUNCATED` or (status, body, headers).
    """

    request_queue_size = 100

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.failures, self.requests = {}, defaultdict(list), []
        self.before_reply = lambda request: None

    def list_downloads(self):
        """The sorted paths in `files` whose response had a body."""
        return sorted(r.path for r in self.requests if r.sent_bytes and r.path in self.files)

    def build_reply(self, request, etag):
        path = request.path
        if self.failures[path]:
            return self.failures[path].pop(0)
        if (content := self.files.get(path)) is None:
            if path.startswith("/evs/") and path.endswith(".xml"):
                return 200, f'<xml>Error sanitizing file "{path[10:]}". Try again.</xml>', {}
            if path.startswith("/legislative/LIS/"):
                return 302, "", {"Location": NOT_AVAILABLE}
            return (200, "<html>Not available</html>", {}) if path == NOT_AVAILABLE else (404, "", {})
        if callable(content) and isinstance(content := content(request.query), tuple):
            return content
        content = _encode_body(content)
        headers = {"ETag": f'"{hashlib.md5(content).hexdigest()}"'}
        return (304, "", headers) if etag == headers["ETag"] else (200, content, headers)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, now = urlsplit(self.path), time.monotonic()
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers["Authorization"], now)
        self.server.requests.append(request)
        self.server.before_reply(request)
        reply = self.server.build_reply(request, self.headers["If-None-Match"])
        status, body, headers = (200, "<half", {"Content-Length": 999}) if reply == TRUNCATED else reply
        content = _encode_body(body)
        request.sent_bytes = len(content)
        self.send_response(status)
        content_type = {"Content-Type": "application/json"} if isinstance(body, dict) else {}
        for name, value in ({"Content-Length": len(content)} | content_type | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def _encode_body(content):
    content = json.dumps(content) if isinstance(content, dict | list) else content
    return content.encode() if isinstance(content, str) else content


@contextmanager
def serve_mirror():
    with MirrorServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
