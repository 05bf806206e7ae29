"""The support model: the position model's scenarios, weighted by a reading of the text and by the measure's record."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from scipy.special import softmax

from agents.operative_text import extract_operative_text
from twin.models.datasets.votes import VoteHistory
from twin.models.forecast.interface import Forecaster, VoteDistribution
from twin.models.forecast.support.members import compute_probabilities
from twin.models.forecast.support.record import MeasureRecord
from twin.models.forecast.support.scenarios import compute_record_logits
from twin.models.forecast.support.titles import TitleSpace
from twin.models.forecast.swings import compute_log_likelihood
from twin.models.forecast.whip.context import MotionContext
from twin.models.positions.model import TextAnalysis
from twin.models.procedure.amendments import AMENDMENT

_KNOWN_VOTE_WEIGHT = 0.7


class SupportModel:
    """`analyze_text` returns None if there is no reader, or if the text is no policy. It is not called for a bill."""

    def __init__(self, history: VoteHistory, analyze_text: Callable[[str], TextAnalysis | None]) -> None:
        self._analyze_text, self._get_titles = cache(analyze_text), lru_cache(1)(partial(TitleSpace, history))

    def build_forecaster(self, context: MotionContext) -> Forecaster:
        motion, record = context.motion, MeasureRecord(context)
        logits = compute_record_logits(record, None if motion.user_text else self._get_titles(motion.day))
        if analysis := self._analyze_motion(context):
            logits = _combine_logits(analysis.scenario_logits, logits - logits.max(), record)
        probabilities = compute_probabilities(record, analysis)

        def forecast_votes(known_positions: np.ndarray) -> VoteDistribution:
            is_known = ~np.isnan(known_positions)
            evidence = compute_log_likelihood(probabilities[:, is_known], known_positions[is_known])
            weights = softmax(logits + _KNOWN_VOTE_WEIGHT * evidence)
            return VoteDistribution(weights, np.where(is_known, known_positions, probabilities))

        return forecast_votes

    def list_caveats(self, context: MotionContext) -> list[str]:
        if not (text := context.motion.user_text):
            return []
        proposal = extract_operative_text(text)
        if not (analysis := self._analyze_motion(context)):
            return [
                f"This count rests on the sponsors alone: no reader is set, or “{proposal}” does not read as a policy."
            ]
        precedents = "".join(
            f" {'It agrees with' if direction > 0 else 'It goes against'} {description}."
            for description, direction in analysis.precedents
        )
        return [
            f"The text was read as “{proposal}”.{precedents} If that is wrong, state its main effect in a sentence."
        ]

    def _analyze_motion(self, context: MotionContext) -> TextAnalysis | None:
        text = context.motion.user_text
        return self._analyze_text(extract_operative_text(text)) if text else None


def _combine_logits(text_logits: np.ndarray, record_logits: np.ndarray, record: MeasureRecord) -> np.ndarray:
    """The evidence of `record_logits`, whose maximum is 0, is bounded so that a clear reading prevails.

    Most amendments mean little without their bill, so their sponsors count for more.
    """
    if record.context.motion.vote_type == AMENDMENT:
        return 0.75 * text_logits + record_logits.clip(min=-6)
    return text_logits + (0.5 * record_logits).clip(min=-np.interp(record.has_signed.sum(), (1, 10), (1, 2)))
