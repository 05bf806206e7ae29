"""k-nearest-neighbour vote prediction, and the paper's selection of k."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

K_VALUES = (1, 5, 9, 19, 49)


@dataclass(frozen=True)
class KnnPrediction:
    """`p_yea` `(n,)`, out of fold for voters, and the hyperparameters selected on all votes."""

    p_yea: np.ndarray
    hyperparameters: dict[str, float]


def compute_squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T).clip(min=0)


def list_k_values(voter_count: int) -> list[int]:
    return [k for k in K_VALUES if k <= max(voter_count, 1)]


def compute_yea_shares(distances: np.ndarray, yeas: np.ndarray, k_values: Sequence[int]) -> np.ndarray:
    """The share of `yeas` among each row's k nearest columns, `(len(distances), len(k_values))`."""
    nearest = np.argpartition(distances, max(k_values) - 1, axis=1)[:, : max(k_values)]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
    cumulative_yeas = yeas[np.take_along_axis(nearest, order, axis=1)].cumsum(axis=1)
    return cumulative_yeas[:, np.array(k_values) - 1] / np.array(k_values)


def build_splits(votes: np.ndarray, folds: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """(train, test) indices for each fold, followed by (all voters, non-voters).

    `votes` is 1, 0 or NaN. The voters must span at least two `folds`.
    """
    voted = ~np.isnan(votes)
    held_out = [voted & (folds == fold) for fold in np.unique(folds[voted])]
    return [(np.flatnonzero(voted & ~is_test), np.flatnonzero(is_test)) for is_test in [*held_out, ~voted]]


def predict_best_k(coords: np.ndarray, votes: np.ndarray, folds: np.ndarray) -> KnnPrediction:
    """The paper's method. It selects k on the folds that it reports, so its accuracy is optimistic."""
    distances, splits = compute_squared_distances(coords, coords), build_splits(votes, folds)
    k_values = list_k_values(min(len(train) for train, _ in splits))
    shares = np.empty((len(votes), len(k_values)))
    for train, test in splits:
        shares[test] = compute_yea_shares(distances[np.ix_(test, train)], votes[train], k_values)
    best_index = int(((shares > 0.5) == votes[:, None]).sum(axis=0).argmax())
    return KnnPrediction(shares[:, best_index], {"k": k_values[best_index]})
