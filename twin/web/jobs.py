"""Background jobs, which run in threads while the server answers requests."""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from twin.errors import TwinError
from twin.workspace.workspace import Workspace

_STOP_TIMEOUT_SECONDS = 3
_T_co = TypeVar("_T_co", covariant=True)


class Job(Generic[_T_co]):
    """Runs `function` once it holds `queue_lock`, in a daemon thread, which never delays the program's exit."""

    def __init__(
        self, title: str, workspace: Workspace, function: Callable[[Workspace], _T_co], queue_lock: threading.Lock
    ) -> None:
        self.id, self.title, self.finished = secrets.token_hex(6), title, threading.Event()
        self.progress: tuple[str, int, int] = ("Waiting for other work to end", 0, 0)
        self.error: str | None = None
        self._is_cancelled = False
        threading.Thread(target=self._run_function, args=(workspace, function, queue_lock), daemon=True).start()

    @property
    def state(self) -> str:
        """One of "running", "done", "stopped" and "failed"."""
        if not self.finished.is_set():
            return "running"
        return "done" if not self.error else "stopped" if self._is_cancelled else "failed"

    def get_value(self) -> _T_co:
        """Return what the finished job's function returned. Raises TwinError if it failed."""
        if self.error:
            raise TwinError(self.error)
        return self._value

    def request_cancellation(self) -> None:
        """Make the job stop at its next progress callback."""
        self._is_cancelled = True

    def _run_function(
        self, workspace: Workspace, function: Callable[[Workspace], _T_co], queue_lock: threading.Lock
    ) -> None:
        try:
            with queue_lock:
                self._on_progress("Working", 0, 0)
                self._value = function(workspace.with_settings(progress=self._on_progress, confirm=None))
        except TwinError as error:
            self.error = str(error)
        except Exception as error:  # a bug, which the polling page must also report
            logging.getLogger("twin").exception("%s failed.", self.title)
            self.error = f"The job {self.title!r} failed unexpectedly: {error!r}. The terminal has the traceback."
        finally:
            self.finished.set()

    def _on_progress(self, task: str, done_count: int, total_count: int) -> None:
        if self._is_cancelled and not self.finished.is_set():
            raise TwinError(
                f"The job {self.title!r} was cancelled. Its finished work is saved; run it again to resume."
            )
        self.progress = (task, done_count, total_count) if done_count < total_count else ("Working", 0, 0)


class JobRunner:
    """Starts jobs on `workspace`. `jobs` has, by id, each job that is running or still referenced."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.jobs = WeakValueDictionary[str, Job[object]]()
        self._queue_locks = defaultdict[Hashable, threading.Lock](threading.Lock)

    def start_job(self, title: str, function: Callable[[Workspace], _T_co], queue: Hashable) -> Job[_T_co]:
        """Jobs with the same `queue` run one at a time."""
        job = Job(title, self.workspace, function, self._queue_locks[queue])
        self.jobs[job.id] = job
        return job

    def stop_jobs(self) -> None:
        """Cancel every job and wait briefly. A thread that is inside DuckDB when Python exits aborts the process."""
        jobs, deadline = list(self.jobs.values()), time.monotonic() + _STOP_TIMEOUT_SECONDS
        for job in jobs:
            job.request_cancellation()
        for job in jobs:
            job.finished.wait(max(deadline - time.monotonic(), 0))
