"""Boosted trees and a logistic regression over the same features, averaged in log odds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.models.estimators import BoostedTrees, LinearClassifier
from twin.models.progression.features import FACTORS, FEATURE_SIGNS, Columns

_TREE_COUNT = 120
_REFERENCE_ROW_COUNT = 200
_INTERACTION_INDICES = [list(FEATURE_SIGNS).index(name) for name in ("has_markup", "is_senate", "is_majority")]


def stack_features(columns: Columns) -> np.ndarray:
    """(row_count, feature_count), in the order of `FEATURE_SIGNS`."""
    return np.column_stack([columns[name] for name in FEATURE_SIGNS]).astype(np.float32)


@dataclass(frozen=True)
class StepClassifier:
    """The log odds that a bill completes one step. `reference_rows` are a sample of the training features."""

    trees: BoostedTrees
    linear: LinearClassifier
    means: np.ndarray
    scales: np.ndarray
    reference_rows: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Self:
        from sklearn.linear_model import LogisticRegression

        from twin.models.boosting import fit_trees

        features = np.where(np.isnan(features).all(axis=0), 0, features)
        trees = fit_trees(
            features,
            labels,
            weights,
            learning_rate=0.08,
            max_iter=_TREE_COUNT,
            max_leaf_nodes=20,
            min_samples_leaf=60,
            l2_regularization=40,
            max_features=0.15,
            monotonic_cst=list(FEATURE_SIGNS.values()),
            random_state=0,
        )
        compressed = _compress_features(features)
        means, scales = np.nanmean(compressed, axis=0), np.nanstd(compressed, axis=0).clip(min=0.1)
        linear = LogisticRegression(C=0.01, solver="newton-cholesky")
        linear.fit(_build_linear_terms(features, means, scales), labels, weights)
        reference_rows = features[np.random.default_rng(0).choice(len(features), _REFERENCE_ROW_COUNT)]
        return cls(trees, LinearClassifier.from_estimator(linear), means, scales, reference_rows)

    def compute_logits(self, features: np.ndarray) -> np.ndarray:
        linear_logits = self.linear.compute_logits(_build_linear_terms(features, self.means, self.scales))
        return (self.trees.compute_logits(features) + linear_logits) / 2

    def compute_contributions(self, features: np.ndarray) -> dict[str, float]:
        """By factor, the log odds of one row of `features` minus their mean with that factor's reference values."""
        masks = np.array([[name in names for name in FEATURE_SIGNS] for names in FACTORS.values()])
        variants = np.where(masks[:, None], self.reference_rows, features).reshape(-1, len(features))
        logits = self.compute_logits(np.vstack([features, variants]))
        return dict(zip(FACTORS, (logits[0] - logits[1:].reshape(len(masks), -1).mean(axis=1)).tolist(), strict=True))


def _build_linear_terms(features: np.ndarray, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The standardized features, and a half-scale copy for each interaction that is zero where its feature is."""
    terms = np.nan_to_num((_compress_features(features) - means) / scales)
    return np.hstack([terms, *(terms * (features[:, [index]] > 0) / 2 for index in _INTERACTION_INDICES)])


def _compress_features(features: np.ndarray) -> np.ndarray:
    """Nearly logarithmic for counts and days, and nearly linear for shares."""
    return np.arcsinh(3 * features)
