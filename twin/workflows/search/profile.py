"""Load a member's voting record, allies and topics."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from ingest.identifiers.congresses import build_rollcall_url
from twin.models.procedure.motions import classify_vote
from twin.store.queries import browsing, cosponsorship
from twin.store.queries.browsing import Row
from twin.store.queries.lookup import find_member, require_members
from twin.store.snapshot import Snapshot
from twin.workflows.cosponsors.allies import AlliesSummary, allies
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.search.members import list_former_members
from twin.workflows.search.topics import TopicsSummary, topics
from twin.workflows.selection import get_tomorrow
from twin.workspace.result import OptionalResult, run_optional
from twin.workspace.workspace import Workspace, translate_errors

_VOTE_LIMIT = 8


@dataclass(frozen=True)
class MemberProfile:
    """`terms` are latest first, and `bill_counts` is keyed by role.

    `allies` and `topics` hold an error message if the workspace has too little data for them.
    """

    member: MemberRow
    is_former: bool
    last_day_in_office: date | None
    """None if they are in office tomorrow."""
    office: Row
    terms: list[Row]
    voting_record: list[Row]
    votes: list[Row]
    bill_counts: dict[str, int]
    allies: OptionalResult[AlliesSummary]
    topics: OptionalResult[TopicsSummary]
    notes: list[str]


@translate_errors()
def load_profile(workspace: Workspace, member: str) -> MemberProfile:
    store, snapshot = workspace.store, Snapshot(workspace.store, get_tomorrow())
    require_members(store)
    bioguide = find_member(store, member)
    target, terms = snapshot.load_members()[bioguide], browsing.query_member_terms(store, bioguide)
    bills = cosponsorship.query_member_bills(snapshot, bioguide).select(["role", "introduced_on"]).to_pylist()
    votes = browsing.query_bill_votes(store, bioguide, target.side, _VOTE_LIMIT)
    return MemberProfile(
        describe_member(target),
        bioguide in list_former_members(store),
        terms[0]["ends_on"] - timedelta(1) if terms and not target.sitting else None,
        snapshot.query_offices().get(bioguide, {}),
        terms,
        browsing.query_voting_record(store, bioguide, target.side),
        [vote | _describe_vote(vote) for vote in votes],
        Counter(bill["role"] for bill in bills),
        _find_latest_allies(workspace, bioguide, bills, terms),
        run_optional(lambda: topics(workspace, bioguide, kind="all")),
        workspace.get_notes(),
    )


def _describe_vote(vote: Row) -> Row:
    vote_type = classify_vote(vote["category"], vote["question"])
    return {"url": build_rollcall_url(vote["rollcall_id"]), "vote_type": vote_type}


def _find_latest_allies(
    workspace: Workspace, bioguide: str, bills: list[Row], terms: list[Row]
) -> OptionalResult[AlliesSummary]:
    """Rank allies as of the newest of `bills` that the member cosponsored, which may be years old."""
    introduction_dates = [bill["introduced_on"] for bill in bills if bill["role"] != "sponsor"]
    if not (introduction_dates and terms):
        return OptionalResult(error="No bill that they cosponsored is on file.")
    as_of = min(max(introduction_dates) + timedelta(1), terms[0]["ends_on"] - timedelta(1))
    return run_optional(lambda: allies(workspace, bioguide, as_of=as_of))
