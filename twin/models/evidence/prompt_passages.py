"""Select the passages for a twin's prompt: the nearest to the question, then the most typical of the member."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from retrieval.vectors import normalize_rows
from twin.models.evidence.gathering import AVERAGED_PASSAGE_COUNT, Evidence
from twin.models.evidence.retriever import Retriever

PASSAGE_COUNT = 4
SHORTLIST_SIZE = 32
_COMPONENT_COUNT, _QUESTION_WEIGHT, _TYPICALITY_WEIGHT = 8, 0.5, 2


def select_passages(
    retriever: Retriever, evidence: Evidence, question_indices: Sequence[int], paper: bool
) -> list[list[list[str]]]:
    """Return up to `PASSAGE_COUNT` texts, best first, indexed by question and member; one text if `paper`.

    No relevance filter is applied, so a passage may be off topic.
    """
    if not question_indices:
        return []
    queries = evidence.queries[list(question_indices)]
    nearest, typical = [], []
    with threadpool_limits(1, "blas"):
        deviations = np.stack([_compute_deviations(evidence, index) for index in question_indices], axis=1)
        for (_, shard), member_deviations in zip(retriever.iterate_shards(evidence.bioguides), deviations, strict=True):
            neighbors = shard.search_nearest(queries, 1 if paper else AVERAGED_PASSAGE_COUNT)
            for scores, indices, deviation in zip(*neighbors, member_deviations, strict=True):
                scores = scores + _TYPICALITY_WEIGHT * shard.index.reconstruct_batch(indices) @ deviation
                nearest.append(shard.passages[indices[:SHORTLIST_SIZE]])
                typical.append(shard.passages[indices[np.argsort(-scores, kind="stable")[: 2 * PASSAGE_COUNT]]])
    quotes = retriever.load_quotes([*nearest, *typical])
    reranked = retriever.rerank_quotes(list(queries) * len(deviations), quotes[: len(nearest)])
    passages = [
        list(dict.fromkeys(quote.text for quote in [*nearest_quotes[:1], *typical_quotes]))[:PASSAGE_COUNT]
        for nearest_quotes, typical_quotes in zip(reranked, quotes[len(nearest) :], strict=True)
    ]
    return [passages[offset :: len(queries)] for offset in range(len(queries))]


def _compute_deviations(evidence: Evidence, question_index: int) -> np.ndarray:
    """Return unit vectors (member_count, dimension): deviations from the mean, on the top principal components."""
    from sklearn.utils.extmath import randomized_svd  # takes a second to import

    scan = evidence.load_scan()
    blocks = scan.question_means[:, question_index], scan.record_means[:, 0]
    question_deviations, record_deviations = (normalize_rows(block - block.mean(axis=0)) for block in blocks)
    deviations = _QUESTION_WEIGHT * question_deviations + record_deviations
    components = randomized_svd(deviations, _COMPONENT_COUNT, random_state=0)[2]
    return normalize_rows(deviations @ components.T @ components)
