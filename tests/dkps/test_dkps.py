import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.neighbors import KNeighborsClassifier

from dkps import turing
from dkps.blocks import compute_kernel
from dkps.elbow import select_dimension
from dkps.flip import MAX_SCORE, compute_auc, compute_defector_shares, compute_flip_scores, compute_party_lines
from dkps.knn import predict_best_k
from dkps.mds import compute_elbow_coords, compute_gram, compute_mds
from dkps.nested import predict_nested_knn
from tests.support import graspologic_reference as reference


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("case", range(reference.CASE_COUNT))
def test_mds_and_elbow_agree_with_graspologic(case):
    expected = np.array(json.loads(reference.REFERENCE_PATH.read_text())[case])
    products = compute_gram(reference.build_matrices(case))
    coords = compute_mds(products).coords[:2]
    np.testing.assert_allclose(compute_elbow_coords(products.astype(np.float32))[:2], coords, atol=1e-3)
    assert coords.shape == expected.shape
    # graspologic's decomposition is randomized, and so only approximate on its last axes.
    np.testing.assert_allclose(coords * np.sign(coords[0] * expected[0]), expected, atol=1e-2)


def test_mds_keeps_frobenius_distance_over_root_questions(random):
    points = random.normal(size=(15, 4, 3))
    expected = pdist(points.reshape(15, -1)) / 2
    np.testing.assert_allclose(pdist(compute_mds(compute_gram(points)).axes), expected, atol=1e-6)


def test_the_second_elbow_is_taken():
    assert select_dimension(np.array([100, 99, 20, 19, 18, 1, 1, 1, *[0.5] * 200]), 208) == 5


def test_identical_members_have_finite_coordinates():
    assert not compute_mds(compute_kernel(np.ones((9, 2, 3)))).coords.any()


def test_a_missing_answer_does_not_spread(random):
    block = random.normal(size=(9, 2, 3))
    block[0], block[1, 0] = np.nan, np.nan
    assert np.isfinite(compute_kernel(block)).all()


def generate_vote(random, n=300):
    """Votes that follow a low-variance axis among high-variance noise axes. The first 30 members do not vote."""
    truth = random.integers(2, size=n).astype(float)
    points = random.normal(size=(n, 20)) * np.r_[[6.0] * 5, [1.0] * 15]
    points[:, -1] = 2 * truth + random.normal(size=n) * 0.3
    votes = np.where(np.arange(n) < 30, np.nan, truth)
    return points[:, None], truth, votes, random.integers(10, size=n)


def compute_axes(block):
    return compute_mds(compute_kernel(block)).axes


def test_nested_knn_finds_a_planted_vote_and_ignores_a_useless_block(random):
    points, truth, votes, folds = generate_vote(random)
    spaces = [compute_axes(points), compute_axes(random.normal(size=points.shape))]
    prediction = predict_nested_knn(spaces, votes, folds)
    assert prediction.hyperparameters["space_index"] == 0
    assert ((prediction.p_yea > 0.5) == truth).mean() > 0.93
    assert ((prediction.p_yea > 0.5) == truth)[:30].mean() > 0.85


def test_nested_knn_is_at_chance_on_noise(random):
    points, truth, votes, folds = generate_vote(random)
    prediction = predict_nested_knn([compute_axes(random.normal(size=points.shape))], votes, folds)
    assert ((prediction.p_yea > 0.5) == truth).mean() == pytest.approx(0.5, abs=0.1)


def test_a_folds_own_votes_do_not_affect_its_predictions(random):
    points, _, votes, folds = generate_vote(random)
    spaces = [compute_axes(points), compute_axes(points + random.normal(size=points.shape))]
    is_held_out = (folds == 3) & ~np.isnan(votes)
    before = predict_nested_knn(spaces, votes, folds).p_yea
    after = predict_nested_knn(spaces, np.where(is_held_out, 1 - votes, votes), folds).p_yea
    np.testing.assert_array_equal(before[is_held_out], after[is_held_out])
    assert (before != after).any()


def test_the_papers_knn_agrees_with_scikit_learn(random):
    points, _, votes, folds = generate_vote(random)
    coords, voted = points[:, 0, -3:], ~np.isnan(votes)
    prediction = predict_best_k(coords, votes, folds)
    train, test = voted & (folds != 0), voted & (folds == 0)
    model = KNeighborsClassifier(prediction.hyperparameters["k"]).fit(coords[train], votes[train])
    np.testing.assert_allclose(prediction.p_yea[test], model.predict_proba(coords[test])[:, 1])


def test_flip_scores_on_a_planted_case():
    coords = np.array([[0, 0], [10, 0], [3, 4], [10, 2], [3, 4.1], [0, 0]])
    sides = np.array(["R", "R", "R", "R", "D", "R"])
    scores, nearest = compute_flip_scores(coords, sides, np.array([1, 1, 0, 0, 0, 0], bool))
    assert scores[2:] == pytest.approx([1 / 5, 1 / 2, 0, MAX_SCORE])
    assert nearest[2:].tolist() == [0, 1, -1, 0]


def test_defector_shares_use_only_nearby_voters_of_the_same_side():
    coords = np.array([[0.0], [9], [9], [9], [0], [9], [0], [0]])
    sides, indices = np.array(list("RRRRRRDI")), np.arange(8)
    shares = compute_defector_shares(coords, sides, np.isin(indices, (0, 1, 2, 3, 6)), np.isin(indices, (0, 1)))
    assert shares[4:] == pytest.approx([1, 1 / 3, 0, 0], abs=0.02)
    assert shares[7] == 0 < shares[6] < shares[4] < 1


def test_the_auc_counts_a_tie_as_half():
    assert compute_auc(np.array([3, 1, 1, 2]), np.array([True, True, False, False])) == 2.5 / 4
    assert compute_auc(np.array([3, 1]), np.array([False, False])) is None


def test_a_tied_or_absent_party_has_no_line():
    lines = compute_party_lines(np.array(list("AAABBC")), np.array([1, 1, 0, 1, 0, np.nan]))
    np.testing.assert_array_equal(lines, [1, 1, 1, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(("shift", "expected"), [(0, 0), (2, 0.683), (20, 1)])
def test_tau_matches_the_bayes_rate_of_two_normals(random, shift, expected):
    real, generated = random.normal(size=(2, 500, 6))
    generated[:, 0] += shift
    accuracy = turing.compute_accuracy(turing.project_fisher(real, generated, seed=0))
    assert turing.compute_tau(accuracy) == pytest.approx(expected, abs=0.07)


def test_tau_is_floored_at_zero():
    assert turing.compute_tau(0.4) == 0


def test_the_strong_detector_detects_a_punctuation_pattern(random):
    words = ["tax", "farm", "school", "road", "vote", "water", "jobs"]
    posts = [" ".join(random.choice(words, 12)) for _ in range(200)]
    assert turing.compute_ngram_accuracy(posts[:100], [f"{post}!!" for post in posts[100:]], seed=0) > 0.95
    assert turing.compute_ngram_accuracy(posts[:100], posts[100:], seed=0) < 0.62


def test_copying_needs_half_the_five_grams_in_one_post():
    real = ["one two three four five six", "five six seven eight nine"]
    generated = [
        "One two three four five six ten ten",
        "one two three four five x five six seven eight nine",
        "short",
        "nothing at all like the others here",
    ]
    assert turing.compute_copy_rate(generated, real) == 0.25
