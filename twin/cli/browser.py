"""Open the dashboard without putting its token on a command line, which any local user can read."""

import html
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile


def can_open_browser() -> bool:
    """Without a display, `webbrowser` would start a text browser in the server's terminal."""
    has_display = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")
    )
    return bool(os.environ.get("BROWSER")) or (has_display and sys.stdout.isatty())


@contextmanager
def open_browser(address: str) -> Iterator[None]:
    """Open a file of mode 0600 that redirects to `address`, and delete it when the block ends."""
    url = html.escape(address)
    with NamedTemporaryFile("w", encoding="utf-8", prefix="twin-", suffix=".html") as file:
        file.write(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">'
            f'<title>twin</title><a href="{url}">Open the dashboard</a>'
        )
        file.flush()
        # Some browsers block the caller until they exit.
        file_url = Path(file.name).as_uri()
        threading.Thread(target=webbrowser.open, args=(file_url,), daemon=True).start()
        yield
