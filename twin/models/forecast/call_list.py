"""The call list: the votes still needed, the members who can still be won or lost, and who decides in committee."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypedDict

import numpy as np

from twin.models.forecast.marks import is_firm
from twin.models.forecast.standings import Standings
from twin.models.forecast.tally import compute_support, count_needed
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.committee_rosters import CommitteeRoster
from twin.phrases import format_committee_name
from twin.store.snapshot import Member

_FIRM_PROBABILITY = 0.9
_COMMITTED_STATUSES = ("signed", "voted")
# Lower values are called first. A role counts only in the first committee of referral.
_PRIORITIES = {"chair": 0, "ranking member": 1, "switched": 2, "absent": 2, "undecided": 3}


class CommitteeMember(TypedDict):
    """`p_yea` is for the vote that the calls are for, and None for a delegate."""

    bioguide: str
    name: str
    chamber: str | None
    state: str | None
    party: str | None
    p_yea: float | None
    has_signed: bool


class CommitteeCalls(TypedDict):
    """A committee that holds the bill. The fields from `listed_on` on are None or empty if no list covers the date.

    `chair_reported_on` is set where `chair` comes from the committee's latest report instead of a list.
    """

    name: str
    chair: CommitteeMember | None
    chair_reported_on: date | None
    listed_on: date | None
    ranking_member: CommitteeMember | None
    member_count: int | None
    signer_count: int | None
    undecided: list[CommitteeMember]


class CallSummary(TypedDict):
    """Vote counts for the position `want`, with every member present.

    `committed` members are on record for `want` by a signature or a recent vote. `firm` includes them.
    """

    want: str
    vote_type: str
    needed: int
    firm: int
    committed: int
    committed_from_other_party: int
    still_needed: int
    ally: str
    ally_seats: int
    other_party: str
    needed_from_other_party: int
    committees: list[CommitteeCalls]


@dataclass(frozen=True)
class CallList:
    summary: CallSummary
    columns: Mapping[str, list[Any]]
    """Result columns, with one value per seat."""


def build_call_list(
    context: MotionContext,
    standings: Standings,
    rosters: Sequence[CommitteeRoster],
    p_yea: np.ndarray,
    base_p_yea: np.ndarray,
    swings: np.ndarray,
    marks: np.ndarray,
    is_absent: np.ndarray,
    want: str,
) -> CallList:
    """Rank the members who are not committed, absent, or a yes or a no in `marks`. Arrays are (seat_count,).

    The ally is the party with the higher mean probability of voting `want`. Its members, and others on record for
    `want`, are `hold` calls, and the rest are `win` calls. Each list is by `_PRIORITIES`, then by likeliest to change.
    `base_p_yea`, the forecast without marks, orders the members who have the same mark.
    """
    sides, sign = context.seats.sides, 1 if want == "yea" else -1
    p_want = p_yea if want == "yea" else 1 - p_yea
    ally = int(compute_support(sides, p_want).argmax())
    ally_seat_count = int(((sides == ally) & ~is_absent).sum())
    # Counted with everyone else present, as a whip does. Under three fifths, an absence is a nay.
    voter_count = int((~is_absent).sum())
    yeas = count_needed(context, p_yea, voter_count)
    needed = int(yeas if want == "yea" else max(voter_count - yeas + 1, 0))

    statuses = _classify_standings(standings, p_want, sign)
    is_marked = ~np.isnan(marks) | is_absent
    is_committed = np.isin(statuses, _COMMITTED_STATUSES) & ~is_marked
    is_committed_to_want = is_committed & ((statuses == "voted") | (want == "yea"))
    is_settled = is_committed | is_firm(marks) | is_absent
    has_agreeing_vote = (standings.latest_votes * (p_yea - 0.5) > 0) & ~is_marked
    is_undecided = ~is_settled & ~has_agreeing_vote & (np.maximum(p_yea, 1 - p_yea) < _FIRM_PROBABILITY)

    seats = {context.history.bioguides[member]: seat for seat, member in enumerate(context.seats.members)}
    roles = np.array([role or "" for role, _ in _list_committee_roles(rosters[:1], seats)])
    roles = np.where((roles == "member") & is_undecided, "undecided", roles)
    priorities = [
        min(_PRIORITIES.get(key, len(_PRIORITIES)) for key in keys) for keys in zip(statuses, roles, strict=True)
    ]
    # A chair who is a cosponsor must still be asked to take the bill up.
    is_listed = ~is_settled | ((roles == "chair") & ~is_firm(marks))
    is_hold = (sides == ally) | (standings.positions == sign)
    sort_keys = (np.where(is_hold, sign, -sign) * base_p_yea, np.where(is_hold, p_want, -p_want), np.array(priorities))
    ranks, order = np.zeros(len(sides), int), np.lexsort(sort_keys)
    for is_in_list in (is_listed & is_hold, is_listed & ~is_hold):
        ranks[order[is_in_list[order]]] = np.arange(1, is_in_list.sum() + 1)

    firm_count = int(((p_want >= _FIRM_PROBABILITY) & ~is_absent | is_committed_to_want).sum())
    summary: CallSummary = {
        "want": want,
        "vote_type": context.motion.vote_type,
        "needed": needed,
        "firm": firm_count,
        "committed": int(is_committed_to_want.sum()),
        "committed_from_other_party": int((is_committed_to_want & (sides != ally)).sum()),
        "still_needed": max(needed - firm_count, 0),
        "ally": context.history.side_names[ally],
        "ally_seats": ally_seat_count,
        "other_party": context.history.side_names[1 - ally],
        "needed_from_other_party": max(needed - ally_seat_count, 0),
        "committees": [
            _summarize_committee(roster, seats, p_yea, standings.has_signed, is_undecided) for roster in rosters
        ],
    }
    columns = {
        "call": [("hold" if hold else "win") if rank else None for hold, rank in zip(is_hold, ranks, strict=True)],
        "call_rank": [int(rank) or None for rank in ranks],
        "standing": [status or None for status in statuses.tolist()],
        "committee_role": [role and f"{role}, {name}" for role, name in _list_committee_roles(rosters, seats)],
        "p_cross": np.where(sides == ally, 1 - p_want, p_want).round(4).tolist(),
        "swing": np.where(is_absent, 0, swings).round(4).tolist(),
        "information": np.where(is_settled, 0, 2 * p_yea * (1 - p_yea) * swings).round(4).tolist(),
    }
    return CallList(summary, columns)


def _classify_standings(standings: Standings, p_want: np.ndarray, sign: int) -> np.ndarray:
    """(seat_count,): `switched`, `absent`, `voted`, `signed` or "". `sign` is 1 to want yeas, and -1 for nays."""
    has_voted_want = standings.latest_votes == sign
    conditions = {
        "switched": standings.switched_rows >= 0,
        # A firm opponent's absence is no opening.
        "absent": (standings.absent_rows >= 0) & (has_voted_want | (p_want > 1 - _FIRM_PROBABILITY)),
        "voted": has_voted_want & standings.is_vote_recent,
        "signed": standings.is_committed_signer,
    }
    return np.select(list(conditions.values()), list(conditions), "")


def _list_committee_roles(rosters: Sequence[CommitteeRoster], seats: Mapping[str, int]) -> list[tuple[str | None, str]]:
    """Each seat's (role, committee name): a chair's or ranking member's if they have one, in the order of referral."""
    roles: dict[str, tuple[str, str]] = {}
    for roster in rosters:
        for role, member in (("chair", roster.chair), ("ranking member", roster.ranking_member)):
            if member:
                roles.setdefault(member.bioguide, (role, format_committee_name(roster.chamber, roster.name)))
    for roster in rosters:
        for member in roster.members:
            roles.setdefault(member.bioguide, ("member", format_committee_name(roster.chamber, roster.name)))
    return [roles.get(bioguide, (None, "")) for bioguide in seats]


def _summarize_committee(
    roster: CommitteeRoster,
    seats: Mapping[str, int],
    p_yea: np.ndarray,
    has_signed: np.ndarray,
    is_undecided: np.ndarray,
) -> CommitteeCalls:
    def describe_member(member: Member) -> CommitteeMember:
        seat = seats.get(member.bioguide)
        return CommitteeMember(
            bioguide=member.bioguide,
            name=member.name,
            chamber=member.chamber,
            state=member.state,
            party=member.party,
            p_yea=None if seat is None else round(float(p_yea[seat]), 4),
            has_signed=seat is not None and bool(has_signed[seat]),
        )

    voters = {seats[member.bioguide]: member for member in roster.members if member.bioguide in seats}
    undecided = [s for s, m in voters.items() if is_undecided[s] and m not in (roster.chair, roster.ranking_member)]
    return {
        "name": format_committee_name(roster.chamber, roster.name),
        "chair": describe_member(roster.chair) if roster.chair else None,
        "chair_reported_on": roster.chair_reported_on,
        "listed_on": roster.listed_on,
        "ranking_member": describe_member(roster.ranking_member) if roster.ranking_member else None,
        "member_count": len(roster.members) if roster.listed_on else None,
        "signer_count": int(has_signed[list(voters)].sum()) if roster.listed_on else None,
        "undecided": [describe_member(voters[seat]) for seat in sorted(undecided, key=lambda s: abs(p_yea[s] - 0.5))],
    }
