"""The paper's first two baselines: random forests on members' ideology or metadata, and a topic."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.extmath import randomized_svd

from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import CosponsorDataset, Window
from twin.models.datasets.votes import VoteHistory

_TOPIC_COUNT, _IDEOLOGY_DAYS = 32, 730
MemberFeaturizer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Maps member indices and a day for each to a feature matrix with a row per member."""


@dataclass(frozen=True)
class ForestBaseline:
    dataset: CosponsorDataset
    featurize_members: MemberFeaturizer
    topics: np.ndarray
    classifier: RandomForestClassifier

    def predict_original(self, pairs: Pairs) -> np.ndarray:
        return self.classifier.predict_proba(self.build_features(pairs))[:, -1]

    def build_features(self, pairs: Pairs) -> np.ndarray:
        days, sponsors = self.dataset.introduced_days[pairs.bill], self.dataset.sponsors[pairs.bill]
        member_features = (self.featurize_members(members, days) for members in (pairs.member, sponsors))
        return np.column_stack([*member_features, self.topics[pairs.bill]])


def fit_forest(
    dataset: CosponsorDataset, featurize_members: MemberFeaturizer, training: Window, seed: int
) -> ForestBaseline:
    """Official policy areas are assigned after the fact, so topics are clusters of the texts."""
    signatures = dataset.select_new_signatures(training)
    bills = np.unique(signatures.bill)
    vectors = dataset.compute_text_vectors(bills)
    vectors.indices, vectors.indptr = vectors.indices.astype("i4"), vectors.indptr.astype("i4")
    clusters = MiniBatchKMeans(min(_TOPIC_COUNT, len(bills)), random_state=seed).fit(vectors[bills])
    classifier = RandomForestClassifier(60, min_samples_leaf=20, max_samples=0.5, random_state=seed)
    forest = ForestBaseline(dataset, featurize_members, clusters.predict(vectors), classifier)
    classifier.set_params(n_jobs=2).fit(forest.build_features(signatures), signatures.original).set_params(n_jobs=None)
    return forest


def build_metadata_featurizer(dataset: CosponsorDataset) -> MemberFeaturizer:
    def featurize_members(members: np.ndarray, days: np.ndarray) -> np.ndarray:
        seats = dataset.members.get_seats(days, members)
        return np.column_stack([members, seats.side, seats.is_senate, seats.state, seats.tenure_years // 2])

    return featurize_members


def build_ideology_featurizer(dataset: CosponsorDataset, history: VoteHistory, day: int) -> MemberFeaturizer:
    """A member's score on the first principal axis of their chamber's recent votes."""
    row_count, scores = (history.count_rows_before(date.fromordinal(day)), np.zeros(len(history.bioguides) + 1))
    for is_senate in (False, True):
        rows = (history.is_senate[:row_count] == is_senate) & (history.days[:row_count] >= day - _IDEOLOGY_DAYS)
        if rows.any():
            votes, sides = history.votes[:row_count][rows].astype(float), history.sides[row_count - 1]
            has_voted = votes != 0
            centered = (votes - votes.sum(1, keepdims=True) / has_voted.sum(1, keepdims=True)) * has_voted
            axis = randomized_svd(centered, 1, random_state=0)[2][0] / has_voted.mean(axis=0).clip(0.1)
            scores[:-1] += axis * np.sign(axis @ (sides - 0.5)) / (np.abs(axis).max() + 1e-9)
    member_scores = scores[[history.member_index.get(member, -1) for member in dataset.members.bioguides]]
    return lambda members, days: member_scores[members, None]
