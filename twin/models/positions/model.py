"""The position model: a softmax over scenarios, and a logistic model of each member within a scenario."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from twin.models.positions.features import SCENARIO_SHARES, PositionFeatures, compute_shape_kernel

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
"""Fitted by benchmarks/positions/fit_weights.py."""


@dataclass(frozen=True)
class Prediction:
    p_yes: np.ndarray
    """(member_count,)."""
    orientations: np.ndarray
    """(precedent_count,): from -1, if the precedent goes against the proposal, to 1 if it agrees."""
    side_ranges: np.ndarray
    """(2, 2): for each side, the 80% interval of its share of yes answers."""


@dataclass(frozen=True)
class TextAnalysis:
    """The position model's output for a text: (scenario_count,) logits and (scenario_count, member_count) log-odds."""

    scenario_logits: np.ndarray
    member_logits: np.ndarray
    precedents: list[tuple[str, int]]
    """Descriptions of earlier measures, with 1 if one agrees with the text and -1 if it goes against it."""


def predict_positions(features: PositionFeatures, side_shares: np.ndarray | None = None) -> Prediction:
    """If the sides' shares of yeas are known, `side_shares` (2,) selects the scenarios instead of their features."""
    weights = _load_weights()
    if side_shares is None:
        p_scenario = softmax(features.scenario @ weights["scenario"])
    else:
        p_scenario = compute_shape_kernel(2 * side_shares[None] - 1)[:, 0] ** 4
        p_scenario /= p_scenario.sum()
    side_ranges = np.quantile(SCENARIO_SHARES, (0.1, 0.9), 0, weights=p_scenario, method="inverted_cdf").T
    p_yes = p_scenario @ expit(features.member @ weights["member"])
    return Prediction(p_yes, p_scenario @ features.orientations, side_ranges)


def compute_logits(features: PositionFeatures) -> tuple[np.ndarray, np.ndarray]:
    """The (scenario_count,) logits of the scenarios, and each member's (scenario_count, member_count) log-odds."""
    weights = _load_weights()
    return features.scenario @ weights["scenario"], features.member @ weights["member"]


@cache
def _load_weights() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(WEIGHTS_PATH.read_bytes()).items()}
