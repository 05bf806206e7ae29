"""The `agenda` workflow: the votes that are scheduled or near, each with its reason and odds."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from ingest.identifiers.bill_citations import build_bill_url
from twin.models.agenda.items import AgendaItem, list_agenda_items
from twin.models.agenda.signals import list_cited_measures
from twin.models.procedure.cloture import find_cloture
from twin.models.procedure.motions import VOTE_TYPES, Motion
from twin.models.procedure.route import find_route
from twin.models.procedure.status import BillStatus, load_status
from twin.models.procedure.thresholds import apply_threshold
from twin.phrases import format_truncated
from twin.store.queries.agenda import query_floor_schedule, query_last_activity_date
from twin.store.snapshot import Snapshot, StaleRosterError
from twin.workflows.agenda.odds import NO_ODDS, load_odds
from twin.workflows.agenda.reasons import format_reason
from twin.workflows.selection import get_tomorrow, parse_date
from twin.workspace.result import Result, Summary
from twin.workspace.result_cache import list_record_versions
from twin.workspace.workspace import Workspace, translate_errors

MAX_DATA_AGE = timedelta(days=10)
"""Bills are introduced even in a recess, so a longer gap means that data is missing."""


class AgendaSummary(Summary):
    as_of: str
    items: int
    data_through: date | None
    """The date of the latest action, roll call or floor schedule item before `as_of`."""
    is_stale: bool
    has_schedule: bool
    """Whether the House floor schedule of this week or a later one is on file."""


@translate_errors()
def get_agenda(workspace: Workspace, *, as_of: date | str | None = None, odds: bool = True) -> Result[AgendaSummary]:
    """One row per bill and chamber, the closest vote first. Nothing is added to the track record.

    `p_pass` is the probability that the row's `vote_type` succeeds if it is held. It is None without `odds`, and for
    a scheduled bill that is not on file. `as_of` defaults to tomorrow, so that today's actions count.
    """
    snapshot = Snapshot(workspace.store, parse_date(as_of) or get_tomorrow())
    schedule, data_through = query_floor_schedule(snapshot), query_last_activity_date(snapshot)
    rows = _load_rows(workspace, snapshot, list_agenda_items(snapshot, schedule))
    motions = [Motion(r["chamber"], r["vote_type"], r["requires"], snapshot.as_of, r["bill_id"]) for r in rows]
    known_motions = [motion for motion, row in zip(motions, rows, strict=True) if row["is_on_file"]]
    notes, odds_by_motion = workspace.get_notes(), {}
    try:
        odds_by_motion = dict(zip(known_motions, load_odds(workspace, known_motions), strict=True)) if odds else {}
    except StaleRosterError:
        notes.append(f"There are no odds, because the member files list no House on {snapshot.as_of}.")
    if missing_count := len(motions) - len(known_motions):
        notes.append(f"{missing_count} of these bills cannot be forecast until their records are on file.")
    if unnumbered := [row["description"] for row in schedule if not row["bill_id"] and row["description"]]:
        notes.append(f"Also on the House floor schedule, with no bill number: {format_truncated(unnumbered, 5, '; ')}.")
    rows = [row | {**odds_by_motion.get(motion, NO_ODDS)} for row, motion in zip(rows, motions, strict=True)]
    summary = AgendaSummary(
        as_of=snapshot.as_of.isoformat(),
        items=len(rows),
        data_through=data_through,
        is_stale=data_through is None or snapshot.as_of - data_through > MAX_DATA_AGE,
        has_schedule=bool(schedule),
        notes=notes,
    )
    return Result.from_rows("agenda", summary, sorted(rows, key=_get_sort_key))


def format_rule_title(bill_id: str, official_title: str) -> str | None:
    """A short title for a special rule, whose official title repeats those of its bills. None for other measures."""
    citations = list_cited_measures(bill_id, official_title)
    return f"The rule for debating {format_truncated(citations, 4)}" if citations else None


def _load_rows(workspace: Workspace, snapshot: Snapshot, items: list[AgendaItem]) -> list[dict[str, Any]]:
    """The rows without their odds. A bill's status takes several queries, so its fields are cached."""
    if not items:
        return []
    descriptions = workspace.cache.open_namespace(__name__).get_or_compute(
        [list_record_versions(workspace), snapshot.as_of, get_tomorrow(), items],
        lambda: [_describe_vote(item, load_status(snapshot, item.bill_id)) for item in items],
    )
    return [
        {
            "bill_id": item.bill_id,
            "chamber": item.chamber,
            **description,
            "signal": item.signal.kind if item.signal else "scheduled",
            "since": item.signal.day if item.signal else (item.scheduled or {})["published_on"],
            "week_of": item.scheduled and item.scheduled["week_of"],
            "as_of": snapshot.as_of,
            "url": build_bill_url(item.bill_id),
        }
        for item, description in zip(items, descriptions, strict=True)
    ]


def _build_motion(item: AgendaItem, status: BillStatus) -> Motion:
    """The chamber's next vote on the bill. In the Senate that is cloture, if the bill still needs it."""
    progress, scheduled, signal = status.progress, item.scheduled or {}, item.signal
    floor_event, vote_type = progress.floor_event, progress.vote_type or "concur"
    is_suspension = floor_event is not None and floor_event.kind == "suspension moved"
    if scheduled.get("procedure") == "suspension" or (item.chamber == "house" and is_suspension):
        vote_type = "suspension"
    elif scheduled.get("procedure") == "concur":
        vote_type = "concur"
    elif signal and signal.kind == "consensus calendar":
        vote_type = "suspension"
    motion = Motion(item.chamber, vote_type, VOTE_TYPES[vote_type], status.as_of, item.bill_id)
    if signal and signal.kind == "cloture filed":
        is_to_proceed = re.search("motion to proceed", signal.text) and not progress.has_proceeded
        vote_type = "cloture-to-proceed" if is_to_proceed else "cloture"
        return replace(motion, vote_type=vote_type, requires=VOTE_TYPES[vote_type])
    return find_cloture(motion, status)[0] or apply_threshold(motion, status.official_title)


def _describe_vote(item: AgendaItem, status: BillStatus) -> dict[str, Any]:
    """The floor schedule names the text that will be voted on, so its title comes before the bill's own."""
    motion, scheduled = _build_motion(item, status), item.scheduled or {}
    rule_title = format_rule_title(item.bill_id, status.official_title)
    is_vehicle = not scheduled and bool(find_route(motion, status.official_title, status.actions).replaced_on)
    return {
        "title": rule_title or scheduled.get("description") or status.short_title or status.official_title or None,
        "vote_type": motion.vote_type,
        "requires": motion.requires,
        "is_conference_report": status.progress.is_in_conference,
        "reason": format_reason(item, is_vehicle),
        "is_on_file": bool(status.official_title or status.actions),
    }


def _get_sort_key(row: Mapping[str, Any]) -> tuple[float, float]:
    """The distance of the odds from even, to the nearest percent, and then the expected margin."""
    if row["p_pass"] is None:
        return 1, -row["since"].toordinal()
    return round(abs(row["p_pass"] - 0.5), 2), abs(row["yeas"] / row["needed"] - 1)
