"""Fitted scikit-learn estimators as plain arrays, which the cache can load without running code.

Prediction needs only NumPy. scikit-learn takes over a second to import, so only functions that fit import it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from twin.store.cache.codecs import Codec, build_nested_codec

_BATCH_SIZE = 1024


@dataclass(frozen=True)
class LinearClassifier:
    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def from_estimator(cls, estimator: Any) -> Self:
        return cls(estimator.coef_[0], estimator.intercept_)

    def compute_logits(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + self.intercept


@dataclass(frozen=True)
class BoostedTrees:
    """A binary `HistGradientBoostingClassifier` with no categorical feature and at most 32 leaves per tree.

    Evaluated as in QuickScorer (Lucchese et al., 2015): a split that sends a row right clears the bits of the leaves on
    its left, and the lowest bit that all features leave set is the row's leaf.
    """

    baseline: float
    leaf_values: np.ndarray
    """(tree_count, 32), from left to right."""
    thresholds: np.ndarray
    """(feature_count, bin_count - 2): each feature's distinct thresholds in ascending order, padded with infinity."""
    leaf_masks: np.ndarray
    """(feature_count, bin_count, tree_count), by the number of thresholds below a value. The last bin is for NaN."""

    @classmethod
    def from_estimator(cls, estimator: Any) -> Self:
        trees = [predictor.nodes for (predictor,) in estimator._predictors]  # noqa: SLF001
        splits = np.concatenate([nodes[nodes["is_leaf"] == 0] for nodes in trees])
        features = range(estimator.n_features_in_)
        distinct = [np.unique(splits["num_threshold"][splits["feature_idx"] == feature]) for feature in features]
        width = max(map(len, distinct))
        thresholds = np.array([[*values, *[np.inf] * (width - len(values))] for values in distinct])
        leaf_values = np.zeros((len(trees), 32))
        leaf_masks = np.full((len(features), width + 2, len(trees)), 0xFFFFFFFF, np.uint32)
        for tree, nodes in enumerate(trees):
            # Nodes are in preorder, so a split's left subtree ends where its right child starts.
            leaf_offsets = [0, *np.cumsum(nodes["is_leaf"]).tolist()]
            leaf_values[tree, : leaf_offsets[-1]] = nodes["value"][nodes["is_leaf"] == 1]
            for node in nodes[nodes["is_leaf"] == 0]:
                left_bits = np.uint32((1 << leaf_offsets[node["right"]]) - (1 << leaf_offsets[node["left"]]))
                start = np.searchsorted(thresholds[node["feature_idx"]], node["num_threshold"]) + 1
                leaf_masks[node["feature_idx"], start : -1 if node["missing_go_to_left"] else None, tree] &= ~left_bits
        return cls(estimator._baseline_prediction.item(), leaf_values, thresholds, leaf_masks)  # noqa: SLF001

    def compute_logits(self, features: np.ndarray) -> np.ndarray:
        logits = np.full(len(features), self.baseline)
        for start in range(0, len(features), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            for values, leaves in zip(self.leaf_values, self._find_leaves(features[rows]).T, strict=True):
                logits[rows] += values.take(leaves)
        return logits

    def _find_leaves(self, features: np.ndarray) -> np.ndarray:
        """(row_count, tree_count): indices into `leaf_values`."""
        masks = np.full((len(features), len(self.leaf_values)), 0xFFFFFFFF, np.uint32)
        for column, thresholds, leaf_masks in zip(features.T, self.thresholds, self.leaf_masks, strict=True):
            masks &= leaf_masks.take(np.where(np.isnan(column), -1, thresholds.searchsorted(column)), axis=0)
        return np.bitwise_count(~masks & (masks - 1))


@dataclass(frozen=True)
class ForestSplits:
    """The splits of a forest. The node arrays hold all trees in order, and `roots` are their offsets."""

    roots: np.ndarray
    children: np.ndarray
    """(2, node_count): each node's left and right child within its tree, or -1 for a leaf."""
    features: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def from_estimator(cls, estimator: Any) -> Self:
        trees = [tree.tree_ for tree in estimator.estimators_]
        return cls(
            np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            np.hstack([(tree.children_left, tree.children_right) for tree in trees]).astype(np.int32),
            np.concatenate([tree.feature for tree in trees]).clip(min=0).astype(np.int16),
            np.concatenate([tree.threshold for tree in trees]),
        )

    def find_leaves(self, features: np.ndarray) -> np.ndarray:
        """(row_count, tree_count): the leaf that each row reaches, numbered as by `estimator.apply`."""
        features, leaves = features.astype(np.float32), np.zeros((len(features), len(self.roots)), int)
        while (is_split := self.children[0, (nodes := self.roots + leaves)] >= 0).any():
            is_right = np.take_along_axis(features, self.features[nodes], axis=1) > self.thresholds[nodes]
            leaves = np.where(is_split, self.children[is_right.astype(int), nodes], leaves)
        return leaves


def build_model_codec(*dataclass_types: type) -> Codec:
    """For `dataclass_types`, whose fields are arrays and this module's classes."""
    return build_nested_codec("model", *dataclass_types, LinearClassifier, BoostedTrees, ForestSplits)
