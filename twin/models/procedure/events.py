"""Classify the text of a bill's actions as events. Most actions, such as debate or a motion offered, are no event."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from ingest.identifiers.bill_ids import parse_bill_id

OTHER_CHAMBER = {"house": "senate", "senate": "house"}
FINAL_VOTE_KINDS = ("passed", "concurred", "conference report agreed", "overridden")

_CARRIED = r".*\b(?-i:Agreed to|Passed)\b"
_LOST = r".*\b(?-i:Failed)\b"
_HOUSE_PASSAGE = (
    r"On (passage|agreeing to ((the )?(remainder of the )?resolution|Article)"
    r"|motion to suspend the rules and (pass|agree to the resolution))"
)
_HOUSE_CONCURRENCE = (
    r"On motion (that )?(the House |to )(suspend the rules and )?(recede\b.*? and )?(?=(agreed?|concur)\b)"
    r"(?!agree to the (resolution|conference))"
)
_HOUSE_CONFERENCE_REPORT = r"On (agreeing|motion to suspend the rules and agree) to the conference report"
_OVER_VETO = r"(On passage, |Two-thirds .*)the objections of the President"
_CLOTURE = r"(Upon reconsideration, )?(\w+ )?cloture (?!(motion )?on (the committee.*substitute|amendment))"
# (kind, chamber, pattern). The first pattern that matches the start of the text is used. A chamber of None is the
# one that last received the bill.
_PATTERNS = (
    ("law", None, r"(Became )?(Public|Private) Law\b|Sent to Archivist.*unsigned"),
    ("signed", None, r"Signed by (the )?President"),
    ("pocket vetoed", None, r"Pocket Vetoed"),
    ("vetoed", None, r"Vetoed by"),
    ("presented", None, r"Presented to (the )?President"),
    ("veto sustained", "house", rf"Failed of passage in House over veto|{_OVER_VETO}{_LOST}"),
    ("veto sustained", "senate", r"Failed of passage in Senate over veto"),
    ("overridden", "house", rf"Passed House over veto|{_OVER_VETO}"),
    ("overridden", "senate", r"Passed Senate over veto"),
    ("conference report agreed", "house", _HOUSE_CONFERENCE_REPORT + _CARRIED),
    ("conference report agreed", "senate", r"Senate agreed\b.* to (the )?conference report"),
    ("conference report rejected", "house", rf"{_HOUSE_CONFERENCE_REPORT}{_LOST}|House recommitted the conference"),
    ("conference report rejected", "house", rf"On motion to recommit\b.* conference{_CARRIED}"),
    ("conference report rejected", "senate", r"Senate (defeated|rejected|disagreed to) (the )?conference report"),
    ("conference report filed", None, r"Conference report H\. ?Rept\.[ \d-]*filed"),
    ("conference", "house", rf"On motion that the House (disagree|insist)\b.*conference{_CARRIED}"),
    ("conference", "senate", r"Senate (insist|disagree)\w*\b.*conference"),
    ("disagreed", "house", rf"On motion that the House (disagree|insist)\b{_CARRIED}"),
    ("disagreed", "senate", r"Senate (insist|disagree)"),
    ("concurrence rejected", "house", _HOUSE_CONCURRENCE + _LOST),
    ("concurred", "house", _HOUSE_CONCURRENCE + _CARRIED),
    ("concurred", "house", r"(Pursuant to .{0,45})?House (agreed to|concurred in) (the )?Senate amendment"),
    ("concurred", "house", r"Pursuant to .{0,45}the Senate amendments? to .{0,20} considered (as )?agreed to"),
    ("concurred", "house", rf"On motion that the House recede\b{_CARRIED}"),
    ("concurred", "senate", r"Senate (agreed|concurred)\b.*House amendments?\b(?! to the title)|Senate receded"),
    ("amended", "house", r"Message on House action.*: House amendments? to Senate (bill|\w* ?resolution)"),
    ("amended", "house", r"The title of the measure was amended|The House adopted the amendment"),
    ("vitiated", "senate", r"Senate vitiated previous (passage|action|adoption)"),
    ("vitiated", "house", r"VITIATION OF EARLIER PROCEEDINGS.* was (passed|agreed to)"),
    ("failed", "house", _HOUSE_PASSAGE + _LOST),
    (
        "failed",
        "senate",
        r"(Under the order of .*)?failed of passage\b.* in Senate|(Resolution )?Disagreed to in Senate",
    ),
    ("tabled", "house", rf"On motion to table( the (measure|resolution|bill))? (?=Agreed){_CARRIED}"),
    ("passed", "house", _HOUSE_PASSAGE + _CARRIED),
    ("passed", "senate", r"Passed Senate|Resolution agreed to in Senate"),
    ("passed", "senate", r"(Introduced|Received|Submitted) in the Senate,.*considered.* and (passed|agreed to)"),
    ("cloture rejected", "senate", rf"{_CLOTURE}.*\bnot invoked"),
    ("cloture invoked", "senate", rf"{_CLOTURE}.*\binvoked"),
    ("cloture filed", "senate", rf"{_CLOTURE}.*\bpresented"),
    ("cloture withdrawn", "senate", rf"(Under the order of \S+ )?{_CLOTURE}.*\b(withdrawn|moot)"),
    ("consideration rejected", "senate", r"Motion to (proceed to consideration of measure|discharge) .*\brejected"),
    ("consideration rejected", "senate", r"Motion to table the motion to (proceed|discharge)\b.* agreed to"),
    ("proceeded", "senate", r"Motion to proceed to consideration of (?!the motion).*\bagreed to|Measure laid before"),
    ("returned to calendar", "senate", r"Returned to the Calendar"),
    ("postponed", "senate", r"Indefinitely postponed by Senate"),
    ("postponed", "house", r"Laid on the table"),
    ("suspension moved", "house", r"M\w+\.? .{1,40} moved (to|that the House) suspend the rules"),
    ("rule reported", "house", r"Rules Committee Resolution .{1,20} Reported to House"),
    ("rule rejected", "house", r"Rule H\. ?Res\. ?\d+ failed"),
    ("petition filed", "house", r"Motion to Discharge Committee filed"),
    ("petition completed", "house", r"Motion to discharge .*Assigned to the Discharge Calendar"),
    ("referred", "senate", r"(Read|Received in the Senate)\b.* referred (\w+ )?to the (?!Subcomm).*Committee"),
    ("referred", "house", r"(Re-)?Referred .{0,30}to the (House Committee|Committee on .* in addition to)"),
    ("referred", None, r"(Re-)?Referred .{0,30}to the (\w+ )?Committee"),
    ("reported", "house", r"Reported\b.* by the Committee|The House Committee .* reported an original"),
    ("reported", "senate", r"(\w+ )?Committee on .*\. (Original measure )?reported (by|to Senate)"),
    ("ordered reported", "house", r"Ordered to be Reported"),
    ("ordered reported", "senate", r"(\w+ )?Committee on .*\. Ordered to be reported"),
    ("discharged", "senate", r"Senate (\w+ )?Committees? on .* discharged"),
    ("discharged", "house", r"Committee on .* discharged"),
    ("hearing", "house", r"(Sub)?committee Hearings Held"),
    ("hearing", "senate", r"(\w+ )?Committee on .*\. Hearings held(?! prior| on the subject)"),
    ("calendar", "house", r"Placed on the (Union|House|Private) Calendar"),
    ("calendar", "senate", r".{0,90}Placed on Senate Legislative Calendar under General Orders"),
    ("received", "house", r"Received in the House"),
    ("received", "senate", r"Received in the Senate"),
)
_ANY_PATTERN = "|".join(f"(?P<_{index}>{pattern})" for index, (_, _, pattern) in enumerate(_PATTERNS))
# The Library of Congress repeats an action under a heading.
_HEADING = re.compile(
    r"^(?:Passed/agreed to in (House|Senate)|Resolving differences -- \w+ actions"
    r"|Conference (?:report filed|report agreed to in \w+|committee actions)|Failed of passage/not agreed to in \w+):? "
)
_CITATION = re.compile(r" ?\((?:consideration|text|CR|Sponsor introductory)\b[^()]*\)")
_MEASURE = r"\b[HS]\.? ?(?:R\.|(?:J\.|Con\.)? ?Res\.)? ?\d+"
# One action can dispose of several measures, or of one that a rule names. Only the clause on this bill counts.
_EN_BLOC = re.compile(r"Pursuant to .*?the following (?:bills|resolutions|measures)\b[^:]*:(.*)")
_DEEMED = re.compile(
    rf"Pursuant to .*?({_MEASURE}),? is (considered (?:as )?(?:passed|adopted|agreed)|laid on the table)"
)
_RANKS_WITHIN_DAY = {"presented": 1, "vetoed": 2, "overridden": 3, "veto sustained": 3, "signed": 4, "law": 5}
_AMENDED = re.compile(r"(?i)\bas amended|\bwith (an? |the |further )*(portion of )?amendments?\b|amended preamble")


@dataclass(frozen=True)
class Event:
    """`is_amended` is whether a passage or concurrence changed the text, or None if the source does not say."""

    day: date
    kind: str
    chamber: str
    text: str
    is_amended: bool | None = False


def get_origin_chamber(bill_id: str) -> str:
    return "house" if "-H" in bill_id else "senate"


def normalize_action(text: str) -> str:
    """`text` without the Library of Congress's heading or references to pages of the Congressional Record."""
    return " ".join(_HEADING.sub("", _CITATION.sub("", text)).split())


def parse_actions(bill_id: str, actions: Iterable[tuple[date, str]]) -> list[Event]:
    """The distinct events of `actions`, which are (date, text), oldest first."""
    events = _sort_events(list(_classify_actions(bill_id, actions)), get_origin_chamber(bill_id))
    return _apply_amendments(_merge_duplicates(events))


def _classify_actions(bill_id: str, actions: Iterable[tuple[date, str]]) -> Iterator[Event]:
    holding_chamber = get_origin_chamber(bill_id)
    for day, raw_text in actions:
        text, kind, chamber, is_amended = _classify_text(raw_text)
        if text.startswith(("Received in the House", "Received in the Senate")):
            holding_chamber = "house" if text.startswith("Received in the House") else "senate"
        if match := _EN_BLOC.match(text):
            event = _parse_en_bloc(bill_id, day, match[1])
        elif (match := _DEEMED.match(text)) and "Senate amendment" not in text and _is_same_measure(bill_id, match[1]):
            event = Event(day, "postponed" if "table" in match[2] else "passed", "house", text)
        else:
            event = Event(day, kind, chamber or holding_chamber, text, is_amended) if kind else None
        if not event and (heading := _HEADING.match(raw_text)) and heading[1]:
            event = Event(day, "passed", heading[1].lower(), text, _is_amended(text))
        if event:
            yield event


@lru_cache(1 << 15)  # most actions repeat another's text
def _classify_text(raw_text: str) -> tuple[str, str | None, str | None, bool | None]:
    """The normalized text; the kind and chamber of its first match in `_PATTERNS`, if any; and `Event.is_amended`."""
    text = normalize_action(raw_text)
    if not (match := re.match(_ANY_PATTERN, text, re.IGNORECASE)):
        return text, None, None, False
    kind, chamber, _ = _PATTERNS[int(str(match.lastgroup)[1:])]
    return text, kind, chamber, _is_amended(text)


def _sort_events(events: Sequence[Event], origin: str) -> list[Event]:
    """Within a day, the chambers' and the President's actions can be listed in any order."""
    passages = [index for index, event in enumerate(events) if (event.kind, event.chamber) == ("passed", origin)]
    passage_index = max((index for index in passages if events[index].day == events[passages[0]].day), default=-1)

    def get_sort_key(index: int) -> tuple[date, int, bool]:
        event = events[index]
        return event.day, _RANKS_WITHIN_DAY.get(event.kind, 0), event.chamber != origin or index > passage_index

    return [events[index] for index in sorted(range(len(events)), key=get_sort_key)]


def _merge_duplicates(events: Iterable[Event]) -> list[Event]:
    """One event per day, kind and chamber, unless it names a committee or another final vote comes between."""
    merged: list[Event] = []
    indices: dict[tuple[date, str, str, str], int] = {}
    for event in events:
        is_distinct_by_text = event.kind in ("referred", "reported", "discharged") or "cloture" in event.kind
        key = event.day, event.kind, event.chamber, event.text if is_distinct_by_text else ""
        if key in indices:
            merged[indices[key]] = replace(event, is_amended=merged[indices[key]].is_amended or event.is_amended)
            continue
        if event.kind in (*FINAL_VOTE_KINDS, "vitiated"):
            indices.clear()
        indices[key] = len(merged)
        merged.append(event)
    return merged


def _apply_amendments(events: Sequence[Event]) -> list[Event]:
    """Replace each `amended` event by `is_amended` on the House's passages up to that day."""
    last_day = max((event.day for event in events if event.kind == "amended"), default=date.min)
    return [
        replace(event, is_amended=True)
        if (event.kind, event.chamber) == ("passed", "house") and event.day <= last_day
        else event
        for event in events
        if event.kind != "amended"
    ]


def _is_amended(text: str) -> bool | None:
    """The House's "On passage" does not say whether a rule or a floor amendment changed the text."""
    return bool(_AMENDED.search(text)) or (None if "On passage" in text else False)


def _is_same_measure(bill_id: str, citation: str) -> bool:
    parsed = parse_bill_id(citation)
    return parsed is not None and parsed[1] == bill_id.partition("-")[2]


def _parse_en_bloc(bill_id: str, day: date, measure_list: str) -> Event | None:
    for citation, qualifier in re.findall(rf"({_MEASURE})(,[^;.]*)?", measure_list):
        if _is_same_measure(bill_id, citation):
            kind = "concurred" if "Senate amendment" in qualifier else "passed"
            text = f"Agreed to en bloc under suspension of the rules: {citation}{qualifier}."
            return Event(day, kind, "house", text, "as amended" in qualifier)
    return None
