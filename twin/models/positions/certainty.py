"""Limit how sure a twin may be of the model's probability, and say what a reader of the result should doubt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twin.models.positions.analysis import Analysis
from twin.models.positions.position import Position
from twin.phrases import format_party_adjective

_MIN_DECISIVE_RELEVANCE, _P_DEFECTS_AGAIN = 0.75, 0.61
_P_PLAIN_MEASURE, _MAX_DOUBTFUL_CONFIDENCE = 0.75, 0.85
_MIN_CONFLICT_SHARE = 1 / 3
_MAX_SETTLED_RANGE = 0.6


def follow_defections(p_yes: np.ndarray, analysis: Analysis, directions: np.ndarray) -> np.ndarray:
    """A member who voted against their side on their most relevant precedent leans at least that way again."""
    adjusted = p_yes.copy()
    for index in np.argsort(relevance := analysis.features.relevance).tolist():
        if relevance[index] >= _MIN_DECISIVE_RELEVANCE and abs(directions[index]) == 1:
            precedent = analysis.precedents[index]
            signs, is_defector = directions[index] * precedent.votes, np.abs(precedent.vote_residuals) > 1
            followed = 0.5 + signs * np.maximum(signs * (p_yes - 0.5), _P_DEFECTS_AGAIN - 0.5)
            adjusted = np.where(is_defector, followed, np.where(signs != 0, p_yes, adjusted))
    return adjusted


def follow_plain_measures(p_yes: np.ndarray, analysis: Analysis, directions: np.ndarray) -> np.ndarray:
    """A member who has backed measures whose titles plainly answer the question, all one way, leans at least so."""
    signs = np.zeros((analysis.known_count, len(p_yes)))
    for index, precedent in enumerate(analysis.precedents[: analysis.known_count]):
        signs[index, list(precedent.signatures)] = 1
        signs[index] = np.nan_to_num(directions[index]) * np.where(precedent.votes, precedent.votes, signs[index])
    sign = np.sign(signs.max(axis=0, initial=0) + signs.min(axis=0, initial=0))
    return np.where(sign, 0.5 + sign * np.maximum(sign * (p_yes - 0.5), _P_PLAIN_MEASURE - 0.5), p_yes)


def has_decisive_precedent(analysis: Analysis, directions: np.ndarray) -> bool:
    """Whether any precedent has a direction that rests on its own text, rather than on the party estimate."""
    is_undecided = analysis.is_undecided
    return bool(np.nan_to_num(directions[: len(is_undecided)][~is_undecided]).any())


def has_party_conflict(analysis: Analysis) -> bool:
    """Whether the reader's party estimate contradicts `_MIN_CONFLICT_SHARE` of its verdicts on one-party measures."""
    agreements = analysis.party_agreements
    return bool(agreements.any() and np.mean(agreements[agreements != 0] < 0) >= _MIN_CONFLICT_SHARE)


def is_doubtful(position: Position, has_precedent: bool) -> bool:
    """Whether a fact of the member's contradicts `position`, or neither a precedent nor their own words support it."""
    side = -1 if (position.p_yes or 0) < 0.5 else 1
    if any(item.direction == -side for item in position.basis):
        return True
    return not has_precedent and not any(item.is_statement and item.direction for item in position.basis)


def limit_confidence(position: Position) -> Position:
    """Return `position` with at most a lean."""
    if position.p_yes is None:
        return position
    p_yes = min(max(position.p_yes, 1 - _MAX_DOUBTFUL_CONFIDENCE), _MAX_DOUBTFUL_CONFIDENCE)
    return replace(position, p_yes=round(p_yes, 4))


def withhold_inference(position: Position) -> Position:
    """The model is calibrated on proposals, so for any other question only a member's own record gives a lean."""
    return limit_confidence(position) if position.source == "own record" else Position(0.5, "unknown", position.basis)


def describe_uncertain_sides(side_names: Sequence[str], side_ranges: np.ndarray) -> list[str]:
    """A side's members are uncertain together, which a count of their separate stances hides."""
    return [
        f"The record does not settle where the {format_party_adjective(name)} side lands: anywhere from"
        f" {_format_share(low)} to {_format_share(high)} of its members might say yes."
        for name, (low, high) in zip(side_names, np.sort(side_ranges), strict=True)
        if high - low > _MAX_SETTLED_RANGE
    ]


def _format_share(share: float) -> str:
    return "none" if share < 0.01 else "all" if share > 0.99 else f"{share:.0%}"
