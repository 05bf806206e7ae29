"""A bill's procedural state after each day on which it had an event."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from twin.models.procedure.committees import parse_committee_names
from twin.models.procedure.events import Event, get_origin_chamber
from twin.models.procedure.stage import BillProgress, compute_progress
from twin.models.procedure.timeline import parse_tally

CLEARED_STAGES = ("to the President", "vetoed", "law")
ADVANCING_KINDS = (
    *("proceeded", "cloture filed", "cloture invoked"),
    *("rule reported", "suspension moved", "petition completed"),
)
_MARKUP = re.compile(r"(Sub)?committee Consideration and Mark-?up|Forwarded by Subcommittee", re.IGNORECASE)
_COMMITTEE_PREFIX_LENGTH = 9


class BillState(NamedTuple):
    """Committee and floor fields describe the chamber of the next vote. Nay shares are 0 with no recorded vote."""

    event_day: int = 0
    has_passed: bool = False
    """Whether its own chamber has passed it."""
    has_cleared: bool = False
    """Whether both chambers have passed the same text, and it is a measure that goes to the President."""
    is_resolving: bool = False
    is_resolving_after_roll_call: bool = False
    """Whether the second chamber spent floor time on a recorded vote, which it does for a priority."""
    passage_nay_share: float = 0
    """Of the first chamber's vote, until the second chamber passes it."""
    referral_count: int = 0
    has_hearing: bool = False
    has_markup: bool = False
    is_approved: bool = False
    """Whether a committee has ordered it reported, or has reported it."""
    committee_nay_share: float = 0
    is_reported: bool = False
    is_on_calendar: bool = False
    is_on_floor: bool = False
    """Whether the chamber has taken it up, even if it then had a setback."""
    has_cloture_motion: bool = False
    has_setback: bool = False


def add_markups(
    events: Sequence[Event], actions: Sequence[tuple[date, str]], introduced_on: date | None
) -> list[Event]:
    """Add the House's markups. Drop hearings and markups before `introduced_on`, which are recorded in hindsight."""
    markups = [Event(day, "markup", "house", text) for day, text in actions if _MARKUP.match(text)]
    return [
        event
        for event in sorted([*markups, *events], key=lambda event: event.day)
        if event.kind not in ("hearing", "markup") or event.day >= (introduced_on or date.min)
    ]


def list_states(bill_id: str, events: Sequence[Event], needs_president: bool) -> list[BillState]:
    """One state for each day of `events`, computed from the events up to and including that day."""
    states, event_count = [], 0
    for _, day_events in groupby(events, key=lambda event: event.day):
        event_count += len(list(day_events))
        earlier_events = events[:event_count]
        states.append(_build_state(compute_progress(bill_id, earlier_events, needs_president, False), earlier_events))
    return states


def find_first_committee(bill_id: str, events: Sequence[Event]) -> tuple[str, str, date] | None:
    """The key, name and day of the first referral in its own chamber. The key is a prefix, to survive a renaming."""
    referral = "referred", get_origin_chamber(bill_id)
    for event in events:
        if (event.kind, event.chamber) == referral and (names := parse_committee_names(event)):
            return f"{event.chamber} {names[0][:_COMMITTEE_PREFIX_LENGTH]}", names[0], event.day
    return None


def find_last_passage(events: Sequence[Event]) -> Event | None:
    return next((event for event in reversed(events) if event.kind == "passed"), None)


def _compute_nay_share(event: Event | None) -> float:
    yeas, nays = parse_tally(event) or (0, 0)
    return nays / max(yeas + nays, 1)


def _build_state(progress: BillProgress, events: Sequence[Event]) -> BillState:
    pending_events = [event for event in progress.recent_events if event.chamber == progress.chamber]
    kinds, floor_event = {event.kind for event in pending_events}, progress.floor_event
    referrals = {name for event in pending_events if event.kind == "referred" for name in parse_committee_names(event)}
    has_cleared, is_resolving = progress.stage in CLEARED_STAGES, progress.stage == "resolving differences"
    passage, has_reached_floor = find_last_passage(events), floor_event is not None or progress.stage == "failed"
    is_advancing = floor_event is not None and floor_event.kind in ADVANCING_KINDS
    return BillState(
        event_day=events[-1].day.toordinal(),
        has_passed=has_cleared or get_origin_chamber(progress.bill_id) in progress.passed_chambers,
        has_cleared=has_cleared,
        is_resolving=is_resolving,
        is_resolving_after_roll_call=is_resolving and parse_tally(passage) is not None,
        passage_nay_share=0 if is_resolving else _compute_nay_share(passage),
        referral_count=len(referrals),
        has_hearing="hearing" in kinds,
        has_markup=bool(kinds & {"markup", "ordered reported", "reported"}),
        is_approved=bool(kinds & {"ordered reported", "reported"}),
        committee_nay_share=_compute_nay_share(progress.find_recent("ordered reported")),
        is_reported="reported" in kinds,
        is_on_calendar="calendar" in kinds,
        is_on_floor=has_reached_floor,
        has_cloture_motion=floor_event is not None and floor_event.kind == "cloture filed",
        has_setback=has_reached_floor and not is_advancing,
    )
