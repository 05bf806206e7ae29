"""Score probabilities of yes against real votes."""

import numpy as np

from dkps.flip import compute_auc

_MIN_VOTERS_EACH_WAY = 3


def score_answers(p_yes: np.ndarray, answers: np.ndarray, sides: np.ndarray) -> dict[str, float]:
    """Arrays are (question_count, member_count). `answers` is 1, -1, or 0 for a member who did not vote."""
    has_voted = answers != 0
    hits, is_sure = (1 + np.sign(p_yes - 0.5) * answers) / 2, has_voted & (np.abs(p_yes - 0.5) > 0.4)
    aucs = [
        compute_auc(p_yes[row, members], answers[row, members] > 0)
        for row in range(len(answers))
        for members in (has_voted[row] & (sides[row] == side) for side in (0, 1))
        if np.bincount(answers[row, members] > 0, minlength=2).min() >= _MIN_VOTERS_EACH_WAY
    ]
    scores = {
        "accuracy": hits[has_voted].mean(),
        "brier": np.square(p_yes - (answers > 0))[has_voted].mean(),
        "within_party_auc": np.mean(aucs),
        "share_sure": is_sure.sum() / has_voted.sum(),
        "accuracy_when_sure": hits[is_sure].mean(),
    }
    return {name: round(float(score), 3) for name, score in scores.items()}
