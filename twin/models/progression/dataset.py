"""The bills of one Congress and of the one before it, with their dated states and their similar bills."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.identifiers.congresses import get_start_date
from twin.models.datasets.votes import VoteHistory
from twin.models.procedure.events import Event, parse_actions
from twin.models.procedure.status import BillStatus
from twin.models.procedure.thresholds import amends_constitution
from twin.models.progression.states import BillState, add_markups, find_first_committee, list_states
from twin.models.progression.titles import TitleSpace, compute_cosines
from twin.store.queries import progression
from twin.store.snapshot import Snapshot

NEVER = (1 << 20) - 1
"""The day of a milestone that a bill has not reached. All ordinals that `count_before` compares are at most this."""


def count_before(keys: np.ndarray, days: np.ndarray, query_keys: np.ndarray, query_days: np.ndarray) -> np.ndarray:
    """For each query, the number of entries with its integer key and an earlier day."""
    entries, starts = np.sort(keys.astype(np.int64) << 20 | days), query_keys.astype(np.int64) << 20
    return np.searchsorted(entries, starts | query_days) - np.searchsorted(entries, starts)


class CongressBills:
    """The bills of `congress`, and with `has_previous` those of the one before. Arrays are indexed by bill."""

    def __init__(
        self,
        history: VoteHistory,
        space: TitleSpace,
        congress: int,
        has_previous: bool,
        status: BillStatus | None = None,
    ) -> None:
        """The bill of `status` is added if `history` lacks it."""
        self.history, self.has_previous = history, has_previous
        self.end_day = get_start_date(congress + 1).toordinal()
        bills = history.bills
        all_ids = pa.array(bills.bill_ids, pa.string())
        is_current, is_previous = (
            pc.starts_with(all_ids, f"{number}-").to_numpy(zero_copy_only=False) for number in (congress, congress - 1)
        )
        self.history_indices = np.flatnonzero((is_current | is_previous & has_previous) & (bills.introduced_days > 0))
        """Each bill's index in `history.bills`."""
        self.bill_ids = [bills.bill_ids[index] for index in self.history_indices.tolist()]
        self.titles = [bills.titles[index] for index in self.history_indices.tolist()]
        self.is_current, self.sponsors, self.introduced_days = (
            array[self.history_indices] for array in (is_current, bills.sponsors, bills.introduced_days)
        )
        if status and status.bill_id not in self.bill_ids:  # introduced on the snapshot's day, or on an unknown one
            self.bill_ids.append(status.bill_id)
            self.titles.append(status.official_title)
            self.is_current, self.sponsors = np.append(self.is_current, True), np.append(self.sponsors, -1)
            self.introduced_days = np.append(self.introduced_days, (status.introduced_on or status.as_of).toordinal())
        self.bill_types = np.array([bill_id.split("-")[1] for bill_id in self.bill_ids], str)
        self.is_senate = np.char.startswith(self.bill_types, "S")
        self.title_vectors = space.compute_specific_vectors(self.titles)
        self.title_columns = self.title_vectors.T.tocsr()


class CongressDataset(CongressBills):
    """`CongressBills` with dated states. Days are ordinals, and `targets` are the indices of the bills to predict.

    Actions are read only for the targets, their sponsors' bills and bills with similar titles. One dataset serves
    every day up to the snapshot's, so a feature must compare each milestone's day with its own.
    """

    def __init__(self, snapshot: Snapshot, bills: CongressBills, status: BillStatus | None = None) -> None:
        """Shares the arrays of `bills`. The target is the bill of `status`, or with None every bill of the Congress."""
        vars(self).update(vars(bills))
        self.targets = np.array([self.bill_ids.index(status.bill_id)]) if status else np.flatnonzero(self.is_current)
        self.cosines = compute_cosines(self.title_vectors[self.targets], self.title_columns)
        """(target_count, bill_count)."""
        is_related = np.isin(self.sponsors, self.sponsors[self.targets])
        is_related[self.cosines.indices] = True
        events = self._load_events(snapshot, np.flatnonzero(is_related))
        if status:
            events[int(self.targets[0])] = add_markups(status.events, status.actions, status.introduced_on)
        self._index_events(events)

    def get_states(self, bills: np.ndarray, days: np.ndarray) -> dict[str, np.ndarray]:
        """By field of `BillState`, the state of each of `bills` before the corresponding one of `days`."""
        rows = np.searchsorted(self._state_keys, bills.astype(np.int64) << 20 | days) - 1
        rows[self.state_bills[rows] != bills] = 0
        return dict(zip(BillState._fields, self.states[rows].T, strict=True))

    def needs_president(self, bill: int) -> bool:
        bill_type = self.bill_types[bill]
        return bill_type in ("HR", "S") or (bill_type.endswith("JRES") and not amends_constitution(self.titles[bill]))

    def _load_events(self, snapshot: Snapshot, bills: Iterable[int]) -> dict[int, list[Event]]:
        indices = {self.bill_ids[bill]: int(bill) for bill in bills}
        table = progression.query_actions(snapshot, list(indices))
        columns = (column.to_numpy().tolist() for column in table.columns)  # several times faster than `to_pylist`
        events = {}
        for bill_id, rows in groupby(zip(*columns, strict=True), key=lambda row: row[0]):
            actions, bill = [row[1:] for row in rows], indices[bill_id]
            introduced_on = date.fromordinal(self.introduced_days[bill])
            events[bill] = add_markups(parse_actions(bill_id, actions), actions, introduced_on)
        return events

    def _index_events(self, events_by_bill: Mapping[int, Sequence[Event]]) -> None:
        self.committees = np.full(len(self.bill_ids), "", object)
        self.referred_days = np.full(len(self.bill_ids), NEVER)
        state_bills, states = [-1], [BillState()]  # row 0 is the state before any event
        for bill, events in sorted(events_by_bill.items()):
            bill_states = list_states(self.bill_ids[bill], events, self.needs_president(bill))
            state_bills += [bill] * len(bill_states)
            states += bill_states
            if committee := find_first_committee(self.bill_ids[bill], events):
                self.committees[bill], self.referred_days[bill] = committee[0], committee[2].toordinal()
        self.state_bills, self.states = np.array(state_bills), np.array(states, float)
        self.state_days = self.states[:, 0].astype(int)
        self._state_keys = self.state_bills << 20 | self.state_days
        self.passed_days, self.cleared_days = self._find_first_days("has_passed"), self._find_first_days("has_cleared")
        self.approved_days = np.minimum(self._find_first_days("is_approved"), self.passed_days)
        """The day on which a committee approved the bill, or its chamber passed it without that."""

    def _find_first_days(self, field: str) -> np.ndarray:
        days, is_set = np.full(len(self.bill_ids), NEVER), self.states[:, BillState._fields.index(field)] > 0
        np.minimum.at(days, self.state_bills[is_set], self.state_days[is_set])
        return days
