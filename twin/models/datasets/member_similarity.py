"""The spectral embedding of members that the vote and cosponsor models share."""

import numpy as np

DIMENSION_COUNT = 24


def embed_members(similarities: np.ndarray, is_active: np.ndarray) -> np.ndarray:
    """(member_count, DIMENSION_COUNT): coordinates whose dot products best approximate `similarities`.

    `similarities` is symmetric, with a row for each member where `is_active`. Other members get zeros.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(similarities)
    coordinates = (eigenvectors * np.sqrt(eigenvalues.clip(min=0)))[:, ::-1][:, :DIMENSION_COUNT]
    embeddings = np.zeros((len(is_active), DIMENSION_COUNT))
    embeddings[is_active, : coordinates.shape[1]] = coordinates
    return embeddings
