"""The seated members' votes in a chamber's latest roll calls. All motions of one day share them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from twin.models.datasets.votes import Seats, VoteHistory

_MAX_ROLLCALL_COUNT, _HALF_LIFE_DAYS = 1400, 400


@dataclass(frozen=True)
class ChamberRecord:
    """From the roll calls before `day`. With `is_excluded`, for an ablation, every member's votes count as 0."""

    history: VoteHistory
    chamber: str
    day: date
    seats: Seats
    is_excluded: bool

    @cached_property
    def rows(self) -> np.ndarray:
        """The chamber's latest roll calls."""
        is_senate = self.history.is_senate[: self.history.count_rows_before(self.day)]
        return np.flatnonzero(is_senate == (self.chamber == "senate"))[-_MAX_ROLLCALL_COUNT:]

    @cached_property
    def recency_weights(self) -> np.ndarray:
        return self.history.compute_decay(self.rows, self.day, _HALF_LIFE_DAYS)

    @cached_property
    def residuals(self) -> np.ndarray:
        """(len(rows), seat_count), as is `variances`."""
        return self._select_submatrix(self.history.residuals)

    @cached_property
    def variances(self) -> np.ndarray:
        return self._select_submatrix(self.history.variances)

    @cached_property
    def vectors(self) -> np.ndarray:
        """(len(rows), seat_count). The dot product of two columns is the members' shrunk correlation."""
        weighted = self.residuals * np.sqrt(self.recency_weights)[:, None]
        return weighted / np.sqrt(np.square(weighted).sum(axis=0) + 1)

    @cached_property
    def crossing_rates(self) -> np.ndarray:
        """The share of party-line votes in which each member joined the other side, or NaN."""
        shares = self.history.yea_shares[self.rows]
        party_vote_weights = self.recency_weights * ((shares[:, 0] > 0.5) != (shares[:, 1] > 0.5))
        votes = self._select_submatrix(self.history.votes)
        party_lines = np.where(shares > 0.5, 1, -1).astype(np.int8)[:, self.seats.sides]
        total_weights = party_vote_weights @ (votes != 0)
        return np.where(
            total_weights > 1, party_vote_weights @ (votes == -party_lines) / total_weights.clip(min=1), np.nan
        )

    def _select_submatrix(self, matrix: np.ndarray) -> np.ndarray:
        submatrix = matrix.take(self.rows, axis=0).take(self.seats.members, axis=1)
        return submatrix * 0 if self.is_excluded else submatrix
