"""The member index of all models: each member's term, side and state on any day before a snapshot's."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

EPOCH_ORDINAL = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class SeatAttributes:
    """Attributes of each member's latest started term. `side` is -1 or 1 for the two largest parties, else 0."""

    side: np.ndarray
    is_senate: np.ndarray
    state: np.ndarray
    is_sitting: np.ndarray
    tenure_years: np.ndarray


class MemberIndex:
    """Indexes members in the order of `bioguides`. Days are ordinals.

    `terms` must be sorted by `starts_on`. `voters` adds members who may have no term; `get_term_rows` and
    `get_seats` are undefined for those.
    """

    def __init__(self, terms: pa.Table, voters: Collection[str] = ()) -> None:
        self.terms = terms
        self.bioguides: list[str] = sorted({*terms["bioguide"].to_pylist(), *voters})
        self.term_members = self.get_indices(terms["bioguide"])
        self.start_days = convert_to_ordinals(terms["starts_on"])
        self._end_days = convert_to_ordinals(terms["ends_on"])
        self._is_senate = pc.equal(terms["chamber"], "senate").to_numpy()
        self._state_names, self._states = np.unique(terms["state"].to_numpy(), return_inverse=True)

        parties = terms["side"].to_pylist()
        largest = sorted(party for party, _ in Counter(parties).most_common(2))
        self.side_names = largest if len(largest) == 2 else ["Democrat", "Republican"]
        self.term_sides = np.array([self.get_side(party) for party in parties], np.int8)
        signs = dict(zip(largest, (-1, 1), strict=False))
        self._side_signs = np.array([signs.get(party, 0) for party in parties], np.int8)

        members, first_rows = np.unique(self.term_members, return_index=True)
        self._first_term_rows = np.full(len(self.bioguides), -1)
        self._first_term_rows[members] = first_rows

    def get_indices(self, bioguides: pa.ChunkedArray) -> np.ndarray:
        """The index of each of `bioguides`, or -1 for an unknown member."""
        return find_indices(bioguides, self.bioguides)

    def get_side(self, party: str | None) -> int:
        """The index into `side_names` of a party's name or initial. Any third party is side 0."""
        return int((party or "?")[0] == self.side_names[1][0])

    def get_affiliations(self, day: int, default_sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each member's side (0 or 1) and state code; `default_sides` and "" for one with no started term."""
        rows = self.get_term_rows(day)
        members = np.flatnonzero(rows >= 0)
        members = members[self.start_days[rows[members]] <= day]
        sides, states = default_sides.copy(), np.full(len(self.bioguides), "", "U2")
        sides[members] = self.term_sides[rows[members]]
        states[members] = self._state_names.astype("U2")[self._states[rows[members]]]
        return sides, states

    def get_term_rows(self, day: int) -> np.ndarray:
        """Each member's latest row of `terms` that started by `day`, or their first row if none had."""
        rows, started_rows = self._first_term_rows.copy(), np.flatnonzero(self.start_days <= day)
        rows[self.term_members[started_rows]] = started_rows
        return rows

    def get_seats(self, days: np.ndarray | int, members: np.ndarray | None = None) -> SeatAttributes:
        """`days` and `members` are broadcast together. `members` defaults to all members."""
        members = np.arange(len(self.bioguides)) if members is None else members
        unique_days, day_indices = np.unique(days, return_inverse=True)
        rows = np.stack([self.get_term_rows(day) for day in unique_days])[day_indices, members]
        # A term includes its last day only while no later term is on file.
        end_days = self._end_days[rows] + (days > self.start_days.max(initial=0))
        return SeatAttributes(
            self._side_signs[rows],
            self._is_senate[rows],
            self._states[rows],
            (self.start_days[rows] <= days) & (days < end_days),
            (days - self.start_days[self._first_term_rows[members]]) / 365.25,
        )


def find_indices(values: pa.ChunkedArray, keys: list[str]) -> np.ndarray:
    """The index in `keys` of each of `values`, or -1."""
    return pc.index_in(values, pa.array(keys, pa.string())).fill_null(-1).to_numpy()


def convert_to_ordinals(days: pa.ChunkedArray, default: int = 0) -> np.ndarray:
    """Dates as `date.toordinal` values, with `default` for null."""
    return days.cast(pa.int32()).fill_null(default - EPOCH_ORDINAL).to_numpy() + EPOCH_ORDINAL
