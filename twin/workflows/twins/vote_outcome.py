"""What happened in a roll call, and who can vote on a bill. A report opens with these; no prediction uses them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.identifiers.roster import TERRITORIES
from twin.models.procedure.motions import classify_vote
from twin.store.database import Store
from twin.store.queries.outcomes import RollCall, query_positions
from twin.store.snapshot import Member, Snapshot
from twin.workflows.selection import select_senate_votes
from twin.workflows.twins.summaries import PartyTally, VoteOutcome

_SIMPLE_RESOLUTION_CHAMBERS = {"HRES": "house", "SRES": "senate"}
# By vote type, what the chamber did if the motion (passed, failed).
_OUTCOME_PHRASES = {
    "passage": ("passed it", "did not pass it"),
    "suspension": ("passed it under suspension of the rules", "did not reach the two thirds needed to pass it"),
    "concur": ("agreed to a revised version of it", "did not agree to a revised version of it"),
    "proceed": ("agreed to take it up", "did not agree to take it up"),
    "cloture": ("invoked cloture on it", "did not invoke cloture on it"),
    "cloture-to-proceed": ("invoked cloture on taking it up", "did not invoke cloture on taking it up"),
    "override": ("voted to override its veto", "did not override its veto"),
}


@dataclass(frozen=True)
class RecordedVote:
    outcome: VoteOutcome
    positions: dict[str, str]
    """By bioguide ID."""


def can_vote_on(member: Member, bill_id: str) -> bool:
    """False for a delegate, and for a member of the chamber that a simple resolution never reaches."""
    chamber = _SIMPLE_RESOLUTION_CHAMBERS.get(bill_id.split("-")[1], member.chamber)
    return member.state not in TERRITORIES and member.chamber == chamber


def load_first_votes(store: Store, rollcalls: Sequence[RollCall]) -> list[RecordedVote]:
    """Each chamber's first vote on passage, or else the Senate's on cloture, in order of time."""
    house_rollcalls = [rollcall for rollcall in rollcalls if rollcall.chamber == "house" and rollcall.is_passage]
    first_rollcalls = house_rollcalls[:1] + select_senate_votes(list(rollcalls))[:1]
    return [load_vote(store, rollcall) for rollcall in rollcalls if rollcall in first_rollcalls]


def load_vote(store: Store, rollcall: RollCall) -> RecordedVote:
    """A voter who is in no member file counts in the totals, but on no side."""
    members, votes = Snapshot(store, rollcall.held_on).load_members().values(), query_positions(store, rollcall)
    totals, counts = Counter(votes.values()), Counter((member.side, votes.get(member.bioguide)) for member in members)
    sides = sorted({side for side, vote in counts if vote in ("yea", "nay")})
    outcome: VoteOutcome = {
        "rollcall_id": rollcall.rollcall_id,
        "chamber": rollcall.chamber,
        "date": rollcall.held_on,
        "question": rollcall.question,
        "vote_type": classify_vote(rollcall.category, rollcall.question),
        "passed": rollcall.passed,
        "yeas": totals["yea"],
        "nays": totals["nay"],
        "parties": {side: _build_tally(counts[side, "yea"], counts[side, "nay"]) for side in sides},
    }
    return RecordedVote(outcome, votes)


def format_outcome(outcome: VoteOutcome) -> str:
    """One sentence with the date, the result and the tally of each side. It refers to the bill as "it"."""
    if outcome["vote_type"]:
        phrase = _OUTCOME_PHRASES[outcome["vote_type"]][not outcome["passed"]]
    else:
        question_suffix = f" (“{outcome['question']}”)" if outcome["question"] else ""
        phrase = f"voted on a related question{question_suffix}"
    parties = ", ".join(f"{side}s {party['yeas']} to {party['nays']}" for side, party in outcome["parties"].items())
    tally = f"{outcome['yeas']} yeas to {outcome['nays']} nays" + (f" ({parties})" if parties else "")
    return f"On {outcome['date']} the {outcome['chamber'].title()} {phrase}, with {tally}."


def _build_tally(yea_count: int, nay_count: int) -> PartyTally:
    party_line = None if yea_count == nay_count else "yea" if yea_count > nay_count else "nay"
    return {"yeas": yea_count, "nays": nay_count, "party_line": party_line}
