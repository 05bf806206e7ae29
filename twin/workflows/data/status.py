"""Report the row counts of a workspace and the last update of each source."""

from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from ingest import sources
from ingest.identifiers import congresses
from twin.errors import TwinError
from twin.store.queries.tables import query_coverage
from twin.store.snapshot import Snapshot, StaleRosterError
from twin.store.writes import cursors, workspace_state
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

RECENT_DAYS = 90
_UPDATE_COLUMNS = ("status", "checked_at", "succeeded_at", "gaps", "error")


class TableCounts(TypedDict):
    members: int
    posts: int
    speeches: int
    releases: int
    bills: int
    summaries: int
    cosponsors: int
    rollcalls: int
    votes: int
    actions: int
    amendments: int
    short_titles: int
    committees: int
    committee_members: int
    leaders: int


class StatusSummary(TableCounts):
    """Declares `notes` itself: Pydantic needs the `typing_extensions` base, which cannot be mixed with `Summary`."""

    home: str
    embedder: str | None
    quiet_members: list[dict[str, Any]]
    notes: list[str]


@translate_errors()
def status(workspace: Workspace) -> Result[StatusSummary]:
    """One row per table, with its member count and date range, then one per updated source."""
    tables, notes = query_coverage(workspace.store), workspace.get_notes()
    counts = TypeAdapter(TableCounts).validate_python({row["source"]: row["rows"] for row in tables})
    has_real_members = counts["members"] and not workspace.is_demo
    if not any(counts.values()):
        notes.append("The workspace is empty. Fill it with `twin update` or `twin import PATH`, or try `twin demo`.")
    notes += [
        f"{row['unknown_members']:,} of the {row['source']} belong to someone in no member file."
        for row in tables
        if row["unknown_members"]
    ]
    try:
        workspace.private.check_integrity()
    except TwinError as error:
        notes.append(str(error))
    quiet_members = []
    try:
        quiet_members = _list_quiet_members(workspace) if has_real_members else []
    except StaleRosterError:
        notes.append("The member files list no House today. Run `twin update` or import newer member files.")
    rows = [row | dict.fromkeys(_UPDATE_COLUMNS) for row in tables]
    rows += [dict.fromkeys(tables[0]) | row for row in _describe_sources(workspace)]
    home, embedder = str(workspace.home), workspace_state.load_state(workspace.store, "embedder")
    summary = StatusSummary(**counts, home=home, embedder=embedder, quiet_members=quiet_members, notes=notes)
    return Result.from_rows("status", summary, rows)


def _describe_sources(workspace: Workspace) -> list[dict[str, Any]]:
    """A source whose first update is running or was interrupted has the status `unfinished`."""
    subscriptions = workspace_state.load_state(workspace.store, "followed") or {}
    gaps = cursors.list_gaps(workspace.store)
    updates = {row["source"]: row for row in subscriptions and cursors.list_updates(workspace.store)}
    return [
        {name: updates.get(source, {}).get(name) for name in _UPDATE_COLUMNS}
        | {"source": source, "rows": updates.get(source, {}).get("added", 0), "gaps": gaps[source]}
        | ({} if source in updates else {"status": "unfinished"})
        for source in sources.SOURCE_NAMES
        if source in subscriptions or gaps[source]
    ]


def _list_quiet_members(workspace: Workspace) -> list[dict[str, Any]]:
    """Sitting members with no statement in the last `RECENT_DAYS`, ordered by their last statement's date."""
    today = congresses.get_today()
    cutoff = today - timedelta(RECENT_DAYS)
    last_dates = Snapshot(workspace.store, today + timedelta(days=1)).query_last_statements(cutoff)
    quiet_members = [
        {name: getattr(member, name) for name in ("bioguide", "name", "chamber", "state", "party")}
        | {"last_heard": last_dates.get(member.bioguide)}
        for member in Snapshot(workspace.store, today).list_sitting_members()
        if member.bioguide not in last_dates or last_dates[member.bioguide] < cutoff
    ]
    return sorted(quiet_members, key=lambda row: (str(row["last_heard"] or ""), row["name"]))
