"""Deliver a digest: return it or write its page, and only then mark it as read."""

import os
from datetime import date
from pathlib import Path

from ingest.tables.writing import open_atomic
from twin.errors import TwinError
from twin.render.watchlist.wording import DEFAULT_LIMIT
from twin.workflows.watchlist.digest import DigestSummary, mark_digest_read, prepare_digest
from twin.workspace.output_paths import check_output_path
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

HTML_SUFFIXES = (".html", ".htm")


@translate_errors()
def build_digest(
    workspace: Workspace,
    *,
    since: date | str | None = None,
    as_of: date | str | None = None,
    out: str | os.PathLike[str] | None = None,
    limit: int = DEFAULT_LIMIT,
    keep_unread: bool = False,
) -> Result[DigestSummary]:
    """Return a row per change on the watch list that no earlier digest listed, or with `since` all from that date.

    With `out`, also write a self-contained page, which shows `limit` items of each minor type, or all for 0. The
    changes are then marked as read, unless `keep_unread` is set or the write fails.
    """
    path = Path(out).expanduser() if out else None
    if limit < 0:
        raise TwinError(f"limit is {limit}, and must be 0 or more.")
    if path:
        if path.suffix.lower() not in HTML_SUFFIXES:
            raise TwinError(f"Name a file that ends in .html, not {path.name!r}.")
        check_output_path(workspace, path)
    digest = prepare_digest(workspace, since, as_of)
    if path:
        write_digest_page(digest.result, path, limit)
    if not keep_unread:
        mark_digest_read(workspace, digest)
    return digest.result


@translate_errors()
def write_digest_page(result: Result[DigestSummary], path: Path, limit: int) -> None:
    """Write the page to `path`, and set the summary's `path`."""
    document = render_digest_page(result, limit)
    with open_atomic(path) as file:
        file.write(document.encode())
    result.summary["path"] = str(path)


def render_digest_page(result: Result[DigestSummary], limit: int = DEFAULT_LIMIT) -> str:
    from twin.render.pages import render_page  # imports Matplotlib, which a printed digest does not need

    return render_page("digest_email", False, digest=result, limit=limit or None)
