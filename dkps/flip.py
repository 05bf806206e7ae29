"""Flip scores: how near a senator lies to the representatives who voted against their party."""

import numpy as np

from dkps.knn import compute_squared_distances

MAX_SCORE = 1e6
"""The score at a distance of zero."""
_BANDWIDTH = 0.6
_PSEUDOCOUNT_SHARE = 1 / 60


def compute_party_lines(sides: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The majority vote of each member's side, `(n,)`: 1, 0, or NaN if it was tied or cast no vote."""
    party_lines = np.full(len(sides), np.nan)
    for side in np.unique(sides):
        yeas, nays = ((votes[sides == side] == vote).sum() for vote in (1, 0))
        if yeas != nays:
            party_lines[sides == side] = yeas > nays
    return party_lines


def compute_flip_scores(coords: np.ndarray, sides: np.ndarray, defected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each member's inverse distance to the nearest defector on their side, and that defector's index.

    `coords` is `(n, d)`; `sides` and the mask `defected` are `(n,)`. On a side without defectors the score is 0 and the
    index -1.
    """
    scores, nearest = np.zeros(len(coords)), np.full(len(coords), -1)
    for side in np.unique(sides[defected]):
        is_on_side, defectors = sides == side, np.flatnonzero(defected & (sides == side))
        distances = np.linalg.norm(coords[is_on_side, None] - coords[defectors], axis=2)
        scores[is_on_side] = 1 / distances.min(axis=1).clip(min=1 / MAX_SCORE)
        nearest[is_on_side] = defectors[distances.argmin(axis=1)]
    return scores, nearest


def compute_defector_shares(
    coords: np.ndarray, sides: np.ndarray, voted: np.ndarray, defected: np.ndarray
) -> np.ndarray:
    """The share of defectors among the voters on each member's side, weighted by a Gaussian kernel of distance.

    `coords` is `(n, d)`, with a mean squared norm of about 1; the other arrays are `(n,)`. A share is smoothed to lie
    strictly between 0 and 1, and is 0 on a side without voters.
    """
    shares = np.zeros(len(coords))
    for side in np.unique(sides[voted]):
        is_on_side, voters = sides == side, voted & (sides == side)
        distances = compute_squared_distances(coords[is_on_side], coords[voters])
        weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / (2 * _BANDWIDTH**2))
        raw_shares = weights @ defected[voters] / weights.sum(axis=1)
        shares[is_on_side] = (raw_shares + _PSEUDOCOUNT_SHARE) / (1 + 2 * _PSEUDOCOUNT_SHARE)
    return shares


def compute_auc(scores: np.ndarray, flipped: np.ndarray) -> float | None:
    """The ROC AUC of `scores` for the mask `flipped`. None unless both classes occur."""
    differences = scores[flipped, None] - scores[~flipped]
    return float(np.sign(differences).mean() + 1) / 2 if differences.size else None
