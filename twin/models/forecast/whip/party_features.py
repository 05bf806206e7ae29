"""Features that predict a side's share of yeas. They are relative to that side, so both sides share one model."""

import re

import numpy as np

from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.route_features import STOPGAP_PATTERN, build_route_features
from twin.models.procedure.motions import CLOTURE_TYPES, FINAL_TYPES, SPECIAL_RULE_PATTERN, VOTE_TYPES

_TITLE_REGEXES = {
    "rule": SPECIAL_RULE_PATTERN,
    "disapproval": r"disapprov|national emergency|removal of United States Armed",
    "appropriations": r"making .{0,40}appropriations",
    "continuing": STOPGAP_PATTERN,
    "defense": r"military activities of the Department of Defense|intelligence-related",
    "budget": r"reconciliation|congressional budget|debt limit|public debt",
    "naming": r"To designate|To name|Gold Medal|to mint",
    "opinion": r"^(A resolution )?(Condemn|Express|Recogniz|Denounc|Call|Support)ing",
    "veterans": r"title 38|veterans",
}
_TITLE_PATTERNS = {name: re.compile(pattern, re.I) for name, pattern in _TITLE_REGEXES.items()}


def build_party_features(context: MotionContext, side: int) -> dict[str, float]:
    """An unknown value is NaN."""
    side_order = [side, 1 - side]
    return (
        _build_motion_features(context)
        | build_route_features(context, side)
        | _build_control_features(context, side)
        | _build_support_features(context, side_order)
        | _build_vote_features(context, side_order)
        | _build_mention_features(context, side_order)
        | _build_precedent_features(context, side_order)
    )


def _build_motion_features(context: MotionContext) -> dict[str, float]:
    motion, bill = context.motion, context.bill
    is_senate = motion.chamber == "senate"
    return {
        "senate": is_senate,
        "threshold": float(motion.required_share),
        **{name: motion.vote_type == name for name in VOTE_TYPES},
        "any cloture": motion.vote_type in CLOTURE_TYPES,
        "simple resolution": bill.bill_type in ("HRES", "SRES"),
        "joint resolution": bill.bill_type.endswith("JRES"),
        "from the other chamber": bill.bill_type.startswith("S") != is_senate,
        "age": np.log1p(bill.age_days) if bill.age_days is not None else 0,
        "length": np.log(bill.text_length) if bill.text_length else np.nan,
        "month": (motion.day.year + 1) % 2 * 12 + motion.day.month,
        **{name: bool(pattern.search(bill.title)) for name, pattern in _TITLE_PATTERNS.items()},
    }


def _build_control_features(context: MotionContext, side: int) -> dict[str, float]:
    history, end_row = context.history, context.end_row
    other_chamber_rows = np.flatnonzero(history.is_senate[:end_row] != (context.motion.chamber == "senate"))
    return {
        "presidency": np.nan if context.president_side is None else context.president_side == side,
        "other chamber": history.majority_sides[other_chamber_rows[-1]] == side if len(other_chamber_rows) else np.nan,
        "majority": side == context.seats.majority_side,
        "side": side,
    }


def _build_support_features(context: MotionContext, side_order: list[int]) -> dict[str, float]:
    bill, sides, crossing_scores = (context.bill, context.affiliations[0], context.cosponsor_view.crossing_scores)
    sponsor = [] if bill.sponsor is None else [bill.sponsor]
    supporters = bill.supporters
    is_supporter = np.isin(context.seats.members, supporters)
    features = {
        "own sponsor": sides[sponsor[0]] == side_order[0] if sponsor else np.nan,
        "sponsor crosses": crossing_scores[sponsor[0]] if sponsor else np.nan,
        "versions": len(bill.versions),
    }
    for name, members in (("signed", bill.signers), ("backed", supporters)):
        own_count, other_count = ((sides[members] == side).sum() for side in side_order)
        features |= {
            f"{name} own": np.log1p(own_count),
            f"{name} other": np.log1p(other_count),
            f"{name} balance": (other_count + 0.25) / (own_count + other_count + 0.5),
        }
    for name, side in zip(("own", "other"), side_order, strict=True):
        is_side, scores = context.seats.sides == side, crossing_scores[supporters[sides[supporters] == side]]
        scores = scores[~np.isnan(scores)]
        features |= {
            f"{name} seats backing": (is_supporter & is_side).sum() / max(is_side.sum(), 1),
            f"{name} min supporter crossing": scores.min() if len(scores) else 1,
            f"{name} mean supporter crossing": scores.mean() if len(scores) else 1,
        }
    return features


def _build_mention_features(context: MotionContext, side_order: list[int]) -> dict[str, float]:
    features: dict[str, float] = {}
    for name, side in zip(("own", "other"), side_order, strict=True):
        stances = context.stances[context.affiliations[0] == side]
        support_count, opposition_count = (stances > 0).sum(), (stances < 0).sum()
        features |= {
            f"{name} speak for": np.log1p(support_count),
            f"{name} speak against": np.log1p(opposition_count),
            f"{name} stance": (support_count - 2 * opposition_count) / (support_count + 2 * opposition_count + 0.5),
        }
    return features


def _build_vote_features(context: MotionContext, side_order: list[int]) -> dict[str, float]:
    history, rows, today = context.history, context.bill_rows, context.motion.day.toordinal()
    latest_rows = {
        "here": context.find_latest_row(rows, True, VOTE_TYPES),
        "there": context.find_latest_row(rows, False, FINAL_TYPES),
        "version": context.find_latest_row(context.list_bill_rows(context.bill.versions), None, VOTE_TYPES),
        "latest": context.find_latest_row(rows, None, VOTE_TYPES),
    }
    features: dict[str, float] = {}
    for name, row in latest_rows.items():
        own_share, other_share = (np.nan, np.nan) if row is None else history.yea_shares[row, side_order]
        age = np.nan if row is None else np.log1p(today - history.days[row])
        features |= {f"{name} own": own_share, f"{name} other": other_share, f"{name} age": age}
    own_shares = (features[f"{name} own"] for name in ("here", "there", "version"))
    features["nearest own"] = next((share for share in own_shares if not np.isnan(share)), np.nan)
    other_chamber_row, same_chamber_row = latest_rows["there"], latest_rows["here"]
    features["there by suspension"] = (
        other_chamber_row is not None and history.vote_types[other_chamber_row] == "suspension"
    )
    features["here was cloture"] = (
        same_chamber_row is not None and history.vote_types[same_chamber_row] in CLOTURE_TYPES
    )
    features["here was final"] = same_chamber_row is not None and history.vote_types[same_chamber_row] in FINAL_TYPES
    amendment_rows = [row for row in rows if not history.vote_types[row] and history.days[row] > today - 30]
    gaps = np.abs(np.diff(history.yea_shares[amendment_rows], axis=1))
    return features | {
        "amended": np.log1p(len(amendment_rows)),
        "amendment partisanship": gaps.mean() if amendment_rows else np.nan,
    }


def _build_precedent_features(context: MotionContext, side_order: list[int]) -> dict[str, float]:
    """Each side's mean share on earlier roll calls, under several similarity weightings."""
    history, rows, motion = context.history, context.earlier_rows, context.motion
    majorities = history.majority_sides[rows]
    by_party = history.yea_shares[rows][:, side_order]
    same_majority = majorities == context.seats.majority_side
    by_role = np.where(same_majority[:, None], by_party, by_party[:, ::-1])
    is_same_chamber = history.is_senate[rows] == (motion.chamber == "senate")
    is_same_procedure = (history.vote_types[rows] == "suspension") == (motion.vote_type == "suspension")
    is_comparable = is_same_chamber & is_same_procedure & same_majority
    text_similarity, decay = context.text_similarity, context.compute_decay(rows, 700)
    is_same_sponsor = context.sources.sponsors[: len(rows)] == context.bill.sponsor
    weights = {
        "lately": (is_comparable * context.compute_decay(rows, 60), by_party),
        "this week": (is_comparable * context.compute_decay(rows, 3), by_party),
        "same text": (text_similarity**4 * decay * 50, by_party),
        "same subject": (text_similarity**3 * decay * (0.15 + 0.85 * is_same_procedure) * 100, by_role),
        "same subject here": (text_similarity**2 * decay * is_comparable * 10, by_party),
        "same sponsor": (is_same_sponsor * decay * (0.2 + 0.8 * is_same_procedure), by_party),
    }
    mean_shares = (is_same_procedure * decay) @ by_role / max((is_same_procedure * decay).sum(), 1e-9)
    features = {"nearest text": text_similarity.max(initial=0)}
    for name, (weight, shares) in weights.items():
        own_share, other_share = (weight @ shares + 0.3 * mean_shares) / (weight.sum() + 0.3)
        features |= {f"{name} own": own_share, f"{name} other": other_share}
    return features
