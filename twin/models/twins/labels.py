"""One roll call's votes as cross-validation labels, with baselines and accuracy metrics."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dkps.knn import build_splits
from twin.store.snapshot import Member

FOLD_COUNT = 10
MIN_VOTERS = 12
_MIN_PARTY_CONFIDENCE = 0.7
_STANCE_SIDES = {"support": 1.0, "oppose": 0.0}


@dataclass(frozen=True)
class VoteLabels:
    """Arrays of shape (member_count,). `votes` holds 1 (yea), 0 (nay) or NaN; `sides` is never a kNN input."""

    votes: np.ndarray
    folds: np.ndarray
    sides: np.ndarray

    @classmethod
    def from_votes(cls, members: Sequence[Member], rollcall_id: str, votes: Mapping[str, str]) -> "VoteLabels":
        """Encode `votes` (bioguide ID to position). A member's fold is a hash of `rollcall_id` and bioguide ID."""
        encoding = {"yea": 1.0, "nay": 0.0}
        hashes = [hashlib.md5(f"{rollcall_id}{m.bioguide}".encode(), usedforsecurity=False) for m in members]
        return cls(
            np.array([encoding.get(votes.get(member.bioguide, ""), np.nan) for member in members]),
            np.array([hashed.digest()[0] % FOLD_COUNT for hashed in hashes]),
            np.array([member.side for member in members]),
        )

    @property
    def has_voted(self) -> np.ndarray:
        return ~np.isnan(self.votes)

    @property
    def has_enough_votes(self) -> bool:
        return bool(self.has_voted.sum() >= MIN_VOTERS and len(set(self.folds[self.has_voted])) > 2)

    def compute_baselines(self) -> dict[str, np.ndarray]:
        """Return the out-of-fold yea rate within each member's side (`party_line`) and overall (`majority`)."""
        party_line, majority = np.empty(len(self.votes)), np.empty(len(self.votes))
        for train, test in build_splits(self.votes, self.folds):
            party_line[test] = majority[test] = self.votes[train].mean()
            for side in set(self.sides[train]):
                side_votes = self.votes[train[self.sides[train] == side]]
                party_line[test[self.sides[test] == side]] = side_votes.mean()
        return {"party_line": party_line, "majority": majority}

    def compute_accuracy(self, p_yea: np.ndarray) -> float:
        return float(((p_yea > 0.5) == self.votes)[self.has_voted].mean())

    def match_stances(self, stances: Sequence[str | None]) -> np.ndarray:
        """(member_count,): 1 where a stance is the side voted for, 0 where it is the other, and otherwise NaN."""
        stance_sides = np.array([_STANCE_SIDES.get((s or "").removeprefix("lean "), np.nan) for s in stances])
        return 1 - np.abs(stance_sides - self.votes)

    def compute_stance_accuracy(self, stances: Sequence[str | None]) -> float:
        """The share of voters whose stance is the side that they voted for. A stance with no side counts a half."""
        return float(np.nan_to_num(self.match_stances(stances), nan=0.5)[self.has_voted].mean())

    def compute_standard_error(self, accuracy: float) -> float:
        return math.sqrt(accuracy * (1 - accuracy) / self.has_voted.sum())


def compute_expected_party_lines(members: Sequence[Member], p_yes: np.ndarray) -> np.ndarray:
    """(member_count,): 1 or 0 where the mean `p_yes` of a member's side and chamber is clear, and otherwise NaN."""
    groups = np.unique([f"{member.chamber} {member.side}" for member in members], return_inverse=True)[1]
    means = (np.bincount(groups, p_yes) / np.bincount(groups))[groups]
    return np.where(np.maximum(means, 1 - means) >= _MIN_PARTY_CONFIDENCE, means.round(), np.nan)


def format_party_line(party_line: float) -> str | None:
    return None if np.isnan(party_line) else "yea" if party_line else "nay"
