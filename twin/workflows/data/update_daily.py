"""Run `update` daily until stopped, logging to `update.log`."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from logging.handlers import RotatingFileHandler

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger

from twin.errors import TwinError
from twin.store.writes import workspace_state
from twin.workflows.data.fetching import log
from twin.workflows.data.update import update
from twin.workspace.workspace import Workspace, translate_errors

RETRY_DELAY = timedelta(hours=1)
POLL_SECONDS = 30.0
Tasks = Mapping[str, Callable[[Workspace], str]]
"""By name, the functions that run after each update. Each returns a message for the log."""


@translate_errors()
def run_daily_updates(
    workspace: Workspace,
    congresses: int | Sequence[int],
    sources: str | Sequence[str],
    since: date | str | None,
    at: str,
    stop: threading.Event,
    tasks: Tasks,
) -> None:
    """Run `update` and then `tasks` at `at`, in UTC, and immediately if the last scheduled run was missed.

    A failed run is retried after an hour. Returns only when `stop` is set.
    """
    trigger, due_event = _build_trigger(at), threading.Event()
    update(workspace, congresses, sources=sources, since=since, dry_run=True)  # validates the arguments
    # The scheduler only sets `due_event` and this thread runs the update, so runs cannot overlap.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    daily_job = scheduler.add_job(due_event.set, trigger, coalesce=True)
    last_run_at = workspace_state.load_state(workspace.store, "daily update")
    now = datetime.now(UTC)
    if not last_run_at or trigger.get_next_fire_time(None, datetime.fromisoformat(last_run_at)) <= now:
        due_event.set()
    with _open_log(workspace):
        scheduler.start()
        try:
            log.info("Updating daily at %s UTC, next at %s.", at, daily_job.next_run_time)
            while not stop.is_set():
                if due_event.wait(POLL_SECONDS):
                    due_event.clear()
                    is_updated = _run_update(workspace, congresses, sources, since)
                    if not (_run_tasks(workspace, tasks) and is_updated):
                        retry_at = datetime.now(UTC) + RETRY_DELAY
                        scheduler.add_job(due_event.set, "date", run_date=retry_at, id="retry", replace_existing=True)
                # The scheduler's timer pauses while the machine is suspended; this makes it read the clock.
                scheduler.wakeup()
        finally:
            scheduler.shutdown(wait=False)


def _build_trigger(at: str) -> CronTrigger:
    try:
        hour, minute = map(int, at.split(":"))
        return CronTrigger(hour=time(hour, minute).hour, minute=minute, timezone=UTC)
    except ValueError as error:
        raise TwinError(f"{at!r} is not a time of day. Write it as HH:MM, in UTC.") from error


def _run_update(
    workspace: Workspace, congresses: int | Sequence[int], sources: str | Sequence[str], since: date | str | None
) -> bool:
    """Run and log one update, and return whether every source succeeded."""
    started_at = datetime.now(UTC)
    log.info("Update started.")
    try:
        result = update(workspace, congresses, sources=sources, since=since)
        for row in result.rows:
            template = "{source}: {status}, {added:,} added, {updated:,} updated, {gaps:,} gaps."
            log.info("%s %s", template.format(**row), row["error"] or "")
        for note in result.summary["notes"]:
            log.info(note)
        if not (failed_count := sum(row["status"] == "failed" for row in result.rows)):
            workspace_state.save_state(workspace.store, "daily update", started_at.isoformat())
    except Exception as error:  # no exception may stop the schedule
        log.error("Update failed: %s", error, exc_info=not isinstance(error, TwinError))
        return False
    seconds = (datetime.now(UTC) - started_at).total_seconds()
    log.info("Update finished in %.0f s, with %d source(s) failed.", seconds, failed_count)
    return not failed_count


def _run_tasks(workspace: Workspace, tasks: Tasks) -> bool:
    """Run and log each of `tasks`, even after one fails, and return whether all succeeded."""
    failed_count = 0
    for name, task in tasks.items():
        try:
            log.info("%s: %s", name, task(workspace))
        except Exception as error:  # no exception may stop the schedule
            log.error("%s failed: %s", name, error, exc_info=not isinstance(error, TwinError))
            failed_count += 1
    return not failed_count


@contextmanager
def _open_log(workspace: Workspace) -> Iterator[None]:
    workspace.home.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(workspace.home / "update.log", "a", 1 << 20, 3, "utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S %z"))
    previous_level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(previous_level)
        handler.close()
