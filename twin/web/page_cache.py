"""Cache the data of pages, and refresh it in background jobs."""

import gc
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import abort, g, make_response, request

from ingest.identifiers import congresses
from twin.render.pages import render_page
from twin.web.jobs import Job, JobRunner
from twin.workspace.workspace import Workspace

TIMEOUT_SECONDS = 0.8
_T = TypeVar("_T")


@dataclass
class _CacheEntry(Generic[_T]):
    revision: Hashable
    job: Job[_T]
    stale_job: Job[_T] | None


class PageCache(Generic[_T]):
    """An LRU cache of `max_size` jobs, which run one at a time. A running job is never evicted.

    `collect_garbage` frees an evicted value at once, even if it has reference cycles.
    """

    def __init__(self, runner: JobRunner, max_size: int = 12, collect_garbage: bool = False) -> None:
        self._runner, self._max_size, self._collect_garbage = runner, max_size, collect_garbage
        self._entries: dict[Hashable, _CacheEntry[_T]] = {}
        self._lock = threading.Lock()

    def load_value(
        self,
        key: Hashable,
        title: str,
        function: Callable[[Workspace], _T],
        revision: Hashable = None,
        wait: bool = False,
    ) -> _T:
        """Return the value of `function`, cached until `revision`, the store's revision or the date changes.

        If the job outlasts `TIMEOUT_SECONDS`, return the stale value, or abort the request with a progress page
        (status 202) if there is none. `wait` disables the timeout. Raises TwinError if the job failed.
        """
        revision = revision, self._runner.workspace.store.revision, congresses.get_today()
        entry = self._get_entry(key, revision, lambda: self._runner.start_job(title, function, queue=self))
        stale_job, is_post = entry.stale_job, request.method == "POST"
        if not entry.job.finished.wait(None if wait else 0 if stale_job and is_post else TIMEOUT_SECONDS):
            if not stale_job:
                abort(make_response(render_view("progress", job=entry.job, cancellable=False), 202))
            g.refresh_job = entry.job
            return stale_job.get_value()
        entry.stale_job = None
        if entry.job.error:  # the next request retries
            with self._lock:
                self._entries.pop(key, None)
        return entry.job.get_value()

    def clear_entries(self) -> None:
        with self._lock:
            self._entries.clear()

    def _get_entry(self, key: Hashable, revision: Hashable, start_job: Callable[[], Job[_T]]) -> _CacheEntry[_T]:
        """Only a GET refreshes a stale entry, so that a posted mark applies to the data that its page shows."""
        with self._lock:
            entry = self._entries.pop(key, None)
            is_stale = entry and entry.revision != revision and entry.job.finished.is_set()
            if not entry or (is_stale and request.method == "GET"):
                entry = _CacheEntry(revision, start_job(), entry.job if entry and not entry.job.error else None)
            finished_keys = [other_key for other_key, other in self._entries.items() if other.job.finished.is_set()]
            for evicted_key in finished_keys[: 1 - self._max_size]:
                del self._entries[evicted_key]
                if self._collect_garbage:
                    gc.collect()
            self._entries[key] = entry
            return entry


def render_view(template_name: str, **context: object) -> str:
    """Render a dashboard page, with a notice if this request was served a stale value."""
    return render_page(template_name, True, refresh_job=g.get("refresh_job"), **context)


def render_fragment(template_name: str, **context: object) -> tuple[str, int]:
    """The status is 202 for a stale value, which makes the page's script repeat the request."""
    return render_view(template_name, **context), 202 if "refresh_job" in g else 200
