"""Monte Carlo simulation of roll calls from a `VoteDistribution`, counted by the chamber's rules.

The random numbers do not depend on the marks, so each draw's yeas are monotone in every mark.
"""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ingest.whip_counts.reader import POSITION_P_YEA
from twin.models.forecast.interface import VoteDistribution
from twin.models.forecast.marks import Posterior, SideModel, apply_marks, compute_p_yea
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.thresholds import has_passed

DRAW_COUNT = 5000
_INTERVAL_COVERAGE = 0.8
_PRIOR_ABSENCE_RATE = 0.02
_ABSENCE_LOG_SD = 0.55  # standard deviation of the log of the daily absence rate


@dataclass(frozen=True)
class Tally:
    p_yea: np.ndarray
    """(seat_count,): probability of a yea, given that the member votes."""
    p_pass: float
    yeas: int
    yeas_low: int
    yeas_high: int
    needed: int
    """Minimum yeas to pass at the median attendance, `voting`."""
    voting: int


def estimate_absence_rates(context: MotionContext) -> np.ndarray:
    """Return (seat_count,) probabilities of casting neither a yea nor a nay, from the last 200 roll calls."""
    history, rows, members = context.history, context.record.rows[-200:], context.seats.members
    is_serving = np.logical_or.accumulate(history.is_listed[rows][:, members])
    is_absent = is_serving & (history.votes[rows][:, members] == 0)
    rates = []
    for half_life in (8, 80):
        weights = np.exp2(-np.arange(len(rows))[::-1] / half_life)
        rates.append((weights @ is_absent + _PRIOR_ABSENCE_RATE) / (weights @ is_serving + 1))
    return np.mean(rates, axis=0)


class _SideDraws:
    """One side's random numbers, sorted by the quantile that selects each draw's level."""

    def __init__(
        self, model: SideModel, scenarios: np.ndarray, attendance: np.ndarray, rng: np.random.Generator
    ) -> None:
        """`scenarios` is (draw_count,), and `attendance` is a (seat, draw) boolean matrix."""
        self.model, weights, levels = model, model.prior.weights, model.scenario_levels[scenarios]
        quantiles = weights.cumsum()[levels] - weights[levels] * rng.random(len(levels))
        order = np.argsort(quantiles)
        self._quantiles, self._ranks = quantiles[order], np.argsort(order)
        is_present = attendance[model.seats]
        # A member votes yea where the noise is below their log-odds, so never when absent.
        noise = rng.logistic(size=is_present.shape).astype(np.float32)
        self.set_noise(np.where(is_present.take(order, axis=1), noise, np.inf))

    def exclude_members(self, is_absent: np.ndarray) -> "_SideDraws":
        """Return a copy in which the members of `is_absent`, (member_count,), vote in no draw."""
        draws = copy.copy(self)
        draws.set_noise(np.where(is_absent[:, None], np.inf, self._noise))
        return draws

    def set_noise(self, noise: np.ndarray) -> None:
        """`noise` is (member, sorted draw), and is infinite where the member is absent."""
        self._noise, self.voter_counts = noise, np.isfinite(noise).sum(axis=0, dtype=np.int16)[self._ranks]

    def count_yeas(self, posterior: Posterior, marks: np.ndarray) -> np.ndarray:
        """Return the side's yeas, (draw_count,)."""
        log_odds = apply_marks(posterior.log_odds, marks)
        return self._count_member_yeas(slice(None), log_odds, self._count_draws(posterior.weights))[self._ranks]

    def count_yeas_with_mark(self, marks: np.ndarray, mark: float) -> Iterator[np.ndarray]:
        """Yield, for each member, the result of `count_yeas` with that member's mark set to `mark`."""
        posterior, draws = self.model.compute_posterior(marks), np.arange(len(self._ranks))
        log_odds = apply_marks(posterior.log_odds, marks)
        yeas_by_level = np.stack([self._count_member_yeas(slice(None), row[None], 1) for row in log_odds])
        level_offsets = np.arange(len(log_odds)) * len(draws)
        weights, shifts = self.model.replace_each_mark(marks, mark)
        for member, draw_counts in enumerate(self._count_draws(weights)):
            changed = np.array([*shifts[member].nonzero()[0], member])
            new_log_odds = apply_marks(
                posterior.log_odds[:, changed] + shifts[member, changed],
                np.where(changed == member, mark, marks[changed]),
            )
            yeas = yeas_by_level.take(level_offsets.repeat(draw_counts) + draws)
            yeas -= self._count_member_yeas(changed, log_odds[:, changed], draw_counts)
            yield (yeas + self._count_member_yeas(changed, new_log_odds, draw_counts)).take(self._ranks)

    def _count_draws(self, weights: np.ndarray) -> np.ndarray:
        """The number of draws at each level, which is the last axis of `weights`."""
        ends = np.searchsorted(self._quantiles, weights.cumsum(axis=-1)[..., :-1])
        return np.diff(ends, prepend=0, append=len(self._quantiles))

    def _count_member_yeas(
        self, members: np.ndarray | slice, log_odds: np.ndarray, draw_counts: np.ndarray | int
    ) -> np.ndarray:
        thresholds = log_odds.T.astype(np.float32).repeat(draw_counts, axis=1)
        return (self._noise[members] < thresholds).sum(axis=0, dtype=np.int16)


class Simulation:
    """Simulated roll calls. `marks` is (seat_count,): a value of `POSITION_P_YEA`, or NaN if unmarked."""

    def __init__(
        self,
        context: MotionContext,
        distribution: VoteDistribution,
        p_absent: np.ndarray,
        get_similarity: Callable[[], np.ndarray],
        seed: int,
        draw_count: int,
    ) -> None:
        self._context, rng, sides = context, np.random.default_rng(seed), context.seats.sides
        # Evenly spaced, so that every scenario gets its share of the draws.
        quantiles = (np.arange(draw_count) + 0.5) / draw_count
        scenarios = np.searchsorted(np.cumsum(distribution.weights)[:-1], quantiles)
        absence_factors = rng.lognormal(-(_ABSENCE_LOG_SD**2) / 2, _ABSENCE_LOG_SD, draw_count).astype(np.float32)
        p_present = np.exp(np.log1p(-p_absent.clip(max=0.99)).astype(np.float32)[:, None] * absence_factors)
        attendance = rng.random(p_present.shape, np.float32) < p_present
        self._coin_flips = rng.random(draw_count) < 0.5
        self._draws = {
            side: _SideDraws(
                SideModel(distribution, np.flatnonzero(sides == side), get_similarity), scenarios, attendance, rng
            )
            for side in np.unique(sides).tolist()
        }

    @property
    def _voter_counts(self) -> np.ndarray:
        return reduce(np.add, (draws.voter_counts for draws in self._draws.values()))

    def exclude_members(self, is_absent: np.ndarray) -> "Simulation":
        """Return a copy in which the members of `is_absent`, (seat_count,), cast no vote. They are still sworn."""
        draws = {side: draws.exclude_members(is_absent[draws.model.seats]) for side, draws in self._draws.items()}
        simulation = copy.copy(self)
        simulation._draws = draws  # noqa: SLF001
        return simulation

    def count_votes(self, marks: np.ndarray | None = None) -> Tally:
        context = self._context
        marks = np.full(len(context.seats.sides), np.nan) if marks is None else marks
        p_yea, yeas_by_side = self._condition_on_marks(marks)
        yeas, voter_count = reduce(np.add, yeas_by_side.values()), int(np.median(self._voter_counts))
        p_pass, needed = self._compute_p_pass(yeas_by_side), count_needed(context, p_yea, voter_count)
        return Tally(p_yea, p_pass, int(np.median(yeas)), *compute_shortest_interval(yeas), needed, voter_count)

    def compute_swings(self, marks: np.ndarray) -> np.ndarray:
        """Return (seat_count,): `p_pass` with the member marked yes, minus `p_pass` with them marked no."""
        swings, yeas_by_side = np.zeros(len(marks)), self._condition_on_marks(marks)[1]
        for side, draws in self._draws.items():
            seats = draws.model.seats
            for position, sign in (("yes", 1), ("no", -1)):
                swings[seats] += [
                    sign * self._compute_p_pass(yeas_by_side | {side: yeas})
                    for yeas in draws.count_yeas_with_mark(marks[seats], POSITION_P_YEA[position])
                ]
        return swings

    def _condition_on_marks(self, marks: np.ndarray) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Each seat's probability of a yea, and each side's yeas by draw."""
        p_yea, yeas_by_side = np.empty(len(marks)), {}
        for side, draws in self._draws.items():
            seats = draws.model.seats
            posterior = draws.model.compute_posterior(marks[seats])
            p_yea[seats] = compute_p_yea(posterior, marks[seats])
            yeas_by_side[side] = draws.count_yeas(posterior, marks[seats])
        return p_yea, yeas_by_side

    def _compute_p_pass(self, yeas_by_side: dict[int, np.ndarray]) -> float:
        context, side = self._context, self._context.vice_president_side
        if side is not None and side in self._draws:
            breaks_tie = 2 * yeas_by_side[side] > self._draws[side].voter_counts
        else:
            breaks_tie = self._coin_flips & context.has_vice_president
        yeas, seat_count = reduce(np.add, yeas_by_side.values()), len(context.seats.sides)
        passed = has_passed(context.motion, yeas, self._voter_counts - yeas, seat_count, breaks_tie)
        return float(np.mean(passed))


def compute_shortest_interval(yeas: np.ndarray) -> tuple[int, int]:
    """Return the shortest inclusive range of `yeas` that contains `_INTERVAL_COVERAGE` of the draws."""
    sorted_yeas, covered_count = np.sort(yeas), round(_INTERVAL_COVERAGE * len(yeas))
    start = int((sorted_yeas[covered_count - 1 :] - sorted_yeas[: len(yeas) - covered_count + 1]).argmin())
    return int(sorted_yeas[start]), int(sorted_yeas[start + covered_count - 1])


def count_needed(context: MotionContext, p_yea: np.ndarray, voter_count: int) -> int:
    """Return the minimum yeas to pass among `voter_count`. In a tie, the side with higher `p_yea` votes yea."""
    sides, side, yeas = context.seats.sides, context.vice_president_side, np.arange(voter_count + 1)
    support = compute_support(sides, p_yea)
    breaks_tie = np.array(side is not None and support[side] > support[1 - side])
    passed = has_passed(context.motion, yeas, voter_count - yeas, len(sides), breaks_tie)
    if passed.any():
        return int(passed.argmax())
    return math.ceil(context.motion.required_share * len(sides))


def compute_support(sides: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The mean of `probabilities` on side 0 and on side 1."""
    return np.bincount(sides, probabilities, 2) / np.bincount(sides, None, 2).clip(min=1)
