"""The sparse walk against a dense reference implementation of the paper's formulas."""

import numpy as np
import pytest
from scipy import sparse

from twin.models.datasets.bill_similarity import count_ngrams
from twin.models.forecast.random_walk import graphs, walks
from twin.models.forecast.swings import build_swing_scenarios

LEGISLATOR_COUNT, BILL_COUNT = 14, 10


def build_reference_knn_graph(weights):
    edges = np.zeros_like(weights)
    for i, row in enumerate(weights):
        for j in sorted(set(range(len(row))) - {i}, key=lambda j: -row[j])[:6]:
            edges[i, j] = edges[j, i] = row[j]
    return edges


def compute_reference_relevance(weights):
    transitions, shares = weights / weights.sum(1, keepdims=True), np.diag(weights.sum(1) / weights.sum())
    return 0.5 * np.linalg.inv(np.eye(len(weights)) - 0.5 * transitions) @ shares


def compute_reference_log_odds(rx, ry, votes, bill):
    scores = []
    for links in (votes > 0, votes < 0):
        p = links / links.sum(1, keepdims=True).clip(min=1)
        scores.append((6 / 7 * rx @ p + 1 / 7 * p @ ry)[:, bill])
    yea, nay = np.array(scores) + walks.SCORE_FLOOR * np.mean(scores)
    return np.log(yea / nay) + walks.NAY_DISCOUNT


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("missing", [5, LEGISLATOR_COUNT])
def test_walk_matches_dense_reference(seed, missing, monkeypatch):
    monkeypatch.setattr(walks, "BATCH_COUNT", missing)  # which inserts one vote at a time
    rng = np.random.default_rng(seed)
    weights = [w + w.T for w in (rng.random((size, size)) for size in (LEGISLATOR_COUNT, BILL_COUNT))]
    votes, query_bills = rng.choice([1, 1, -1, 0], (LEGISLATOR_COUNT, BILL_COUNT)), np.array([2, 7])
    votes[:, query_bills] = rng.choice([1, -1], (LEGISLATOR_COUNT, 2))
    known = votes[:, query_bills] * (np.arange(LEGISLATOR_COUNT) >= missing)[:, None]

    relevances = (walks.RelevanceOperator(graphs.build_knn_graph(w)) for w in weights)
    walk = walks.Walk.from_votes(*relevances, votes, query_bills)
    initial, imputed = walk.compute_log_odds(known), walk.impute_votes(known)

    rx, ry = (compute_reference_relevance(build_reference_knn_graph(w)) for w in weights)
    for column, bill in enumerate(query_bills):
        filled = votes.copy()
        filled[:, bill] = known[:, column]
        assert initial[:, column] == pytest.approx(compute_reference_log_odds(rx, ry, filled, bill))
        while (unknown := np.flatnonzero(filled[:, bill] == 0)).size:
            log_odds = compute_reference_log_odds(rx, ry, filled, bill)
            most_confident = unknown[np.abs(log_odds[unknown]).argmax()]
            assert imputed[most_confident, column] == pytest.approx(log_odds[most_confident])
            filled[most_confident, bill] = np.sign(log_odds[most_confident])


def test_legislator_weight_is_joint_count_over_totals():
    signatures = sparse.csr_array(np.array([[1, 1, 0, 0], [1, 1, 1, 0], [1, 0, 0, 0]]))
    assert graphs.compute_legislator_weights(signatures)[0, 1:].tolist() == [2 / 5, 1 / 4, 0]


def test_bill_weights_ignore_common_ngrams():
    texts = [f"to fund item{i}" for i in range(20)] + ["to fund night ferries"] * 2
    graph = graphs.BillGraph(count_ngrams(texts))
    assert (graph.weights[0, 1], graph.weights[20, 21]) == (0, pytest.approx(1))
    cosines = graph.extend_weights(count_ngrams(["to fund day ferries"]))[-1]
    assert np.flatnonzero(cosines).tolist() == [20, 21]


def test_swings_widen_the_tally_and_preserve_marginals():
    p_yea, sides = np.linspace(0.01, 0.99, 40), np.arange(40) % 2
    distribution = build_swing_scenarios(p_yea, sides)
    assert distribution.p_yea == pytest.approx(p_yea, abs=0.01)
    assert np.ptp(distribution.probabilities.sum(axis=1)) > 20
