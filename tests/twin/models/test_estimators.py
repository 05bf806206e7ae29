import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from twin.models.boosting import fit_trees
from twin.models.estimators import BoostedTrees, ForestSplits, LinearClassifier, build_model_codec


def test_decoded_arrays_predict_as_the_estimators_do():
    rng, codec = np.random.default_rng(0), build_model_codec(BoostedTrees)
    features = rng.normal(size=(400, 5))
    labels = features[:, 0] * features[:, 1] + features[:, 2] > 0
    incomplete = np.where(rng.random(features.shape) < 0.1, np.nan, features).astype(np.float32)
    boosting = HistGradientBoostingClassifier(max_iter=10).fit(incomplete[:300], labels[:300])
    forest = ExtraTreesRegressor(10, random_state=0).fit(features[:300], labels[:300])
    regression = LogisticRegression().fit(features[:300], labels[:300])

    pairs = ((BoostedTrees, boosting), (ForestSplits, forest), (LinearClassifier, regression))
    trees, splits, linear = codec.decode(codec.encode([cls.from_estimator(estimator) for cls, estimator in pairs]))
    np.testing.assert_array_equal(trees.compute_logits(incomplete), boosting.decision_function(incomplete))
    np.testing.assert_array_equal(splits.find_leaves(features), forest.apply(features))
    np.testing.assert_allclose(linear.compute_logits(features), regression.decision_function(features))


def test_batched_bin_edges_give_the_trees_of_scikit_learn():
    rng = np.random.default_rng(0)
    features, weights = rng.normal(size=(2000, 4)).astype(np.float32), rng.random(2000)
    features[:, 2], features[:, 3] = 1, features[:, 3].round()
    features[rng.random(2000) < 0.3, 1] = np.nan
    labels = (np.sin(5 * features[:, 0]) + features[:, 3] > 0) ^ np.isnan(features[:, 1])
    expected = HistGradientBoostingClassifier(max_iter=5, max_bins=63, early_stopping=False)
    trees = fit_trees(features, labels, weights, max_iter=5)
    np.testing.assert_array_equal(
        trees.compute_logits(features), expected.fit(features, labels, weights).decision_function(features)
    )
