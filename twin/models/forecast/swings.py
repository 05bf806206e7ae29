"""Scenarios for a model that outputs only marginal probabilities: each party's log-odds shift together."""

import numpy as np
from scipy.special import expit, logit, softmax

from twin.models.forecast.interface import VoteDistribution

_STEPS = np.linspace(-2.4, 2.4, 7)
_SHIFTS = np.stack(np.meshgrid(_STEPS, _STEPS), axis=2).reshape(-1, 2)
_WEIGHTS = softmax(-np.square(_SHIFTS).sum(axis=1) / 2)
SWING_SCALE = 2.5
"""Standard deviation of a party's shift in log-odds, with no vote known."""
_MIN_PROBABILITY = 1e-4


def build_swing_scenarios(p_yea: np.ndarray, sides: np.ndarray, swing_scale: float = SWING_SCALE) -> VoteDistribution:
    """Return a grid of party shifts whose marginals equal `p_yea`. `p_yea` and `sides` are (seat_count,)."""
    target_log_odds = logit(p_yea.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
    shifts = swing_scale * _SHIFTS[:, sides]
    center = target_log_odds * np.sqrt(1 + np.pi * swing_scale**2 / 8)
    for _ in range(4):
        center += target_log_odds - logit(_WEIGHTS @ expit(center + shifts))
    return VoteDistribution(_WEIGHTS, expit(center + shifts))


def condition_on_votes(
    distribution: VoteDistribution, known_votes: np.ndarray, evidence_weight: float
) -> VoteDistribution:
    """Substitute the non-NaN `known_votes`, and reweight the scenarios by likelihood ** `evidence_weight`."""
    is_known = ~np.isnan(known_votes)
    log_likelihood = compute_log_likelihood(distribution.probabilities[:, is_known], known_votes[is_known])
    weights = softmax(np.log(distribution.weights) + evidence_weight * log_likelihood)
    return VoteDistribution(weights, np.where(is_known, known_votes, distribution.probabilities))


def compute_log_likelihood(probabilities: np.ndarray, known_votes: np.ndarray) -> np.ndarray:
    """Return the (scenario_count,) log-likelihood of `known_votes`, which may be fractional."""
    return np.log(probabilities * known_votes + (1 - probabilities) * (1 - known_votes) + 1e-4).sum(axis=1)
