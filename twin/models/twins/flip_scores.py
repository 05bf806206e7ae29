"""Compute flip scores from one House roll call and members' coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dkps.flip import compute_defector_shares, compute_flip_scores, compute_party_lines
from twin.models.twins.labels import VoteLabels
from twin.models.twins.legislative_space import LegislativeSpace
from twin.store.snapshot import Member


@dataclass(frozen=True)
class FlipScores:
    house_labels: VoteLabels
    party_lines: dict[str, float]
    """By side: 1 (yea), 0 (nay) or NaN (no majority), from all its representatives, embedded or not."""
    scores: np.ndarray
    """(embedded_count,): the flip score of each embedded member."""
    nearest_defectors: np.ndarray
    """(embedded_count,): the nearest defector's index among the embedded members, or -1 if there is none."""

    @classmethod
    def from_house_votes(
        cls, sitting: Sequence[Member], house_votes: Mapping[str, str], embedded: Sequence[Member], coords: np.ndarray
    ) -> "FlipScores":
        """The paper's inverse distance, for the `embedded` members at `coords` (embedded_count, dimension).

        `house_votes` maps bioguide IDs to positions. Party lines are computed over all `sitting` members.
        """
        house, labels = (VoteLabels.from_votes(members, "", house_votes) for members in (sitting, embedded))
        party_lines = dict(zip(house.sides.tolist(), compute_party_lines(house.sides, house.votes), strict=True))
        defected = labels.votes == 1 - np.array([party_lines[member.side] for member in embedded])
        return cls(house, party_lines, *compute_flip_scores(coords, labels.sides, defected))

    @classmethod
    def from_records(
        cls,
        sitting: Sequence[Member],
        house_votes: Mapping[str, str],
        embedded: Sequence[Member],
        space: LegislativeSpace,
    ) -> "FlipScores":
        """Scores from 0 to 1: the share of defectors among a member's House neighbors, shifted by their own record.

        `space` has a row for each of `embedded`. The score is 0 on a side without a party line.
        """
        flips = cls.from_house_votes(sitting, house_votes, embedded, space.points)
        labels = VoteLabels.from_votes(embedded, "", house_votes)
        lines = np.array([flips.party_lines[member.side] for member in embedded])
        shares = compute_defector_shares(space.points, labels.sides, labels.has_voted, labels.votes == 1 - lines)
        odds = shares / (1 - shares) * np.exp((1 - 2 * lines) * space.yea_logits)
        return replace(flips, scores=np.nan_to_num(odds / (1 + odds)))
