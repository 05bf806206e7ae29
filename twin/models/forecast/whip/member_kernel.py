"""Condition all members on the known positions, with a Gaussian process on the log-odds."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from twin.models.forecast.whip.context import MotionContext

_RECORD_WEIGHT = 2.0
_PRECEDENT_WEIGHT = 1.3
_STATE_WEIGHT = 0.5
_COSPONSOR_WEIGHT = 0.5
_STATEMENT_WEIGHT = 0.25
_SIDE_WEIGHT = 0.3
_MAX_PRECEDENT_COUNT = 120


class MemberKernel:
    """The covariance of members' log-odds on one motion: a weighted sum over the views."""

    def __init__(self, context: MotionContext) -> None:
        self._context = context

    def compute_shift(self, log_odds: np.ndarray, known_positions: np.ndarray) -> np.ndarray:
        """(seat_count,): the posterior mode of the offset to `log_odds`, by Newton's method."""
        known_seats = np.flatnonzero(~np.isnan(known_positions))
        cross_covariance = self._base_covariance[:, known_seats] + self._compute_precedent_covariance(
            known_positions, known_seats
        )
        known_covariance = cross_covariance[known_seats]
        prior = log_odds[known_seats]
        target = known_positions[known_seats]
        shift = np.zeros(len(known_seats))
        for _ in range(4):
            p_yea = expit(prior + shift)
            # The floor keeps the step from overshooting on one improbable position.
            curvature = np.maximum(p_yea * (1 - p_yea), np.abs(target - p_yea) / 8) + 1e-4
            factorization = cho_factor(known_covariance + np.diag(1 / curvature), check_finite=False)
            weights = cho_solve(factorization, shift + (target - p_yea) / curvature, check_finite=False)
            shift = known_covariance @ weights
        return cross_covariance @ weights

    @cached_property
    def correlations(self) -> np.ndarray:
        """(seat_count, seat_count), without the constant that members of one side share."""
        sides = self._context.seats.sides
        covariance = self._base_covariance - _SIDE_WEIGHT * (sides[:, None] == sides)
        scale = np.sqrt(covariance.diagonal() + _SIDE_WEIGHT)
        return covariance / np.outer(scale, scale)

    @cached_property
    def _base_covariance(self) -> np.ndarray:
        context = self._context
        members, sides = context.seats.members, context.seats.sides
        states = context.affiliations[1][members]
        cosponsor_embeddings = context.cosponsor_view.embeddings[members]
        statement_embeddings = context.statement_view.embeddings[members]
        return (
            _RECORD_WEIGHT * context.record.vectors.T @ context.record.vectors
            + _STATE_WEIGHT * ((states[:, None] == states) & (states != ""))
            + _COSPONSOR_WEIGHT * cosponsor_embeddings @ cosponsor_embeddings.T
            + _STATEMENT_WEIGHT * statement_embeddings @ statement_embeddings.T
            + _SIDE_WEIGHT * (sides[:, None] == sides)
        )

    def _compute_precedent_covariance(self, known_positions: np.ndarray, known_seats: np.ndarray) -> np.ndarray:
        """(seat_count, len(known_seats)): covariance on the roll calls whose residuals best match the known ones."""
        context, sides = self._context, self._context.seats.sides[known_seats]
        means = np.bincount(sides, known_positions[known_seats], 2) / np.bincount(sides, None, 2).clip(min=1)
        residuals = (known_positions[known_seats] - means[sides]).astype("f4")
        past_residuals = context.record.residuals[:, known_seats]
        agreement = (
            past_residuals
            @ residuals
            / np.sqrt((np.square(past_residuals).sum(axis=1) + 1) * (residuals @ residuals + 1e-6))
        )
        weights = np.sqrt(context.record.recency_weights) * agreement**4
        top_rows = np.argsort(-weights, kind="stable")[:_MAX_PRECEDENT_COUNT]
        vectors = context.record.residuals[top_rows] * np.sqrt(weights[top_rows])[:, None]
        vectors /= np.sqrt(np.square(vectors).sum(axis=0) + 0.001 * weights[top_rows].sum() + 1e-12)
        return _PRECEDENT_WEIGHT * min(len(known_seats) / 100, 1) * vectors.T @ vectors[:, known_seats]
