"""k-nearest-neighbour vote prediction with all hyperparameters selected inside the training folds.

The leading MDS axes mostly encode topic and style, so Euclidean neighbours are similar in language more than in votes.
A ridge regression on the training votes finds the direction that separates yeas from nays, and distance along it gets a
higher weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dkps.knn import KnnPrediction, build_splits, compute_squared_distances, compute_yea_shares, list_k_values

DIMENSIONS = (8, 32, 128)
PENALTIES = (0.03, 0.1, 0.3, 1.0)
OFF_AXIS_WEIGHTS = (0.01, 0.1, 1.0)
ERROR_MARGIN = 1.03
"""The factor by which a space must reduce the first space's error, so that noise alone does not select it."""


@dataclass(frozen=True)
class _VoteAxis:
    error: float
    space_index: int
    dimension: int
    positions: np.ndarray


def predict_nested_knn(spaces: Sequence[np.ndarray], votes: np.ndarray, folds: np.ndarray) -> KnnPrediction:
    """Predict from the best of `spaces`, each of which is MDS axes `(n, axis_count)`. The first is the default.

    A fold's `votes` never affect that fold's predictions.
    """
    p_yea = np.empty(len(votes))
    for train, test in build_splits(votes, folds):
        candidates = (
            axis for index, axes in enumerate(spaces) for axis in _fit_vote_axes(index, axes, train, votes[train])
        )
        axis = min(candidates, key=lambda candidate: candidate.error * (ERROR_MARGIN if candidate.space_index else 1))
        leading_axes = spaces[axis.space_index][:, : DIMENSIONS[0]]
        p_yea[test], k = _predict_knn(axis.positions, leading_axes, train, votes[train], test)
    return KnnPrediction(p_yea, {"space_index": axis.space_index, "dimension": axis.dimension, "k": k})


def _fit_vote_axes(space_index: int, axes: np.ndarray, train: np.ndarray, yeas: np.ndarray) -> Iterator[_VoteAxis]:
    """Ridge fits scored by leave-one-out error. Each voter's projection also excludes their own vote."""
    target = yeas - yeas.mean()
    for dimension in sorted({min(d, axes.shape[1]) for d in DIMENSIONS}):
        points = axes[:, :dimension] - axes[train, :dimension].mean(axis=0)
        variances, rotation = np.linalg.eigh(points[train].T @ points[train])
        points = points @ rotation
        moments, squares = target @ points[train], np.square(points[train])
        for penalty in PENALTIES:
            shrinkage = 1 / (variances + penalty)
            positions = points @ (shrinkage * moments)
            leverage = (squares @ shrinkage + 1 / len(train)).clip(max=0.999)
            positions[train] = (positions[train] - leverage * target) / (1 - leverage)
            error = np.square((positions[train] + yeas.mean()).clip(0, 1) - yeas).mean()
            yield _VoteAxis(float(error), space_index, dimension, positions)


def _predict_knn(
    positions: np.ndarray, leading_axes: np.ndarray, train: np.ndarray, yeas: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, int]:
    axial_distances = np.square(positions[:, None] - positions[train])
    off_axis_distances = compute_squared_distances(leading_axes, leading_axes[train])
    off_axis_distances *= axial_distances[train].mean() / max(off_axis_distances[train].mean(), 1e-12)
    axial_distances[train, np.arange(len(train))] = np.inf  # exclude self-matches
    k_values = np.array(list_k_values(len(train) - 1))
    # A pseudocount of 0.5 per class keeps probabilities strictly between 0 and 1.
    raw_shares = [
        compute_yea_shares(axial_distances + weight * off_axis_distances, yeas, list(k_values))
        for weight in OFF_AXIS_WEIGHTS
    ]
    shares = np.hstack([(share * k_values + 0.5) / (k_values + 1) for share in raw_shares])
    best_index = int(np.square(shares[train] - yeas[:, None]).mean(axis=0).argmin())
    return shares[test, best_index], int(k_values[best_index % len(k_values)])
