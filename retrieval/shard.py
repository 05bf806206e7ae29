"""One member's passages in date order, with their vectors in a FAISS index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import faiss
import numpy as np

from retrieval.passages import split_passages

PASSAGE_DTYPE = np.dtype([("day", "M8[D]"), ("key", "u8"), ("start", "i4"), ("end", "i4")])
"""A passage's location: its statement's date and fingerprint, and its character span in that statement."""


@dataclass(frozen=True)
class Shard:
    passages: np.ndarray
    index: faiss.Index

    def get_vectors(self) -> np.ndarray:
        return np.asarray(self.index.reconstruct_n(0, len(self.passages)))

    def search_nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Similarities and indices of the nearest passages, each `(len(queries), min(k, passage_count))`."""
        return self.index.search(queries, min(k, len(self.passages)))


def locate_passages(
    keys: np.ndarray, days: np.ndarray, texts: Sequence[str]
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Split the statements `texts`. Per passage: its `PASSAGE_DTYPE` record, text and statement index."""
    split = split_passages(texts)
    passages = np.empty(len(split.texts), PASSAGE_DTYPE)
    passages["day"], passages["key"] = days[split.statement_index], keys[split.statement_index]
    passages["start"], passages["end"] = split.start, split.end
    return passages, split.texts, split.statement_index


def build_exact_shard(passages: np.ndarray, vectors: np.ndarray) -> Shard:
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    return Shard(passages, index)


def build_quantized_index(dimension: int) -> faiss.IndexScalarQuantizer:
    """An empty 8-bit index. Its quantization range is fixed, so a code does not depend on other vectors."""
    index = faiss.IndexScalarQuantizer(dimension, faiss.ScalarQuantizer.QT_8bit_uniform, faiss.METRIC_INNER_PRODUCT)
    limit = 5 / np.sqrt(dimension)  # five standard deviations of a unit vector's entries
    index.train(np.full((2, dimension), [[-limit], [limit]], np.float32))
    return index


def quantize_blocks(blocks: Iterable[np.ndarray], dimension: int) -> np.ndarray:
    """The uint8 codes of the vectors in `blocks`, computed on this thread: OpenMP's would spin between blocks."""
    index, thread_count = build_quantized_index(dimension), faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        return np.concatenate([index.sa_encode(block) for block in blocks])
    finally:
        faiss.omp_set_num_threads(thread_count)
