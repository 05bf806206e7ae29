"""The profile-likelihood elbow of Zhu and Ghodsi (2006)."""

import math

import numpy as np


def get_max_dimension(point_count: int) -> int:
    return max(1, math.ceil(math.log2(point_count)))


def select_dimension(eigenvalues: np.ndarray, point_count: int) -> int:
    """The second elbow among the first ceil(log2(point_count)) `eigenvalues`, in decreasing order."""
    leading = eigenvalues[: get_max_dimension(point_count)]
    first_elbow = _find_elbow(leading)
    return first_elbow + (_find_elbow(leading[first_elbow:]) if len(leading) - first_elbow > 1 else 0)


def _find_elbow(values: np.ndarray) -> int:
    """The size of the first group in the maximum-likelihood split into two normals of equal variance."""
    n = len(values)
    if n <= 2:
        return n

    def compute_log_likelihood(size: int) -> float:
        groups = [group for group in (values[:size], values[size:]) if len(group)]
        sum_of_squares = sum(float(group.var()) * len(group) for group in groups)
        degrees_of_freedom = n - len(groups)
        return (
            -(n * math.log(sum_of_squares / degrees_of_freedom) + degrees_of_freedom) / 2
            if sum_of_squares
            else math.inf
        )

    return max(range(1, n + 1), key=compute_log_likelihood)
