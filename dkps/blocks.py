"""Combine blocks of embeddings, such as evidence and generated answers, into one geometry."""

import numpy as np

from dkps.mds import compute_gram


def center_block(block: np.ndarray) -> np.ndarray:
    """Subtract each question's mean from `block` `(n, questions, d)`. Missing (NaN) entries become 0."""
    is_present = ~np.isnan(block)
    means = np.nansum(block, axis=0) / is_present.sum(axis=0).clip(min=1)
    return np.where(is_present, block - means, 0)


def compute_kernel(block: np.ndarray) -> np.ndarray:
    """The Gram matrix `(n, n)` of `block` `(n, questions, d)`, scaled to a mean diagonal of 1.

    Each member is first scaled to unit norm: a member with few statements is noisy, and would otherwise be far from all
    others.
    """
    block = center_block(block)
    norms = np.sqrt(np.square(block).sum(axis=(1, 2), keepdims=True))
    kernel = compute_gram((block / norms.clip(min=1e-9)).astype(np.float64))
    return kernel / max(kernel.diagonal().mean(), 1e-9)
