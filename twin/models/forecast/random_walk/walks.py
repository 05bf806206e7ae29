"""The two stages: a walk with restart inside each graph, then one over the yea and nay links."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

CONTINUE_PROBABILITY = 0.5
"""The probability that a walk continues rather than restarts."""
LEGISLATOR_WEIGHT = 6 / 7
BATCH_COUNT = 2
NAY_DISCOUNT = 1
"""In log-odds. Nays are rarer, so row normalization gives each of them more weight."""
SCORE_FLOOR = 0.05
"""The fraction of the mean score that is added to every score, for votes that no walk reaches."""


class RelevanceOperator:
    """R = (1 - a)(I - aP)^-1 F. R is dense, so it is applied through an LU factorization and never formed."""

    def __init__(self, weights: sparse.csr_array) -> None:
        degrees = weights.sum(axis=1).astype(float)
        self._degree_shares = degrees / max(degrees.sum(), 1e-12)
        transitions = sparse.diags_array(1 / degrees.clip(min=1e-12)) @ weights
        self._factorization = splu((sparse.eye_array(len(degrees)) - CONTINUE_PROBABILITY * transitions).tocsc())

    def __matmul__(self, columns: np.ndarray) -> np.ndarray:
        return (1 - CONTINUE_PROBABILITY) * self._factorization.solve(self._degree_shares[:, None] * columns)


@dataclass(frozen=True)
class Walk:
    """Vote scores for the query bills, each computed as if no other bill had missing votes.

    Arrays are (2, legislator_count, query_count), for yeas and then nays.
    """

    legislators: RelevanceOperator
    weighted_links: np.ndarray
    """Each legislator's links to the other bills, weighted by their relevance to the query bill."""
    link_counts: np.ndarray
    """The number of those links."""
    self_relevance: np.ndarray
    """(query_count,): each query bill's relevance to itself."""

    @classmethod
    def from_votes(
        cls, legislators: RelevanceOperator, bills: RelevanceOperator, votes: np.ndarray, query_bills: np.ndarray
    ) -> Self:
        """`votes` is (legislator_count, bill_count), of 1, -1 and 0. Each query bill's own votes are masked."""
        query_index = query_bills, np.arange(len(query_bills))
        is_query = np.zeros((votes.shape[1], len(query_bills)))
        is_query[query_index] = 1
        relevance = bills @ is_query
        links = _encode_one_hot(votes)
        link_counts = links.sum(axis=2, keepdims=True) - links[:, :, query_bills]
        return cls(legislators, links @ (relevance * (1 - is_query)), link_counts, relevance[query_index])

    def compute_log_odds(self, known_votes: np.ndarray) -> np.ndarray:
        """One step, P <- g Rx P + (1 - g) P Ry. `known_votes` is (legislator_count, query_count)."""
        known_links = _encode_one_hot(known_votes)
        totals = (self.link_counts + known_links).clip(min=1)
        by_legislators = np.stack([self.legislators @ links for links in known_links / totals])
        by_bills = (self.weighted_links + known_links * self.self_relevance) / totals
        scores = LEGISLATOR_WEIGHT * by_legislators + (1 - LEGISLATOR_WEIGHT) * by_bills
        scores += SCORE_FLOOR * scores.mean(axis=(0, 1)) + 1e-15
        return np.log(scores[0] / scores[1]) + NAY_DISCOUNT

    def impute_votes(self, known_votes: np.ndarray) -> np.ndarray:
        """Each missing vote's log-odds at its insertion, which goes in batches by decreasing confidence."""
        known_votes, imputed_log_odds = known_votes.copy(), np.zeros(known_votes.shape)
        for remaining_batches in range(BATCH_COUNT, 0, -1):
            log_odds, is_missing = self.compute_log_odds(known_votes), known_votes == 0
            ranks = np.argsort(-np.where(is_missing, np.abs(log_odds), -1), 0, "stable").argsort(0)
            is_inserted = is_missing & (ranks < is_missing.sum(axis=0) / remaining_batches)
            imputed_log_odds[is_inserted], known_votes[is_inserted] = (
                log_odds[is_inserted],
                np.where(log_odds > 0, 1, -1)[is_inserted],
            )
        return imputed_log_odds


def _encode_one_hot(votes: np.ndarray) -> np.ndarray:
    return np.stack([votes > 0, votes < 0]).astype(float)
