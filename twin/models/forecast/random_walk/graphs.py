"""The legislator graph, weighted by cosponsorship, and the bill graph, weighted by shared n-grams."""

import numpy as np
from scipy import sparse

from twin.models.datasets.bill_similarity import BillSpace

NEIGHBOR_COUNT = 6
_MIN_NGRAM_SHARE, _MAX_NGRAM_SHARE = 0.002, 0.15


def compute_legislator_weights(signatures: sparse.csr_array) -> np.ndarray:
    """Joint cosponsorships over the sum of the two totals. `signatures` is (bill_count, legislator_count)."""
    joint_counts = (signatures.T @ signatures).toarray()
    totals = joint_counts.diagonal()
    return joint_counts / (totals[:, None] + totals).clip(min=1)


class BillGraph:
    """Cosines between the rows of `bags`, by the raw counts of the n-grams that are neither rare nor common in them."""

    def __init__(self, bags: sparse.csr_array) -> None:
        bill_count = bags.shape[0]
        self._space = BillSpace(
            bags, _MIN_NGRAM_SHARE * bill_count, max(_MAX_NGRAM_SHARE * bill_count, 2), use_idf=False
        )
        self._vectors = self._space.compute_vectors(bags)
        self.weights = (self._vectors @ self._vectors.T).toarray()

    def extend_weights(self, bag: sparse.csr_array) -> np.ndarray:
        """`weights` with a last row and column for the bill in `bag`."""
        weights = np.pad(self.weights, (0, 1))
        weights[-1, :-1] = weights[:-1, -1] = self._vectors @ self._space.compute_vectors(bag).toarray()[0]
        return weights


def build_knn_graph(weights: np.ndarray) -> sparse.csr_array:
    """Keep the edges that are among the `NEIGHBOR_COUNT` heaviest of either endpoint."""
    off_diagonal = weights - np.diag(weights.diagonal())
    neighbor_count = min(NEIGHBOR_COUNT, len(off_diagonal))
    thresholds = np.partition(off_diagonal, -neighbor_count, axis=1)[:, -neighbor_count, None]
    edges = sparse.csr_array(off_diagonal * (off_diagonal >= thresholds))
    return edges.maximum(edges.T)
