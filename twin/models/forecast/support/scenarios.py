"""The log-probability of each scenario of `SCENARIO_SHARES`, from a measure's record.

A covariate has two weights, which tilt the share of the sponsor's side and that of the other. The `_SHAPE` weights are
those of each share's square and of their product. `python -m benchmarks.support.fit` prints them all.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import log_softmax, logsumexp

from twin.models.forecast.support.record import MeasureRecord
from twin.models.forecast.support.titles import TitleSpace
from twin.models.positions.features import SCENARIO_SHARES, compute_shape_kernel
from twin.models.procedure.amendments import AMENDMENT
from twin.models.procedure.motions import VOTE_TYPES

Weights = Mapping[str, tuple[float, float]]

SHARE_LEVELS = np.arcsin(2 * SCENARIO_SHARES - 1) / np.arcsin(0.99)
"""(scenario_count, 2): from -1 to 1, on the variance-stabilizing scale."""
SHAPE_TERMS = np.column_stack([SHARE_LEVELS**2, SHARE_LEVELS.prod(axis=1)])
# Fitted on model-labelled bills that had no vote in sight, since the bills that got one are not a fair sample.
_BILL_SHAPE = (-3.0, -2.0, 2.9)
BILL_WEIGHTS: Weights = {
    "constant": (4.5, -0.7),
    "republican": (-2.2, 2.1),
    "own signers": (2.7, -1.2),
    "own signed share": (0.3, -1.8),
    "own crossing": (-1.9, 1.3),
    "one wing": (2.4, 1.0),
    "wing voting": (0.6, 1.3),
    "wing bloc": (-2.6, -1.8),
    "other signers": (-3.0, 2.2),
    "any other signer": (2.6, 1.8),
    "balance": (-2.5, 0.5),
    "reported": (2.3, 0.5),
    "committee divided": (0.5, -1.3),
    "ceremonial": (2.2, 4.7),
    "similar bills": (1.1, 0.9),
    "similar votes": (0.2, 3.0),
}
# Fitted on the House's roll calls on amendments.
_AMENDMENT_SHAPE = (-1.0, 0.7, -0.7)
AMENDMENT_WEIGHTS: Weights = {
    "constant": (4.2, -0.3),
    "republican": (-2.6, -1.3),
    "majority": (-0.4, -1.7),
    "own crossing": (-0.2, 0.6),
    "one wing": (1.7, 1.2),
    "friendly": (0.5, 2.0),
    "appropriations": (-1.6, 0.3),
}
_OWN_CHAMBER_WEIGHT, _OTHER_CHAMBER_WEIGHT, _PARTY_LINE_WEIGHT = 3, 1, 2
_STALL_DAYS, _WIDELY_SIGNED_SHARES, _TOKEN_SHARES = 730, (0.15, 0.4), (0.015, 0.04)
# The log-odds against a scenario in which all of a side's non-signers vote yea.
_UNSIGNED_WEIGHT, _STALL_WEIGHT = 3, 4


def compute_record_logits(record: MeasureRecord, titles: TitleSpace | None) -> np.ndarray:
    """(scenario_count,). With no known sponsor, either side is as likely to have offered the measure."""
    context, sponsor = record.context, record.context.bill.sponsor
    sides = (0, 1) if sponsor is None else (int(context.affiliations[0][sponsor]),)
    logits = logsumexp([_compute_sponsor_logits(record, side, titles) for side in sides], axis=0)
    own_row, other_row = (context.find_latest_row(record.vote_rows, is_own, VOTE_TYPES) for is_own in (True, False))
    row, weight = (other_row, _OTHER_CHAMBER_WEIGHT) if own_row is None else (own_row, _OWN_CHAMBER_WEIGHT)
    if row is not None:
        logits += weight * np.log(0.1 + compute_shape_kernel(2 * context.history.yea_shares[[row]] - 1)[:, 0])
    if own_row is not None or context.motion.user_text or sponsor is None:
        return logits
    return _discount_nonsigners(logits, record, sides[0]) + _discount_crossovers(record, sides[0])


def _discount_crossovers(record: MeasureRecord, side: int) -> np.ndarray:
    """A bill that much of `side` has signed, and almost none of the other, marks a line between the parties."""
    own_share, other_share = record.signed_shares[[side, 1 - side]]
    strength = np.interp(own_share, _WIDELY_SIGNED_SHARES, (0, 1)) * np.interp(other_share, _TOKEN_SHARES, (1, 0))
    return -_PARTY_LINE_WEIGHT * strength * (SCENARIO_SHARES[:, 1 - side] > SCENARIO_SHARES.min())


def _compute_sponsor_logits(record: MeasureRecord, side: int, titles: TitleSpace | None) -> np.ndarray:
    is_amendment = record.context.motion.vote_type == AMENDMENT
    shape, weights = (_AMENDMENT_SHAPE, AMENDMENT_WEIGHTS) if is_amendment else (_BILL_SHAPE, BILL_WEIGHTS)
    covariates = record.build_covariates(side, titles)
    tilt = np.array([covariates.get(name, 0) for name in weights], float) @ np.array(list(weights.values()))
    order = [side, 1 - side]
    return log_softmax(SHAPE_TERMS[:, [*order, 2]] @ shape + SHARE_LEVELS[:, order] @ tilt)


def _discount_nonsigners(logits: np.ndarray, record: MeasureRecord, side: int) -> np.ndarray:
    """Not having signed a contested bill is evidence, and strong evidence if it is old and much of `side` has signed.

    The distribution of the other side's share is unchanged.
    """
    own_shares, other_shares = SCENARIO_SHARES[:, side], SCENARIO_SHARES[:, 1 - side]
    signed_share = record.signed_shares[side]
    stall = min(record.open_days / _STALL_DAYS, 1) ** 2 * np.interp(signed_share, _WIDELY_SIGNED_SHARES, (0, 1))
    strength = _UNSIGNED_WEIGHT * (not record.committee_covariates["reported"]) + _STALL_WEIGHT * stall
    nonsigner_shares = (own_shares - signed_share).clip(min=0) / max(1 - signed_share, 0.01)
    discounted = logits - strength * nonsigner_shares * (1 - 2 * other_shares).clip(min=0)
    is_same_level = other_shares[:, None] == other_shares
    return discounted + np.log(is_same_level @ np.exp(logits) / (is_same_level @ np.exp(discounted)))
