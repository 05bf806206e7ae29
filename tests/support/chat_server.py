"""An OpenAI-compatible chat server on loopback, with scripted replies."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedServer(ThreadingHTTPServer):
    """A chat server on loopback. `build_reply` maps a request body to text, or to (status, body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.authorizations = [], set()
        self.build_reply = lambda body: body["messages"][1]["content"].splitlines()[1].lstrip("- ")

    def handle_error(self, request, client_address):
        """Suppress the traceback when a client cancels its open requests."""
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.authorizations.add(self.headers["Authorization"])
        reply = self.server.build_reply(body)
        if isinstance(reply, str):
            reply = 200, json.dumps({"choices": [{"message": {"content": reply}}]})
        self.send_response(reply[0])
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *arguments):
        pass
