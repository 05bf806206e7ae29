"""Everything known about a motion before its day, computed once for all features."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from twin.models.datasets.bill_history import BillState
from twin.models.datasets.executive import find_executive_sides
from twin.models.datasets.votes import Seats, VoteHistory
from twin.models.forecast.whip.chamber_record import ChamberRecord
from twin.models.forecast.whip.sources import FeatureSources
from twin.models.forecast.whip.views import MemberView
from twin.models.procedure.motions import Motion
from twin.models.procedure.route import Route, find_route


@dataclass(frozen=True)
class MotionContext:
    sources: FeatureSources
    motion: Motion
    seats: Seats

    @cached_property
    def history(self) -> VoteHistory:
        return self.sources.history

    @cached_property
    def introduced_bill(self) -> BillState:
        """The bill with its own title and sponsors, even if it has become a vehicle."""
        return self.sources.build_bill_state(self.motion)

    @cached_property
    def route(self) -> Route:
        return find_route(self.motion, self.introduced_bill.title, self.history.bills.list_actions(self.motion))

    @cached_property
    def bill(self) -> BillState:
        """The text to be voted on. A vehicle's title, sponsors and versions say nothing about it."""
        if self.route.replaced_on is None:
            return self.introduced_bill
        return self.sources.build_vehicle_state(self.motion, self.introduced_bill, self.route.replaced_on)

    @cached_property
    def end_row(self) -> int:
        return self.history.count_rows_before(self.motion.day)

    @cached_property
    def affiliations(self) -> tuple[np.ndarray, np.ndarray]:
        """The sides and states of all members, in either chamber."""
        sides, states = self.history.get_affiliations(self.motion.day)
        sides[self.seats.members] = self.seats.sides
        return sides, states

    @cached_property
    def record(self) -> ChamberRecord:
        return self.sources.get_record(self.motion, self.seats)

    @cached_property
    def earlier_rows(self) -> np.ndarray:
        """The roll calls on whole bills before the motion's day, in both chambers."""
        return self.history.whole_bill_rows[self.history.whole_bill_rows < self.end_row]

    @cached_property
    def text_similarity(self) -> np.ndarray:
        """The cosine of the bill's text with that of each of `earlier_rows`."""
        return self.sources.compute_text_similarity(self.bill.text, len(self.earlier_rows))

    @cached_property
    def all_bill_rows(self) -> np.ndarray:
        return self.list_bill_rows([self.motion.bill_id or ""])

    @cached_property
    def bill_rows(self) -> np.ndarray:
        """The earlier roll calls on the bill's current text."""
        start_day = (self.route.replaced_on or date.min).toordinal()
        return self.all_bill_rows[self.history.days[self.all_bill_rows] >= start_day]

    @cached_property
    def cosponsor_view(self) -> MemberView:
        if "cosponsors" in self.sources.excluded_views:
            return MemberView(np.zeros((len(self.history.bioguides), 1)), self.affiliations[0])
        return self.sources.views.get_views(self.motion.day)[0]

    @cached_property
    def signature_weights(self) -> np.ndarray:
        weights = self.sources.views.get_views(self.motion.day)[2]
        return weights * 0 if "cosponsors" in self.sources.excluded_views else weights

    @cached_property
    def _executive_sides(self) -> dict[str, int | None]:
        return find_executive_sides(self.history, self.motion.day)

    @property
    def president_side(self) -> int | None:
        """The President's side, or None if it is unknown."""
        return self._executive_sides["president"]

    @property
    def vice_president_side(self) -> int | None:
        """The Vice President's side, or None if it is unknown or the office is vacant."""
        return self._executive_sides.get("vice president")

    @property
    def has_vice_president(self) -> bool:
        return "vice president" in self._executive_sides

    @cached_property
    def statement_view(self) -> MemberView:
        return self.sources.views.get_views(self.motion.day)[1]

    @cached_property
    def stances(self) -> np.ndarray:
        """(member_count,): 1 or -1 for recent mentions of the bill with a stance, 0 with none, NaN for no mention."""
        stances = self.sources.mentions.compute_stances(self.motion)
        return stances * np.nan if "statements" in self.sources.excluded_views else stances

    def list_bill_rows(self, bill_ids: Collection[str]) -> np.ndarray:
        rows = (row for bill_id in bill_ids for row in self.history.rows_by_bill.get(bill_id, ()))
        return np.array(sorted(row for row in rows if row < self.end_row), int)

    def find_latest_row(self, rows: np.ndarray, same_chamber: bool | None, vote_types: Collection[str]) -> int | None:
        """The last of `rows` with one of `vote_types`. `same_chamber` is None for either chamber."""
        for row in rows[::-1]:
            is_same_chamber = self.history.rollcalls[row]["chamber"] == self.motion.chamber
            if same_chamber in (None, is_same_chamber) and self.history.vote_types[row] in vote_types:
                return int(row)
        return None

    def compute_decay(self, rows: np.ndarray, half_life_days: float) -> np.ndarray:
        return self.history.compute_decay(rows, self.motion.day, half_life_days)
