"""Fit the party model and the member model on earlier roll calls, and cache them."""

import zlib
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import Any

import numpy as np

from twin.models.estimators import BoostedTrees, build_model_codec
from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.member_features import MemberFeatures
from twin.models.forecast.whip.parties import PartyFeatures, PartyShareModel
from twin.models.forecast.whip.party_features import build_party_features
from twin.models.forecast.whip.sources import FeatureSources
from twin.progress import ProgressCallback
from twin.store.cache.entries import Cache
from twin.store.queries import legislation

MIN_ROLLCALLS, _MAX_ROLLCALLS = 40, 2600
# The party model and the member model are refitted when the history has grown by these factors.
_PARTIES_GROWTH, _MEMBERS_GROWTH = 1.04, 1.2
_HALF_LIFE_DAYS = 1000
_SENATE_WEIGHT = 3


class WhipTrainer:
    """The training set for a day depends only on the roll calls before that day."""

    def __init__(
        self, sources: FeatureSources, model_cache: Cache, index_name: str, progress: ProgressCallback
    ) -> None:
        self._sources, self._history, self._cache = sources, sources.history, model_cache
        self._index_name, self._progress = index_name, progress
        self._party_examples: dict[int, list[PartyFeatures]] = {}
        self._member_examples: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        self._get_model = cache(self._load_model)

    def load_party_model(self, context: MotionContext) -> PartyShareModel | None:
        return self._select_model(context, _PARTIES_GROWTH, self._fit_party_model)

    def load_member_model(self, context: MotionContext) -> BoostedTrees | None:
        return self._select_model(context, _MEMBERS_GROWTH, self._fit_member_model)

    def _select_model(self, context: MotionContext, growth: float, fit: Callable[[np.ndarray], Any]) -> Any:
        if len(context.earlier_rows) < MIN_ROLLCALLS:
            return None
        step_count = int(np.log(len(context.earlier_rows) / MIN_ROLLCALLS) / np.log(growth))
        last_row = context.earlier_rows[int(MIN_ROLLCALLS * growth**step_count) - 1]
        return self._get_model(fit, date.fromordinal(self._history.days[last_row] + 1))

    def _load_model(self, fit: Callable[[np.ndarray], Any], as_of: date) -> Any:
        checksum = legislation.compute_checksum(self._sources.snapshot.rewind_to(as_of), voted_bills_only=True)
        excluded_views = sorted(self._sources.excluded_views - {"twins"})
        inputs = [fit.__name__, self._index_name, excluded_views, checksum]
        rows = self._history.whole_bill_rows
        rows = rows[rows < self._history.count_rows_before(as_of)]
        namespace = self._cache.open_namespace(__name__, build_model_codec(PartyShareModel))
        return namespace.get_or_compute(inputs, lambda: fit(rows[-_MAX_ROLLCALLS:]))

    def _cache_examples(self, rows: np.ndarray, include_members: bool) -> None:
        """Party features are always built, as they cost little beside the member features of the same context."""
        history, examples = self._history, self._member_examples if include_members else self._party_examples
        new_rows = [row for row in rows.tolist() if row not in examples]
        for done_count, row in enumerate(new_rows, start=1):
            context = MotionContext(self._sources, history.build_motion(row), history.get_seats(row))
            if include_members:
                self._member_examples[row] = self._build_member_example(row, context)
            if row not in self._party_examples:
                self._party_examples[row] = [build_party_features(context, side) for side in (0, 1)]
            self._progress("Studying earlier votes", done_count, len(new_rows))

    def _build_member_example(self, row: int, context: MotionContext) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Features, labels and weights. Near-unanimous sides are subsampled."""
        history = self._history
        votes, shares = history.get_stances(row)[context.seats.members], history.yea_shares[row]
        weight = _SENATE_WEIGHT if history.is_senate[row] else 1
        dissent = np.minimum(shares, 1 - shares)[context.seats.sides]
        sample_rates = (dissent * 15).clip(0.02 * weight, 1)
        rng = np.random.default_rng(zlib.crc32(history.rollcalls[row]["rollcall_id"].encode()))
        is_sampled = (votes != 0) & (rng.random(len(votes)) < sample_rates)
        features = MemberFeatures(context).build_matrix(shares[None])[0, is_sampled]
        return features, votes[is_sampled] > 0, weight / sample_rates[is_sampled]

    def _fit_party_model(self, rows: np.ndarray) -> PartyShareModel:
        self._cache_examples(rows, include_members=False)
        shares = self._history.yea_shares[rows].astype(float)
        return PartyShareModel.fit(
            [side for row in rows for side in self._party_examples[row]],
            np.stack([shares, shares[:, ::-1]], axis=1).reshape(-1, 2),
            np.repeat(self._compute_decay(rows) * np.where(self._history.is_senate[rows], _SENATE_WEIGHT, 1), 2),
        )

    def _fit_member_model(self, rows: np.ndarray) -> BoostedTrees | None:
        from twin.models.boosting import fit_trees

        self._cache_examples(rows, include_members=True)
        matrices, yeas, weights = zip(*(self._member_examples[row] for row in rows), strict=True)
        features, is_yea = np.concatenate(matrices), np.concatenate(yeas)
        if is_yea.all() or not is_yea.any():
            return None
        features[:, np.isnan(features).all(axis=0)] = 0
        weight = np.concatenate(weights) * np.repeat(self._compute_decay(rows), list(map(len, yeas)))
        return fit_trees(
            features,
            is_yea,
            weight,
            learning_rate=0.1,
            max_iter=140,
            max_leaf_nodes=16,
            min_samples_leaf=60,
            l2_regularization=10,
            max_features=0.35,
            random_state=0,
        )

    def _compute_decay(self, rows: np.ndarray) -> np.ndarray:
        days = self._history.days[rows]
        return np.exp2((days - days[-1]) / _HALF_LIFE_DAYS)
