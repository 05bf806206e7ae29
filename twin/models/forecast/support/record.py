"""What is on record about a measure apart from its text: who signed it, for how long, and any earlier vote on it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from agents.reading.interface import Reading
from twin.models.datasets.bill_history import BillState
from twin.models.forecast.support.titles import TitleSpace, is_ceremonial
from twin.models.forecast.whip.context import MotionContext
from twin.models.positions.features import SCENARIO_SHARES, FeatureBuilder
from twin.models.positions.model import compute_logits
from twin.models.procedure.amendments import Amendment
from twin.models.procedure.events import get_origin_chamber, parse_actions

_MIN_CONSENSUS_SHARE, _MEAN_CONSENSUS_RATE = 0.7, 0.6
_MIN_BACKING_SHARE = 0.2


class AmendmentContext(MotionContext):
    """The context of a motion whose draft is an `Amendment`, which need not have a known sponsor."""

    @cached_property
    def introduced_bill(self) -> BillState:
        amendment = self.motion.draft
        assert amendment
        sponsored = replace(amendment, sponsor=amendment.sponsor or self.history.bioguides[0])
        state = self.sources.build_bill_state(replace(self.motion, draft=sponsored))
        return state if amendment.sponsor else replace(state, sponsor=None)


@dataclass(frozen=True)
class MeasureRecord:
    """Arrays are (member_count,) unless stated. Signers are members of either chamber."""

    context: MotionContext

    @cached_property
    def groups(self) -> np.ndarray:
        """2 * is_senate + side, or -1 for a member who is not sitting."""
        seats = self.context.history.members.get_seats(self.context.motion.day.toordinal())
        return np.where(seats.is_sitting, 2 * seats.is_senate + self.context.affiliations[0], -1)

    @cached_property
    def has_signed(self) -> np.ndarray:
        """True for the sitting members who signed the measure or any version of it."""
        signers = self.context.bill.supporters
        return np.isin(np.arange(len(self.groups)), signers) & (self.groups >= 0)

    @cached_property
    def committed_members(self) -> np.ndarray:
        """The indices of those who signed this text in this Congress. Nobody has signed a user's replacement text."""
        context, bill = self.context, self.context.bill
        congress_prefix = (context.motion.bill_id or "").partition("-")[0] + "-"
        companions = [version for version in bill.versions if version.startswith(congress_prefix)]
        signers = [context.history.bills.list_signers(other, context.motion.day.toordinal()) for other in companions]
        return bill.signers[:0] if context.motion.text else np.concatenate([bill.signers, *signers])

    @cached_property
    def signed_shares(self) -> np.ndarray:
        """(2,): the share of each side that has signed, in the chamber where it is larger."""
        sizes = np.bincount(self.groups[self.groups >= 0], minlength=4).clip(min=1)
        return (np.bincount(self.groups[self.has_signed], minlength=4) / sizes).reshape(2, 2).max(axis=0)

    @cached_property
    def open_days(self) -> int:
        """The days since the first version of the bill was introduced."""
        context, bills = self.context, self.context.history.bills
        days = bills.introduced_days[[bills.bill_ids.index(version) for version in context.bill.versions]]
        return int((context.motion.day.toordinal() - days[days > 0]).max(initial=context.bill.age_days or 0))

    @cached_property
    def vote_rows(self) -> np.ndarray:
        """The roll calls on the bill, and on its versions in their first chamber, where none was yet a vehicle."""
        context, history = self.context, self.context.history
        version_rows = [
            row
            for version in context.bill.versions
            for row in context.list_bill_rows([version])
            if history.rollcalls[row]["chamber"] == get_origin_chamber(version) and history.vote_types[row] != "concur"
        ]
        rows = np.union1d(context.bill_rows, version_rows).astype(int)
        # A side also votes no, or present, on its own text when the other side calls it up in order to defeat it.
        sides = context.affiliations[0][context.bill.signers]
        is_backed = history.yea_shares[rows][:, sides].max(axis=1, initial=0) > _MIN_BACKING_SHARE
        return rows[(history.vote_types[rows] != "") & (is_backed | (not len(sides)))]

    @cached_property
    def crossing_scores(self) -> np.ndarray:
        """How near each member's cosponsorships are to the other side's, standardized within chamber and side."""
        return self.standardize_scores(self.context.cosponsor_view.crossing_scores)

    @cached_property
    def member_logits(self) -> np.ndarray:
        """(scenario_count, member_count): the position model's log-odds from voting records, with no reading."""
        context, history = self.context, self.context.history
        rollcall_ids = (history.rollcalls[row]["rollcall_id"] for row in context.earlier_rows)
        similarities = dict(zip(rollcall_ids, context.text_similarity.tolist(), strict=True))
        builder = FeatureBuilder(history, context.motion.day)
        features = builder.build_features(Reading((0, 0), 1, []), [], similarities, np.zeros(len(self.groups)))
        return compute_logits(features)[1]

    def standardize_scores(self, scores: np.ndarray) -> np.ndarray:
        """Z-scores within each of `groups`, and 0 for NaN."""
        z_scores = np.zeros(len(scores))
        for group in range(4):
            if (mask := (self.groups == group) & ~np.isnan(scores)).any():
                z_scores[mask] = (scores[mask] - scores[mask].mean()) / (scores[mask].std() + 0.01)
        return z_scores

    def build_covariates(self, side: int, titles: TitleSpace | None) -> dict[str, float]:
        """The inputs of `scenarios.py`, given the sponsor's `side`. Without `titles`, the title is not used."""
        context, is_own_side = self.context, self.context.affiliations[0] == side
        own_scores, other_scores = (
            self.crossing_scores[self.has_signed & mask] for mask in (is_own_side, ~is_own_side)
        )
        own_count, own_crossing = len(own_scores), own_scores.sum() / (len(own_scores) + 0.5)
        # A member who often signs with the other side says little about the rest of their own.
        other_count = expit(2 - 2 * other_scores).sum()
        is_known_sides = context.history.side_names == ["Democrat", "Republican"]
        covariates = {
            "constant": 1,
            "republican": (side - 0.5) * is_known_sides,
            "majority": side == context.seats.majority_side,
            "own signers": np.log1p(own_count) / 2,
            "own signed share": self.signed_shares[side],
            "own crossing": own_crossing,
            "one wing": min(own_crossing, 0) * np.log1p(own_count) / 2,
            "other signers": np.log1p(other_count) / 2,
            "any other signer": min(other_count, 1),
            "balance": min(2 * other_count / (own_count + other_count + 1), 1),
        }
        if isinstance(amendment := context.motion.draft, Amendment):
            return covariates | self._describe_amended_bill(amendment.bill_id, side)
        covariates |= self._describe_wing(side) | self.committee_covariates
        return covariates | (self._describe_title(titles) if titles else {})

    def _describe_wing(self, side: int) -> dict[str, float]:
        """How often the signers of `side` vote yea when only a fifth of it does, and none of the other side."""
        scenario = np.abs(SCENARIO_SHARES[:, [side, 1 - side]] - (0.2, 0)).sum(axis=1).argmin()
        scores = self.standardize_scores(self.member_logits[scenario])[self.has_signed & (self.groups % 2 == side)]
        mean_score = scores.sum() / (len(scores) + 0.5)
        return {"wing voting": mean_score, "wing bloc": max(mean_score, 0) * np.log1p(len(scores)) / 2}

    def _describe_title(self, titles: TitleSpace) -> dict[str, float]:
        context = self.context
        weights = 100 * context.text_similarity**3
        is_consensus = context.history.yea_shares[context.earlier_rows].min(axis=1) > _MIN_CONSENSUS_SHARE
        return {
            "ceremonial": is_ceremonial(context.bill.title),
            "similar bills": titles.estimate_bipartisanship(context.motion.bill_id),
            "similar votes": 2 * weights @ (is_consensus - _MEAN_CONSENSUS_RATE) / (weights.sum() + 1),
        }

    @cached_property
    def committee_covariates(self) -> dict[str, float]:
        if not (motion := self.context.motion).bill_id:
            return {}
        actions = self.context.history.bills.list_actions(motion)
        texts = [event.text for event in parse_actions(motion.bill_id, actions) if event.kind.endswith("reported")]
        tallies = re.findall(r"Nays: (\d+) - (\d+)", " ".join(texts))
        return {"reported": bool(texts), "committee divided": any(3 * int(nays) > int(yeas) for yeas, nays in tallies)}

    def _describe_amended_bill(self, bill_id: str, side: int) -> dict[str, float]:
        """Whether the amendment comes from the side that signed the bill, from -1 to 1, and whether the bill spends."""
        context = self.context
        bill = context.sources.build_bill_state(replace(context.motion, bill_id=bill_id, draft=None))
        signs = np.where(context.affiliations[0][bill.signers] == side, 1, -1)
        return {
            "friendly": signs.sum() / (len(signs) + 1),
            "appropriations": "appropriations for" in bill.title.lower(),
        }
