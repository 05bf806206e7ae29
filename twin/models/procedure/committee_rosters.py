"""Who sits on the committees that hold a bill, by a list that covers the date or else by the Senate's reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from ingest.identifiers.congresses import get_start_date
from twin.models.procedure.cloture import has_limited_debate
from twin.models.procedure.committees import find_leader, is_same_committee, list_pending_committees
from twin.models.procedure.status import BillStatus
from twin.store.queries import committees
from twin.store.snapshot import Member, Snapshot


@dataclass(frozen=True)
class CommitteeRoster:
    """Without `listed_on`, no list covers the date, and `chair` reported a measure on `chair_reported_on`, if set."""

    chamber: str
    name: str
    chair: Member | None = None
    chair_reported_on: date | None = None
    listed_on: date | None = None
    ranking_member: Member | None = None
    members: list[Member] = field(default_factory=list)


def load_rosters(
    snapshot: Snapshot, status: BillStatus, chamber: str, sitting_members: Sequence[Member]
) -> list[CommitteeRoster]:
    """In the order of referral. Empty unless the bill awaits action in a committee of `chamber`."""
    progress, congress = status.progress, int(status.bill_id.partition("-")[0])
    if chamber != progress.chamber or not (names := list_pending_committees(status.committees, progress)):
        return []
    if chamber == "senate" and has_limited_debate(status):
        return []  # a statute lets senators discharge the committee
    members = {member.bioguide: member for member in sitting_members if member.chamber == chamber}
    listed_rows = committees.query_committee_members(snapshot, get_start_date(congress), status.congress_end)
    listed_rows = [row for row in listed_rows if row["chamber"] == chamber and row["bioguide"] in members]
    rosters = []
    for name in names:
        if rows := [row for row in listed_rows if is_same_committee(row, name)]:
            chair, ranking_member = (find_leader(rows, role) for role in ("chair", "ranking"))
            roster = CommitteeRoster(
                chamber,
                name,
                chair=members[chair["bioguide"]] if chair else None,
                listed_on=rows[0]["listed_on"],
                ranking_member=members[ranking_member["bioguide"]] if ranking_member else None,
                members=[members[bioguide] for bioguide in dict.fromkeys(row["bioguide"] for row in rows)],
            )
        elif chamber == "senate":
            roster = CommitteeRoster(chamber, name, *_infer_chair(snapshot, congress, name, list(members.values())))
        else:
            roster = CommitteeRoster(chamber, name)
        rosters.append(roster)
    return rosters


def _infer_chair(
    snapshot: Snapshot, congress: int, name: str, senators: Sequence[Member]
) -> tuple[Member | None, date | None]:
    """The sitting senator who made the committee's latest report, and its date. The House's reports name nobody."""
    reports = sorted(committees.query_senate_reporters(snapshot, congress), key=lambda row: row["day"], reverse=True)
    report = next((row for row in reports if is_same_committee(row, name)), None)
    if not report or name == "Appropriations":  # its subcommittees' chairs report their own bills
        return None, None
    if any(row["reporter"] == report["reporter"] and row["day"] > report["day"] for row in reports):
        return None, None  # they have since taken another committee's chair
    seat_counts = Counter(senator.side for senator in senators)
    # "Scott (SC)" and "Scott SC" tell namesakes apart.
    words = report["reporter"].replace("(", "").replace(")", "").replace(",", "")
    matches = [
        senator
        for senator in senators
        if f" {senator.name.partition(',')[0]}".endswith(f" {words.removesuffix(f' {senator.state}')}")
        and seat_counts[senator.side] == max(seat_counts.values())
    ]
    return (matches[0], report["day"]) if len(matches) == 1 else (None, None)
