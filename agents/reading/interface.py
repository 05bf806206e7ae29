"""The interface of a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Verdict:
    """The probabilities that a measure agrees with the proposal and that it goes against it. The rest is unrelated."""

    p_agrees: float
    p_opposes: float


@dataclass(frozen=True)
class Reading:
    party_scores: tuple[float, float]
    """The expected support of Democrats and of Republicans, from -1 (none) to 1 (all)."""
    p_policy: float
    """The probability that the text proposes something that a legislature could decide."""
    verdicts: list[Verdict]
    """One per measure."""


class Reader(Protocol):
    model: str

    def read_proposal(self, proposal: str, measures: Sequence[str]) -> Reading:
        """`measures` are one-line descriptions of bills and amendments. Raises `EngineError`."""
