"""The party-line baseline: every member votes with their side."""

import numpy as np

from twin.models.forecast.interface import Forecaster, VoteDistribution
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.motions import CLOTURE_TYPES, PASSAGE_TYPES


class PartyLineModel:
    def build_forecaster(self, context: MotionContext) -> Forecaster:
        sides, party_lines = context.seats.sides, predict_party_lines(context)

        def forecast_votes(known_positions: np.ndarray) -> VoteDistribution:
            lines = party_lines.copy()
            for side in (0, 1):
                if len(known_votes := known_positions[(sides == side) & ~np.isnan(known_positions)]):
                    lines[side] = known_votes.mean() >= 0.5
            return VoteDistribution(
                np.ones(1), np.where(np.isnan(known_positions), lines[sides], known_positions)[None]
            )

        return forecast_votes

    def list_caveats(self, context: MotionContext) -> list[str]:
        return ["The party line is a baseline: it is certain of every vote, and often wrong."]


def predict_party_lines(context: MotionContext, follow_house: bool = True) -> np.ndarray:
    """(2,): each side's predicted vote, 1 or 0.

    The majority supports cloture. With `follow_house`, a side in the Senate votes as it did in the House. Otherwise the
    sponsor's side supports a bill, and both sides do under suspension of the rules.
    """
    motion, sponsor = context.motion, context.introduced_bill.sponsor
    house_row = (
        context.find_latest_row(context.all_bill_rows, False, PASSAGE_TYPES) if motion.chamber == "senate" else None
    )
    if motion.vote_type in CLOTURE_TYPES or sponsor is None:
        supporting_side = context.seats.majority_side
    else:
        supporting_side = context.affiliations[0][sponsor]
    if house_row is not None and follow_house and motion.vote_type not in CLOTURE_TYPES:
        return (context.history.yea_shares[house_row] >= 0.5).astype(float)
    return ((np.arange(2) == supporting_side) | (motion.vote_type == "suspension")).astype(float)
