from datetime import date

import numpy as np

from twin.models.positions.measures import Measure
from twin.models.positions.precedent_search import MeasureMatch
from twin.models.positions.precedents import Precedent
from twin.models.positions.read_selection import select_read_indices

GROUPS = np.arange(40) // 10


def select_indices(*rows):
    """Each row is (purpose, similarity, is_contested, signers)."""
    matches, precedents, votes = [], [], np.zeros(len(GROUPS))
    for purpose, similarity, is_contested, signers in rows:
        measure = Measure(purpose, None, bills={"118-HR-1": date(2023, 1, 3)})
        matches.append(MeasureMatch(measure, similarity, is_contested))
        precedents.append(Precedent(measure, similarity, votes, votes, {}, None, dict.fromkeys(signers)))
    return select_read_indices(matches, precedents, GROUPS)


def test_a_measure_with_other_signers_displaces_a_near_duplicate():
    duplicates = [("to fund ferries", 0.8, False, range(10))] * 5
    assert select_indices(*duplicates, ("to fund ferries", 0.78, False, range(30, 36))) == [0, 1, 2, 3, 5]


def test_an_observance_and_a_distant_vote_are_not_read_beside_a_close_match():
    rows = ("to fund ferries", 0.9, False, [1]), ("celebrating ferries", 0.8, False, [2]), ("to dredge", 0.5, True, [3])
    assert (select_indices(*rows), select_indices(*rows[1:])) == ([0], [0, 1])
