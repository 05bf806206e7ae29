"""MDS and the choice of k for 540 members, against graspologic and scikit-learn's grid search."""

import numpy as np

from benchmarks.peers.environments import run_peer
from benchmarks.peers.timing import measure_rate
from benchmarks.ratios.ratio import SpeedRatio
from benchmarks.real_workspace import BENCH_DIRECTORY
from dkps.blocks import compute_kernel
from dkps.knn import predict_best_k
from dkps.mds import compute_elbow_coords, compute_gram, compute_mds
from dkps.nested import predict_nested_knn


def measure_ratios() -> list[SpeedRatio]:
    """On random answers to 20 questions, in which two parties are planted."""
    random = np.random.default_rng(0)
    votes, folds = random.integers(2, size=540).astype(float), np.arange(540) % 10
    answers = random.normal(size=(540, 20, 384)) + 0.1 * votes[:, None, None] * random.normal(size=384)
    answers = answers.astype(np.float32)
    paper = measure_rate(lambda: predict_best_k(compute_elbow_coords(compute_gram(answers)), votes, folds), 1)
    default = measure_rate(lambda: predict_nested_knn([compute_mds(compute_kernel(answers)).axes], votes, folds), 1)
    np.savez(path := BENCH_DIRECTORY / "geometry.npz", answers=answers, votes=votes, folds=folds)
    baseline = run_peer("graspologic", "geometry", "measure_selection_rate", path=str(path))
    return [
        SpeedRatio("MDS and kNN, --paper", paper, baseline, "graspologic and scikit-learn"),
        SpeedRatio("MDS and kNN, default", default, baseline, "one kernel, with nested cross-validation"),
    ]
