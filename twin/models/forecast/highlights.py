"""Reduce a forecast's rows to a tally by party and a few key members."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from twin.models.forecast.call_list import CallSummary
from twin.models.forecast.interface import BUCKETS
from twin.models.procedure.description import SCHEDULING_ROLES

Row = Mapping[str, Any]

KEY_MEMBER_COUNT = 5
_MAX_CHAIR_COUNT = 2
# A member of the secondary call list is a key member only with at least this `p_cross`.
_MIN_SECONDARY_P_CROSS, _MAX_SECONDARY_COUNT = 0.25, 2
_MIN_P_CROSS = 0.02
# Above these, a member's vote is no longer in doubt: a `hold` is lost, and a `win` is won.
_MAX_P_CROSS = {"hold": 0.65, "win": 0.9}


class PartyTally(TypedDict):
    """`buckets` excludes the `absent` members, whom the user marked so. `votes` is empty unless the vote is held."""

    party: str
    seats: int
    buckets: dict[str, int]
    absent: int
    votes: dict[str, int]


class KeyMember(TypedDict):
    """`role` is `chair`, `scheduler`, `win` or `hold`; for a vote that is held, `defector` or `unexpected`."""

    bioguide: str
    role: str


def count_by_party(rows: Sequence[Row], bucket_column: str) -> list[PartyTally]:
    """Return a tally per party, the largest first."""
    rows_by_party = defaultdict[str, list[Row]](list)
    for row in rows:
        rows_by_party[row["party"] or "Unknown"].append(row)
    return [
        PartyTally(
            party=party,
            seats=len(party_rows),
            buckets={name: counts[name] for name in reversed(BUCKETS)},
            absent=len(party_rows) - counts.total(),
            votes=dict(Counter(row["vote"] for row in party_rows if row["vote"])),
        )
        for party, party_rows in sorted(rows_by_party.items(), key=lambda item: (-len(item[1]), item[0]))
        for counts in [Counter(row[bucket_column] for row in party_rows if row["known"] != "absent")]
    ]


def select_key_members(rows: Sequence[Row], calls: CallSummary, awaits_scheduling: bool) -> list[KeyMember]:
    """Return the committee chairs, the leader who schedules votes if `awaits_scheduling`, and then the first calls."""
    chairs = [committee["chair"] for committee in calls["committees"] if committee["chair"]]
    voters = {row["bioguide"] for row in rows}
    roles = {chair["bioguide"]: "chair" for chair in chairs[:_MAX_CHAIR_COUNT] if chair["bioguide"] in voters}
    for row in rows:
        if awaits_scheduling and row["leadership_role"] in SCHEDULING_ROLES.values():
            roles.setdefault(row["bioguide"], "scheduler")
    candidates = [row for row in rows if row["call"] and row["p_cross"] <= _MAX_P_CROSS[row["call"]]]
    candidates = sorted((row for row in candidates if row["bioguide"] not in roles), key=lambda row: row["call_rank"])
    primary_call = "win" if calls["needed_from_other_party"] else "hold"
    primary = [row for row in candidates if row["call"] == primary_call and row["p_cross"] >= _MIN_P_CROSS]
    secondary = [row for row in candidates if row["call"] != primary_call and row["p_cross"] >= _MIN_SECONDARY_P_CROSS]
    free_count = KEY_MEMBER_COUNT - len(roles)
    primary_count = free_count - min(len(secondary), _MAX_SECONDARY_COUNT, free_count // 2)
    for row in (primary[:primary_count] + secondary)[:free_count]:
        roles[row["bioguide"]] = "win" if row["p_cross"] > 0.5 else row["call"]
    return [KeyMember(bioguide=bioguide, role=role) for bioguide, role in roles.items()]


def select_unexpected_voters(rows: Sequence[Row], sides: Sequence[str]) -> list[KeyMember]:
    """Return those who voted against most of their side or against the forecast, the least expected first."""
    voters = [(row, side) for row, side in zip(rows, sides, strict=True) if row["vote"] in ("yea", "nay")]
    counts = Counter((side, row["vote"]) for row, side in voters)
    candidates = []
    for row, side in voters:
        p_vote, opposite_vote = (row["p_yea"], "nay") if row["vote"] == "yea" else (1 - row["p_yea"], "yea")
        is_defector = counts[side, row["vote"]] < counts[side, opposite_vote]
        if is_defector or p_vote < 0.5:
            candidates.append((not is_defector, p_vote, row["bioguide"]))
    return [
        KeyMember(bioguide=bioguide, role="unexpected" if is_loyal else "defector")
        for is_loyal, _, bioguide in sorted(candidates)[:KEY_MEMBER_COUNT]
    ]
