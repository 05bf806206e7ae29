"""A real dashboard on a free loopback port."""

import threading
from contextlib import contextmanager
from queue import Queue

import httpx

import twin


@contextmanager
def serve_dashboard(workspace):
    """Yield the URL that `on_ready` is given, token included."""
    urls, stop = Queue(), threading.Event()
    options = {"on_ready": urls.put, "stop": stop}
    thread = threading.Thread(target=twin.serve, args=(workspace, 0), kwargs=options)
    thread.start()
    try:
        yield urls.get(timeout=60)
    finally:
        stop.set()
        thread.join()


def build_url(dashboard_url, path):
    """The URL of `path`, which may have a query string, with the token of `dashboard_url`."""
    base_url = httpx.URL(dashboard_url)
    return str(base_url.join(path).copy_merge_params(base_url.params))
