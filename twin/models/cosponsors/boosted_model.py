"""The default cosponsor model: boosted trees for who signs, and a logistic regression for who is original."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from twin.models.cosponsors.ally_embeddings import compute_ally_embeddings
from twin.models.cosponsors.features import HISTORY_DAYS, CosponsorFeatures
from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import (
    MIN_SIGNATURES,
    WINDOW_DAYS,
    CosponsorDataset,
    CosponsorProbabilities,
    TooFewSignaturesError,
    Window,
)
from twin.models.estimators import BoostedTrees, LinearClassifier, build_model_codec
from twin.progress import ProgressCallback
from twin.store.cache.entries import Cache
from twin.store.queries import cosponsorship
from twin.store.snapshot import Snapshot

_WINDOWS, _STRIDE_DAYS = 14, WINDOW_DAYS // 2
LOOKBACK_DAYS = HISTORY_DAYS + _WINDOWS * _STRIDE_DAYS
"""The days of history that a fit reads."""
_BILL_SAMPLE_SIZE = 1500
_POSITIVE_SAMPLE_RATE, _NEGATIVE_SAMPLE_RATE = 0.5, 0.02
_BATCH_SIZE = 200_000


class _TrainingBatch(NamedTuple):
    """One window's examples. `cosponsor_count` is the number of signatures on the example's bill in the window."""

    features: np.ndarray
    is_signed: np.ndarray
    is_new: np.ndarray
    is_original: np.ndarray
    cosponsor_count: np.ndarray


@dataclass(frozen=True)
class BoostedCosponsorModel:
    sign_classifier: BoostedTrees
    original_classifier: LinearClassifier
    """Applies to the signed square roots of the features."""

    @classmethod
    def fit(cls, dataset: CosponsorDataset, end_day: int, seed: int, progress: ProgressCallback) -> Self:
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        from twin.models.boosting import fit_trees

        rng, windows, batches = (np.random.default_rng(seed), select_training_windows(dataset, end_day), [])
        for window in windows:
            batches.append(_build_batch(dataset, window, rng))
            progress("Studying who signed what", len(batches), len(windows) + 1)
        matrix, is_signed, is_new, is_original, cosponsor_counts = map(np.concatenate, zip(*batches, strict=True))
        trees = fit_trees(
            matrix,
            is_signed,
            None,
            learning_rate=0.12,
            max_iter=120,
            min_samples_leaf=min(200, len(matrix) // 100 + 1),
            l2_regularization=20,
            max_features=0.25,
            random_state=seed,
        )
        # The signatures of one bill mostly share a label, so bills with many cosponsors are downweighted.
        rows = is_signed & is_new
        weights = np.sqrt(3 / cosponsor_counts[rows].clip(min=3))
        scaler, regression = StandardScaler(), LogisticRegression(C=0.01, max_iter=300)
        regression.fit(scaler.fit_transform(_compute_signed_sqrt(matrix[rows])), is_original[rows], weights)
        coefficients = regression.coef_[0] / scaler.scale_
        original_classifier = LinearClassifier(coefficients, regression.intercept_ - coefficients @ scaler.mean_)
        progress("Studying who signed what", len(windows) + 1, len(windows) + 1)
        return cls(trees, original_classifier)

    def predict(self, dataset: CosponsorDataset, window: Window, pairs: Pairs) -> CosponsorProbabilities:
        features, sign_logits, original_logits = CosponsorFeatures(dataset, window, np.unique(pairs.bill)), [], []
        for start in range(0, len(pairs), _BATCH_SIZE):
            matrix = features.build_matrix(pairs[start : start + _BATCH_SIZE])
            sign_logits.append(
                self.sign_classifier.compute_logits(matrix) + np.log(_NEGATIVE_SAMPLE_RATE / _POSITIVE_SAMPLE_RATE)
            )
            original_logits.append(self.original_classifier.compute_logits(_compute_signed_sqrt(matrix)))
        return CosponsorProbabilities(expit(np.concatenate(sign_logits)), expit(np.concatenate(original_logits)))

    def compute_embeddings(self, dataset: CosponsorDataset, day: int) -> np.ndarray:
        return compute_ally_embeddings(dataset, day)


def load_boosted_model(
    cache: Cache, snapshot: Snapshot, seed: int, include_undated: bool, progress: ProgressCallback
) -> BoostedCosponsorModel:
    since = snapshot.as_of - timedelta(LOOKBACK_DAYS)

    def fit_model() -> BoostedCosponsorModel:
        dataset = CosponsorDataset.from_snapshot(snapshot, since, include_undated)
        with threadpool_limits(1, "blas"):  # idle BLAS threads busy-wait against the OpenMP threads
            return BoostedCosponsorModel.fit(dataset, snapshot.as_of.toordinal(), seed, progress)

    models = cache.open_namespace(__name__, build_model_codec(BoostedCosponsorModel))
    return models.get_or_compute([seed, cosponsorship.compute_checksum(snapshot, since, include_undated)], fit_model)


def select_training_windows(dataset: CosponsorDataset, end_day: int) -> list[Window]:
    """The latest windows that have earlier history and both original and later signatures.

    Some sources date no later signatures. Raises `TooFewSignaturesError` below `MIN_SIGNATURES` in total.
    """
    first_day, signature_count = dataset.introduced_days.min(initial=end_day), 0
    windows: list[Window] = []
    stride = min(_STRIDE_DAYS, max((end_day - first_day) // 4, 1))
    for start in range(end_day - stride, first_day + stride // 2, -stride):
        is_original = dataset.select_new_signatures(window := Window(start, min(start + WINDOW_DAYS, end_day))).original
        if 0.01 * len(is_original) < (~is_original).sum() < len(is_original) and len(windows) < _WINDOWS:
            windows.append(window)
            signature_count += len(is_original)
    if signature_count < MIN_SIGNATURES:
        raise TooFewSignaturesError
    return windows


def _build_batch(dataset: CosponsorDataset, window: Window, rng: np.random.Generator) -> _TrainingBatch:
    new_bills, old_bills = (rng.permutation(bills)[:_BILL_SAMPLE_SIZE] for bills in dataset.list_open_bills(window))
    bills = np.union1d(new_bills, old_bills[: len(old_bills) // 2])
    signatures = dataset.select_window_signatures(window)
    pairs = dataset.build_candidates(window, bills)
    is_signed = np.isin(pairs.keys, signatures.keys)
    is_sampled = rng.random(len(pairs)) < np.where(is_signed, _POSITIVE_SAMPLE_RATE, _NEGATIVE_SAMPLE_RATE)
    pairs = pairs[is_sampled]
    return _TrainingBatch(
        CosponsorFeatures(dataset, window, bills).build_matrix(pairs),
        is_signed[is_sampled],
        dataset.introduced_days[pairs.bill] >= window.start,
        np.isin(pairs.keys, signatures[signatures.original].keys),
        np.bincount(signatures.bill, minlength=len(dataset.bill_ids))[pairs.bill],
    )


def _compute_signed_sqrt(matrix: np.ndarray) -> np.ndarray:
    return np.sign(matrix) * np.sqrt(np.abs(matrix))
