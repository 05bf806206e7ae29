"""Each member's probability of a yea within each scenario, given who is already on record."""

import numpy as np
from scipy.special import expit, logit

from twin.models.forecast.support.record import MeasureRecord
from twin.models.positions.features import SCENARIO_SHARES
from twin.models.positions.model import TextAnalysis
from twin.models.procedure.motions import VOTE_TYPES

# Fitted on who voted yea within a party, in 125 roll calls of the 115th and 116th Congresses.
_POSITION_WEIGHT, _WEIGHTS = 1.3, {"similarity": 0.2, "signed": 0.7, "earlier vote": 1.4}
_P_COMMITTED = 0.98
_MIN_SHARE_FACTOR, _MIN_PROBABILITY = 0.35, 0.0005


def compute_probabilities(record: MeasureRecord, analysis: TextAnalysis | None) -> np.ndarray:
    """(scenario_count, seat_count). The record reorders the members of a side, and leaves the side's share."""
    seats = record.context.seats
    position_logits = (analysis or record).member_logits[:, seats.members]
    features = build_member_features(record)
    log_odds = _POSITION_WEIGHT * position_logits + sum(weight * features[name] for name, weight in _WEIGHTS.items())
    is_committed = np.isin(seats.members, record.committed_members) & (features["earlier vote"] >= 0)
    for side in (0, 1):
        is_side = seats.sides == side
        if not (is_open := is_side & ~is_committed).any():
            continue
        if record.context.motion.user_text:  # nobody has yet declined to sign it
            open_shares = expit(position_logits[:, is_open]).mean(axis=1)
        else:
            shares, committed_share = SCENARIO_SHARES[:, side], is_committed[is_side].mean()
            open_shares = np.maximum((shares - committed_share) / (1 - committed_share), _MIN_SHARE_FACTOR * shares)
        target = logit(open_shares.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
        for _ in range(8):
            log_odds[:, is_open] += (target - logit(expit(log_odds[:, is_open]).mean(axis=1)))[:, None]
    return np.maximum(expit(log_odds), _P_COMMITTED * is_committed)


def build_member_features(record: MeasureRecord) -> dict[str, np.ndarray]:
    """Each value is (seat_count,). The similarity is that of cosponsorships, to the other signers."""
    context, seats = record.context, record.context.seats
    embeddings = context.cosponsor_view.embeddings
    similarity = embeddings @ (record.has_signed @ embeddings) - record.has_signed * np.square(embeddings).sum(axis=1)
    row = context.find_latest_row(record.vote_rows, True, VOTE_TYPES)
    return {
        "similarity": record.standardize_scores(similarity)[seats.members],
        "signed": record.has_signed[seats.members],
        "earlier vote": np.zeros(len(seats.members))
        if row is None
        else context.history.get_stances(row)[seats.members],
    }
