"""The protocol that every vote model implements, and its output type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from twin.models.forecast.whip.context import MotionContext

BUCKETS = ("firm no", "lean no", "toss-up", "lean yes", "firm yes")
_BUCKET_EDGES = (0.1, 0.35, 0.65, 0.9)


@dataclass(frozen=True)
class VoteDistribution:
    """Mixture of scenarios. Within a scenario, members vote independently."""

    weights: np.ndarray
    """(scenario_count,), summing to 1."""
    probabilities: np.ndarray
    """(scenario_count, seat_count): probability of a yea, given that the member votes."""

    @property
    def p_yea(self) -> np.ndarray:
        return (self.weights @ self.probabilities).clip(0, 1)


Forecaster = Callable[[np.ndarray], VoteDistribution]
"""Takes the (seat_count,) votes already cast: 1, 0 or NaN. A user's marks are applied by `SideModel` instead."""


class VoteModel(Protocol):
    def build_forecaster(self, context: MotionContext) -> Forecaster: ...

    def list_caveats(self, context: MotionContext) -> list[str]: ...


def get_bucket(p_yea: float) -> str:
    return BUCKETS[int(np.searchsorted(_BUCKET_EDGES, p_yea))]
