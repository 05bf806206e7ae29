"""Fetch sources concurrently, and commit each source's rows in one transaction with its cursors."""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

import pyarrow as pa

from ingest import sources
from ingest.identifiers import congresses
from ingest.sources.client import HttpClient, SourceError
from ingest.sources.source import END_OF_PRIORITY_ITEMS, FetchContext, FetchResult, FetchScope
from twin.errors import TwinError
from twin.store.snapshot import Snapshot
from twin.store.writes import cursors
from twin.store.writes.spool import open_spool
from twin.workflows.data.import_pipeline import ImportPipeline, RowCounts
from twin.workspace.workspace import Workspace

log = logging.getLogger("twin")

COMMIT_SECONDS = 20
_COMMIT_ROWS = 100_000
_MAX_ERRORS = 10
_MAX_CONSECUTIVE_UNAVAILABLE = 3


@dataclass
class FetchOutcome:
    """The row counts, errors and notes of one source in one update."""

    source: str
    added: int = 0
    updated: int = 0
    skipped: int = 0
    has_data: bool = False
    has_gaps: bool = False
    is_truncated: bool = False
    """Whether the source stopped at the run's download limit."""
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    """The errors of the items that became gaps, which do not fail the source."""

    @property
    def error(self) -> str | None:
        suffix = f" (and {len(self.errors) - 1} more)" if self.errors[1:] else ""
        return f"{self.errors[-1]}{suffix}" if self.errors else None

    @property
    def status(self) -> str:
        if self.errors:
            return "failed"
        return "capped" if self.notes else "empty" if self.has_gaps and not self.has_data else "ok"

    def describe_unavailable(self) -> str:
        return (
            f"{self.source}: {len(self.unavailable):,} file(s) stayed unavailable and are recorded"
            f" as gaps. Last error: {self.unavailable[-1]}"
        )


class _PriorityGate:
    """Blocks statements and older items until each source in `names` has stored its priority items or ended."""

    def __init__(self, names: Iterable[str]) -> None:
        self.arrivals = {name: threading.Event() for name in names}
        self.failed_names: set[str] = set()
        self.opened = threading.Event()

    def record_arrival(self, name: str, is_complete: bool) -> None:
        if name in self.arrivals and not self.arrivals[name].is_set():
            self.failed_names.update([] if is_complete else [name])
            self.arrivals[name].set()

    def wait_for_arrivals(self) -> set[str]:
        """Return the names of the sources that stored their priority items."""
        for arrival in self.arrivals.values():
            arrival.wait()
        return self.arrivals.keys() - self.failed_names


def fetch_sources(
    workspace: Workspace,
    plan: Mapping[str, FetchScope],
    on_priority_items: Callable[[set[str]], None] | None = None,
    max_bytes: float = math.inf,
) -> list[FetchOutcome]:
    """`legislators` is fetched first, because the other sources' rows are matched to its members.

    With `on_priority_items`, the newest votes and bills are stored before anything else is requested. It is then
    called with the names of the sources that stored theirs, unless `legislators` failed. Every source stops once
    `max_bytes` are downloaded.
    """
    commit_lock = threading.Lock()
    names = [name for name in plan if name != "legislators"]
    gate = _PriorityGate(name for name in names if on_priority_items and not sources.load_source(name).has_statements)
    with closing(HttpClient(workspace.settings.requests_per_second)) as client:

        def fetch_source(name: str) -> FetchOutcome:
            is_complete = False
            try:
                context = build_fetch_context(workspace, client, name, plan[name])
                if sources.load_source(name).has_statements:
                    gate.opened.wait()
                outcome = _fetch_source(workspace, commit_lock, gate, name, context, max_bytes)
                is_complete = outcome.status == "ok"
                return outcome
            finally:
                gate.record_arrival(name, is_complete)

        with ThreadPoolExecutor(len(plan) or 1) as pool:
            try:
                outcomes = list(pool.map(fetch_source, plan.keys() & {"legislators"}))
                remaining_outcomes = pool.map(fetch_source, names)
                completed_names = gate.wait_for_arrivals()
                if on_priority_items and not any(outcome.errors for outcome in outcomes):
                    on_priority_items(completed_names)
                gate.opened.set()
                return outcomes + list(remaining_outcomes)
            except BaseException:
                client.stop_event.set()
                gate.opened.set()
                raise


def build_fetch_context(workspace: Workspace, client: HttpClient, name: str, scope: FetchScope) -> FetchContext:
    source, settings, today = sources.load_source(name), workspace.settings, congresses.get_today()
    context = FetchContext(
        client,
        settings.urls.get(name, source.base_url),
        scope,
        cursors.load_cursors(workspace.store, name),
        today,
        # All lists of a source share one progress task, which must stay incomplete until the last.
        lambda completed, total: workspace.progress(f"Fetching {name}", completed, max(total, completed + 1)),
        Snapshot(workspace.store, today).query_accounts(source.platform) if source.platform else (),
        gaps=frozenset(cursors.list_gaps(workspace.store)[name]),
    )
    if source.describe_cost:  # only the paid source receives the token
        return replace(context, token=settings.x_token, monthly_cap=settings.x_monthly_cap)
    return context


def _fetch_source(
    workspace: Workspace,
    commit_lock: threading.Lock,
    gate: _PriorityGate,
    name: str,
    context: FetchContext,
    max_bytes: float,
) -> FetchOutcome:
    outcome = FetchOutcome(name, has_data=bool(context.cursors))
    try:
        if context.token:
            workspace.settings.require_trusted("x_url", "The X source would receive TWIN_X_TOKEN")
    except TwinError as error:
        return FetchOutcome(name, errors=[str(error)])
    item_cursors = dict(context.cursors)
    pending, committed_at = dict[int, FetchResult](), time.monotonic()
    with open_spool(workspace.home) as spool:
        pipeline = ImportPipeline(workspace.store, spool, replace_existing=True)

        def commit_pending() -> None:
            with commit_lock:
                pipeline.commit_rows(get_final_rows=partial(_build_cursors, name, pending, pipeline.counts))
            pending.clear()

        try:
            for origin, fetched in enumerate(_fetch_items(name, context, outcome, max_bytes)):
                if fetched is END_OF_PRIORITY_ITEMS and name in gate.arrivals:
                    commit_pending()
                    gate.record_arrival(name, not outcome.errors)
                    gate.opened.wait()
                for batch in fetched.batches:
                    pipeline.add_batch(origin, batch)
                if fetched.cursor is not None:
                    item_cursors[fetched.item] = fetched.cursor
                if fetched.is_gap or fetched.cursor is not None:  # a gap keeps its previous cursor
                    pending[origin] = replace(fetched, batches=(), cursor=item_cursors.get(fetched.item))
                elif fetched.item in context.gaps and not (fetched.error or fetched.item in item_cursors):
                    with commit_lock:  # the source reports that the item does not exist
                        cursors.delete_gap(workspace.store, name, fetched.item)
                is_overdue = time.monotonic() > committed_at + COMMIT_SECONDS
                if fetched.commit_now or is_overdue or pipeline.pending_rows > _COMMIT_ROWS:
                    commit_pending()
                    committed_at = time.monotonic()
            commit_pending()
        finally:
            workspace.progress(f"Fetching {name}", 1, 1)
    for counts in pipeline.counts.values():
        outcome.added += counts.added
        outcome.updated += counts.updated
        outcome.skipped += counts.skipped.total()
    return outcome


def _fetch_items(name: str, context: FetchContext, outcome: FetchOutcome, max_bytes: float) -> Iterator[FetchResult]:
    """Record errors in `outcome`. Stops at a `SourceError`, `_MAX_ERRORS` invalid items, an outage or `max_bytes`."""
    has_responded, unavailable_count = False, 0
    try:
        for fetched in sources.load_source(name).fetch_items(context):
            if fetched.error:
                is_gap = fetched.unavailable and fetched.is_gap
                (outcome.unavailable if is_gap else outcome.errors).append(fetched.error)
            outcome.notes += [fetched.note] if fetched.note else []
            outcome.has_data |= fetched.cursor is not None
            outcome.has_gaps |= fetched.is_gap
            yield fetched
            if not (fetched.unavailable or fetched.is_local):
                has_responded, unavailable_count = True, 0
            # Known gaps do not count toward an outage, or consecutive ones would block every later item.
            elif fetched.unavailable and not (has_responded and fetched.item in context.gaps):
                unavailable_count += 1
            if unavailable_count >= _MAX_CONSECUTIVE_UNAVAILABLE:
                raise SourceError(
                    f"the host seems to be down: {unavailable_count} consecutive files failed, and {fetched.error}"
                )
            if len(outcome.errors) >= _MAX_ERRORS or context.client.stop_event.is_set():
                return
            if context.client.downloaded_bytes >= max_bytes:
                outcome.is_truncated = True
                outcome.notes.append(f"{name} stopped at the download limit of one run. `twin update` resumes it.")
                return
        if outcome.unavailable and not (has_responded or outcome.has_data):
            raise SourceError(outcome.unavailable[-1])
    except SourceError as error:
        outcome.errors.append(str(error))


def _build_cursors(
    name: str, pending: Mapping[int, FetchResult], counts: Mapping[int, RowCounts]
) -> Iterator[tuple[str, pa.Table]]:
    # Statements are not fetched again: most unmatched accounts are committees', which no member file lists.
    retry_unmatched = not sources.load_source(name).has_statements
    rows = [
        {
            "source": name,
            "item": fetched.item,
            "mark": json.dumps(fetched.cursor),
            "gap": fetched.is_gap,
            # Null preserves the stored flag of a file that was not read again.
            "unmatched": retry_unmatched and bool(counts[origin].unmatched) if origin in counts else None,
            "origin": origin,
            "whole": False,
        }
        for origin, fetched in pending.items()
    ]
    yield "cursors", pa.Table.from_pylist(rows, cursors.SCHEMA)
