"""Infer which vote on an earlier roll call agrees with a bill, from how its signers and the parties voted."""

from dataclasses import dataclass

import numpy as np

from twin.models.forecast.standings import Standings
from twin.models.forecast.whip.context import MotionContext

_MIN_SIGNER_SHARE = 0.75
_MIN_GAP = 0.25
"""The least difference between two groups' shares of yeas that tells them apart."""
_MIN_PARTY_LINE_GAP = 0.5
_MIN_SIGNER_COUNT = 3
"""Fewer signers are evidence only on a party-line roll call."""


@dataclass(frozen=True)
class VoteDirection:
    """`sign` is 1 if a yea agrees with the bill, and -1 if a nay does. `basis` is a relative clause on the bill."""

    sign: int
    basis: str


def infer_direction(
    context: MotionContext, standings: Standings, side_means: np.ndarray, row: int
) -> VoteDirection | None:
    """None where the record does not tell. `side_means` is each side's forecast share of yeas, (2,)."""
    history, sides = context.history, context.affiliations[0]
    votes, party_gap = history.get_stances(row), float(np.diff(history.yea_shares[row])[0])
    is_party_line = abs(party_gap) >= _MIN_PARTY_LINE_GAP
    is_signer = np.isin(np.arange(len(votes)), standings.signers) & (votes != 0)
    if not is_signer.any():
        return _compare_party_splits(context, standings, party_gap) if is_party_line else None

    sign = 1 if votes[is_signer].sum() > 0 else -1
    agrees, signer_sides = votes == sign, np.unique(sides[is_signer])
    is_other = (votes != 0) & ~is_signer
    # The signers must differ from the other voters: in the whole chamber, or within a party with enough signers.
    groups = [
        votes != 0,
        *(sides == side for side in (0, 1) if (is_signer & (sides == side)).sum() >= _MIN_SIGNER_COUNT),
    ]
    gaps = [
        agrees[is_signer & group].mean() - agrees[is_other & group].mean() for group in groups if is_other[group].any()
    ]
    if (
        any(agrees[is_signer & (sides == side)].mean() < _MIN_SIGNER_SHARE for side in signer_sides)
        or max(gaps, default=0) < _MIN_GAP
        or (is_signer.sum() < _MIN_SIGNER_COUNT and not is_party_line)
    ):
        return None
    # Signers of one party who voted with it show only their party, which matters if the bill divides the parties too.
    is_party_vote = len(signer_sides) == 1 and is_party_line and sign * party_gap * (2 * signer_sides[0] - 1) > 0
    if is_party_vote and sign * np.sign(party_gap) * np.diff(side_means)[0] < _MIN_GAP:
        return None
    vote, agreeing_count = "yea" if sign > 0 else "nay", agrees[is_signer].sum()
    if is_signer.sum() == 1:
        return VoteDirection(sign, f"whose only sponsor or cosponsor to vote was a {vote}")
    tally = f"{agreeing_count} to {is_signer.sum() - agreeing_count}"
    return VoteDirection(sign, f"whose sponsors and cosponsors voted {vote}, {tally}")


def _compare_party_splits(context: MotionContext, standings: Standings, party_gap: float) -> VoteDirection | None:
    """The direction of a party-line roll call with `party_gap`, if the latest one on the text was party-line too."""
    if not (rows := list(standings.related.text_labels)):
        return None
    history = context.history
    text_gap = float(np.diff(history.yea_shares[rows[-1]])[0])
    if abs(text_gap) < _MIN_PARTY_LINE_GAP:
        return None
    sign, chamber = 1 if text_gap * party_gap > 0 else -1, history.rollcalls[rows[-1]]["chamber"].title()
    return VoteDirection(sign, f"which split the {chamber}'s parties the {'same' if sign > 0 else 'opposite'} way")
