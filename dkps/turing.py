"""The statistical Turing test: a detector's accuracy at distinguishing real posts from generated ones."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from dkps.mds import compute_elbow_coords, compute_gram

FOLD_COUNT = 10


def compute_tau(accuracy: float) -> float:
    """Accuracy rescaled so that chance or worse is 0 and a perfect detector is 1."""
    return max(0.0, 2 * accuracy - 1)


def project_fisher(real: np.ndarray, generated: np.ndarray, *, seed: int, cross_validate: bool = True) -> np.ndarray:
    """Fisher's linear discriminant on the MDS of the embeddings `real` and `generated`, each `(n, d)`.

    Returns `(2, n)` log-odds of being generated: row 0 for `real`, row 1 for `generated`.
    """
    coords = compute_elbow_coords(compute_gram(np.vstack([real, generated], dtype=np.float64)))
    labels = np.repeat([0, 1], len(real))
    detector = LinearDiscriminantAnalysis(solver="lsqr", priors=[0.5, 0.5])
    if cross_validate:
        return _predict_held_out(detector, coords, labels, seed)
    return detector.fit(coords, labels).decision_function(coords).reshape(2, -1)


def compute_accuracy(projections: np.ndarray) -> float:
    return float(((projections > 0) == [[False], [True]]).mean())


def compute_ngram_accuracy(real: Sequence[str], generated: Sequence[str], *, seed: int) -> float:
    """A stronger detector: a linear classifier on character n-grams, always cross-validated."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, sublinear_tf=True)
    features = vectorizer.fit_transform([*real, *generated])
    return compute_accuracy(_predict_held_out(RidgeClassifier(), features, np.repeat([0, 1], len(real)), seed))


def compute_copy_rate(generated: Sequence[str], real: Sequence[str]) -> float:
    """The share of `generated` posts with at least half of their word 5-grams in a single `real` post."""
    generated_grams = list(map(extract_five_grams, generated))
    all_grams = set().union(*generated_grams)
    originals = [shared for post in real if (shared := extract_five_grams(post) & all_grams)]
    copied = [
        bool(grams) and any(2 * len(grams & original) >= len(grams) for original in originals)
        for grams in generated_grams
    ]
    return float(np.mean(copied))


def extract_five_grams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[i:] for i in range(5)), strict=False))


def _predict_held_out(detector: Any, features: Any, labels: np.ndarray, seed: int) -> np.ndarray:
    folds = StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=seed)
    scores = cross_val_predict(detector, features, labels, cv=folds, method="decision_function")
    return scores.reshape(2, -1)
