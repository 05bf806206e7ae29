"""Serve the dashboard on the loopback interface only."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask, Response
from waitress import create_server, wasyncore
from werkzeug.exceptions import HTTPException

from ingest.readers.questions import MAX_TEXT_BYTES
from twin.errors import TwinError
from twin.render.pages import SECURITY_POLICY
from twin.web.access import guard_application
from twin.web.dashboard import Dashboard
from twin.web.page_cache import render_view
from twin.web.routes import bills, drafts, home, interviews, marks, members, overview, polls, runs, search, watchlist
from twin.workspace.workspace import Workspace, translate_errors

DEFAULT_PORT = 8535
_MAX_REQUEST_BYTES = 4 * MAX_TEXT_BYTES  # percent-encoding takes up to 3 bytes per byte
_SECURITY_HEADERS = {
    "Content-Security-Policy": f"{SECURITY_POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@translate_errors()
def serve(
    workspace: Workspace,
    port: int = DEFAULT_PORT,
    *,
    on_ready: Callable[[str], object] = lambda url: None,
    stop: threading.Event | None = None,
) -> None:
    """Serve until `stop` is set. `on_ready` is called with the dashboard's URL, including its token.

    `port=0` selects a free port. Raises TwinError if `port` is out of range or in use.
    """
    if not 0 <= port <= 65535:
        raise TwinError(f"The port is from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise TwinError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error
    port, token = listener.getsockname()[1], secrets.token_hex(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    app = create_application(workspace, port, token)
    server = create_server(app, channels, sockets=[listener], threads=8)
    try:
        on_ready(f"http://127.0.0.1:{port}/?token={token}")
        while not (stop and stop.is_set()):
            wasyncore.loop(0.2, map=channels, count=1)
    finally:
        server.task_dispatcher.shutdown(timeout=1)
        wasyncore.close_all(channels)
        app.extensions["twin"].runner.stop_jobs()


def create_application(workspace: Workspace, port: int, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=_MAX_REQUEST_BYTES)
    app.extensions["twin"] = Dashboard(workspace.with_temporary_embedder())
    for module in (home, overview, bills, drafts, marks, members, polls, interviews, runs, search, watchlist):
        app.register_blueprint(module.blueprint)
    guard_application(app, port, token)

    @app.after_request
    def set_security_headers(response: Response) -> Response:
        response.headers.update(_SECURITY_HEADERS)
        return response

    @app.errorhandler(TwinError)
    def handle_twin_error(error: TwinError) -> tuple[str, int]:
        return render_view("error", message=str(error)), 400

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> tuple[str, int]:
        return render_view("error", message=error.description), error.code or 500

    return app
