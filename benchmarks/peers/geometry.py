"""The paper's geometry on graspologic and scikit-learn."""

import numpy as np
from graspologic.embed import ClassicalMDS
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.peers.timing import measure_rate


def score_baseline(answers: np.ndarray, votes: np.ndarray, folds: np.ndarray) -> float:
    distances = pairwise_distances(answers.reshape(len(answers), -1)) / np.sqrt(answers.shape[1])
    mds = ClassicalMDS(n_elbows=2, dissimilarity="precomputed")
    grid = {"n_neighbors": [1, 5, 9, 19, 49]}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=PredefinedSplit(folds))
    return search.fit(mds.fit_transform((distances + distances.T) / 2), votes).best_score_


def measure_selection_rate(path: str) -> float:
    """`path` is an .npz file with the arguments of `score_baseline`."""
    arrays = dict(np.load(path))
    return measure_rate(lambda: score_baseline(**arrays), 1)
