"""What a measure's route to the floor implies for a side's share of yeas. Most routes are too rare to learn from."""

import re

import numpy as np

from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.motions import FINAL_TYPES, SPECIAL_RULE_PATTERN, VOTE_TYPES
from twin.models.procedure.route import ROUTES

STOPGAP_PATTERN = r"continuing appropriations|supplemental appropriations|disaster relief"
_MIN_ONE_SIDED_COUNT, _MAX_ONE_SIDED_SHARE = 20, 0.05
_MIN_BLOC_SIZE = 10
_MAX_SENATE_VOTE_AGE_DAYS = 45


def build_route_features(context: MotionContext, side: int) -> dict[str, float]:
    """`implied share` is NaN unless the route by itself says how `side` votes in the House."""
    route, supporter_counts = context.route, _count_supporters(context)
    own_share, other_share = (_estimate_share(context, each, supporter_counts) for each in (side, 1 - side))
    return {
        **{f"route {name}": route.name == name for name in ROUTES if name not in VOTE_TYPES},
        "vehicle": route.replaced_on is not None,
        "unopposed passage": route.has_unopposed_passage,
        "after cloture": route.is_after_cloture,
        "conference": route.is_conference,
        "one party": _is_one_party_measure(context, supporter_counts),
        "route share own": own_share,
        "route share other": other_share,
        "implied share": _find_implied_share(context, side, own_share),
    }


def _estimate_share(context: MotionContext, side: int, supporter_counts: np.ndarray) -> float:
    is_majority, is_proposer = side == context.seats.majority_side, side == _get_proposing_side(context)
    balance = (supporter_counts[side] + 0.2) / (supporter_counts.sum() + 0.4)
    supported_share = 0.95 if is_proposer else min(0.04 + 2 * balance, 0.9)
    match context.route.name:
        case "override":
            return np.nan
        case "privileged" if context.bill.sponsor is None:
            return np.nan
        case "suspension":
            return 0.95
        case "privileged" | "budget":
            return supported_share if is_proposer or supporter_counts[side] >= _MIN_BLOC_SIZE else 0.08
        case "rule" if _is_special_rule(context):
            return 0.99 if is_majority else 0.01
        case "rule" if context.route.has_rule and _get_proposing_side(context) != context.seats.majority_side:
            # The majority's leaders chose this minority member's bill, and it lacks the votes for a suspension.
            return 0.95 if is_majority else 0.85 if supporter_counts[side] >= _MIN_BLOC_SIZE else 0.45
        case "rule":
            return 0.97 if is_proposer else 0.25
        case _ if _is_one_party_measure(context, supporter_counts):
            # How a side voted in the other chamber says more than who signed.
            row = context.find_latest_row(context.bill_rows, False, FINAL_TYPES)
            return supported_share if row is None else max(supported_share, context.history.yea_shares[row, side])
    return 0.9 if is_majority or context.route.is_conference else 0.7


def _find_implied_share(context: MotionContext, side: int, route_share: float) -> float:
    history, route = context.history, context.route
    if context.motion.chamber == "senate" or route.name == "suspension":
        return np.nan
    row = context.find_latest_row(context.bill_rows, None, FINAL_TYPES)
    start_day = context.motion.day.toordinal() - _MAX_SENATE_VOTE_AGE_DAYS
    if row is not None and history.is_senate[row] and history.days[row] >= start_day:
        return float(history.yea_shares[row, side])
    is_minority_bill = route.has_rule and _get_proposing_side(context) != context.seats.majority_side
    is_decisive = route.name in ("privileged", "budget") or route.is_conference or _is_special_rule(context)
    return route_share if is_decisive or (route.name == "rule" and is_minority_bill) else np.nan


def _is_one_party_measure(context: MotionContext, supporter_counts: np.ndarray) -> bool:
    """Whether nothing suggests that the vote follows a deal between the parties."""
    if context.route.name in ("privileged", "budget"):
        return True
    if context.route.name == "override" or re.search(STOPGAP_PATTERN, context.bill.title, re.IGNORECASE):
        return False
    row = context.find_latest_row(context.bill_rows, False, FINAL_TYPES)
    if row is not None and context.history.yea_shares[row].min() > 0.5:
        return False
    is_one_sided = (
        supporter_counts.max() >= _MIN_ONE_SIDED_COUNT
        and supporter_counts.min() < _MAX_ONE_SIDED_SHARE * supporter_counts.sum()
    )
    return bool(is_one_sided) or context.route.name == "leader" or context.bill.bill_type == "SRES"


def _is_special_rule(context: MotionContext) -> bool:
    return bool(re.search(SPECIAL_RULE_PATTERN, context.bill.title, re.IGNORECASE))


def _get_proposing_side(context: MotionContext) -> int:
    sponsor = context.bill.sponsor
    return context.seats.majority_side if sponsor is None else int(context.affiliations[0][sponsor])


def _count_supporters(context: MotionContext) -> np.ndarray:
    """By side, the signers of the bill and of its other versions."""
    supporters = context.bill.supporters
    return np.bincount(context.affiliations[0][supporters], minlength=2)
