"""Fit boosted trees. This imports scikit-learn, so import it only in a function that fits."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.ensemble._hist_gradient_boosting import binning

from twin.models.estimators import BoostedTrees

_BIN_COUNT = 63
_BIN_PERCENTILES = np.linspace(0, 100, _BIN_COUNT + 1)[1:-1]


def fit_trees(features: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, **options: Any) -> BoostedTrees:
    """`options` are those of `HistGradientBoostingClassifier`."""
    classifier = HistGradientBoostingClassifier(max_bins=_BIN_COUNT, early_stopping=False, **options)
    with _batch_percentiles():
        return BoostedTrees.from_estimator(classifier.fit(features, labels, weights))


@contextmanager
def _batch_percentiles() -> Iterator[None]:
    """Make scikit-learn compute a column's weighted bin edges in one call. Version 1.9 sorts it for each edge."""
    if not (compute_percentiles := vars(binning).get("_weighted_percentile")):
        yield
        return
    column = threading.local()  # columns are binned in threads

    def get_percentile(values: np.ndarray, weights: np.ndarray, rank: Any, **options: Any) -> Any:
        if np.ndim(rank) or rank not in _BIN_PERCENTILES:
            return compute_percentiles(values, weights, rank, **options)
        if getattr(column, "values", None) is not values:
            column.values, column.edges = values, compute_percentiles(values, weights, _BIN_PERCENTILES, **options)
        return column.edges[_BIN_PERCENTILES.searchsorted(rank)]

    vars(binning)["_weighted_percentile"] = get_percentile
    try:
        yield
    finally:
        vars(binning)["_weighted_percentile"] = compute_percentiles
