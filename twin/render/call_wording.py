"""Format the call list and the committees that hold a bill, for text and pages."""

from collections.abc import Mapping
from typing import Any

from twin.phrases import format_party_adjective, format_truncated
from twin.render.wording import format_member, format_percent, format_seat

Row = Mapping[str, Any]

_MAX_UNDECIDED_MEMBERS = 8
_ROLE_SENTENCES = {
    "chair": "They chair {}, which holds the bill, and so decide whether it is taken up there.",
    "ranking member": "They lead the minority on {}, which holds the bill.",
    "member": "They sit on {}, which holds the bill.",
}


def format_votes_needed(calls: Row) -> str:
    crossover_count, other_party = calls["needed_from_other_party"], calls["other_party"]
    shortfall = f"so {crossover_count} {other_party}{'s are' if crossover_count > 1 else ' is'} needed"
    text = (
        f"It takes {calls['needed']} {calls['want']}s if all vote. The {format_party_adjective(calls['ally'])} side has"
        f" {calls['ally_seats']} seats, {shortfall if crossover_count else 'which is enough if they hold'}."
        f" {calls['firm']} {'is' if calls['firm'] == 1 else 'are'} firm, leaving {calls['still_needed']} to secure."
    )
    if not calls["committed"]:
        return text
    count = calls["committed_from_other_party"]
    crossovers = f", including {count} {other_party}{'s' * (count > 1)}" * bool(count)
    basis = "having signed on or recently voted yea" if calls["want"] == "yea" else "having recently voted nay"
    return f"{text} Counted as firm for {basis}: {calls['committed']}{crossovers}."


def format_call_labels(row: Row) -> str:
    """What raises a member in the list, such as "switched" or "committee chair". Empty if nothing does."""
    standing = {"switched": "switched", "absent": "did not vote", "signed": "signed on"}.get(row["standing"])
    role = row["committee_role"] and f"committee {row['committee_role'].partition(', ')[0]}"
    return "; ".join(filter(None, (role, standing)))


def format_annotation(row: Row) -> str:
    """The user's note, with its source and date in parentheses. Empty if the member has none of the three."""
    origin = ", ".join(filter(None, (row["known_source"], row["known_date"])))
    return " ".join(filter(None, (row["known_note"], origin and f"({origin})")))


def list_committee_lines(committee: Row) -> list[str]:
    """Sentences on who decides in one of `calls.committees`, and on the source of the names."""
    chair, ranking_member = committee["chair"], committee["ranking_member"]
    if not committee["listed_on"]:
        if not chair:
            return []
        day = committee["chair_reported_on"]
        return [f"Chair, judging by who reported its latest measure ({day}): {_format_leader(chair)}."]
    leaders = {"Chair": chair, "Ranking member": ranking_member}
    undecided = [f"{m['name']} ({format_seat(m)}) {format_percent(m['p_yea'])}" for m in committee["undecided"]]
    return [
        *(f"{role}: {_format_leader(member)}." for role, member in leaders.items() if member),
        f"Undecided, with the chance of a yea: {format_truncated(undecided, _MAX_UNDECIDED_MEMBERS)}."
        if undecided
        else "No other member is undecided.",
        f"Signed on to the bill: {committee['signer_count']} of its {committee['member_count']} members, as listed on"
        f" {committee['listed_on']}.",
    ]


def format_unlisted_committees(summary: Row) -> str:
    """A sentence on the committees with no list of members for the as-of date. Empty if all have one."""
    unlisted = [committee for committee in summary["calls"]["committees"] if not committee["listed_on"]]
    if not unlisted:
        return ""
    names = "; ".join(committee["name"] for committee in unlisted)
    roles = "ranking member" if all(committee["chair"] for committee in unlisted) else "chair, ranking member"
    return (
        f"It awaits action in {names}. No list of committee members on file covers {summary['as_of']}, so the {roles}"
        " and undecided members cannot be named. `twin update` fetches a list, which serves from that day on."
    )


def describe_member_role(row: Row, calls: Row) -> str:
    """Sentences for a meeting brief: the member's part in committee, and whether their vote is still to be sought."""
    role, _, committee_name = (row["committee_role"] or "").partition(", ")
    sentences = [_ROLE_SENTENCES[role].format(f"the {committee_name} Committee")] if role else []
    if not role and calls["committees"] and all(committee["listed_on"] for committee in calls["committees"]):
        sentences.append("They are not on a committee that holds the bill.")
    standings = {
        "signed": "They have signed on to it, so their vote is not one to win.",
        "voted": f"They recently voted {calls['want']} on it, so their vote is not one to win.",
        "switched": "They have voted both ways on it.",
        "absent": "They did not vote on it last time.",
    }
    if row["standing"] and not row["known"]:
        sentences.append(standings[row["standing"]])
    if row["call"]:
        sentences.append(f"They are number {row['call_rank']} of those to {row['call']} for a {calls['want']}.")
    return " ".join(sentences)


def _format_leader(member: Row) -> str:
    if member["has_signed"]:
        return f"{format_member(member)}, who has signed on to the bill"
    chance = "" if member["p_yea"] is None else f", {format_percent(member['p_yea'])} to vote yea"
    return format_member(member) + chance
