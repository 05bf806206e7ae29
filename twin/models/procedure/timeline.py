"""A sentence for each event of a bill's timeline."""

import re
from datetime import date
from typing import TypedDict

from twin.models.procedure.committees import parse_committee_names
from twin.models.procedure.events import OTHER_CHAMBER, Event, get_origin_chamber
from twin.models.procedure.status import BillStatus
from twin.phrases import format_committee_name

# `vote` is the tally or the kind of vote, and `chamber` and `other` are the chambers' names.
_TEMPLATES = {
    "referred": "Referred to {committees}",
    "hearing": "A {chamber} committee held a hearing",
    "ordered reported": "A {chamber} committee ordered it reported{recommendation}{vote}",
    "reported": "Reported{recommendation} by {committees}",
    "discharged": "Discharged from {committees}{vote}",
    "calendar": "Placed on the {chamber}'s calendar",
    "petition filed": "A discharge petition was filed in the House",
    "petition completed": "The discharge petition reached a majority of the House",
    "rule reported": "The Rules Committee reported a rule for its consideration",
    "rule rejected": "The House rejected the rule for its consideration",
    "suspension moved": "The House took it up under suspension of the rules",
    "proceeded": "The Senate took it up{vote}",
    "consideration rejected": "The Senate refused to take it up{vote}",
    "returned to calendar": "The Senate returned it to the calendar",
    "cloture filed": "Cloture was filed{subject}",
    "cloture invoked": "The Senate invoked cloture{subject}{vote}",
    "cloture rejected": "Cloture failed{subject}{vote}",
    "postponed": "The {chamber} {postponed}",
    "passed": "The {chamber} {passed} it{amendment}{suspension}{vote}",
    "failed": "It failed in the {chamber}{suspension}{vote}",
    "tabled": "The {chamber} tabled it{vote}",
    "vitiated": "The {chamber} vitiated its earlier action",
    "concurred": "The {chamber} agreed to the {other}'s amendment{further_amendment}{vote}",
    "concurrence rejected": "The {chamber} rejected a motion to agree to the {other}'s amendment{vote}",
    "disagreed": "The {chamber} rejected the {other}'s text{vote}",
    "conference": "The {chamber} agreed to go to conference{vote}",
    "conference report filed": "The conference report was filed",
    "conference report agreed": "The {chamber} agreed to the conference report{vote}",
    "conference report rejected": "The conference report was defeated or recommitted in the {chamber}{vote}",
    "presented": "Presented to the President",
    "vetoed": "The President vetoed it",
    "pocket vetoed": "The President pocket vetoed it",
    "overridden": "The {chamber} voted to override the veto{vote}",
    "veto sustained": "The {chamber} failed to override the veto{vote}",
    "signed": "The President signed it",
    "law": "It became {law}",
}
_TALLY = re.compile(r"(?:Vote\.|:) (\d{1,3}) ?- ?(\d{1,3})\b")
_UNRECORDED_VOTES = {"voice vote": " by voice vote", "unanimous consent": " by unanimous consent"}
_UNRECORDED_VOTES |= {"without objection": " by unanimous consent", "en bloc": ", in one vote with other measures"}
_UNRECORDED_VOTES |= {"is considered": " by adopting a rule", "by petition": " by petition"}
_CLOTURE_SUBJECTS = {"motion to proceed": " on the motion to proceed", "conference report": " on the conference report"}
_CLOTURE_SUBJECTS |= dict.fromkeys(("motion to insist", "motion to disagree"), " on going to conference")
_LAW_NUMBER = re.compile(r"(Public|Private) Law No: (\d+-\d+)")
# Without a tally, these say little once the bill has moved on, so they are listed only as the last event.
_TRANSIENT_KINDS = ("suspension moved", "rule reported", "cloture filed", "proceeded")


class TimelineEntry(TypedDict):
    date: date
    event: str
    text: str


def build_timeline(status: BillStatus) -> list[TimelineEntry]:
    """Oldest first. Of several hearings in one chamber, only the first is listed."""
    timeline = []
    if status.introduced_on:
        text = f"Introduced in the {get_origin_chamber(status.bill_id).title()}."
        timeline.append(TimelineEntry(date=status.introduced_on, event="introduced", text=text))
    events = list(filter(is_reportable, status.events))
    for event in events:
        text = f"{format_event(status.bill_id, event)}."
        is_repeated = any(e["text"] == text and (event.kind == "hearing" or e["date"] == event.day) for e in timeline)
        is_transient = event.kind in _TRANSIENT_KINDS and not _TALLY.search(event.text)
        if not is_repeated and (event is events[-1] or not is_transient):
            timeline.append(TimelineEntry(date=event.day, event=event.kind, text=text))
    if status.progress.stage == "dead":
        timeline.append(TimelineEntry(date=status.congress_end, event="expired", text="Its Congress ended."))
    return timeline


def is_reportable(event: Event) -> bool:
    """Whether `event` has a sentence and is news. The House routinely discharges other committees when one reports."""
    return event.kind in _TEMPLATES and (event.kind, event.chamber) != ("discharged", "house")


def format_event(bill_id: str, event: Event) -> str:
    """A sentence with no date and no final period."""
    text, law = event.text.lower(), _LAW_NUMBER.search(event.text)
    tally = _TALLY.search(event.text)
    unrecorded_vote = next((phrase for words, phrase in _UNRECORDED_VOTES.items() if words in text), "")
    is_second_chamber = event.chamber != get_origin_chamber(bill_id)
    return _TEMPLATES[event.kind].format(
        chamber=event.chamber.title(),
        other=OTHER_CHAMBER[event.chamber].title(),
        committees=format_committees(event.chamber, parse_committee_names(event)),
        vote=f", {tally[1]} to {tally[2]}" if tally else unrecorded_vote,
        recommendation=" unfavorably" if re.search("adversely|unfavorably", text) else "",
        subject=next((phrase for words, phrase in _CLOTURE_SUBJECTS.items() if words in text), ""),
        postponed="postponed it indefinitely" if event.chamber == "senate" else "laid it on the table",
        passed="agreed to" if re.search("-[HS](CON)?RES-", bill_id) else "passed",
        amendment=" with an amendment" if event.is_amended and is_second_chamber else "",
        further_amendment=" with a further amendment" if event.is_amended else "",
        suspension=" under suspension of the rules" if re.search("suspend the rules|under suspension", text) else "",
        law=f"{law[1]} Law {law[2]}" if law else "law",
    )


def parse_tally(event: Event | None) -> tuple[int, int] | None:
    """The yeas and nays of a recorded vote."""
    match = _TALLY.search(event.text) if event else None
    return (int(match[1]), int(match[2])) if match else None


def format_committees(chamber: str, names: list[str]) -> str:
    if not names:
        return f"a {chamber.title()} committee"
    others = f" and {len(names) - 1} other{'s' * (len(names) > 2)}" if names[1:] else ""
    return f"the {format_committee_name(chamber, names[0])} Committee{others}"
