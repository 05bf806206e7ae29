"""Extend a forecast with the member map of a report, or with one member's meeting brief."""

from contextlib import suppress
from dataclasses import astuple, replace
from datetime import date, timedelta

import numpy as np

from ingest.identifiers import congresses
from ingest.identifiers.congresses import build_rollcall_url, get_congress, get_start_date
from ingest.identifiers.roster import TERRITORIES
from ingest.whip_counts.reader import CountEntry
from twin.errors import TwinError
from twin.models.evidence.related_bills import find_related_bills
from twin.models.forecast.bill_evidence import compute_flip_scores
from twin.models.procedure.motions import FINAL_TYPES, PASSAGE_TYPES
from twin.store.database import Store
from twin.store.queries.lookup import require_members
from twin.store.queries.outcomes import list_bill_rollcalls
from twin.store.snapshot import Snapshot
from twin.workflows.cosponsors.allies import allies
from twin.workflows.forecast.forecast import build_no_vote_result
from twin.workflows.forecast.next_vote import has_user_text, select_vote
from twin.workflows.forecast.request import ForecastRequest
from twin.workflows.forecast.summaries import (
    BriefSummary,
    ForecastSummary,
    MapSummary,
    NoVoteReportSummary,
    ReportSummary,
    Row,
)
from twin.workflows.forecast.whip_sheet import WhipSheet
from twin.workflows.member_rows import build_map_rows, describe_member
from twin.workflows.selection import get_tomorrow, resolve_bill, resolve_member
from twin.workspace.result import Result
from twin.workspace.result_cache import get_or_compute_result
from twin.workspace.workspace import Workspace

_MAX_ALLIES = 5


def build_report(
    workspace: Workspace,
    request: ForecastRequest,
    member: str | None,
    entries: list[CountEntry],
    marks: bool,
    want: str,
    yes: bool,
) -> Result[ReportSummary]:
    """Return the forecast with `map` in its summary, or with `brief` if `member` is given."""
    if member:
        member, request = _resolve_member(workspace, request, member, yes)
    selection = select_vote(workspace, request, yes)

    def compute_result() -> Result[ReportSummary]:
        if not selection.has_vote:
            no_vote = build_no_vote_result(workspace, request, selection)
            return Result(no_vote.kind, NoVoteReportSummary(**no_vote.summary, path=None), no_vote.table)
        sheet = WhipSheet(workspace, request, selection, include_map=not member)
        result = sheet.compute_result(sheet.build_user_count(entries, marks), want)
        return build_brief(workspace, sheet, result, member) if member else attach_map(result, build_bill_map(sheet))

    if entries or marks or has_user_text(request, selection):
        return compute_result()
    return get_or_compute_result(workspace, __name__, [astuple(request), member, want], compute_result)


def attach_map(result: Result[ForecastSummary], map_rows: list[Row]) -> Result[MapSummary]:
    return Result(result.kind, {**result.summary, "map": map_rows, "path": None}, result.table)


def build_bill_map(sheet: WhipSheet) -> list[Row]:
    """Return a row per embedded member, with their vote in the replayed roll call or the last House passage vote."""
    context, coords, is_house = sheet.context, sheet.evidence.coords, sheet.motion.chamber == "house"
    if not (embedded_members := [member for member in sheet.sitting_members if member.bioguide in coords]):
        return []
    house_row = context.find_latest_row(context.all_bill_rows, is_house, PASSAGE_TYPES)
    house_votes = {} if house_row is None else context.history.get_positions(house_row)
    house_votes = sheet.votes if is_house and sheet.votes else house_votes
    points = np.array([coords[member.bioguide] for member in embedded_members])
    flip_scores = compute_flip_scores(context, sheet.sitting_members, house_votes, embedded_members)
    return build_map_rows(embedded_members, points, house_votes | sheet.votes, flip_scores)


def build_brief(
    workspace: Workspace, sheet: WhipSheet, result: Result[ForecastSummary], bioguide: str
) -> Result[BriefSummary]:
    """Return the member's row of `result`, with a `brief` that uses only data from before the as-of date."""
    rows, day = {row["bioguide"]: row for row in result.rows}, sheet.motion.day
    if (member_row := rows.get(bioguide)) is None:
        name = next((m.name for m in sheet.sitting_members if m.bioguide == bioguide), bioguide)
        raise TwinError(f"{name} has no vote in the {sheet.motion.chamber.title()} on {day}.")
    retriever = workspace.with_private_text(sheet.motion.user_text).build_retriever(day, workspace.embedder, False)
    bill = sheet.context.bill
    ally_rows = []
    with suppress(TwinError):  # allies are optional in a brief
        ally_rows = allies(workspace, bioguide, as_of=day).rows[:_MAX_ALLIES]
    brief = {
        **_describe_delegation(sheet, rows, member_row["state"]),
        "related": find_related_bills(retriever, bioguide, bill.summary or bill.title, sheet.motion.bill_id),
        "allies": [ally | _get_prediction(rows.get(ally["bioguide"])) for ally in ally_rows],
    }
    summary: BriefSummary = {**result.summary, "brief": brief, "path": None}
    return Result.from_rows("brief", summary, [member_row])


def _resolve_member(
    workspace: Workspace, request: ForecastRequest, name: str, yes: bool
) -> tuple[str, ForecastRequest]:
    store, day = workspace.store, request.as_of
    if request.bill or request.rollcall:
        bill_id, rollcall = resolve_bill(
            workspace, request.bill, request.congress, request.rollcall, request.chamber, day, yes
        )
        day = day or (rollcall.held_on if rollcall else _get_last_active_day(store, bill_id))
    require_members(store)
    member = resolve_member(store, Snapshot(store, day or get_tomorrow()), name)
    if member.state in TERRITORIES:
        raise TwinError(f"{member.name} is a delegate, and has no vote on the floor.")
    if request.chamber not in (None, member.chamber):
        raise TwinError(f"{member.name} does not vote in the {str(request.chamber).title()}.")
    return member.bioguide, replace(request, chamber=member.chamber)


def _get_last_active_day(store: Store, bill_id: str) -> date:
    """Return tomorrow for a bill of the current Congress; else the date of its last vote or its Congress's end."""
    if (congress := int(bill_id.partition("-")[0])) == get_congress(congresses.get_today()):
        return get_tomorrow()
    days = [vote.held_on for vote in list_bill_rollcalls(store, bill_id)]
    return max(days, default=min(get_start_date(congress + 1) - timedelta(1), get_tomorrow()))


def _describe_delegation(sheet: WhipSheet, rows: dict[str, Row], state: str) -> dict[str, list[Row]]:
    """Return each chamber's last final vote on any version of the bill, and the votes of the `state` delegation."""
    context, history = sheet.context, sheet.context.history
    related_rows = context.list_bill_rows([sheet.motion.bill_id or "", *context.bill.versions])
    candidates = (context.find_latest_row(related_rows, same_chamber, FINAL_TYPES) for same_chamber in (True, False))
    latest_rows = [row for row in candidates if row is not None]
    votes = {bioguide: vote for row in latest_rows for bioguide, vote in history.get_positions(row).items()}
    return {
        "rollcalls": [
            {name: history.rollcalls[row][name] for name in ("rollcall_id", "bill_id", "chamber", "day")}
            | {"url": build_rollcall_url(history.rollcalls[row]["rollcall_id"])}
            for row in latest_rows
        ],
        "delegation": [
            {
                **describe_member(member),
                "vote": votes.get(member.bioguide),
                **_get_prediction(rows.get(member.bioguide)),
            }
            for member in sheet.sitting_members
            if member.state == state
        ],
    }


def _get_prediction(row: Row | None) -> Row:
    return {name: row and row[name] for name in ("p_yea", "bucket")}
