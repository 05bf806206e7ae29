"""Describe roll calls: the result, who broke from their party, and a watched member's vote."""

import re
from collections.abc import Iterator

from ingest.identifiers.bill_citations import format_bill_number
from ingest.identifiers.congresses import build_rollcall_url
from twin.phrases import format_truncated
from twin.store.queries.digest import Row
from twin.workflows.watchlist.changes import Change, PeriodRecords, end_sentence, has_force_of_law, shorten_text

_FINAL_CATEGORIES = ("passage", "passage-suspension", "cloture", "veto-override", "conviction")
_MAX_NAMED_DISSENTERS, _MAX_QUESTION_LENGTH = 8, 220
_MIN_CONTESTED_SHARE = 0.1
_THRESHOLDS = {"2/3": ", with two thirds needed", "3/5": ", with three fifths needed"}
_POSITIONS = {"yea": "Voted yea", "nay": "Voted nay", "present": "Voted present", "not voting": "Did not vote"}
_LEADER_NOTE = "a majority leader's usual step to allow another vote"
_MOTIONS = {"cloture": "cloture on ", "veto-override": "overriding the veto of ", "conviction": "conviction under "}
# The bill's number and title, and the amendments that an amendment amends.
_QUESTION_DETAILS = re.compile(
    r": [HS] [A-Z ]*\d+\b.*| \(No short title on file\)|( to S\.Amdt\. \d+)* to [HS]\.[A-Za-z.]* \d+$"
    r"|(?<=^On )the Amendment (?=S\.Amdt)|( to S\.Amdt\. \d+)+( to [HS]\.[A-Za-z.]* \d+)?"
)


def describe_bill_vote(records: PeriodRecords, rollcall: Row, event_text: str | None) -> Change:
    """`event_text` is the sentence of the bill's action that reports this roll call, if one is on file."""
    is_final = bool(event_text) or rollcall["category"] in _FINAL_CATEGORIES
    result = f"{event_text}." if event_text else f"{_format_question(rollcall)} {_format_result(rollcall)}"
    sentences, dissenters = [result + " The Vice President broke the tie." * is_tie_broken(rollcall)], []
    for side in rollcall["sides"]:
        party, bioguides = side["side"], _list_dissenters(rollcall, side)
        bioguides.sort(key=lambda bioguide: (bioguide not in records.watched_members, bioguide))
        dissenters += bioguides
        if bioguides:
            names = format_truncated([records.format_member(b) for b in bioguides], _MAX_NAMED_DISSENTERS)
            position = "nay" if side["yeas"] > side["nays"] else "yea"
            voter_count = side["yeas"] + side["nays"]
            sentences.append(f"{len(bioguides)} of {voter_count} {party}s broke to vote {position}: {names}.")
        elif side["yeas"] == side["nays"] > 0:
            sentences.append(f"{party}s split evenly, {side['yeas']} to {side['nays']}.")
    if _has_leader_switched(rollcall):
        sentences.append(f"{records.format_member(rollcall['leader'])} voted nay, {_LEADER_NOTE}.")
    if len(sentences) == 1 and is_final and rollcall["sides"] and rollcall["nays"]:
        sentences.append("Nobody broke from their party.")
    is_adopted_amendment = rollcall["passed"] and rollcall["category"] == "amendment"
    priority = is_adopted_amendment + bool(dissenters) + _compute_closeness(rollcall)
    return _build_change(rollcall, "vote" if is_final else "other vote", " ".join(sentences), dissenters, priority)


def list_member_votes(records: PeriodRecords, bioguide: str) -> Iterator[Change]:
    """Every vote against the member's party, and their position on each contested final vote on a bill."""
    for rollcall in records.rollcalls:
        if not (position := dict(rollcall["positions"] or ()).get(bioguide)):
            continue
        side = next((side for side in rollcall["sides"] if bioguide in _list_dissenters(rollcall, side)), None)
        is_final = bool(rollcall["bill_id"]) and rollcall["category"] in _FINAL_CATEGORIES
        if not side and not (is_final and _compute_closeness(rollcall) >= _MIN_CONTESTED_SHARE):
            continue
        opening = _POSITIONS.get(position, f"Voted {position}")
        if is_final:
            motion = "the amended text of " if "concur" in rollcall["question"].lower() else ""
            motion = _MOTIONS.get(rollcall["category"], motion)
            sentences = [end_sentence(f"{opening} on {motion}{records.format_bill(rollcall['bill_id'])}")]
        else:
            bill = f" ({format_bill_number(rollcall['bill_id'])})" if rollcall["bill_id"] else ""
            sentences = [f"{opening}{bill}: {_format_question(rollcall)}"]
        sentences.append(_format_result(rollcall) + " The Vice President broke the tie." * is_tie_broken(rollcall))
        if side:
            other_count, party = len(_list_dissenters(rollcall, side)) - 1, side["side"]
            others = f"{other_count} other {party}{'s' * (other_count > 1)}" if other_count else f"No other {party}"
            sentences.append(f"{others} voted that way.")
        elif bioguide == rollcall["leader"] and _has_leader_switched(rollcall):
            sentences.append(f"The nay is {_LEADER_NOTE}.")
        priority = is_final + (is_final and has_force_of_law(rollcall)) + _compute_closeness(rollcall)
        vote_type = "party break" if side else "position"
        yield _build_change(rollcall, vote_type, " ".join(sentences), [], priority)


def is_tie_broken(rollcall: Row) -> bool:
    """Whether the Senate's roll call carried on a tie, which takes the Vice President's vote."""
    return bool(rollcall["chamber"] == "senate" and rollcall["passed"] and rollcall["yeas"] == rollcall["nays"])


def _build_change(rollcall: Row, vote_type: str, text: str, members: list[str], priority: float) -> Change:
    url = build_rollcall_url(rollcall["rollcall_id"])
    return Change((rollcall["rollcall_id"],), rollcall["day"], vote_type, text, url, members, priority)


def _compute_closeness(rollcall: Row) -> float:
    """The smaller side's share of the yeas and nays."""
    return min(rollcall["yeas"], rollcall["nays"]) / (rollcall["yeas"] + rollcall["nays"])


def _has_leader_switched(rollcall: Row) -> bool:
    """Only a senator on the prevailing side may move to reconsider, so the leader votes nay on a motion that fails."""
    is_lost_motion = not rollcall["passed"] and rollcall["category"] in ("cloture", "passage", "nomination")
    sides = [side for side in rollcall["sides"] if side["yeas"] > side["nays"]]
    return is_lost_motion and any(rollcall["leader"] in side["dissenters"] for side in sides)


def _list_dissenters(rollcall: Row, side: Row) -> list[str]:
    excluded = rollcall["leader"] if _has_leader_switched(rollcall) else None
    return [bioguide for bioguide in side["dissenters"] if bioguide != excluded]


def _format_question(rollcall: Row) -> str:
    question = _QUESTION_DETAILS.sub("", rollcall["question"]) or f"On {rollcall['category'] or 'a question'}"
    purpose = f": {rollcall['purpose']}" if rollcall["purpose"] else ""
    return end_sentence(shorten_text(question + purpose, _MAX_QUESTION_LENGTH))


def _format_result(rollcall: Row) -> str:
    outcome, threshold = "carried" if rollcall["passed"] else "failed", _THRESHOLDS.get(rollcall["requires"], "")
    return f"It {outcome} in the {rollcall['chamber'].title()}, {rollcall['yeas']} to {rollcall['nays']}{threshold}."
