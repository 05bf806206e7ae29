"""Fetch one bill of a Congress that is not loaded, with its roll calls and the preceding statements."""

from collections.abc import Mapping
from datetime import date

from ingest import sources
from ingest.identifiers import congresses
from ingest.identifiers.congresses import get_start_date
from ingest.sources.source import FetchScope
from twin.errors import TwinError
from twin.store.queries.lookup import has_bill
from twin.store.writes import cursors, workspace_state
from twin.workflows.data.fetching import fetch_sources, log
from twin.workflows.data.planning import format_plan_size, plan_backfill, select_sources
from twin.workspace.workspace import Workspace

_PREREQUISITE_SOURCES = ("legislators", "billstatus")


def backfill_bill(workspace: Workspace, bill_id: str, as_of: date | None, yes: bool) -> None:
    """Raises `TwinError` before any download, unless `yes` is set or `workspace.confirm` returns True."""
    store, congress = workspace.store, int(bill_id.partition("-")[0])
    unfinished_ids = set(workspace_state.load_state(store, "unfinished bills") or [])
    end_date = as_of or min(get_start_date(congress + 1), congresses.get_today())
    source_names = [name for name in select_sources(workspace, ()) if not sources.load_source(name).describe_cost]
    plan = plan_backfill(source_names, bill_id, (), [end_date])
    warning = (
        f"Congress {congress} is not loaded. Fetching {bill_id}, its votes and the statements"
        f" before them downloads {format_plan_size(plan)}, and more if the votes span months."
    )
    if yes:
        log.info(warning)
    elif not (workspace.confirm and workspace.confirm(warning)):
        raise TwinError(f"{warning} Pass --yes to fetch it, or load it all with `twin update --congress {congress}`.")
    workspace_state.save_state(store, "unfinished bills", sorted(unfinished_ids | {bill_id}))

    _fetch_plan(workspace, {name: plan[name] for name in _PREREQUISITE_SOURCES if name in plan})
    if has_bill(store, bill_id):
        votes = cursors.query_recorded_votes(store, bill_id)
        remaining_sources = [name for name in source_names if name not in _PREREQUISITE_SOURCES]
        days = [as_of] if as_of else list(votes.values()) or [end_date]
        _fetch_plan(workspace, plan_backfill(remaining_sources, bill_id, votes, days))
        if missing_ids := sorted(votes.keys() & {gap for gaps in cursors.list_gaps(store).values() for gap in gaps}):
            log.info("These votes on it were not served: %s", ", ".join(missing_ids))
    else:
        cursors.delete_gap(store, "billstatus", bill_id.lower().replace("-", ""))
    workspace_state.save_state(store, "unfinished bills", sorted(unfinished_ids - {bill_id}))


def _fetch_plan(workspace: Workspace, plan: Mapping[str, FetchScope]) -> None:
    """Raises `TwinError` if a source fails, or if a file other than one of statements is unavailable."""
    failures = []
    for outcome in fetch_sources(workspace, plan):
        if outcome.error or (outcome.unavailable and not sources.load_source(outcome.source).has_statements):
            failures.append(f"\n  {outcome.source}: {outcome.error or outcome.unavailable[-1]}")
        elif outcome.unavailable:
            log.info(outcome.describe_unavailable())
    if failures:
        raise TwinError(
            f"The fetch is incomplete:{''.join(failures)}\nWhat arrived is stored. Run the command"
            " again to resume, or leave a source out with the setting `sources`."
        )
