"""Sentences for the factors that most raise and lower a bill's probability.

The classifier's contributions select and order them. Each sentence states a fact of the bill that points one way, and
is dropped if the contribution points the other.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

from ingest.identifiers.bill_citations import format_bill_number
from twin.models.procedure.events import OTHER_CHAMBER, Event, get_origin_chamber
from twin.models.procedure.status import BillStatus
from twin.models.procedure.timeline import format_event, parse_tally
from twin.models.progression.states import find_first_committee, find_last_passage
from twin.phrases import format_committee_name

MAX_FACTOR_COUNT = 4
_MIN_FACTOR_COUNT = 2
_MIN_CONTRIBUTION = 0.15
_MIN_COSINE = 0.75
_MIN_COMMITTEE_BILL_COUNT = 30
_RECENT_DAYS, _YEAR_DAYS = 60, 365
_EXCHANGE_SENTENCE = "Both chambers have passed a version of it, though such a bill can still stall with no final vote."
# Title kind -> (sign, sentence). The first match is used.
_TITLE_SENTENCES = {
    "rule": (1, "It is a rule for floor debate, and the House adopts nearly all that its Rules Committee reports."),
    "constitution": (-1, "It would amend the Constitution, which takes two thirds of each chamber."),
    "post_office": (1, "It concerns a post office, and such bills pass far more often than most."),
    "appropriations": (1, "It makes appropriations, and such bills pass more often than most."),
    "defense": (1, "It is the annual defense authorization, which Congress has enacted every year since 1961."),
    "tax": (-1, "It amends the tax code, and such bills seldom pass on their own."),
    "reauthorization": (1, "It is a reauthorization, and such bills pass more often than most."),
}

Statement = tuple[int, str] | None
"""The direction of a fact, 1 or -1, and its sentence."""


class Factor(TypedDict):
    direction: Literal["raises", "lowers"]
    text: str


def build_factor(sign: float, text: str) -> Factor:
    return {"direction": "raises" if sign > 0 else "lowers", "text": text}


@dataclass(frozen=True)
class FactorExplainer:
    """`values` is one row of `ProgressionModel.build_columns`, whose `*_bill` entries index `bill_ids`."""

    status: BillStatus
    values: Mapping[str, float]
    bill_ids: list[str]
    committee_rates: Mapping[str, list[float]]

    def list_factors(self, contributions: Mapping[str, float]) -> list[Factor]:
        """Up to `MAX_FACTOR_COUNT`, largest contribution first."""
        statements = {
            "floor": self._describe_floor(),
            "setback": self._describe_setback(),
            "exchange": (1, _EXCHANGE_SENTENCE) if self.values["is_resolving"] else None,
            "time": self._describe_time(),
            "other_majority": self._describe_other_majority(),
        }
        if not self.values["is_resolving"]:  # by then the text can be unrelated to the title and the signatures
            statements |= {
                "progress": self._describe_progress(),
                "passage": self._describe_passage(),
                "measure": self._describe_measure(),
                "majority": self._describe_majority(),
                "referrals": self._describe_referrals(),
                "bipartisanship": self._describe_cosponsors(),
                "sponsor": self._describe_sponsor(),
                "companion": self._describe_companion(),
                "predecessor": self._describe_predecessor(),
                "title": self._describe_title(contributions["title"]),
                "committee": self._describe_committee(),
            }
        sizes = {name: statement[0] * contributions[name] for name, statement in statements.items() if statement}
        if sizes.get("time", 0) > 0 and self.values["remaining_days"] > _YEAR_DAYS:
            sizes["time"] = min(sizes["time"], _MIN_CONTRIBUTION)  # true of every pending bill, so only a last resort
        return [
            build_factor(*statement)
            for rank, name in enumerate(sorted(sizes, key=lambda name: -sizes[name])[:MAX_FACTOR_COUNT])
            if (statement := statements[name]) and sizes[name] > (_MIN_CONTRIBUTION if rank >= _MIN_FACTOR_COUNT else 0)
        ]

    @property
    def _origin(self) -> str:
        return get_origin_chamber(self.status.bill_id).title()

    @property
    def _other_chamber(self) -> str:
        return OTHER_CHAMBER[get_origin_chamber(self.status.bill_id)].title()

    def _describe_measure(self) -> Statement:
        if self.values["is_simple_resolution"] and self.values["is_senate"]:
            return 1, "It is a simple resolution, and the Senate adopts many by unanimous consent."
        is_senate_bill = self.status.bill_id.split("-")[1] == "S" and not self.values["has_passed"]
        return (-1, "It is a Senate bill, and the Senate passes fewer than the House.") if is_senate_bill else None

    def _format_event(self, event: Event) -> str:
        sentence = format_event(self.status.bill_id, event)
        if event.kind in ("calendar", "reported"):  # their templates have no subject
            sentence = f"It was {sentence[0].lower()}{sentence[1:]}"
        return f"{sentence} ({event.day})"

    def _describe_floor(self) -> Statement:
        progress = self.status.progress
        if self.values["has_setback"]:
            return 1, f"It has reached the {str(progress.chamber).title()} floor, which few measures do."
        return (1, f"{self._format_event(progress.floor_event)}.") if progress.floor_event else None

    def _describe_setback(self) -> Statement:
        event = self.status.progress.floor_event or self.status.progress.milestone
        return (-1, f"{self._format_event(event)}.") if event and self.values["has_setback"] else None

    def _describe_progress(self) -> Statement:
        values = self.values
        events = map(self.status.progress.find_recent, ("ordered reported", "reported", "calendar", "hearing"))
        if event := next(filter(None, events), None):
            is_stalled = values["idle_days"] > _YEAR_DAYS / 2
            delay_clause = f", though it has not moved for {_format_duration(values['idle_days'])}" * is_stalled
            return 1, f"{self._format_event(event)}{delay_clause}."
        if values["has_markup"]:
            return 1, "A House committee or subcommittee has held a markup on it."
        if values["is_on_floor"] or not self.status.actions:
            return None
        if values["has_passed"]:
            passage = find_last_passage(self.status.events)
            wait_days = (self.status.as_of - passage.day).days if passage else 0
            sentence = f"No {self._other_chamber} committee has acted on it in the {_format_duration(wait_days)}"
            return (-1, f"{sentence} since it passed the {self._origin}.") if wait_days > _RECENT_DAYS / 2 else None
        if values["age_days"] <= _RECENT_DAYS / 2:
            return 1, "It is new, and bills that move usually start to within their first months."
        return (
            -1,
            f"It has had no hearing or markup in the {_format_duration(values['age_days'])} since its introduction.",
        )

    def _describe_passage(self) -> Statement:
        if not (passage := find_last_passage(self.status.events)):
            return None
        chamber = passage.chamber.title()
        if not (tally := parse_tally(passage)):
            is_unrecorded = re.search("(?i)voice vote|unanimous consent|without objection", passage.text)
            return (1, f"The {chamber} passed it without a roll call.") if is_unrecorded else None
        if self.values["passage_nay_share"] > 0.25:
            return -1, f"The {chamber} passed it on a divided vote, {tally[0]} to {tally[1]}."
        return 1, f"The {chamber} passed it by a wide margin, {tally[0]} to {tally[1]}."

    def _describe_time(self) -> Statement:
        if self.values["remaining_days"] > 3 * _YEAR_DAYS:  # the synthetic Congress 900 ends in the year 3589
            return None
        duration = _format_duration(remaining_days := self.values["remaining_days"])
        return (
            (1, f"This Congress has {duration} left.")
            if remaining_days > _YEAR_DAYS
            else (
                -1,
                f"This Congress has only {duration} left, and the measure dies when it ends.",
            )
        )

    def _describe_majority(self) -> Statement:
        statements = {1.0: (1, "majority"), 0.0: (-1, "minority")}
        if self.values["has_passed"] or not (statement := statements.get(self.values["is_majority"])):
            return None
        return statement[0], f"Its sponsor is in the {self._origin} {statement[1]}."

    def _describe_other_majority(self) -> Statement:
        statements = {1.0: (1, "controls"), 0.0: (-1, "does not control")}
        if not self.values["has_passed"] or not (statement := statements.get(self.values["is_other_majority"])):
            return None
        return statement[0], f"Its sponsor's party {statement[1]} the {self._other_chamber}."

    def _describe_referrals(self) -> Statement:
        count = self.values["referral_count"]
        if count >= 3:
            return -1, f"It was referred to {count:.0f} committees."
        if count == 0 and self.values["has_passed"] and self.status.progress.find_recent("received", "calendar"):
            return 1, f"The {self._other_chamber} has not sent it to a committee, so it can go straight to the floor."
        return None

    def _describe_cosponsors(self) -> Statement:
        values = self.values
        is_dated = values["later_count"] >= 0  # False for NaN
        count, cross_count = (
            values[f"original_{name}"] + (values[f"later_{name}"] if is_dated else 0)
            for name in ("count", "cross_count")
        )
        noun = "cosponsor" if is_dated else "original cosponsor"
        if count == 0:
            return -1, f"It has no {noun}s."
        if count == 1:
            return (
                (1, f"Its one {noun} is of the other party.")
                if cross_count
                else (
                    -1,
                    f"Its one {noun} is of the sponsor's party.",
                )
            )
        if cross_count == 0:
            return -1, f"None of its {count:.0f} {noun}s is of the other party."
        sentence = f"It has {count:.0f} {noun}s, {cross_count:.0f} of them from the other party."
        return (1, sentence) if cross_count >= count / 10 else None

    def _describe_sponsor(self) -> Statement:
        count, approved_count = self.values["sponsor_bill_count"], self.values["sponsor_approved_count"]
        if not count >= 5:
            return None
        quantity = f"{approved_count:.0f}" if approved_count else "None"
        verb = "have" if approved_count > 1 else "has"
        sentence = (
            f"{quantity} of its sponsor's {count:.0f} other measures in this Congress {verb} cleared a committee"
            f" or the {self._origin}."
        )
        return (
            (1, sentence) if approved_count >= count / 5 else (-1, sentence) if approved_count <= count / 20 else None
        )

    def _find_similar_bill(self, feature: str) -> str | None:
        """The number of the best match for `feature`, if its title is nearly the same."""
        is_similar = self.values[feature] >= _MIN_COSINE
        return format_bill_number(self.bill_ids[int(self.values[f"{feature}_bill"])]) if is_similar else None

    def _describe_companion(self) -> Statement:
        for feature, outcome in (
            ("companion_passed", f"has passed the {self._other_chamber}"),
            ("companion_approved", f"has cleared a {self._other_chamber} committee"),
            ("companion", f"is before the {self._other_chamber}"),
        ):
            if number := self._find_similar_bill(feature):
                return 1, f"{number}, which has a similar title, {outcome}."
        return None

    def _describe_predecessor(self) -> Statement:
        for feature, sign, outcome in (
            ("predecessor_passed", 1, f"passed the {self._origin}"),
            ("predecessor_companion_passed", 1, f"passed the {self._other_chamber}"),
            ("predecessor_approved", 1, "cleared a committee"),
            ("predecessor", -1, "was never approved by a committee"),
        ):
            if number := self._find_similar_bill(feature):
                return sign, f"In the last Congress, {number}, which had a similar title, {outcome}."
        return None

    def _describe_title(self, contribution: float) -> Statement:
        statement = next((statement for kind, statement in _TITLE_SENTENCES.items() if self.values[kind]), None)
        if statement and statement[0] * contribution > 0:
            return statement
        outcome, verb = ("cleared", "reached the President") if self.values["has_passed"] else ("passed", "passed")
        score = self.values[f"title_{outcome}"]
        sentence = f"Earlier measures with titles worded like this one {verb} {'more' if score > 0 else 'less'} often"
        return (1 if score > 0 else -1, f"{sentence} than most.") if abs(score) > 0.5 else None

    def _describe_committee(self) -> Statement:
        committee = find_first_committee(self.status.bill_id, self.status.events)
        if not committee or self.values["is_approved"] or self.values["has_passed"] or "RES" in self.status.bill_id:
            return None
        bill_count, rate = self.committee_rates.get(committee[0], (0, 0))
        if bill_count < _MIN_COMMITTEE_BILL_COUNT:
            return None
        chamber_rate = self.committee_rates[self._origin.lower()][1]
        sentence = (
            f"In recent Congresses the {self._origin} passed {rate * bill_count:,.0f} of the {bill_count:,.0f} bills"
            f" sent first to {format_committee_name(self._origin, committee[1])}: {rate:.0%}, against"
            f" {chamber_rate:.0%} of all its bills."
        )
        return (
            None if 0.75 * chamber_rate < rate < 1.33 * chamber_rate else (1 if rate > chamber_rate else -1, sentence)
        )


def _format_duration(day_count: float) -> str:
    if day_count >= _RECENT_DAYS:
        return f"{day_count / 30.4:.0f} months"
    return f"{day_count:.0f} day{'s' * (day_count != 1)}"
