"""The dashboard's state between requests: its page caches, and the runs that the user started."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flask import current_app
from flask.typing import ResponseReturnValue

from twin.web.bill_page import BillLookup
from twin.web.jobs import Job, JobRunner
from twin.web.page_cache import PageCache
from twin.workflows.agenda.front_page import FrontPage
from twin.workflows.forecast.marks import load_members
from twin.workflows.forecast.summaries import BriefSummary
from twin.workflows.member_rows import MemberRow
from twin.workflows.positions.summaries import PollSummary
from twin.workflows.search.profile import MemberProfile
from twin.workflows.search.statements import SearchSummary
from twin.workflows.watchlist.digest import PendingDigest
from twin.workspace.result import OptionalResult, Result
from twin.workspace.workspace import Workspace

MAX_FINISHED_RUNS = 12
Workflow = Callable[[Workspace], Result]
ResponseBuilder = Callable[[Job[Result]], ResponseReturnValue]
PollPage = tuple[Result[PollSummary], dict[str, list[str]]]
"""A poll, and each member's search terms."""
SearchPage = tuple[Result[SearchSummary], list[dict[str, Any]]]
"""A search, and the members whom its text names."""


@dataclass(frozen=True)
class Run:
    job: Job[Result]
    workflow: Workflow
    build_response: ResponseBuilder
    queue: str


class Dashboard:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.runner = workspace, JobRunner(workspace)
        self.agendas = PageCache[Result](self.runner)
        # Each bill holds the whole voting history, in objects with reference cycles.
        self.bills = PageCache[BillLookup](self.runner, max_size=3, collect_garbage=True)
        self.front_pages = PageCache[FrontPage](self.runner)
        self.digests = PageCache[PendingDigest](self.runner, max_size=4)
        self.briefs = PageCache[Result[BriefSummary]](self.runner)
        self.last_congresses = PageCache[int | None](self.runner)
        self.members = PageCache[dict[str, MemberRow]](self.runner)
        self.overviews = PageCache[Result](self.runner)
        self.polls = PageCache[PollPage](self.runner)
        self.profiles = PageCache[MemberProfile](self.runner)
        self.statement_searches = PageCache[SearchPage](self.runner, max_size=5)
        self.topics = PageCache[OptionalResult](self.runner)
        self.watchlists = PageCache[Result](self.runner, max_size=2)
        self.runs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def load_members(self) -> dict[str, MemberRow]:
        return self.members.load_value(None, "Reading the members", load_members)

    def start_run(self, title: str, workflow: Workflow, build_response: ResponseBuilder, queue: str) -> Job[Result]:
        """Start `workflow` in `queue`, or return the running job that has the same `title`."""
        with self._lock:
            for run in self.runs.values():
                if (run.job.title, run.job.state) == (title, "running"):
                    return run.job
            job = self.runner.start_job(title, workflow, queue)
            self.runs[job.id] = Run(job, workflow, build_response, queue)
            for job_id in [run.job.id for run in self.runs.values() if run.job.finished.is_set()][:-MAX_FINISHED_RUNS]:
                del self.runs[job_id]
            return job

    def resume_run(self, run: Run) -> Job[Result]:
        """Replace `run` with a new run of its workflow, which reads the finished work from the cache."""
        job = self.start_run(run.job.title, run.workflow, run.build_response, run.queue)
        if job is not run.job:
            with self._lock:
                self.runs.pop(run.job.id, None)
        return job

    def delete_finished_runs(self, queue: str) -> None:
        with self._lock:
            self.runs = {key: run for key, run in self.runs.items() if run.queue != queue or run.job.state == "running"}


def get_dashboard() -> Dashboard:
    return current_app.extensions["twin"]
