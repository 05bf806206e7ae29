"""Describe what a member did on each precedent, as dated facts with links."""

from collections.abc import Sequence

from ingest.identifiers import congresses
from ingest.identifiers.bill_citations import build_bill_url, format_bill_number
from twin.models.positions.measures import Measure
from twin.models.positions.position import BasisItem, PrecedentRecord
from twin.models.positions.precedents import Precedent

MAX_FACTS = 4


def list_facts(member: int, precedents: Sequence[Precedent], directions: Sequence[int]) -> list[BasisItem]:
    """The member's facts, signed ones first. `directions` says how each of `precedents` points, or is 0."""
    facts = (_describe_action(member, *pair) for pair in zip(precedents, directions, strict=True))
    return sorted(filter(None, facts), key=lambda fact: not fact.direction)[:MAX_FACTS]


def describe_precedent(measure: Measure, direction: int) -> PrecedentRecord:
    """A measure by its latest roll call or, without one, by its latest introduction."""
    if measure.rollcalls:
        rollcall = max(measure.rollcalls, key=lambda rollcall: rollcall.day)
        day, bill_id, url = rollcall.day, rollcall.bill_id, congresses.build_rollcall_url(rollcall.rollcall_id)
    else:
        day, bill_id = max((day, bill_id) for bill_id, day in measure.bills.items())
        url = build_bill_url(bill_id)
    text = _format_measure(measure, bill_id)
    return PrecedentRecord(day, text[0].upper() + text[1:], url, direction)


def _describe_action(member: int, precedent: Precedent, direction: int) -> BasisItem | None:
    """The member's vote on `precedent` or, if it is later or there is no vote, their signature."""
    measure, rollcall, signature = precedent.measure, precedent.rollcalls.get(member), precedent.signatures.get(member)
    signed_on = signature and (signature.day or measure.bills[signature.bill_id])
    if rollcall and not (signed_on and signed_on > rollcall.day):
        is_in_favor = bool(precedent.votes[member] > 0)
        vote = "yea" if is_in_favor != rollcall.is_reversed else "nay"
        motion = "ending debate on " if rollcall.is_cloture else "tabling " if rollcall.is_reversed else ""
        return BasisItem(
            rollcall.day,
            "vote",
            f"Voted {vote} on {motion}{_format_measure(measure, rollcall.bill_id)}",
            congresses.build_rollcall_url(rollcall.rollcall_id),
            direction if is_in_favor else -direction,
            ("advancing " if rollcall.is_cloture else "") + _name_measure(measure, rollcall.bill_id),
            is_in_favor,
        )
    if not signature or not signed_on:
        return None
    verb, kind = ("Sponsored", "sponsorship") if signature.is_sponsor else ("Cosponsored", "cosponsorship")
    caveat = "" if signature.day else " (dated at the bill's introduction)"
    text = f"{verb} {_format_measure(measure, signature.bill_id)}{caveat}"
    name = _name_measure(measure, signature.bill_id)
    return BasisItem(signed_on, kind, text, build_bill_url(signature.bill_id), direction, name, True)


def _format_measure(measure: Measure, bill_id: str | None) -> str:
    number, name = bill_id and format_bill_number(bill_id), measure.get_bill_name(bill_id)
    if measure.is_amendment:
        return f"an amendment{f' to {number}' if number else ''} {measure.purpose}"
    return ", ".join(filter(None, (number, name and f"the {name}", measure.purpose)))


def _name_measure(measure: Measure, bill_id: str | None) -> str:
    if measure.is_amendment:
        return _format_measure(measure, None)
    return f"the {name}" if (name := measure.get_bill_name(bill_id)) else _format_measure(measure, bill_id)
