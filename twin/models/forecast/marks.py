"""Update one side's probabilities from a user's marks, monotonically in every mark.

The side's share of yeas is discretized into levels, and every member's probability rises with the
level. A mark reweights the levels by Bayes' rule, whose likelihood ratio is then monotone, and
shifts the most similar members by a nonnegative weight. It never affects the other side.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, softmax

from twin.models.forecast.interface import VoteDistribution

# Marked members are not a random sample, so each counts as this fraction of an observation.
_EVIDENCE_WEIGHT = 0.35
# The weight and the cap are tuned on the Brier score of unmarked members in 134 roll calls of 2018 to 2020.
_NEIGHBOR_COUNT, _NEIGHBOR_WEIGHT = 3, 3.0
_MAX_SHIFT = 1.5  # in log-odds; the marks of similar members are partly redundant
# Levels beyond the model's own, which only many unexpected marks make probable.
_TAIL_FACTORS, _TAIL_WEIGHT = np.array([0.02, 0.3, 0.7])[:, None], 1e-5
_EPSILON = 1e-9


@dataclass(frozen=True)
class Posterior:
    """`weights` is (level_count,). `log_odds` is (level_count, member_count)."""

    weights: np.ndarray
    log_odds: np.ndarray


class SideModel:
    """A mark is a probability of a yea, or NaN for an unmarked member."""

    def __init__(
        self, distribution: VoteDistribution, seats: np.ndarray, get_similarity: Callable[[], np.ndarray]
    ) -> None:
        """`seats` are the side's indices in `distribution` and in the (seat, seat) similarity matrix."""
        from scipy.optimize import isotonic_regression  # slow to import, and a cached forecast does not need it

        self.seats, self._get_similarity = seats, get_similarity
        probabilities = distribution.probabilities[:, seats]
        levels = np.unique(probabilities.mean(axis=1).round(2), return_inverse=True)[1]
        membership = (np.arange(levels.max() + 1)[:, None] == levels) * (distribution.weights + _EPSILON)
        weights = membership.sum(axis=1)
        probabilities = membership @ probabilities / weights[:, None]
        for member in np.flatnonzero((np.diff(probabilities, axis=0) < 0).any(axis=0)):
            probabilities[:, member] = isotonic_regression(probabilities[:, member], weights=weights).x
        low, high = probabilities[0] * _TAIL_FACTORS, 1 - (1 - probabilities[-1]) * _TAIL_FACTORS[::-1]
        self._probabilities = np.vstack([low, probabilities, high]).clip(_EPSILON, 1 - _EPSILON)
        weights = np.pad(weights, len(low), constant_values=_TAIL_WEIGHT)
        self.prior = Posterior(weights / weights.sum(), logit(self._probabilities))
        self._p_yea = self.prior.weights @ self._probabilities
        self.scenario_levels = levels + len(low)
        """The level of each scenario of `distribution`."""

    def compute_posterior(self, marks: np.ndarray) -> Posterior:
        """The posterior before `apply_marks` replaces the marked members' own log-odds."""
        log_likelihoods, residuals = self._evaluate_marks(marks)
        shifts = residuals @ self.influence if residuals.any() else residuals
        weights = softmax(np.log(self.prior.weights) + log_likelihoods.sum(axis=0))
        return Posterior(weights, self.prior.log_odds + _clip_shifts(shifts))

    def replace_each_mark(self, marks: np.ndarray, mark: float) -> tuple[np.ndarray, np.ndarray]:
        """Row i is the effect of setting `marks[i]` to `mark`.

        Returns the new weights, (member_count, level_count), and the change in each member's
        log-odds, (member_count, member_count).
        """
        log_likelihoods, residuals = self._evaluate_marks(marks)
        new_log_likelihoods, new_residuals = self._evaluate_marks(np.full(len(marks), mark))
        log_weights = np.log(self.prior.weights) + log_likelihoods.sum(axis=0) + new_log_likelihoods - log_likelihoods
        shifts = residuals @ self.influence
        new_shifts = shifts + (new_residuals - residuals)[:, None] * self.influence
        return softmax(log_weights, axis=1), _clip_shifts(new_shifts) - _clip_shifts(shifts)

    @cached_property
    def influence(self) -> np.ndarray:
        """(marked member, other member): the shift in log-odds per unit of the mark's residual."""
        similarity = self._get_similarity()[np.ix_(self.seats, self.seats)].clip(min=0)
        np.fill_diagonal(similarity, 0)
        ranks = np.argsort(np.argsort(-similarity, kind="stable"))
        return _NEIGHBOR_WEIGHT * similarity * (ranks < _NEIGHBOR_COUNT)

    def _evaluate_marks(self, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihoods, (member_count, level_count), and cubed residuals from the prior.

        The cube leaves expected marks to the levels, which already account for them.
        A mark on one side of 0.5 is never evidence for the opposite vote.
        """
        probabilities, values = self._probabilities, np.nan_to_num(marks, nan=0.5)
        log_likelihoods = _EVIDENCE_WEIGHT * np.log(probabilities * values + (1 - probabilities) * (1 - values)).T
        residuals = np.nan_to_num(marks - self._p_yea)
        return log_likelihoods, np.where(residuals * (values - 0.5) < 0, 0, residuals**3)


def _clip_shifts(shifts: np.ndarray) -> np.ndarray:
    return shifts.clip(-_MAX_SHIFT, _MAX_SHIFT)


def is_firm(marks: np.ndarray) -> np.ndarray:
    """True for a yes or a no, and False for a lean, an undecided or NaN."""
    return np.abs(marks - 0.5) > 0.4


def apply_marks(log_odds: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Replace the marked members' `log_odds`. A yes cannot lower them, nor a no raise them."""
    mark_log_odds = logit(marks)
    is_stronger = is_firm(marks) & ((log_odds - mark_log_odds) * mark_log_odds > 0)
    return np.where(np.isnan(marks) | is_stronger, log_odds, mark_log_odds)


def compute_p_yea(posterior: Posterior, marks: np.ndarray) -> np.ndarray:
    return expit(apply_marks(logit(posterior.weights @ expit(posterior.log_odds)), marks))
