"""Find the action that shows a chamber to be near a vote on a bill."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from twin.models.procedure.events import FINAL_VOTE_KINDS, Event, normalize_action
from twin.models.procedure.motions import SPECIAL_RULE_PATTERN
from twin.models.procedure.stage import BillProgress

# By kind, the number of the chamber's voting days after which a signal expires. Tuned on the 115th and 116th.
LIFETIMES = {
    "rule reported": 8,
    "rule adopted": 8,
    "rule pending": 3,
    "debate begun": 3,
    "vote postponed": 10,
    "order agreed": 4,
    "petition completed": 20,
    "consensus calendar": 8,
    "cloture filed": 5,
    "cloture invoked": 4,
    "cloture withdrawn": 3,
    "reconsideration": 1,
    "motion to proceed": 2,
    "discharged": 4,
    "funding introduced": 3,
    "funding passed": 5,
    "other chamber amended": 2,
    "conference report": 6,
    "veto": 8,
}
_EVENT_SIGNALS = {
    **{kind: kind for kind in ("rule reported", "petition completed", "cloture filed", "cloture invoked")},
    "cloture withdrawn": "cloture withdrawn",
    "proceeded": "debate begun",
}
# (kind, chamber, pattern) for the actions that are no `Event`.
_ACTION_SIGNALS = (
    ("rule adopted", "house", r"Rule H\. ?Res\. ?\d+ passed House"),
    ("vote postponed", "house", r"POSTPONED PROCEEDINGS|At the conclusion of debate.*postponed"),
    ("debate begun", "house", r"Considered (under the provisions of rule|as unfinished|as privileged|pursuant to a)"),
    ("debate begun", "senate", r"Considered by Senate|(Conference report|Veto Message) considered in Senate"),
    ("order agreed", "house", r"ORDER OF (PROCEDURE|BUSINESS).*\bin order\b"),
    ("consensus calendar", "house", r"Assigned to the Consensus Calendar"),
    ("motion to proceed", "senate", r"Motion to proceed to (consideration of )?measure (made|considered)"),
    ("reconsideration", "senate", r"Motion by .* to reconsider the vote by which .*cloture.* (entered|made) in Senate"),
    ("discharged", "senate", r"Senate .*Committee.* discharged,? ?(by petition|pursuant to|by Yea-Nay|by motion)"),
    ("veto", "senate", r"Veto message received in Senate"),
)
ACTION_PATTERN = "(?i)" + "|".join(
    (
        *(f"^({pattern})" for *_, pattern in _ACTION_SIGNALS),
        r"^Rules Committee Resolution|Committee on Rules( reported|\. H)|Discharge Calendar|cloture|laid before Senate",
        r"^Motion to proceed|conference report|veto|(House|Senate) amendment|^Passed Senate.* with ",
    )
)
"""Matches every action that can cause a signal, in the syntax that Python and DuckDB share."""
FUNDING_PATTERN = (
    r"(?i)^(an? \w+ (resolution )?)?making (\w+ ){0,3}(continuing|supplemental|consolidated) appropriations"
    r" for (the )?fiscal year [^,]*(, \d+)?(, and|\.|, to provide)"
)
"""The official title of a stopgap, omnibus or emergency spending bill, in the same syntax."""
_CLOSING_KINDS = (
    *(*FINAL_VOTE_KINDS, "failed", "tabled", "veto sustained", "concurrence rejected", "conference report rejected"),
    *("conference", "disagreed", "cloture rejected", "consideration rejected", "rule rejected"),
    *("postponed", "returned to calendar"),
)
# After these, only the debate that they name continues, so a later action of that debate does not replace them.
_SPECIFIC_KINDS = ("cloture filed", "cloture invoked", "vote postponed")
_SHELVED = re.compile(r"On motion to refer the bill.* Agreed to")
_POSTPONED_RECONSIDERATION = re.compile(r"POSTPONED PROCEEDINGS.*\breconsider")
_PROCEED_WITHDRAWN = re.compile(r"Motion to proceed to .*measure withdrawn")
_CITED_MEASURE = re.compile(r"\(([HS]\.[A-Za-z. ]*\d+)\)")


class ActionOrder(NamedTuple):
    day: date
    position: int


@dataclass(frozen=True)
class Signal:
    """`kind` is a key of `LIFETIMES`, `scheduled` or `rule rejected`. `text` is the action's or the schedule item's."""

    kind: str
    chamber: str
    day: date
    text: str = ""


def is_special_rule(bill_id: str, official_title: str) -> bool:
    return "-HRES-" in bill_id and bool(re.match(SPECIAL_RULE_PATTERN, official_title))


def list_cited_measures(bill_id: str, official_title: str) -> list[str]:
    """The citations in a special rule's title, such as `H.R. 1`. Any other measure has none."""
    citations = _CITED_MEASURE.findall(official_title) if is_special_rule(bill_id, official_title) else []
    return list(dict.fromkeys(citations))


class BillActivity:
    """A bill's `actions`, which are (date, text) and oldest first, with their `events` and `progress`."""

    def __init__(
        self, title: str, actions: Sequence[tuple[date, str]], events: Sequence[Event], progress: BillProgress
    ) -> None:
        self.title, self.events, self.progress = title, events, progress
        self._is_funding = bool(re.match(FUNDING_PATTERN, title))
        self._actions = [(day, normalize_action(text)) for day, text in actions]
        self._is_shelved = any(_SHELVED.match(text) for _, text in self._actions)
        self._positions = {action: position for position, action in enumerate(self._actions)}

    def list_signals(self) -> list[Signal]:
        """The signals since their chamber last disposed of the bill, the most specific and latest last."""
        if not self.progress.chamber or self._is_shelved:
            return []
        # A chamber can still debate a motion to reconsider after it has sent the bill on.
        finished = set() if self.progress.is_in_conference else self.progress.passed_chambers - {self.progress.chamber}
        signals = [signal for signal in self._find_signals() if signal.chamber not in finished and self.is_open(signal)]
        signals.sort(key=self._get_order)
        if any(_PROCEED_WITHDRAWN.match(text) for _, text in self._actions[-1:]):
            signals = [signal for signal in signals if signal.kind != "motion to proceed"]
        if cloture_end := self.progress.find_recent("cloture invoked", "cloture withdrawn"):
            end = self._get_order(cloture_end)
            signals = [signal for signal in signals if signal.kind != "cloture filed" or self._get_order(signal) > end]
        signals = [*self._find_message(), *signals]
        return sorted(signals, key=lambda signal: signal.kind in _SPECIFIC_KINDS)

    def is_open(self, signal: Signal) -> bool:
        """Whether the chamber of `signal` has neither voted on the bill nor set it aside since."""
        closings = [self._get_order(e) for e in self.events if e.kind in _CLOSING_KINDS and e.chamber == signal.chamber]
        order = self._get_order(signal) if (signal.day, signal.text) in self._positions else ActionOrder(signal.day, -1)
        return all(closing < order for closing in closings)

    def find_rules_report(self) -> date | None:
        """The day on which the Rules Committee reported this House resolution, or None.

        A rule that the committee files overnight has only its introduction on file, with no referral.
        """
        if "-HRES-" not in self.progress.bill_id:
            return None
        days = [event.day for event in self.events if event.kind == "reported" and "on Rules" in event.text]
        if len(self._actions) == 1 and not self.events and is_special_rule(self.progress.bill_id, self.title):
            days.append(self._actions[0][0])
        return max(days, default=None)

    def _get_order(self, item: Event | Signal) -> ActionOrder:
        """An event that is inferred, or whose text was rewritten, comes last within its day."""
        return ActionOrder(item.day, self._positions.get((item.day, item.text), len(self._actions)))

    def _find_signals(self) -> Iterator[Signal]:
        for event in self.events:
            if event.kind in _EVENT_SIGNALS:
                yield Signal(_EVENT_SIGNALS[event.kind], event.chamber, event.day, event.text)
        if reported_on := self.find_rules_report():
            yield Signal("rule pending", "house", reported_on)
        if self._is_funding and self.progress.stage == "introduced" and self.progress.chamber == "house":
            yield from (Signal("funding introduced", "house", day) for day, _ in self._actions[:1])
        for day, text in self._actions:
            if _POSTPONED_RECONSIDERATION.match(text):
                continue
            yield from (
                Signal(kind, chamber, day, text)
                for kind, chamber, pattern in _ACTION_SIGNALS
                if re.match(pattern, text)
            )

    def _find_message(self) -> Iterator[Signal]:
        """The signal of a veto, a conference report or the other chamber's vote, unless it has been answered."""
        progress, milestone = self.progress, self.progress.milestone
        if not (milestone and progress.chamber):
            return
        if progress.stage == "vetoed":
            kind = "veto"
        elif milestone.kind in ("conference report filed", "conference report agreed"):
            kind = "conference report"
        elif milestone.kind in ("passed", "concurred") and progress.stage == "resolving differences":
            kind = "other chamber amended"
        elif milestone.kind == "passed" and self._is_funding:
            kind = "funding passed"
        else:
            return
        # Either chamber may vote first on a conference report.
        for chamber in ("house", "senate") if milestone.kind == "conference report filed" else (progress.chamber,):
            answers = [event for event in progress.recent_events if event.chamber == chamber]
            if all(e.kind not in _CLOSING_KINDS or e.day < milestone.day for e in answers):
                yield Signal(kind, chamber, milestone.day, milestone.text)
