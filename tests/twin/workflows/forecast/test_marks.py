"""Marks are monotone, inform similar members, and change the odds by exactly the swing."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from ingest.whip_counts.reader import POSITION_P_YEA
from twin.models.datasets.votes import Seats
from twin.models.forecast.interface import VoteDistribution
from twin.models.forecast.swings import build_swing_scenarios
from twin.models.forecast.tally import Simulation
from twin.models.procedure.motions import Motion

SIDES = np.arange(20) % 2
MARK_VALUES = sorted(POSITION_P_YEA.values())
MOTIONS = [
    ("house", "passage", "1/2"),
    ("senate", "passage", "1/2"),
    ("senate", "cloture", "3/5"),
    ("house", "suspension", "2/3"),
]


def build_opposed_distribution(rng):
    """The sides are negatively correlated, so one side's nays predict the other's yeas."""
    shifts = np.linspace(-6, 6, 9)[:, None] * (1 - 2 * SIDES)
    return VoteDistribution(rng.dirichlet(np.ones(9)), expit(shifts + rng.normal(0, 2, shifts.shape)))


DISTRIBUTION_BUILDERS = {
    "whip": build_opposed_distribution,
    "rwhg and rgcn": lambda rng: build_swing_scenarios(rng.beta(0.5, 0.5, len(SIDES)), SIDES),
    "party-line": lambda rng: VoteDistribution(np.ones(1), SIDES[None].astype(float)),
}


def build_simulation(distribution, motion, similarity, vice_president_side=1, has_vice_president=True):
    context = SimpleNamespace(
        motion=Motion(*motion, date(2024, 1, 1)),
        seats=Seats(np.arange(len(SIDES)), SIDES),
        vice_president_side=vice_president_side,
        has_vice_president=has_vice_president,
    )
    return Simulation(context, distribution, np.full(len(SIDES), 0.001), lambda: similarity, 0, 500)


def set_mark(marks, member, value):
    return np.where(np.arange(len(marks)) == member, value, marks)


@pytest.mark.parametrize("motion", MOTIONS)
@pytest.mark.parametrize("model", DISTRIBUTION_BUILDERS)
def test_odds_are_monotone_in_every_mark_and_swing_is_their_difference(model, motion):
    rng = np.random.default_rng(MOTIONS.index(motion))
    distribution, similarity = DISTRIBUTION_BUILDERS[model](rng), rng.uniform(-1, 1, (20, 20))
    simulation = build_simulation(distribution, motion, similarity)
    for marked_share in (0, 0.3, 0.9):
        marks = np.where(rng.random(20) < marked_share, rng.choice(MARK_VALUES, 20), np.nan)
        swings = simulation.compute_swings(marks)
        for member in rng.permutation(20)[:6]:
            tallies = [simulation.count_votes(set_mark(marks, member, value)) for value in (*MARK_VALUES, np.nan)]
            *marked, unmarked = [[t.p_pass, t.yeas, *t.p_yea] for t in tallies]
            assert np.diff(marked, axis=0).min() > -1e-9
            assert np.diff([marked[0], unmarked, marked[-1]], axis=0).min() > -1e-9
            assert swings[member] == pytest.approx(marked[-1][0] - marked[0][0])


def test_mark_shifts_similar_member_most_and_leaves_other_side_unchanged():
    similarity = np.zeros((20, 20))
    similarity[0, 2] = 0.5
    simulation = build_simulation(build_swing_scenarios(np.full(20, 0.3), SIDES), MOTIONS[0], similarity)
    marks = set_mark(np.full(20, np.nan), 0, POSITION_P_YEA["yes"])
    change = simulation.count_votes(marks).p_yea - simulation.count_votes().p_yea
    assert change[2] > change[4] > change[1] == 0


@pytest.mark.parametrize(
    ("chamber", "vice_president_side", "has_vice_president", "p_pass", "needed"),
    [
        ("house", 1, True, 0, 11),
        ("senate", 1, True, 1, 10),
        ("senate", 0, True, 0, 11),
        ("senate", None, False, 0, 11),
        ("senate", None, True, 0.5, 11),
    ],
)
def test_tie_passes_only_with_vice_president_vote(chamber, vice_president_side, has_vice_president, p_pass, needed):
    distribution, motion = DISTRIBUTION_BUILDERS["party-line"](None), (chamber, "passage", "1/2")
    simulation = build_simulation(distribution, motion, None, vice_president_side, has_vice_president)
    tally = simulation.count_votes()
    assert (tally.p_pass, tally.needed) == (pytest.approx(p_pass, abs=0.06), needed)


@pytest.mark.parametrize(("motion", "expected"), [(MOTIONS[0], (1, 6, 10)), (MOTIONS[2], (0, 12, 10))])
def test_absent_members_lower_a_majority_but_not_three_fifths(motion, expected):
    simulation = build_simulation(VoteDistribution(np.ones(1), np.ones((1, 20))), motion, np.eye(20))
    tally = simulation.exclude_members(np.arange(20) < 10).count_votes()
    assert (tally.p_pass, tally.needed, tally.yeas) == expected
    assert simulation.count_votes().yeas == 20
