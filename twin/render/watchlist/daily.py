"""The daily update with the tasks that follow it. It is in this layer because one of them renders a page."""

import threading
from collections.abc import Sequence
from datetime import date

from ingest.identifiers import congresses as calendar
from twin.render.watchlist.digest import render_digest_page
from twin.workflows.agenda.recording import record_agenda_forecasts
from twin.workflows.data.update_daily import run_daily_updates
from twin.workflows.watchlist.digest import mark_digest_read, prepare_digest
from twin.workflows.watchlist.saved_pages import list_pages, save_page
from twin.workspace.workspace import Workspace, translate_errors


def update_daily(
    workspace: Workspace,
    congresses: int | Sequence[int] = (),
    *,
    sources: str | Sequence[str] = (),
    since: date | str | None = None,
    at: str = "10:00",
    stop: threading.Event | None = None,
) -> None:
    """Run `update` at `at`, in UTC, and immediately if the last scheduled run was missed.

    Each run then saves the digest's page, and adds a forecast of each vote on the agenda to the track record. A
    failed run is retried after an hour. Returns only when `stop` is set.
    """
    tasks = {"Digest": save_daily_digest, "Agenda forecasts": record_agenda_forecasts}
    run_daily_updates(workspace, congresses, sources, since, at, stop or threading.Event(), tasks)


@translate_errors()
def save_daily_digest(workspace: Workspace) -> str:
    """Save what no earlier daily page listed, and return a log message that discloses nothing of the watch list."""
    digest, today = prepare_digest(workspace, channel="daily"), calendar.get_today()
    summary = digest.result.summary
    if not summary["entries"] or (not summary["changes"] and list_pages(workspace, today)):
        return "nothing to write."
    path = save_page(workspace, today, render_digest_page(digest.result))
    mark_digest_read(workspace, digest)
    return f"wrote {path}."
