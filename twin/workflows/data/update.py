"""Fetch new and changed items from the sources, then index the new statements."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from typing import Any

from filelock import FileLock, Timeout

from ingest import sources as registry
from ingest.identifiers import congresses as calendar
from ingest.sources.client import HttpClient
from ingest.sources.source import FetchScope
from twin.errors import TwinError
from twin.store.writes import cursors, workspace_state
from twin.workflows.data.fetching import FetchOutcome, build_fetch_context, fetch_sources, log
from twin.workflows.data.load_totals import LoadTotals, sum_load_totals
from twin.workflows.data.planning import (
    MAX_DEFAULT_BYTES,
    describe_omitted_days,
    format_plan_size,
    plan_update,
    select_sources,
)
from twin.workflows.data.prefit import prefit_models
from twin.workflows.selection import parse_date
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import UNFINISHED_UPDATE_STATE, Workspace, translate_errors


class UpdateSummary(LoadTotals, Summary):
    congresses: list[int]


class UpdateEstimateSummary(Summary):
    dry_run: bool


@translate_errors()
def update(
    workspace: Workspace,
    congresses: int | Sequence[int] = (),
    *,
    sources: str | Sequence[str] = (),
    since: date | str | None = None,
    dry_run: bool = False,
) -> Result[UpdateSummary | UpdateEstimateSummary]:
    """One row per source. A failed source has an `error` and keeps its cursors; the others are still fetched."""
    if workspace_state.load_state(workspace.store, "invented"):
        raise TwinError("This workspace is the demo's, and takes no real data. Choose another.")
    source_names = select_sources(workspace, [sources] if isinstance(sources, str) else sources)
    requested_congresses = [congresses] if isinstance(congresses, int) else congresses
    plan, subscriptions = plan_update(workspace, source_names, requested_congresses, parse_date(since))
    if dry_run:
        return _estimate_update(workspace, plan)
    with _lock_updates(workspace):
        started_at = datetime.now(UTC)
        previous_subscriptions = workspace_state.load_state(workspace.store, "followed")
        if subscriptions != previous_subscriptions:
            if requested_congresses or not previous_subscriptions:
                log.info(" ".join([_format_size_note(plan), *describe_omitted_days(plan)]))
            workspace_state.save_state(workspace.store, UNFINISHED_UPDATE_STATE, True)
            workspace_state.save_state(workspace.store, "followed", subscriptions)
        is_unfinished = workspace_state.load_state(workspace.store, UNFINISHED_UPDATE_STATE)
        max_bytes = math.inf if requested_congresses or since else MAX_DEFAULT_BYTES
        outcomes = fetch_sources(workspace, plan, _announce_forecasts if is_unfinished else None, max_bytes)
        if is_unfinished and not any(outcome.is_truncated for outcome in outcomes):
            workspace_state.save_state(workspace.store, UNFINISHED_UPDATE_STATE, False)
        cursors.save_updates(workspace.store, started_at, ((o.source, o.status, o.added, o.error) for o in outcomes))
        passage_count = workspace.index_new_rows()
    prefit_models(workspace)
    return _build_result(workspace, plan, outcomes, passage_count)


def _announce_forecasts(completed_sources: set[str]) -> None:
    if "billstatus" in completed_sources and (
        "voteview" in completed_sources or {"house", "senate"} <= completed_sources
    ):
        log.info(
            "The members and the newest bills and votes are stored, so `twin forecast` works now, in another"
            " terminal. Forecasts improve as older votes and the statements arrive, newest first."
        )


@contextmanager
def _lock_updates(workspace: Workspace) -> Iterator[None]:
    workspace.home.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(workspace.home / "update.lock").acquire(timeout=0)
    except Timeout as error:
        raise TwinError(f"Another update of {workspace.home} is running.") from error
    with lock:
        yield


def _build_result(
    workspace: Workspace, plan: Mapping[str, FetchScope], outcomes: list[FetchOutcome], passage_count: int
) -> Result[UpdateSummary]:
    gaps = cursors.list_gaps(workspace.store)
    rows: list[dict[str, Any]] = [
        {
            **{name: getattr(outcome, name) for name in ("source", "added", "updated", "skipped")},
            "status": outcome.status,
            "gaps": len(gaps[outcome.source]),
            "error": outcome.error,
        }
        for outcome in outcomes
    ]
    notes = [note for outcome in outcomes for note in outcome.notes]
    notes += [outcome.describe_unavailable() for outcome in outcomes if outcome.unavailable]
    if empty_sources := [outcome.source for outcome in outcomes if outcome.status == "empty"]:
        notes.append(f"Nothing has ever been found at the address of {', '.join(empty_sources)}.")
    if any(row["gaps"] for row in rows):
        notes.append("A gap is a file that a source should have and lacks. `twin status` lists them.")
    if any(outcome.errors and outcome.source in ("house", "senate") for outcome in outcomes):
        notes.append("If a chamber's site keeps refusing, `--source voteview` has the same votes.")
    summary = UpdateSummary(congresses=_list_congresses(plan), **sum_load_totals(rows, passage_count), notes=notes)
    return Result.from_rows("update", summary, rows)


def _estimate_update(workspace: Workspace, plan: Mapping[str, FetchScope]) -> Result[UpdateEstimateSummary]:
    rows, notes = [], [_format_size_note(plan)]
    with closing(HttpClient()) as client:
        for name, scope in plan.items():
            source = registry.load_source(name)
            days = scope.list_days(source.first_day, source.last_day) if source.annual_megabytes else []
            megabytes = round(source.estimate_megabytes(scope, calendar.get_today()))
            since = days[-1].isoformat() if days and source.has_statements else None
            rows.append({"source": name, "megabytes": megabytes, "since": since})
            if source.describe_cost:
                notes.append(source.describe_cost(build_fetch_context(workspace, client, name, scope)))
    notes += describe_omitted_days(plan)
    return Result.from_rows("update estimate", UpdateEstimateSummary(dry_run=True, notes=notes), rows)


def _format_size_note(plan: Mapping[str, FetchScope]) -> str:
    numbers = " and ".join(map(str, _list_congresses(plan)))
    return (
        f"A first fetch of Congress {numbers} downloads {format_plan_size(plan)}, or less if the hosts compress it."
        " It can be interrupted and resumed, and --since or --source makes it smaller."
    )


def _list_congresses(plan: Mapping[str, FetchScope]) -> list[int]:
    return sorted({number for scope in plan.values() for number in scope.congresses})
