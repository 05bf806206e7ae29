"""Every roll call before a snapshot's day, as (rollcall_count, member_count) matrices."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa

from twin.models.datasets.bill_history import BillHistory
from twin.models.datasets.members import MemberIndex
from twin.models.procedure.motions import Motion, classify_vote, resolve_threshold
from twin.store.queries import cosponsorship, legislation
from twin.store.snapshot import Snapshot


@dataclass(frozen=True)
class Seats:
    """The participants in a vote: their member indices and their sides, 0 or 1."""

    members: np.ndarray
    sides: np.ndarray
    tie_side: int = 0
    """The Vice President's side, which is the majority when the sides are equal."""

    @cached_property
    def majority_side(self) -> int:
        return self.tie_side if 2 * self.sides.sum() == len(self.sides) else int(self.sides.mean() > 0.5)


class VoteHistory:
    """Rows are in date order, so the roll calls before `day` are the first `count_rows_before(day)`.

    A backtest loads one history for all its days, and each forecast reads only that prefix.
    """

    def __init__(self, snapshot: Snapshot, bill_ids: Collection[str] = ()) -> None:
        """`bill_ids` are the bills to be forecast, which may have had no roll call."""
        rollcalls = legislation.query_rollcalls(snapshot)
        self.members = MemberIndex(cosponsorship.query_terms(snapshot), legislation.query_voters(snapshot))
        self.bioguides, self.side_names = self.members.bioguides, self.members.side_names
        self.member_index = {member: i for i, member in enumerate(self.bioguides)}
        self.bills = BillHistory(snapshot, self.members, bill_ids)

        self.rollcalls = rollcalls.to_pylist()
        self.days = np.array([rollcall["day"].toordinal() for rollcall in self.rollcalls], int)
        self.is_senate = np.array([rollcall["chamber"] == "senate" for rollcall in self.rollcalls], bool)
        self.vote_types = np.array(
            [classify_vote(rollcall["category"], rollcall["question"]) or "" for rollcall in self.rollcalls]
        )
        self.rows_by_bill = defaultdict[str, list[int]](list)
        for row, rollcall in enumerate(self.rollcalls):
            if rollcall["bill_id"]:
                self.rows_by_bill[rollcall["bill_id"]].append(row)
        whole_bill_rows = [row for rows in self.rows_by_bill.values() for row in rows if self.vote_types[row]]
        self.whole_bill_rows = np.array(sorted(whole_bill_rows), int)
        """The roll calls on a bill as a whole, which are the training examples."""
        self.nomination_rows = np.flatnonzero([rollcall["category"] == "nomination" for rollcall in self.rollcalls])
        self.executives = legislation.query_executives(snapshot).to_pylist()
        self._read_votes(legislation.query_votes(snapshot, rollcalls["rollcall_id"], self.bioguides))
        self.tactical_nays = self._find_tactical_nays(snapshot)
        """By row, the leader who voted against their side's failing cloture motion in order to move to reconsider."""
        for index in self.tactical_nays.items():
            self.residuals[index] = self.variances[index] = 0

    def get_stances(self, row: int) -> np.ndarray:
        """`votes[row]`, with a tactical nay counted as the yea that it stands for."""
        return np.where(np.arange(len(self.bioguides)) == self.tactical_nays.get(row), 1, self.votes[row])

    def count_rows_before(self, day: date) -> int:
        return int(np.searchsorted(self.days, day.toordinal()))

    def compute_decay(self, rows: np.ndarray, day: date, half_life_days: float) -> np.ndarray:
        """The weight on `day` of each of `rows`, which halves every `half_life_days`."""
        return np.exp2((self.days[rows] - day.toordinal()) / half_life_days).astype(np.float32)

    def build_motion(self, row: int) -> Motion:
        """The vote type comes from `benchmark_category` if possible, as `vote_types` can depend on the result."""
        rollcall = self.rollcalls[row]
        vote_type = classify_vote(rollcall["benchmark_category"], rollcall["question"]) or str(self.vote_types[row])
        requires = resolve_threshold(vote_type, rollcall["requires"])
        return Motion(rollcall["chamber"], vote_type, requires, rollcall["day"], rollcall["bill_id"])

    def get_seats(self, row: int) -> Seats:
        members = np.flatnonzero(self.is_listed[row])
        return self.build_seats(members, self.sides[row, members], self.rollcalls[row]["day"])

    def build_seats(self, members: np.ndarray, sides: np.ndarray, day: date) -> Seats:
        return Seats(members, sides, self.get_executive_sides(day).get("vice president") or 0)

    @cached_property
    def majority_sides(self) -> np.ndarray:
        """(rollcall_count,): the majority by seats, which absences do not change."""
        margins = 2 * (self.sides & self.is_listed).sum(axis=1) - self.is_listed.sum(axis=1)
        sides = (margins > 0).astype(int)
        sides[margins == 0] = [self.get_seats(row).majority_side for row in np.flatnonzero(margins == 0).tolist()]
        return sides

    def get_executive_sides(self, day: date) -> dict[str, int | None]:
        """By office, 0, 1 or None for an unknown side. A vacant office has no key.

        January 20 belongs to the term that starts at noon, before any roll call of that day.
        """
        sides_by_initial = {name[0]: side for side, name in enumerate(self.side_names)}
        return {
            term["office"]: sides_by_initial.get((term["party"] or "?")[0])
            for term in self.executives
            if term["starts_on"] <= day < term["ends_on"]
        }

    def get_positions(self, row: int) -> dict[str, str]:
        votes = self.votes[row]
        return {self.bioguides[i]: "yea" if votes[i] > 0 else "nay" for i in votes.nonzero()[0]}

    def get_side(self, party: str | None) -> int:
        return self.members.get_side(party)

    def get_affiliations(self, day: date) -> tuple[np.ndarray, np.ndarray]:
        """Each member's side and state by their latest term. With no term, the side is that of their latest vote."""
        row_count = self.count_rows_before(day)
        voting_sides = self.sides[row_count - 1] if row_count else np.zeros(len(self.bioguides), np.int8)
        return self.members.get_affiliations(day.toordinal(), voting_sides)

    def _find_tactical_nays(self, snapshot: Snapshot) -> dict[int, int]:
        rows = {rollcall["rollcall_id"]: row for row, rollcall in enumerate(self.rollcalls)}
        nays = legislation.query_leader_nays(snapshot)
        pairs = ((rows[nay["rollcall_id"]], self.member_index[nay["bioguide"]]) for nay in nays)
        return {row: leader for row, leader in pairs if self.yea_shares[row, self.sides[row, leader]] > 0.5}

    def _read_votes(self, votes: pa.Table) -> None:
        shape = len(self.rollcalls), len(self.bioguides)
        index = votes["row"].to_numpy(), votes["member"].to_numpy()
        self.votes, self.is_listed = np.zeros(shape, np.int8), np.zeros(shape, bool)
        self.votes[index], self.is_listed[index] = votes["vote"].to_numpy(), True

        # A member's side comes from the roll call's party letter, else from a new term, else from the previous row.
        letters = np.zeros(shape, np.int16)
        letters[index] = votes["party"].to_numpy()
        is_side_0, is_side_1 = (letters == ord(name[0]) for name in self.side_names)
        self.sides = np.zeros(shape, np.int8)
        current_sides = np.zeros(shape[1], np.int8)
        started_counts = np.searchsorted(self.members.start_days, self.days, "right")
        for row, (start, end) in enumerate(zip([0, *started_counts], started_counts, strict=False)):
            current_sides[self.members.term_members[start:end]] = self.members.term_sides[start:end]
            current_sides[is_side_0[row]], current_sides[is_side_1[row]] = 0, 1
            self.sides[row] = current_sides

        has_voted, is_yea = self.votes != 0, self.votes > 0
        side_masks = [self.sides == side for side in (0, 1)]
        self.voter_counts = np.stack([(has_voted & mask).sum(axis=1) for mask in side_masks], axis=1)
        yea_counts = np.stack([(is_yea & mask).sum(axis=1) for mask in side_masks], axis=1)
        self.yea_shares = np.where(self.voter_counts, yea_counts / self.voter_counts.clip(min=1), 0.5).astype(
            np.float32
        )
        """(rollcall_count, 2): each side's share of yeas."""
        expected = np.where(side_masks[1], self.yea_shares[:, 1:], self.yea_shares[:, :1])
        self.residuals = (is_yea - expected) * has_voted
        """Each vote (1 or 0) minus the share of the member's side, or 0 with no vote."""
        self.variances = expected * (1 - expected) * has_voted
