"""Features of the position model.

A scenario is a pair of yes shares, one for each side. Scenario features say how well a scenario fits the reading and
the precedents. Member features say, for each scenario, how a member departs from their side.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product

import numpy as np
from scipy.special import expit, logit

from agents.reading.interface import Reading, Verdict
from twin.models.datasets.votes import VoteHistory
from twin.models.positions.precedents import Precedent

SCENARIO_SHARES = np.array(list(product((0.005, 0.05, 0.2, 0.5, 0.8, 0.95, 0.995), repeat=2)), np.float32)
"""(scenario_count, 2)."""
_SCENARIO_VOTES = 2 * SCENARIO_SHARES - 1
_SHAPE_BANDWIDTH = 0.45
_VOTE_HALF_LIFE_DAYS, _PRECEDENT_HALF_LIFE_DAYS = 730, 1200
_SIMILARITY_SCALE, _TOPIC_SCALE = 3.0, 12.0
_LEAN_WEIGHT = 1.5
_SIDE_SIZE = 270
_MIN_STALLED_DAYS, _MIN_STALLED_SHARE, _SUPPORTERS_PER_SIGNER = 730, 0.3, 1.2
_RELEVANCE_SLOPE, _MEAN_SIMILARITY = 6.0, 0.64


@dataclass(frozen=True)
class PositionFeatures:
    scenario: np.ndarray
    """(scenario_count, scenario_feature_count)."""
    member: np.ndarray
    """(scenario_count, member_count, member_feature_count)."""
    orientations: np.ndarray
    """(scenario_count, precedent_count): from -1, if the precedent goes against the proposal, to 1 if it agrees."""
    relevance: np.ndarray
    """(precedent_count,): the probability that the precedent bears on the proposal."""
    leans: np.ndarray
    """(precedent_count, 2): each side's mean or expected vote on the precedent, from -1 to 1."""
    party_scores: np.ndarray
    """(2,): each side's support for the proposal by the reader's estimate, from -1 to 1."""


class FeatureBuilder:
    """Builds features from the roll calls of `history` before `day`."""

    def __init__(self, history: VoteHistory, day: date) -> None:
        self._history, self._day, self._row_count = history, day, history.count_rows_before(day)
        self._sides = history.get_affiliations(day)[0]
        days = history.days[: self._row_count]
        self._recency = np.exp2((days - days.max(initial=0)) / _VOTE_HALF_LIFE_DAYS).astype(np.float32)
        side_votes = 2 * history.yea_shares[: self._row_count] - 1
        # A roll call fits a scenario either as voted or with yea and nay exchanged.
        self._shape_weights = np.stack([compute_shape_kernel(sign * side_votes) for sign in (1, -1)])

    def build_features(
        self,
        reading: Reading,
        precedents: Sequence[Precedent],
        rollcall_similarities: Mapping[str, float],
        statement_directions: np.ndarray,
    ) -> PositionFeatures:
        """`precedents` parallels `reading.verdicts`. `statement_directions` is (member_count,), from -1 to 1."""
        member_count = len(self._sides)
        similarities = np.array([precedent.similarity for precedent in precedents])
        relevance, p_agrees = _calibrate_verdicts(reading.verdicts, similarities)
        agrees, opposes = relevance * p_agrees, relevance * (1 - p_agrees)
        ages = np.array([(self._day - precedent.measure.last_day).days for precedent in precedents]).clip(min=0)
        weights = np.exp(_SIMILARITY_SCALE * (similarities.clip(max=0.9) - 0.8)) * np.exp2(
            -ages / _PRECEDENT_HALF_LIFE_DAYS
        )
        votes = np.array([precedent.votes for precedent in precedents]).reshape(-1, member_count)
        residuals = np.array([precedent.vote_residuals for precedent in precedents]).reshape(-1, member_count)
        signed = np.zeros(votes.shape)
        for row, precedent in enumerate(precedents):
            signed[row, list(precedent.signatures)] = 1
        counted_leans = list(map(self._count_support, precedents))
        is_counted = np.array([lean is not None for lean in counted_leans], bool)
        leans = np.array(
            [
                self._estimate_lean(p) if lean is None else lean
                for p, lean in zip(precedents, counted_leans, strict=True)
            ]
        ).reshape(-1, 2)
        signer_shares = np.stack([signed[:, self._sides == side].sum(axis=1) / _SIDE_SIZE for side in (0, 1)], axis=1)
        breadths = np.where(is_counted[:, None], leans, np.sqrt(signer_shares))

        # Which parties backed a precedent tells its direction too, once the scenario is given.
        log_odds = logit(p_agrees) + _LEAN_WEIGHT * _SCENARIO_VOTES @ leans.T
        orientations = np.tanh(log_odds / 2)
        signed_weights = orientations * weights * relevance
        rollcalls = self._history.rollcalls[: self._row_count]
        topic_similarities = np.array([rollcall_similarities.get(r["rollcall_id"], 0) for r in rollcalls], np.float32)
        topic_weights = np.exp(_TOPIC_SCALE * (topic_similarities.clip(max=0.7) - 0.6))
        member_features = (
            np.log(SCENARIO_SHARES / (1 - SCENARIO_SHARES))[:, self._sides],
            self._estimate_offsets(self._recency, 1.0),
            self._estimate_offsets(self._recency * topic_weights, 0.3),
            np.tanh(signed_weights @ residuals),
            np.tanh(signed_weights @ votes),
            np.tanh(2 * signed_weights @ signed),
            np.broadcast_to(statement_directions, (len(SCENARIO_SHARES), member_count)),
        )
        party_scores = self._orient_scores(reading.party_scores)
        scenario_features = [
            *_build_prior_features(),
            *_build_fit_features(party_scores),
            *_build_precedent_features(weights * is_counted, agrees, opposes, leans),
            *_build_precedent_features(weights * ~is_counted, agrees, opposes, leans),
            # How the parties divided on the subject's roll calls, whichever way those pointed.
            np.log(0.1 + self._shape_weights.sum(axis=0) @ (self._recency * topic_weights**2)),
            _SCENARIO_VOTES @ (weights * (agrees - opposes) @ breadths) / (weights @ relevance + 0.5),
        ]
        return PositionFeatures(
            np.stack(scenario_features, 1), np.stack(member_features, 2), orientations, relevance, leans, party_scores
        )

    def _orient_scores(self, party_scores: tuple[float, float]) -> np.ndarray:
        """The reader knows only Democrats and Republicans: any other two sides get the mean of their scores."""
        is_known = self._history.side_names == ["Democrat", "Republican"]
        return np.array(party_scores) if is_known else np.full(2, np.mean(party_scores))

    def _count_support(self, precedent: Precedent) -> np.ndarray | None:
        """(2,): each side's mean vote on `precedent`, or None if neither a roll call nor its signatures count it.

        A bill that much of a side has signed, over years and with no vote, has about the support that it shows.
        """
        if precedent.side_votes is not None:
            return precedent.side_votes
        if (self._day - min(precedent.measure.bills.values(), default=self._day)).days < _MIN_STALLED_DAYS:
            return None
        seats = self._history.members.get_seats(self._day.toordinal())
        groups = (2 * seats.is_senate + self._sides)[seats.is_sitting]
        has_signed = np.isin(np.flatnonzero(seats.is_sitting), list(precedent.signatures))
        shares = (
            (np.bincount(groups, has_signed, 4) / np.bincount(groups, minlength=4).clip(min=1)).reshape(2, 2).max(0)
        )
        return 2 * (_SUPPORTERS_PER_SIGNER * shares).clip(max=1) - 1 if shares.max() >= _MIN_STALLED_SHARE else None

    def _estimate_lean(self, precedent: Precedent) -> np.ndarray:
        """(2,): each side's expected vote on a measure without a count, from which sides signed it."""
        counts = np.bincount(self._sides[list(precedent.signatures)], minlength=2)
        total = counts.sum()
        return np.tanh(12 * counts / max(total, 1) - 1.2) * total / (total + 1.5)

    def _estimate_offsets(self, row_weights: np.ndarray, prior_variance: float) -> np.ndarray:
        """(scenario_count, member_count): each member's log-odds offset on the roll calls that fit the scenario."""
        as_voted, reversed_ = self._shape_weights * row_weights
        residuals = (as_voted - reversed_) @ self._history.residuals[: self._row_count]
        variances = (as_voted + reversed_) @ self._history.variances[: self._row_count]
        return np.arcsinh(residuals / (variances + prior_variance))


def _calibrate_verdicts(verdicts: Sequence[Verdict], similarities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability that each precedent is related, given its similarity too, and that it then agrees."""
    agrees, opposes = np.array([(v.p_agrees, v.p_opposes) for v in verdicts]).reshape(-1, 2).T.clip(1e-3, 0.99)
    related_logits = logit((agrees + opposes).clip(max=0.99)) + _RELEVANCE_SLOPE * (similarities - _MEAN_SIMILARITY)
    return expit(related_logits), agrees / (agrees + opposes)


def compute_shape_kernel(side_votes: np.ndarray) -> np.ndarray:
    """(scenario_count, len(side_votes)): from 0 to 1, by distance on the variance-stabilizing arcsine scale."""
    differences = np.arcsin(_SCENARIO_VOTES)[:, None] - np.arcsin(side_votes.clip(-1, 1))
    return np.exp(-np.square(differences / _SHAPE_BANDWIDTH).sum(axis=2) / 2).astype(np.float32)


def _build_prior_features() -> list[np.ndarray]:
    """Features that are equal for a scenario and its opposite, so the prior favors neither yes nor no."""
    unity = np.abs(_SCENARIO_VOTES)
    return [_SCENARIO_VOTES.prod(axis=1), *((unity > level).sum(axis=1) for level in (0.3, 0.75, 0.95))]


def _build_fit_features(lean: np.ndarray) -> list[np.ndarray]:
    """The agreement of each scenario with `lean` in which side is in favor, in overall support, and in polarization."""
    contrast, level = lean[0] - lean[1], lean.sum()
    return [
        contrast * (_SCENARIO_VOTES[:, 0] - _SCENARIO_VOTES[:, 1]) / 4,
        level * _SCENARIO_VOTES.sum(axis=1) / 4,
        (abs(level) - abs(contrast)) * _SCENARIO_VOTES.prod(axis=1) / 2,
    ]


def _build_precedent_features(
    weights: np.ndarray, agrees: np.ndarray, opposes: np.ndarray, leans: np.ndarray
) -> list[np.ndarray]:
    """The log-likelihood of each scenario under a mixture of the precedents, and their mean fit features."""
    agrees, opposes = weights * agrees, weights * opposes
    total = agrees.sum() + opposes.sum() + 0.5
    mixture = compute_shape_kernel(leans) @ agrees + compute_shape_kernel(-leans) @ opposes
    contrast, level, _ = _build_fit_features((agrees - opposes) @ leans / total)
    polarization = (agrees + opposes) @ leans.prod(axis=1) / total * _SCENARIO_VOTES.prod(axis=1)
    return [np.log(0.1 + mixture), contrast, level, polarization]
