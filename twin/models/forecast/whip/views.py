"""Member embeddings from cosponsorship and from statements, as of the start of a month."""

from collections.abc import Mapping
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from twin.models.datasets.member_similarity import DIMENSION_COUNT, embed_members
from twin.models.datasets.members import EPOCH_ORDINAL
from twin.models.datasets.votes import VoteHistory

_SIGNATURE_HALF_LIFE_DAYS, _STATEMENT_HALF_LIFE_DAYS = 500, 300
_ACTIVE_DAYS = 800


class MemberView:
    """Members' `vectors`, (member_count, dimension), compared after centering within each of `sides`."""

    def __init__(self, vectors: np.ndarray, sides: np.ndarray) -> None:
        # Double precision, so that the zero columns of future members do not affect rounding.
        vectors = vectors.astype(float)
        norms = np.linalg.norm(vectors, axis=1)
        self.crossing_scores = np.full(len(sides), np.nan)
        """The position on the axis from the own side's mean (0) to the other side's (1); NaN with no data."""
        self._is_active, self._directions = norms > 0, np.empty((0, 0))
        active = np.flatnonzero(self._is_active)
        if len(set(sides[active])) < 2 or len(active) < 6:
            return
        directions, active_sides = vectors[active] / norms[active, None], sides[active]
        directions = directions[:, directions.any(axis=0)]
        means = np.stack([directions[active_sides == side].mean(axis=0) for side in (0, 1)])
        directions -= means[active_sides]
        axis = means[1] - means[0]
        self.crossing_scores[active] = directions @ axis / max(axis @ axis, 1e-9) * (1 - 2 * active_sides)
        self._directions = directions

    @cached_property
    def embeddings(self) -> np.ndarray:
        """(member_count, DIMENSION_COUNT): unit vectors, or zeros for a member with no data."""
        if not len(self._directions):
            return np.zeros((len(self._is_active), DIMENSION_COUNT))
        # Shrinking the long vectors keeps members with little data from setting the axes.
        directions = self._directions / np.sqrt(np.linalg.norm(self._directions, axis=1, keepdims=True) + 1e-9)
        embeddings = embed_members(directions @ directions.T, self._is_active)
        return embeddings / (np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-9)


class MonthlyViews:
    def __init__(self, history: VoteHistory, monthly_sums: Mapping[str, np.ndarray]) -> None:
        self._history = history
        self._monthly_sums = {
            member: (rows["month"].astype("M8[D]").astype(int) + EPOCH_ORDINAL, rows["sum"].astype("f4"))
            for member, rows in monthly_sums.items()
            if len(rows)
        }
        self._get_month_views = lru_cache(4)(self._compute_views)

    def get_views(self, day: date) -> tuple[MemberView, MemberView, np.ndarray]:
        """The cosponsorship view, the statement view, and the decayed signature counts by (signer, sponsor)."""
        return self._get_month_views(day.replace(day=1))

    def _compute_views(self, day: date) -> tuple[MemberView, MemberView, np.ndarray]:
        history, bills, today = self._history, self._history.bills, day.toordinal()
        member_count, sides = len(history.bioguides), history.get_affiliations(day)[0]
        recent = bills.select_signatures(today - _ACTIVE_DAYS, today)
        sponsors = bills.sponsors[recent.bill]
        weights = np.exp2((recent.day - today) / _SIGNATURE_HALF_LIFE_DAYS) * (sponsors >= 0)
        signature_weights = np.bincount(
            recent.member * member_count + sponsors.clip(min=0), weights, member_count * member_count
        )
        signature_weights = signature_weights.reshape(member_count, member_count).astype(np.float32)

        dimension = next((sums.shape[1] for _, sums in self._monthly_sums.values()), 1)
        statement_vectors = np.zeros((member_count, dimension), np.float32)
        for member, (months, sums) in self._monthly_sums.items():
            end = np.searchsorted(months, today)
            if end and member in history.member_index and months[end - 1] >= today - _ACTIVE_DAYS:
                decay = np.exp2((months[:end] - today) / _STATEMENT_HALF_LIFE_DAYS).astype(np.float32)
                statement_vectors[history.member_index[member]] = decay @ sums[:end]
        symmetric_weights = np.sqrt(signature_weights + signature_weights.T)
        return (
            MemberView(symmetric_weights, sides),
            MemberView(statement_vectors, sides),
            signature_weights,
        )
