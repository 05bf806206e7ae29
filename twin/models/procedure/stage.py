"""A bill's stage and next vote, computed from its events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from twin.models.procedure.events import FINAL_VOTE_KINDS, OTHER_CHAMBER, Event, get_origin_chamber

_SETBACK_KINDS = (
    *("concurrence rejected", "conference report rejected", "cloture rejected"),
    *("consideration rejected", "rule rejected", "postponed", "returned to calendar"),
)
_FLOOR_KINDS = (
    *("proceeded", "cloture filed", "cloture invoked"),
    *("rule reported", "suspension moved", "petition completed"),
)
_SECOND_CHAMBER_KINDS = (
    "proceeded",
    "cloture invoked",
    "cloture rejected",
    "consideration rejected",
    "failed",
    "passed",
)
_FLOOR_EVENT_LIFETIME_DAYS = 60  # longer than any recess
_UNRELATED_CLOTURE = re.compile(r"(?i)motion to (insist|disagree)")


@dataclass
class BillProgress:
    """`chamber` and `vote_type` are the next vote's, or None if Congress has no vote left to take.

    `milestone` is the event that set `stage`, and `recent_events` are those since the last final vote.
    """

    bill_id: str
    needs_president: bool
    stage: str = "introduced"
    chamber: str | None = None
    vote_type: str | None = "passage"
    milestone: Event | None = None
    passed_chambers: set[str] = field(default_factory=set)
    is_text_unknown: bool = False
    """Both chambers have passed the bill, and no event says whether they passed the same text."""
    is_in_conference: bool = False
    recent_events: list[Event] = field(default_factory=list)

    @property
    def is_simple_resolution(self) -> bool:
        return self.bill_id.split("-")[1] in ("HRES", "SRES")

    @property
    def floor_event(self) -> Event | None:
        """The latest event that brings the next vote nearer or sets it back."""
        event = self.find_recent(*_FLOOR_KINDS, *_SETBACK_KINDS, "cloture withdrawn", "failed", "tabled")
        return event if event and event.kind not in ("cloture withdrawn", "failed", "tabled") else None

    def has_vote_in_sight(self, day: date) -> bool:
        """Whether the chamber has lately moved to take the bill up, or must answer the other chamber or a veto."""
        event = self.floor_event
        is_on_floor = event is not None and event.kind in (*_FLOOR_KINDS, "cloture rejected")
        is_recent = event is not None and (day - event.day).days <= _FLOOR_EVENT_LIFETIME_DAYS
        return self.chamber is not None and (
            (is_on_floor and is_recent) or self.stage in ("resolving differences", "vetoed")
        )

    @property
    def has_proceeded(self) -> bool:
        """Whether the Senate has taken the bill up, or has invoked cloture on doing so."""
        event = self.find_recent("proceeded", "cloture invoked", "returned to calendar", "postponed")
        return event is not None and event.kind in ("proceeded", "cloture invoked")

    @property
    def cloture(self) -> Event | None:
        """The cloture in effect on the next vote. Cloture on the motion to proceed is not."""
        event = self.find_recent("cloture invoked", "cloture rejected", "returned to calendar", "failed")
        is_in_effect = event and event.kind == "cloture invoked" and "motion to proceed" not in event.text
        return event if event and is_in_effect and not _UNRELATED_CLOTURE.search(event.text) else None

    def find_recent(self, *kinds: str) -> Event | None:
        """The latest of `recent_events` that has one of `kinds`, in the chamber of the next vote."""
        events = reversed(self.recent_events)
        return next((event for event in events if event.kind in kinds and event.chamber == self.chamber), None)

    def apply_event(self, event: Event) -> None:
        kind, other_chamber = event.kind, OTHER_CHAMBER[event.chamber]
        if self.stage == "law" and kind != "law":
            return
        self.recent_events = [] if kind in FINAL_VOTE_KINDS else [*self.recent_events, event]
        if (
            kind in _SECOND_CHAMBER_KINDS
            and event.chamber != get_origin_chamber(self.bill_id)
            and not self.passed_chambers
        ):
            # The first chamber's voice vote is not on file.
            self.passed_chambers, self.stage, self.chamber = {other_chamber}, "passed one chamber", event.chamber
        if kind in ("law", "signed"):
            self._set_stage("law", event)
        elif kind in ("vetoed", "pocket vetoed", "veto sustained"):
            self._set_stage("vetoed", event, get_origin_chamber(self.bill_id) if kind == "vetoed" else None, "override")
        elif kind == "overridden" and event.chamber == get_origin_chamber(self.bill_id):
            self._set_stage("vetoed", event, other_chamber, "override")
        elif kind == "overridden":
            self._set_stage("law", event)
        elif self.stage == "vetoed":
            return
        elif kind == "presented":
            self._set_stage("to the President", event)
        elif self.milestone and self.milestone.kind == "presented":  # a chamber's action can be dated too late
            return
        elif kind == "passed":
            self._apply_passage(event)
        elif kind in ("failed", "tabled"):
            self._set_stage("failed", event, event.chamber, "concur" if len(self.passed_chambers) == 2 else "passage")
        elif kind.startswith(("conference", "concurred", "disagreed")):
            self._apply_exchange(event)
        elif self.stage in ("introduced", "reported") and self._leaves_committee(event):
            self._set_stage("reported", event, event.chamber, "passage")

    def _leaves_committee(self, event: Event) -> bool:
        """A House committee is discharged one at a time, while others can still hold the bill."""
        if event.kind in ("calendar", "discharged"):
            is_reported = self.milestone and self.milestone.kind == "reported"
            return not is_reported and (event.kind, event.chamber) != ("discharged", "house")
        return event.kind == "reported" or (event.kind == "ordered reported" and self.stage == "introduced")

    def _apply_passage(self, event: Event) -> None:
        is_repeated = event.chamber in self.passed_chambers
        self.passed_chambers.add(event.chamber)
        if self.is_simple_resolution:
            self._set_stage("passed one chamber", event)
        elif event.chamber == get_origin_chamber(self.bill_id) and len(self.passed_chambers) == 1:
            self._set_stage("passed one chamber", event, OTHER_CHAMBER[event.chamber], "passage")
        elif event.is_amended and not (is_repeated and event.chamber == get_origin_chamber(self.bill_id)):
            self._set_stage("resolving differences", event, OTHER_CHAMBER[event.chamber], "concur")
        else:
            self._clear_congress(event)
            self.is_text_unknown = event.is_amended is None

    def _apply_exchange(self, event: Event) -> None:
        """Amendments between the chambers, and conferences."""
        kind, previous = event.kind, self.milestone
        self.passed_chambers = {"house", "senate"}
        is_second_approval = previous and (previous.kind, previous.chamber) == (kind, OTHER_CHAMBER[event.chamber])
        if (kind == "concurred" and not event.is_amended) or (
            kind == "conference report agreed" and is_second_approval
        ):
            self._clear_congress(event)
            return
        chamber = OTHER_CHAMBER[event.chamber]
        is_agreed = kind == "conference" and is_second_approval
        if is_agreed or kind in ("conference report filed", "conference report rejected"):
            chamber = "house"  # either chamber may vote first on a conference report, and the House usually does
        self._set_stage("resolving differences", event, chamber, "concur")
        self.is_in_conference = bool(is_agreed) or kind.startswith("conference report")

    def _clear_congress(self, event: Event) -> None:
        self._set_stage("to the President" if self.needs_president else "agreed to", event)

    def _set_stage(self, stage: str, event: Event, chamber: str | None = None, vote_type: str | None = None) -> None:
        self.stage, self.milestone, self.is_text_unknown, self.is_in_conference = stage, event, False, False
        self.chamber, self.vote_type = chamber, vote_type if chamber else None


def compute_progress(bill_id: str, events: Sequence[Event], needs_president: bool, has_expired: bool) -> BillProgress:
    """A bill that has cleared Congress can still be signed after `has_expired`, so it keeps its stage."""
    progress = BillProgress(bill_id, needs_president, chamber=get_origin_chamber(bill_id))
    for event in _drop_vitiated(events):
        progress.apply_event(event)
    if has_expired:
        if progress.chamber and progress.stage not in ("vetoed", "failed"):
            progress.stage = "dead"
        progress.chamber = progress.vote_type = None
    return progress


def _drop_vitiated(events: Sequence[Event]) -> list[Event]:
    """Omit each passage that its chamber later undid."""
    remaining: list[Event] = []
    for event in events:
        if event.kind != "vitiated":
            remaining.append(event)
        elif passages := [e for e in remaining if e.kind in ("passed", "concurred") and e.chamber == event.chamber]:
            remaining = [other for other in remaining if other is not passages[-1]]
    return remaining
