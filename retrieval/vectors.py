"""Vector normalisation."""

import numpy as np


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to unit L2 norm, as float32. A zero vector stays zero."""
    norms = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return (vectors / norms.clip(min=1e-9)).astype(np.float32, copy=False)
