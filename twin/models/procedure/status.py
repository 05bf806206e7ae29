"""Load where a bill stands as of a snapshot: its actions, events, stage, title and committees."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from agents.provisions import find_short_title
from ingest.identifiers import congresses
from twin.models.procedure.committees import Committee, list_committees
from twin.models.procedure.events import Event, parse_actions
from twin.models.procedure.inferred_events import infer_events
from twin.models.procedure.stage import BillProgress, compute_progress
from twin.models.procedure.thresholds import amends_constitution
from twin.store.queries import bill_history
from twin.store.queries.committees import query_committee_members
from twin.store.snapshot import Snapshot

_MESSAGE_DELAY = timedelta(days=5)
"""The Senate records an amendment by the House within this time."""


@dataclass(frozen=True)
class BillStatus:
    bill_id: str
    as_of: date
    official_title: str
    short_title: str | None
    introduced_on: date | None
    actions: list[tuple[date, str]]
    events: list[Event]
    progress: BillProgress
    committees: list[Committee]
    leaders: dict[str, str]
    """The party leaders' names, by role."""
    congress_end: date
    has_expired: bool
    actions_end: date | None
    """The date of the latest action on file for any bill of this Congress."""

    @property
    def has_vote_in_sight(self) -> bool:
        return self.progress.has_vote_in_sight(self.as_of)


def load_status(snapshot: Snapshot, bill_id: str) -> BillStatus:
    """Roll calls and summaries supply the events after the bill's last action on file, or all if it has none."""
    congress, as_of = int(bill_id.partition("-")[0]), snapshot.as_of
    congress_end = congresses.get_start_date(congress + 1)
    committee_members, leaders, actions_end = _load_congress(snapshot, congress)
    bill, actions = bill_history.query_bill(snapshot, bill_id), bill_history.query_actions(snapshot, bill_id)
    summaries, last_day = bill_history.query_summaries(snapshot, bill_id), actions[-1][0] if actions else date.min
    events = parse_actions(bill_id, actions)
    events += infer_events(bill_id, bill_history.query_tallies(snapshot, bill_id, last_day), summaries, last_day)
    official_title, has_expired = bill["official_title"] or "", as_of > congress_end
    is_constitutional = "JRES" in bill_id and amends_constitution(official_title)
    progress = compute_progress(bill_id, events, "CONRES" not in bill_id and not is_constitutional, has_expired)
    if progress.milestone and progress.milestone.day <= last_day and progress.milestone.day + _MESSAGE_DELAY < as_of:
        progress.is_text_unknown = False
    # The last published title can postdate any day on which the bill could still change.
    published_title = bill["title"] if has_expired or as_of > congresses.get_today() else None
    return BillStatus(
        bill_id,
        as_of,
        official_title,
        select_short_title(bill_history.query_short_titles(snapshot, bill_id), summaries, published_title),
        bill["introduced_on"] or (actions[0][0] if actions else None),
        actions,
        events,
        progress,
        list_committees(events, committee_members),
        leaders,
        congress_end,
        has_expired,
        actions_end,
    )


@lru_cache(4)
def _load_congress(snapshot: Snapshot, congress: int) -> tuple[list[dict[str, Any]], dict[str, str], date | None]:
    """The committee members, `leaders` and `actions_end`, which are read once per `snapshot` object."""
    start, end = congresses.get_start_date(congress), congresses.get_start_date(congress + 1)
    return (
        query_committee_members(snapshot, start, end),
        {row["role"]: row["name"] for row in bill_history.query_leaders(snapshot, start)},
        bill_history.query_last_action_date(snapshot, congress),
    )


def select_short_title(
    short_titles: list[tuple[date, str]], summaries: list[dict[str, Any]], published_title: str | None
) -> str | None:
    """`published_title` if it is a short title, or else the latest dated one, and the shortest of one day's."""
    if published_title and find_short_title(f"{published_title}\n."):
        return published_title
    candidates = [(day, 1, -len(title), title) for day, title in short_titles]
    if summaries and (heading := find_short_title(summaries[-1]["text"])):
        candidates += [(summaries[-1]["day"], 0, 0, heading.rpartition(" or the ")[2])]
    return max(candidates)[-1] if candidates else None
