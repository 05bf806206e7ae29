"""A table of token vectors whose sums approximate an embedder, hundreds of times faster.

The table is fitted to the embedder's output on random strings of its vocabulary. It is not fitted on statements, so it
contains no data from after any as-of date and is identical in every workspace, whatever was imported and in whatever
order.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from tokenizers import Tokenizer

from retrieval.embedder import Embedder
from retrieval.vectors import normalize_rows

_SAMPLE_COUNT, _TOKENS_PER_SAMPLE = 24_000, 24
_RIDGE_PENALTY, _ITERATION_COUNT = 0.3, 15
_MAX_CACHED_WORD_COUNT = 400_000
_BLOCK_ROW_COUNT = 512
_TokenCache = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class FittedTable:
    """A tokenizer and `vectors` `(vocabulary_size, dimension)`. Serialisable, for use on cluster workers."""

    tokenizer: Tokenizer
    vectors: np.ndarray
    _token_cache: _TokenCache = field(default_factory=dict, repr=False)

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, `(len(texts), dimension)`."""
        return normalize_rows(_count_tokens(self.tokenizer, texts, self._token_cache) @ self.vectors)

    def encode_blocks(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """The rows of `encode_texts`, in blocks small enough to stay in the CPU's cache."""
        counts = _count_tokens(self.tokenizer, texts, self._token_cache)
        for start in range(0, len(texts), _BLOCK_ROW_COUNT):
            yield normalize_rows(counts[start : start + _BLOCK_ROW_COUNT] @ self.vectors)


class TokenTable:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    @cached_property
    def fitted(self) -> FittedTable:
        directory = self._embedder.model_files(self._embedder.name, "token table", self._fit_table)
        return FittedTable(self._embedder.tokenizer, np.asarray(np.load(directory / "table.npy", mmap_mode="r")))

    def _fit_table(self, directory: Path) -> None:
        tokenizer = self._embedder.tokenizer
        token_texts = [tokenizer.decode([i]) for i in range(tokenizer.get_vocab_size())]
        token_texts = [text.strip().removeprefix("##") for text in token_texts]
        ids = np.flatnonzero([bool(re.fullmatch(r"[A-Za-z\d]{2,}", text)) for text in token_texts])
        # Vocabularies list common tokens first, so Zipf's law on the rank gives a frequency.
        frequency = 1 / (np.arange(len(ids)) + 3.7)
        frequency /= frequency.sum()

        token_vectors = self._embedder.compute_vectors([token_texts[i] for i in ids])
        prior = np.zeros((len(token_texts), token_vectors.shape[1]), np.float32)
        prior[ids] = (token_vectors - token_vectors.mean(axis=0)) / (1 + 1000 * frequency[:, None])

        sampled_ids = np.random.default_rng(0).choice(ids, (_SAMPLE_COUNT, _TOKENS_PER_SAMPLE), p=frequency)
        samples = tokenizer.decode_batch(sampled_ids.tolist())
        targets = self._embedder.compute_vectors(samples)
        targets -= targets.mean(axis=0)
        counts = _count_tokens(tokenizer, samples, {}) / np.float32(np.sqrt(_TOKENS_PER_SAMPLE))
        predictions = counts @ prior
        scale = (predictions * targets).sum() / np.square(predictions).sum()
        np.save(directory / "table.npy", scale * prior + _solve_ridge(counts, targets - scale * predictions))


def _count_tokens(tokenizer: Tokenizer, texts: Sequence[str], cache: _TokenCache) -> sparse.csr_array:
    """Token counts, `(len(texts), vocabulary_size)`. `cache` keeps the token ids of words between calls."""
    # Tokenization dominates the run time, so each distinct word is tokenized once.
    words = pc.ascii_split_whitespace(pa.array(texts, pa.string()))
    unique_words = words.flatten().dictionary_encode()
    word_list = unique_words.dictionary.to_numpy(zero_copy_only=False).tolist()
    token_ids = list(map(cache.get, word_list))
    missing_indices = [index for index, ids in enumerate(token_ids) if ids is None]
    encodings = tokenizer.encode_batch_fast([f" {word_list[i]}" for i in missing_indices], add_special_tokens=False)
    for index, encoding in zip(missing_indices, encodings, strict=True):
        token_ids[index] = ids = tuple(encoding.ids)
        if len(cache) < _MAX_CACHED_WORD_COUNT:
            cache[word_list[index]] = ids
    word_counts = _build_incidence(words, unique_words.indices, len(word_list))
    token_lists = pa.array(token_ids, pa.list_(pa.int32()))
    return word_counts @ _build_incidence(token_lists, token_lists.flatten(), tokenizer.get_vocab_size())


def _build_incidence(lists: pa.Array, columns: pa.Array, column_count: int) -> sparse.csr_array:
    csr_arrays = (np.ones(len(columns), np.float32), columns.to_numpy(), lists.offsets.to_numpy())
    return sparse.csr_array(csr_arrays, shape=(len(lists), column_count), copy=True)


def _solve_ridge(features: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Preconditioned conjugate gradients on all columns of `targets` at once; SciPy solves one at a time."""
    transposed = features.T.tocsr()
    diagonal = (features.power(2).sum(axis=0)[:, None] + _RIDGE_PENALTY).astype(np.float32)
    residual = transposed @ targets
    weights, direction = np.zeros_like(residual), residual / diagonal
    residual_norm = (residual * direction).sum(axis=0)
    for _ in range(_ITERATION_COUNT):
        product = transposed @ (features @ direction) + _RIDGE_PENALTY * direction
        step = residual_norm / ((direction * product).sum(axis=0) + 1e-30)
        weights += step * direction
        residual -= step * product
        residual_norm, previous_norm = (np.square(residual) / diagonal).sum(axis=0), residual_norm
        direction = residual / diagonal + residual_norm / (previous_norm + 1e-30) * direction
    return np.asarray(weights, np.float32)
