"""Metrics for classifying cosponsors as active or passive, and for ranking signers."""

import numpy as np
import pandas as pd

from twin.models.datasets.bills import Pairs

TOP_K = 20
_THRESHOLDS = np.linspace(0, 0.95, 39)


def compute_f1(is_active: np.ndarray, predicted: np.ndarray) -> float:
    return float(2 * (is_active & predicted).sum() / max(is_active.sum() + predicted.sum(), 1))


def compute_macro_f1(is_active: np.ndarray, predicted: np.ndarray) -> float:
    return (compute_f1(is_active, predicted) + compute_f1(~is_active, ~predicted)) / 2


METRICS = {"f1": compute_f1, "macro_f1": compute_macro_f1}


def select_threshold(metric: str, is_active: np.ndarray, probabilities: np.ndarray) -> float:
    scores = [METRICS[metric](is_active, probabilities > threshold) for threshold in _THRESHOLDS]
    return float(_THRESHOLDS[np.argmax(scores)])


def compute_recall(candidates: Pairs, scores: np.ndarray, signatures: Pairs) -> float:
    """Recall at `TOP_K`, averaged over bills. Candidates tied at the cutoff get fractional credit."""
    ranks = pd.Series(scores).groupby(candidates.bill).rank
    min_ranks, max_ranks = (ranks(method=method, ascending=False) for method in ("min", "max"))
    top_shares = ((TOP_K + 1 - min_ranks) / (max_ranks + 1 - min_ranks)).clip(0, 1).to_numpy()
    is_signed, signer_counts = np.isin(candidates.keys, signatures.keys), np.bincount(signatures.bill)
    hit_counts = np.bincount(candidates.bill[is_signed], top_shares[is_signed], len(signer_counts))
    return float((hit_counts[signer_counts > 0] / signer_counts[signer_counts > 0]).mean())
