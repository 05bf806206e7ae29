"""Classical multidimensional scaling, computed from inner products."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from dkps.elbow import get_max_dimension, select_dimension


@dataclass(frozen=True)
class MdsResult:
    """`axes` `(n, axis_count)` and their `eigenvalues`, in decreasing order of eigenvalue."""

    axes: np.ndarray
    eigenvalues: np.ndarray

    @property
    def coords(self) -> np.ndarray:
        """The axes up to the elbow."""
        return self.axes[:, : select_dimension(self.eigenvalues, len(self.axes))]


def compute_gram(points: np.ndarray) -> np.ndarray:
    """The double-centred Gram matrix `(n, n)` of `points`, which is `(n, d)` or `(n, questions, d)`.

    For matrices, distance is the Frobenius norm divided by the square root of the question count.
    """
    question_count = points.shape[1] if points.ndim == 3 else 1
    flat = points.reshape(len(points), -1)
    flat = flat - flat.mean(axis=0)
    return flat @ flat.T / question_count


def compute_mds(inner_products: np.ndarray) -> MdsResult:
    return _build_result(*np.linalg.eigh(inner_products))


def compute_elbow_coords(inner_products: np.ndarray) -> np.ndarray:
    """Equals `compute_mds(inner_products).coords`, in a third of the time: computes only the leading axes."""
    from scipy.linalg import eigh  # most commands never need this import

    n = len(inner_products)
    # SciPy bundles a second BLAS, whose idle threads would contend with NumPy's.
    with _get_thread_pools().limit(limits=1, user_api="blas"):
        eigenpairs = eigh(inner_products, subset_by_index=(n - get_max_dimension(n), n - 1), check_finite=False)
    return _build_result(*eigenpairs).coords


@cache
def _get_thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # cached, as discovery takes milliseconds


def _build_result(eigenvalues: np.ndarray, vectors: np.ndarray) -> MdsResult:
    eigenvalues, vectors = eigenvalues[::-1].clip(min=0), vectors[:, ::-1]
    # An eigenvector's sign is arbitrary; fixing it keeps a plot from being mirrored between runs.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(eigenvalues))])
    return MdsResult(vectors * signs * np.sqrt(eigenvalues), eigenvalues)
