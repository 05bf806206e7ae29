"""Coordinates from members' votes and cosponsorships, on which the two chambers are comparable.

The chambers share no roll call, so each feature is scaled within a member's chamber and side: the House's most
moderate Republican lies next to the Senate's. The weights were tuned on the 115th and 116th Congresses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.special import ndtri

from twin.models.datasets.votes import VoteHistory
from twin.models.procedure.motions import Motion
from twin.store.snapshot import Member

_HALF_LIFE_DAYS = 365
_PRIOR_VARIANCE = 0.3
_PRIOR_SIGNATURE_COUNT, _PRIOR_BIPARTISAN_SHARE = 5, 0.25
_MAX_PAIR_GAP_DAYS = 60
_BLOCK_WEIGHTS = np.array([1, 0.5, 0.3])
"""The relative variances of the features, of the votes on bills that both chambers voted on, and of the state."""
_PROPENSITY_WEIGHT, _SIGNATURE_LOGIT, _EARLIER_VOTE_LOGIT = 0.3, 0.75, 1.0


@dataclass(frozen=True)
class LegislativeSpace:
    """One row per member. Distances are meaningful between members of the same side."""

    points: np.ndarray
    """(member_count, dimension), with a mean squared norm of about 1."""
    yea_logits: np.ndarray
    """(member_count,): the log odds of a yea on the bill relative to the member's side, from their own record."""
    moderation: np.ndarray
    """(member_count,): how much the member works with the other side, in standard deviations within their own."""
    has_record: np.ndarray
    """(member_count,): whether the member has cast a vote or cosponsored a bill."""

    def select_members(self, indices: Sequence[int]) -> "LegislativeSpace":
        rows = np.array(indices, int)
        return LegislativeSpace(self.points[rows], self.yea_logits[rows], self.moderation[rows], self.has_record[rows])


def build_legislative_space(
    history: VoteHistory, bill_id: str, day: date, members: Sequence[Member]
) -> LegislativeSpace:
    """Use only what `history` dates before `day`. `members` must be all the sitting members of both chambers."""
    columns = np.array([history.member_index.get(member.bioguide, -1) for member in members])
    row_count = history.count_rows_before(day)
    residuals, variances = (
        matrix[:row_count, columns] * (columns >= 0) for matrix in (history.residuals, history.variances)
    )
    is_bill_vote = np.isin(np.arange(row_count), history.whole_bill_rows)
    decay = np.exp2((history.days[:row_count] - day.toordinal()) / _HALF_LIFE_DAYS)
    bipartisan_shares, signature_counts = _compute_bipartisan_shares(history, day, columns)
    shared_votes = _build_shared_votes(history, residuals, decay, is_bill_vote)

    features = np.zeros((len(members), 6))
    groups = np.array([f"{member.chamber} {member.side}" for member in members])
    for group in np.unique(groups):
        indices = np.flatnonzero(groups == group)
        side = history.get_side(members[indices[0]].side)
        weights = decay * _build_vote_weights(history.yea_shares[:row_count], side, is_bill_vote)
        rates = weights @ residuals[:, indices] / (np.abs(weights) @ variances[:, indices] + _PRIOR_VARIANCE)
        features[indices] = _compute_normal_scores(np.column_stack([bipartisan_shares[indices], rates.T]))
        shared_votes[indices] = _scale_to_unit_variance(shared_votes[indices])

    states = np.array([member.state or "" for member in members])
    blocks = _scale_to_unit_variance(features[:, :5]), shared_votes, states[:, None] == np.unique(states)
    scales = np.sqrt(_BLOCK_WEIGHTS / _BLOCK_WEIGHTS.sum())
    bipartisanship, crossing, outflanking, _, _, compromise = features.T
    propensities = _PROPENSITY_WEIGHT * (bipartisanship - outflanking + compromise) / 3
    return LegislativeSpace(
        np.hstack([scale * block for scale, block in zip(scales, blocks, strict=True)]).astype(np.float32),
        propensities + _compute_bill_logits(history, bill_id, day, columns, residuals),
        (bipartisanship + crossing) / 2,
        (columns >= 0) & (history.votes[:row_count, columns].any(axis=0) | (signature_counts > 0)),
    )


def _build_vote_weights(yea_shares: np.ndarray, side: int, is_bill_vote: np.ndarray) -> np.ndarray:
    """(5, rollcall_count): the sign with which a yea by a member of `side` counts toward each feature."""
    own_shares, other_shares = yea_shares[:, side], yea_shares[:, 1 - side]
    dissent, is_opposed = np.where(own_shares > 0.5, -1, 1), (own_shares > 0.5) != (other_shares > 0.5)
    is_more_divided = np.abs(own_shares - 0.5) < np.abs(other_shares - 0.5)
    return np.stack(
        [
            dissent * is_opposed,  # joins the other side
            dissent * (~is_opposed & is_more_divided),  # opposes both majorities, from the own side's flank
            dissent * (~is_opposed & ~is_more_divided),  # opposes both majorities, with the other side's dissenters
            is_bill_vote,  # supports bills
            is_bill_vote & (other_shares > own_shares),  # supports bills that the other side prefers
        ]
    )


def _compute_bipartisan_shares(history: VoteHistory, day: date, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per member, the other side's mean share of the signers of the bills that they signed, and a decayed count."""
    bills, member_count = history.bills, len(history.bioguides)
    signatures, sides = bills.select_signatures(0, day.toordinal()), history.get_affiliations(day)[0]
    signatures = signatures[bills.sponsors[signatures.bill] >= 0]
    signer_counts = np.bincount(signatures.bill, minlength=len(bills.bill_ids)) + 1
    side_counts = np.bincount(signatures.bill, sides[signatures.member], len(bills.bill_ids)) + sides[bills.sponsors]
    other_shares = np.abs((side_counts / signer_counts)[signatures.bill] - sides[signatures.member])
    weights = np.exp2((signatures.day - day.toordinal()) / _HALF_LIFE_DAYS)
    # The extra element is for column -1, a member who is not in `history`.
    totals, counts = (np.bincount(signatures.member, w, member_count + 1) for w in (weights * other_shares, weights))
    shares = (totals + _PRIOR_SIGNATURE_COUNT * _PRIOR_BIPARTISAN_SHARE) / (counts + _PRIOR_SIGNATURE_COUNT)
    return shares[columns], counts[columns]


def _build_shared_votes(
    history: VoteHistory, residuals: np.ndarray, decay: np.ndarray, is_bill_vote: np.ndarray
) -> np.ndarray:
    """(member_count, pair_count): residuals on each bill's last Senate vote and the House vote nearest in time."""
    pairs = []
    for bill_rows in history.rows_by_bill.values():
        rows = [row for row in bill_rows if row < len(residuals) and is_bill_vote[row]]
        senate_rows = [row for row in rows if history.is_senate[row]]
        if senate_rows and len(senate_rows) < len(rows):
            senate_day = history.days[senate_rows[-1]]
            gap, house_row = min((abs(history.days[row] - senate_day), row) for row in rows if row not in senate_rows)
            if gap < _MAX_PAIR_GAP_DAYS:
                pairs.append((house_row, senate_rows[-1]))
    house_rows, last_senate_rows = np.array(pairs, int).reshape(-1, 2).T
    return (residuals[house_rows] + residuals[last_senate_rows]).T * np.sqrt(decay[last_senate_rows])


def _compute_bill_logits(
    history: VoteHistory, bill_id: str, day: date, columns: np.ndarray, residuals: np.ndarray
) -> np.ndarray:
    """The log odds added by signing the bill or another version, and by the Senate's latest vote on the bill."""
    if not bill_id:  # a draft
        return np.zeros(len(columns))
    bill = history.bills.build_state(Motion("senate", "passage", "1/2", day, bill_id), use_summaries=False)
    logits = _SIGNATURE_LOGIT * np.isin(columns, bill.supporters)
    earlier_rows = [row for row in history.rows_by_bill.get(bill_id, ()) if row < len(residuals)]
    senate_rows = [row for row in earlier_rows if history.is_senate[row] and history.vote_types[row]]
    return logits + _EARLIER_VOTE_LOGIT * np.sign(residuals[senate_rows[-1]]) if senate_rows else logits


def _compute_normal_scores(values: np.ndarray) -> np.ndarray:
    """Replace each column by the normal quantiles of its ranks. Equal values get equal scores."""
    return ndtri(0.5 + np.sign(values[:, None] - values).sum(axis=1) / (2 * len(values) + 2))


def _scale_to_unit_variance(points: np.ndarray) -> np.ndarray:
    return points / np.sqrt(np.square(points).sum(axis=1).mean() + 1e-9)
