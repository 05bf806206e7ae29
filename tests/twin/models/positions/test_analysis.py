import numpy as np
import pytest

from twin.models.positions.analysis import correct_party_scores

GROUPS = np.arange(12) % 2


@pytest.mark.parametrize(
    ("party_scores", "directions", "expected"),
    [
        ((-0.8, 0.8), [1, -1] * 6, (0.6, -0.6)),
        ((0.9, -0.2), [1, -1] * 6, (0.9, -0.2)),
        ((-0.8, 0.8), [1, 0] * 6, (-0.8, 0.8)),
        ((-0.8, 0.8), [1, 1] * 6, (-0.8, 0.8)),
    ],
)
def test_statements_correct_the_party_estimate_only_if_they_divide_the_sides(party_scores, directions, expected):
    assert correct_party_scores(party_scores, np.array(directions), GROUPS) == expected
