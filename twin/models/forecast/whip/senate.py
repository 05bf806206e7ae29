"""A small regression for a side's share of yeas in the Senate, where there are too few roll calls for the forest.

Each feature is a term that the procedure implies, such as the House's vote for a bill that has just arrived.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import logit

_RECENT_DAYS, _HALF_LIFE_DAYS = 30, 42
_MIN_PASSING_SHARE, _MIN_BIPARTISAN_SHARE = 0.55, 0.25


def build_senate_terms(features: Mapping[str, float]) -> list[float]:
    """`features` are one side's, from `build_party_features`."""
    has_passed = (features["here own"] + features["here other"]) / 2 > _MIN_PASSING_SHARE
    # A final vote after a failed cloture vote means that a deal has been reached since.
    is_superseded = features["here was cloture"] and not has_passed and (features["passage"] or features["concur"])
    has_vote = not np.isnan(features["here own"]) and not is_superseded
    recency = 0.3 + 0.7 * np.exp2(-np.expm1(features["here age"]) / _HALF_LIFE_DAYS) if has_vote else 0
    senate_vote = recency * _compute_logit(features["here own"])
    prior_terms = [*_build_route_terms(features), *_build_house_terms(features)]
    return [
        senate_vote * has_passed,
        senate_vote * (not has_passed),
        has_vote and not has_passed,
        has_vote and features["any cloture"] and not features["majority"],
        *(term * (0.4 if has_vote else 1) for term in prior_terms),
    ]


def _build_route_terms(features: Mapping[str, float]) -> list[float]:
    """One party's measure follows its sponsor's party. Any other usually comes to a vote after a deal."""
    is_partisan = features["one party"]
    is_deal, is_minority = not is_partisan and not features["override"], not features["majority"]
    deal_terms = (
        1,
        not is_minority,
        features["side"] == 0,
        is_minority and features["any cloture"],
        is_minority and (features["route vehicle"] or features["route house bill"]),
        features["defense"],
        features["unopposed passage"],
    )
    return [
        is_partisan * _compute_logit(features["route share own"]),
        *(is_deal * term for term in deal_terms),
        _compute_logit(features["version own"]) / 2,
        is_deal * np.tanh(np.expm1(features["backed own"]) / 8),
    ]


def _build_house_terms(features: Mapping[str, float]) -> list[float]:
    is_recent = np.expm1(features["there age"]) < _RECENT_DAYS
    is_bipartisan = min(features["there own"], features["there other"]) > _MIN_BIPARTISAN_SHARE
    is_same_text = any(
        features[name] for name in ("concur", "override", "conference", "route privileged", "route budget")
    )
    is_returned = features["route message"] and not features["from the other chamber"]
    conditions = (
        is_recent and is_bipartisan,
        is_recent and not is_bipartisan,
        not is_recent,
        is_same_text or is_returned,
    )
    return [_compute_logit(features["there own"]) * bool(condition) for condition in conditions]


def _compute_logit(share: float) -> float:
    """0 for an unknown share."""
    return 0.0 if np.isnan(share) else float(logit(min(max(share, 0.03), 0.97)))
