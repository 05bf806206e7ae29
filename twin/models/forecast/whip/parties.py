"""The joint distribution of the two sides' shares of yeas, over `SHARE_GRID`.

A forest weights the earlier roll calls by similarity, and their outcomes give the distribution's shape. Its means are
then moved toward those of a logistic regression, and then toward what the route implies: in the Senate
through a smaller regression, and in the House directly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from twin.models.estimators import ForestSplits, LinearClassifier
from twin.models.forecast.whip.senate import build_senate_terms

_BIN_EDGES = np.array([0.002, 0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.85, 0.94, 0.98, 0.998])
_BIN_CENTERS = np.array([0, 0.01, 0.04, 0.1, 0.22, 0.4, 0.6, 0.78, 0.9, 0.96, 0.99, 1])
SHARE_GRID = np.stack(np.meshgrid(_BIN_CENTERS, _BIN_CENTERS, indexing="ij"), axis=2).reshape(-1, 2)
"""(cell_count, 2): each side's share of yeas."""
_REGRESSION_WEIGHT, _SENATE_REGRESSION_WEIGHT, _IMPLIED_SHARE_WEIGHT = 0.35, 0.7, 0.6
_MIN_SENATE_ROLLCALLS = 40
_SMOOTHING_WEIGHT = 0.004
_GROUP_FEATURES = ("senate", "suspension", "majority")

PartyFeatures = dict[str, float]


@dataclass(frozen=True)
class PartyShareModel:
    forest: ForestSplits
    leaves: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    regression: LinearClassifier
    feature_means: np.ndarray
    feature_scales: np.ndarray
    senate_regression: LinearClassifier | None

    @classmethod
    def fit(cls, side_features: Sequence[PartyFeatures], shares: np.ndarray, weights: np.ndarray) -> "PartyShareModel":
        """Each argument has a row per side of each roll call. `shares` are that side's and then the other's."""
        from sklearn.ensemble import ExtraTreesRegressor

        matrix = _build_matrix(side_features)
        forest = ExtraTreesRegressor(200, min_samples_leaf=3, max_features=0.4, random_state=0)
        # The arcsine separates a unanimous party from a nearly unanimous one.
        targets = np.hstack([shares, np.arcsin(2 * shares - 1) / np.pi]) * [1, 0.3, 0.7, 0.2]
        forest.set_params(n_jobs=2).fit(_fill_missing(matrix), targets, weights).set_params(n_jobs=None)

        value_counts = (~np.isnan(matrix)).sum(axis=0).clip(min=1)
        feature_means = np.nansum(matrix, axis=0) / value_counts
        feature_scales = np.nan_to_num(matrix - feature_means).std(axis=0) + 0.25
        design_matrix = _build_design_matrix(side_features, feature_means, feature_scales)
        regression = _fit_shares(design_matrix, shares[:, 0], weights, C=0.12, max_iter=200)
        cells = np.digitize(shares, _BIN_EDGES) @ [len(_BIN_CENTERS), 1]
        leaves = forest.apply(_fill_missing(matrix)).astype(np.int16)
        splits, senate_regression = ForestSplits.from_estimator(forest), _fit_senate_shares(side_features, shares[:, 0])
        return cls(splits, leaves, cells, weights, regression, feature_means, feature_scales, senate_regression)

    def predict_distribution(self, side_features: Sequence[PartyFeatures]) -> np.ndarray:
        """The probability of each cell of `SHARE_GRID`, from the features of side 0 and side 1."""
        histograms = []
        for leaves in self.forest.find_leaves(_fill_missing(_build_matrix(side_features))):
            leaf_weights = (self.leaves == leaves) * self.weights[:, None]
            similarity = (leaf_weights / leaf_weights.sum(axis=0)).mean(axis=1)
            histograms.append(np.bincount(self.cells, similarity, len(SHARE_GRID)).reshape(len(_BIN_CENTERS), -1))
        forest_means = np.array([(histogram.sum(axis=1) @ _BIN_CENTERS) for histogram in histograms])
        design_matrix = _build_design_matrix(side_features, self.feature_means, self.feature_scales)
        regression_means = expit(self.regression.compute_logits(design_matrix))
        means = forest_means + _REGRESSION_WEIGHT * (regression_means - forest_means)
        if self.senate_regression and side_features[0]["senate"]:
            terms = np.array(list(map(build_senate_terms, side_features)), float)
            means += _SENATE_REGRESSION_WEIGHT * (expit(self.senate_regression.compute_logits(terms)) - means)
        implied_shares = np.array([features["implied share"] for features in side_features])
        means += _IMPLIED_SHARE_WEIGHT * np.nan_to_num(implied_shares - means)
        return match_means((histograms[0] + histograms[1].T).ravel() / 2, means)


def match_means(distribution: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Smooth `distribution` so that no cell is 0, and tilt it exponentially to the mean shares `means`."""
    log_probabilities = np.log(distribution * (1 - _SMOOTHING_WEIGHT) + _SMOOTHING_WEIGHT * _build_base_distribution())
    tilt = np.zeros(2)
    for _ in range(12):
        probabilities = softmax(log_probabilities + SHARE_GRID @ tilt)
        offsets = SHARE_GRID - probabilities @ SHARE_GRID
        covariance = offsets.T @ (offsets * probabilities[:, None]) + 0.002 * np.eye(2)
        tilt += np.linalg.solve(covariance, means - probabilities @ SHARE_GRID - 0.002 * tilt).clip(-1.5, 1.5)
    return softmax(log_probabilities + SHARE_GRID @ tilt)


def build_default_prior(party_lines: np.ndarray) -> np.ndarray:
    """A wide distribution around `party_lines`, for when there are too few roll calls to fit a model."""
    return match_means(_build_base_distribution(), np.where(party_lines > 0.5, 0.92, 0.25))


def _fit_shares(matrix: np.ndarray, shares: np.ndarray, weights: np.ndarray, **options: float) -> LinearClassifier:
    """Fit fractional targets, as a yea and a nay for each row. `options` are those of `LogisticRegression`."""
    from sklearn.linear_model import LogisticRegression

    estimator = LogisticRegression(**options)
    labels, label_weights = np.repeat([1, 0], len(shares)), np.concatenate([shares * weights, (1 - shares) * weights])
    return LinearClassifier.from_estimator(estimator.fit(np.vstack([matrix, matrix]), labels, label_weights))


def _fit_senate_shares(side_features: Sequence[PartyFeatures], shares: np.ndarray) -> LinearClassifier | None:
    rows = [row for row, features in enumerate(side_features) if features["senate"]]
    if len(rows) < 2 * _MIN_SENATE_ROLLCALLS:
        return None
    terms = np.array([build_senate_terms(side_features[row]) for row in rows], float)
    return _fit_shares(terms, shares[rows], np.ones(len(rows)), C=0.3, fit_intercept=False)


def _build_base_distribution() -> np.ndarray:
    """A distribution over `SHARE_GRID` that favors unanimous sides."""
    weights = 1 / (0.03 + np.minimum(SHARE_GRID, 1 - SHARE_GRID)).prod(axis=1) ** 0.5
    return weights / weights.sum()


def _build_matrix(side_features: Sequence[PartyFeatures]) -> np.ndarray:
    return np.array([list(features.values()) for features in side_features], float).round(6)


def _fill_missing(matrix: np.ndarray) -> np.ndarray:
    return np.nan_to_num(matrix, nan=-1)


def _build_design_matrix(
    side_features: Sequence[PartyFeatures], feature_means: np.ndarray, feature_scales: np.ndarray
) -> np.ndarray:
    """Standardized features and missingness, with interactions for the Senate, suspensions and majority status."""
    matrix = _build_matrix(side_features)
    base_columns = np.hstack([np.nan_to_num((matrix - feature_means) / feature_scales), np.isnan(matrix) - 0.5])
    senate, suspension, majority = (
        np.array([bool(features[name]) for features in side_features]) for name in _GROUP_FEATURES
    )
    is_under_rule = ~senate & ~suspension
    groups = (senate, suspension, is_under_rule & majority, is_under_rule & ~majority)
    return np.hstack([base_columns, *(0.7 * base_columns * group[:, None] for group in groups)]).astype("f4")
