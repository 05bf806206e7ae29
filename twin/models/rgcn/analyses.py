"""The paper's two analyses of the embeddings: cosine proximity, and the t-SNE map of legislators."""

from typing import Any

import numpy as np
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from dkps.flip import compute_auc
from twin.models.datasets.bills import Signatures
from twin.models.datasets.cosponsors import CosponsorDataset, Window
from twin.models.rgcn.trained import TrainedRgcn

_BIN_EDGES = np.linspace(-1, 1, 41)
_NEIGHBOR_COUNT = 5


def compute_proximity(
    trained: TrainedRgcn, dataset: CosponsorDataset, window: Window, signatures: Signatures
) -> dict[str, Any]:
    """Cosines of cosponsors with the bill and its sponsor. An AUC above 0.5 means that active ones are nearer."""
    masks = {"active": signatures.original, "passive": ~signatures.original}
    return {
        name: {
            **{role: round(float(cosines[mask].mean()), 4) for role, mask in masks.items()},
            "auc": round(compute_auc(cosines, signatures.original) or 0.5, 4),
            "histograms": {role: np.histogram(cosines[mask], _BIN_EDGES)[0].tolist() for role, mask in masks.items()},
        }
        for name, cosines in zip(
            ("bill", "sponsor"), trained.compute_cosines(dataset, window, signatures.pairs), strict=True
        )
    }


def project_members(embeddings: np.ndarray, sides: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """t-SNE coordinates (member_count, 2), and the share of nearest neighbors that are of the same side."""
    coordinates = TSNE(perplexity=min(30, (len(embeddings) - 1) / 3), random_state=seed).fit_transform(embeddings)
    neighbors = NearestNeighbors(n_neighbors=min(_NEIGHBOR_COUNT, len(embeddings) - 1)).fit(embeddings)
    return coordinates, float((sides[neighbors.kneighbors()[1]] == sides[:, None]).mean())
