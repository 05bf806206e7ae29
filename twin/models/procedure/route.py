"""How a measure comes to a vote, and whether its text has been replaced, from its actions before that day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from twin.models.procedure.cloture import is_budget_measure, is_privileged
from twin.models.procedure.events import FINAL_VOTE_KINDS, OTHER_CHAMBER, Event, get_origin_chamber, parse_actions
from twin.models.procedure.motions import CLOTURE_TYPES, Motion

ROUTES = (
    "override",
    "privileged",  # a resolution that a statute or a discharge petition brings up, whatever the leaders want
    "budget",  # a budget or reconciliation measure, which needs only a majority
    "suspension",
    "rule",  # under a House rule
    "message",  # the other chamber's amendment, a conference report, or a bill that it has just passed
    "vehicle",  # a bill whose text is being replaced
    "committee",  # reported by a Senate committee
    "agreement",  # a Senate vote set by unanimous consent
    "leader",  # a Senate bill that the leader has called up without a committee's report
    "house bill",  # a bill that the House passed some time ago, and that no Senate committee has reported
)
_RECENT = timedelta(days=21)
_MIN_UNOPPOSED_SHARE = 0.9
_TALLY = re.compile(r"(\d+) ?- ?(\d+)")
_HOUSE_SUBSTITUTE = re.compile(r"(?i).{0,200}\bamendment consisting of the text of")
_SENATE_CONCURRENCE = re.compile(r"Motion by Senator .{1,40} to concur in the House amendment")


@dataclass(frozen=True)
class Route:
    name: str
    """One of `ROUTES`."""
    replaced_on: date | None
    """The day from which the bill is a vehicle for another text, or None if it is not."""
    has_unopposed_passage: bool
    """Whether the other chamber's latest final vote on this text was by voice or nearly unanimous."""
    is_after_cloture: bool
    """Whether the Senate's latest cloture vote on this text succeeded."""
    is_conference: bool
    has_rule: bool
    """Whether the House Rules Committee has reported a rule for this text."""


def find_route(motion: Motion, title: str, actions: Sequence[tuple[date, str]]) -> Route:
    """`actions` are (date, text) from before `motion.day`, oldest first. `title` is the official title."""
    events = parse_actions(motion.bill_id, actions) if motion.bill_id else []
    replaced_on = _find_replacement_day(events, actions)
    current_events = [event for event in events if event.day >= (replaced_on or date.min)]
    other_votes = [e for e in current_events if e.kind in FINAL_VOTE_KINDS and e.chamber != motion.chamber]
    clotures = [event.kind for event in current_events if event.kind in ("cloture invoked", "cloture rejected")]
    is_fresh = bool(other_votes) and motion.day - other_votes[-1].day <= _RECENT
    return Route(
        _classify_route(motion, "" if replaced_on else title, actions, events, bool(replaced_on), is_fresh),
        replaced_on,
        bool(other_votes) and _is_unopposed(other_votes[-1]),
        clotures[-1:] == ["cloture invoked"],
        any(event.kind.startswith("conference report") for event in current_events),
        any(event.kind == "rule reported" for event in current_events),
    )


def _classify_route(
    motion: Motion,
    title: str,
    actions: Sequence[tuple[date, str]],
    events: Sequence[Event],
    is_vehicle: bool,
    is_fresh: bool,
) -> str:
    kinds = {event.kind for event in events if event.chamber == motion.chamber}
    is_returned = {"house", "senate"} == {event.chamber for event in events if event.kind == "passed"}
    is_own_bill = not motion.bill_id or get_origin_chamber(motion.bill_id) != OTHER_CHAMBER[motion.chamber]
    is_senate, bill_type = motion.chamber == "senate", (motion.bill_id or "--").split("-")[1]
    has_cloture = motion.vote_type in CLOTURE_TYPES or "cloture filed" in kinds
    # Without a title, a Senate vote on a resolution that needs only a majority shows what kind it is.
    is_untitled_exemption = is_senate and not title and not has_cloture and motion.requires == "1/2"
    conditions = {
        "override": motion.vote_type == "override",
        "suspension": motion.vote_type == "suspension",
        "budget": is_budget_measure(bill_type, title) or (is_untitled_exemption and "CONRES" in bill_type),
        "privileged": "petition completed" in kinds
        or is_privileged(bill_type, title, actions)
        or (is_untitled_exemption and "JRES" in bill_type),
        "message": (is_fresh and (is_senate or is_returned)) or (not is_vehicle and motion.vote_type == "concur"),
        "vehicle": is_vehicle,
        "rule": not is_senate,
        "committee": bool(kinds & {"reported", "ordered reported"}),
        "agreement": not has_cloture,
        "leader": is_own_bill,
    }
    return next((name for name, applies in conditions.items() if applies), "house bill")


def _find_replacement_day(events: Sequence[Event], actions: Sequence[tuple[date, str]]) -> date | None:
    concurrences = [(day, "with an amendment" in text) for day, text in actions if _SENATE_CONCURRENCE.match(text)]
    # Beside a plain motion to concur, an amendment only blocks others and replaces nothing.
    days = {day for day, is_amended in concurrences if is_amended and (day, False) not in concurrences}
    if days := days | {day for day, text in actions if _HOUSE_SUBSTITUTE.match(text)}:
        return max(days)
    # A bill that passed unopposed needs neither a rule nor cloture, unless it now carries something else.
    passage = next((event for event in events if event.kind == "passed"), None)
    if not passage or not _is_unopposed(passage):
        return None
    for event in events:
        if event.kind == "failed":
            return None
        allows_new_text = (
            event.kind == "cloture filed"
            or (event.kind == "rule reported" and "closed" not in event.text)
            or (event.kind == "concurred" and event.is_amended)
        )
        if allows_new_text and event.day > passage.day + _RECENT:
            return event.day
    return None


def _is_unopposed(event: Event) -> bool:
    if not (tally := _TALLY.search(event.text)):
        return True
    yeas, nays = map(int, tally.groups())
    return yeas >= _MIN_UNOPPOSED_SHARE * (yeas + nays)
