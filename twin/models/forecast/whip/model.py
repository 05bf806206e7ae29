"""The default vote model: party shares, then members within parties, then conditioning on known positions."""

import numpy as np
from scipy.special import expit, logit, softmax

from twin.models.datasets.party_line import predict_party_lines
from twin.models.forecast.interface import Forecaster, VoteDistribution
from twin.models.forecast.swings import compute_log_likelihood
from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.member_features import MemberFeatures
from twin.models.forecast.whip.member_kernel import MemberKernel
from twin.models.forecast.whip.parties import SHARE_GRID, PartyShareModel, build_default_prior, match_means
from twin.models.forecast.whip.party_features import build_party_features
from twin.models.forecast.whip.training import WhipTrainer

_MAX_SCENARIO_COUNT, _PROBABILITY_COVERAGE = 36, 0.99
_MIN_PROBABILITY = 0.0005
_MIN_CALIBRATED_ROLLCALLS = 300
# Known positions are neither a random sample nor independent, so their log-likelihood is tempered.
_SCREENING_WEIGHT, _EVIDENCE_WEIGHT = 0.2, 0.7


class WhipModel:
    def __init__(self, trainer: WhipTrainer) -> None:
        self._trainer = trainer

    def build_forecaster(self, context: MotionContext) -> Forecaster:
        return _WhipForecaster(self._trainer, context)

    def list_caveats(self, context: MotionContext) -> list[str]:
        if (rollcall_count := len(context.earlier_rows)) >= _MIN_CALIBRATED_ROLLCALLS:
            return []
        basis = "little" if self._trainer.load_party_model(context) else "rules of thumb"
        return [
            f"Only {rollcall_count} earlier vote(s) on bills are on file, so this rests on {basis} and is"
            " not calibrated. Load the Congress before this one with `twin update --congress N`."
        ]


class _WhipForecaster:
    def __init__(self, trainer: WhipTrainer, context: MotionContext) -> None:
        self._sides, self._kernel = context.seats.sides, MemberKernel(context)
        self._features, self._member_model = MemberFeatures(context), trainer.load_member_model(context)
        self._log_odds: dict[int, np.ndarray] = {}
        party_model = trainer.load_party_model(context)
        self._prior = (
            _predict_shares(party_model, context) if party_model else build_default_prior(predict_party_lines(context))
        )

    def __call__(self, known_positions: np.ndarray) -> VoteDistribution:
        is_known = ~np.isnan(known_positions)
        screening = compute_log_likelihood(
            SHARE_GRID.clip(0.01, 0.99)[:, self._sides[is_known]], known_positions[is_known]
        )
        cells = _select_top_cells(softmax(np.log(self._prior) + _SCREENING_WEIGHT * screening))
        log_odds = self._compute_log_odds(cells)
        evidence = _EVIDENCE_WEIGHT * compute_log_likelihood(expit(log_odds[:, is_known]), known_positions[is_known])
        weights = softmax(np.log(self._prior[cells]) + evidence)
        if is_known.any():
            mean_log_odds = logit((weights @ expit(log_odds)).clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
            log_odds = log_odds + self._kernel.compute_shift(mean_log_odds, known_positions)
        return VoteDistribution(weights, np.where(is_known, known_positions, expit(log_odds)))

    def _compute_log_odds(self, cells: np.ndarray) -> np.ndarray:
        """(len(cells), seat_count): members' log-odds given each cell of `SHARE_GRID`, cached per cell."""
        if new_cells := [cell for cell in cells.tolist() if cell not in self._log_odds]:
            shares = SHARE_GRID[new_cells]
            if self._member_model:
                features = self._features.build_matrix(shares)
                raw_log_odds = self._member_model.compute_logits(features.reshape(-1, features.shape[2]))
            else:
                raw_log_odds = logit(shares.clip(0.002, 0.998))[:, self._sides] + self._features.compute_prior_logits()
            self._log_odds |= zip(
                new_cells, self._match_shares(raw_log_odds.reshape(len(new_cells), -1), shares), strict=True
            )
        return np.stack([self._log_odds[cell] for cell in cells.tolist()])

    def _match_shares(self, log_odds: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Shift each side's `log_odds` in place until its expected share of yeas matches `shares`."""
        for side in np.unique(self._sides):
            is_side, target = self._sides == side, logit(shares[:, side].clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
            for _ in range(6):
                log_odds[:, is_side] += (target - logit(expit(log_odds[:, is_side]).mean(axis=1)))[:, None]
        return log_odds


def _predict_shares(party_model: PartyShareModel, context: MotionContext) -> np.ndarray:
    """The probability of each cell of `SHARE_GRID`."""
    distribution = party_model.predict_distribution([build_party_features(context, side) for side in (0, 1)])
    shares = distribution @ SHARE_GRID
    adjusted = context.sources.subjects.adjust_shares(shares, context.motion, context.bill, context.seats.majority_side)
    return distribution if np.allclose(adjusted, shares, atol=0.01) else match_means(distribution, adjusted)


def _select_top_cells(probabilities: np.ndarray) -> np.ndarray:
    order = np.argsort(-probabilities, kind="stable")
    return order[
        : min(np.searchsorted(np.cumsum(probabilities[order]), _PROBABILITY_COVERAGE) + 1, _MAX_SCENARIO_COUNT)
    ]
