"""Events that roll calls and summaries imply, for the days that a bill's actions on file do not cover.

Outcomes are computed from tallies, because a roll call's `result` field can be written later.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np

from twin.models.procedure.events import Event, get_origin_chamber
from twin.models.procedure.motions import Motion, classify_vote, resolve_threshold
from twin.models.procedure.thresholds import has_passed
from twin.store.queries.rollcall_sql import CONCURS_WITH_AMENDMENT

Row = Mapping[str, Any]

# Vote type -> the event's kind if the motion (carries, fails).
_KINDS = {
    "passage": ("passed", "failed"),
    "suspension": ("passed", "failed"),
    "concur": ("concurred", "concurrence rejected"),
    "conference": ("conference report agreed", "conference report rejected"),
    "proceed": ("proceeded", "consideration rejected"),
    "cloture": ("cloture invoked", "cloture rejected"),
    "cloture-to-proceed": ("cloture invoked", "cloture rejected"),
    "override": ("overridden", "veto sustained"),
}
_AMENDMENT_QUESTION = re.compile(r"(?i)(?!.*concur).*\b(amdt|amendment)\.? (no\b|#?\d)")
_SUMMARY_KINDS = {"Passed ": "passed", "Reported to ": "reported", "Public Law": "law", "Private Law": "law"}


def infer_events(bill_id: str, tallies: Sequence[Row], summaries: Sequence[Row], after: date) -> list[Event]:
    """The events later than `after`, oldest first, from rows of `query_tallies` and `query_summaries`."""
    vote_events = [event for row in tallies if (event := _parse_tally(row))]
    voted = {(event.day, event.chamber) for event in vote_events if event.kind in ("passed", "concurred")}
    summary_events = [
        event
        for event in _parse_summaries(bill_id, summaries)
        if event.day > after and not (event.kind == "passed" and (event.day, event.chamber) in voted)
    ]
    return sorted([*summary_events, *vote_events], key=lambda event: (event.day, event.kind == "law"))


def _parse_tally(row: Row) -> Event | None:
    question = row["question"]
    if not (vote_type := classify_vote(row["category"], question)):
        return None
    motion = Motion(row["chamber"], vote_type, resolve_threshold(vote_type, row["requires"]), row["day"])
    yeas, nays, breaks_tie = (np.array(row[name]) for name in ("yeas", "nays", "vp_yea"))
    has_carried = bool(has_passed(motion, yeas, nays, row["sworn_count"], breaks_tie))
    motion_text = question.partition(":")[0].lower()
    is_amended: bool | None = bool(re.match(CONCURS_WITH_AMENDMENT, question)) or "as amended" in motion_text
    if vote_type == "cloture" and _AMENDMENT_QUESTION.match(question):  # it shows only that the bill is on the floor
        return Event(row["day"], "proceeded", "senate", "")
    if vote_type in ("concur", "suspension") and "conference report" in motion_text:
        vote_type = "conference"
    elif vote_type == "suspension" and re.search(r"concur\b|senate amendment", motion_text):
        vote_type = "concur"
    elif vote_type == "passage":
        is_amended = is_amended or None
    subject = {"suspension": " to suspend the rules", "cloture-to-proceed": " on the motion to proceed"}
    text = f"Roll call {row['rollcall_id']}{subject.get(vote_type, '')}: {row['yeas']} - {row['nays']}."
    return Event(row["day"], _KINDS[vote_type][not has_carried], row["chamber"], text, is_amended)


def _parse_summaries(bill_id: str, summaries: Sequence[Row]) -> Iterator[Event]:
    """A summary's `action_desc` is the only other record of a voice vote or of enactment."""
    for row in summaries:
        description = row["action_desc"]
        if kind := next((kind for prefix, kind in _SUMMARY_KINDS.items() if description.startswith(prefix)), None):
            chamber = re.search("house|senate", description.lower())
            is_amended = "amended" in description or (False if "without amendment" in description else None)
            yield Event(row["day"], kind, chamber[0] if chamber else get_origin_chamber(bill_id), "", is_amended)
