"""The bill similarity of all models: cosines of weighted term counts, with weights from earlier texts only.

A model chooses its terms with one of the `count_*` functions, and its weighting with the parameters of `BillSpace`.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

_STEM_LENGTH = 8
_BUCKET_COUNT = 1 << 16
_BATCH_SIZE = 512
_LETTERS = bytes(code if bytes([code]).islower() else ord(" ") for code in range(256))
"""A translation table that replaces every byte but a lowercase letter with a space."""


def count_hashed_stems(texts: Sequence[str]) -> sparse.csr_array:
    """1 for each hashed stem that a text contains. Columns are the same in every call."""
    rows = list(map(_hash_stems, texts))
    offsets, columns = np.cumsum([0, *map(len, rows)], dtype=np.int32), np.concatenate([np.empty(0, np.int32), *rows])
    return sparse.csr_array((np.ones(len(columns)), columns, offsets), (len(texts), _BUCKET_COUNT))


def _hash_stems(text: str) -> np.ndarray:
    """The distinct buckets, in ascending order."""
    words = set(text.lower().encode("ascii", "replace").translate(_LETTERS).split())
    return np.array(sorted({zlib.crc32(word[:7]) % _BUCKET_COUNT for word in words if len(word) > 2}), np.int32)


def count_ngrams(texts: Sequence[str]) -> sparse.csr_array:
    """Counts of hashed 1- to 5-grams, as in the random walk's paper. Columns are the same in every call."""
    from sklearn.feature_extraction.text import HashingVectorizer

    vectorizer = HashingVectorizer(
        ngram_range=(1, 5), n_features=1 << 24, norm=None, alternate_sign=False, dtype=np.float32
    )
    return sparse.csr_array(vectorizer.transform(texts))


def count_stems(texts: Sequence[str]) -> sparse.csr_array:
    """Counts of word stems, with columns that depend on `texts`.

    Tokenizes in Arrow, because scikit-learn's vectorizers loop in Python and this reads every recent bill.
    """
    letters = pc.replace_substring_regex(pc.utf8_lower(pa.array(texts, pa.string())), r"\PL+", " ")
    words = pc.ascii_split_whitespace(letters)
    stems = pc.utf8_slice_codeunits(words.flatten(), 0, _STEM_LENGTH).dictionary_encode()
    entries = np.ones(len(stems), np.float32), stems.indices.to_numpy(), words.offsets.to_numpy()
    counts = sparse.csr_array(entries, shape=(len(texts), len(stems.dictionary) + 1), copy=True)
    counts.sum_duplicates()
    return counts


def weight_terms(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Each row of `counts` times `weights`, (term_count,), scaled to a unit vector unless it is zero."""
    values = (counts.data * weights.take(counts.indices)).astype(counts.dtype, copy=False)
    row_sizes = np.diff(counts.indptr)
    squares = sparse.csr_array(
        (np.square(values).astype(float, copy=False), counts.indices, counts.indptr), counts.shape
    )
    norms = np.sqrt(squares @ np.ones(counts.shape[1]))
    values /= np.where(norms, norms, 1).repeat(row_sizes)
    vectors = sparse.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    vectors.eliminate_zeros()
    return vectors


class BillSpace:
    """Term weights fitted on `earlier_counts`, (text_count, term_count): the texts known before a day.

    A term has no weight unless it occurs in `min_frequency` to `max_frequency` of those texts.
    The weighting is sublinear TF-IDF with `use_idf`, and raw counts without.
    """

    def __init__(
        self,
        earlier_counts: sparse.csr_array,
        min_frequency: float = 0,
        max_frequency: float = np.inf,
        use_idf: bool = True,
    ) -> None:
        self._terms: np.ndarray | None = None
        if min_frequency:
            terms, frequencies = np.unique(earlier_counts.indices, return_counts=True)
            self._terms = terms[frequencies >= min_frequency]
        counts = self._select_terms(earlier_counts)
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        # The usual IDF adds 1, which lets boilerplate make all bills similar.
        idf = np.log((counts.shape[0] + 2) / (frequencies + 1)) if use_idf else 1.0
        self._weights, self._is_sublinear = idf * (frequencies <= max_frequency), use_idf

    def compute_vectors(self, counts: sparse.csr_array) -> sparse.csr_array:
        """A unit vector for each row of `counts`, or zeros if it has no weighted term. Dot products are cosines."""
        counts = self._select_terms(counts)
        if self._is_sublinear and counts.data.max(initial=1) > 1:
            counts = sparse.csr_array((np.log(counts.data) + 1, counts.indices, counts.indptr), counts.shape)
        return weight_terms(counts, self._weights)

    def _select_terms(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The columns in `_terms`, and one of zeros. Column indexing would allocate for all 2**24 n-grams."""
        if self._terms is None:
            return counts
        columns = np.searchsorted(self._terms, counts.indices)
        is_selected = np.append(self._terms, -1)[columns] == counts.indices
        entries = counts.data * is_selected, columns, counts.indptr
        selected = sparse.csr_array(entries, (counts.shape[0], len(self._terms) + 1), copy=True)
        selected.eliminate_zeros()
        return selected


@dataclass(frozen=True)
class BillNeighbors:
    """Bill indices and their cosines, each (query_count, neighbor_count), nearest first."""

    bills: np.ndarray
    cosines: np.ndarray

    def build_weights(self, values: np.ndarray, bill_count: int) -> sparse.csr_array:
        """(query_count, bill_count), with `values` in the neighbors' columns."""
        offsets = np.arange(len(self.bills) + 1) * self.bills.shape[1]
        entries = values.ravel().astype(np.float32), self.bills.ravel(), offsets
        return sparse.csr_array(entries, shape=(len(self.bills), bill_count))


def find_nearest_bills(
    vectors: sparse.csr_array, bills: np.ndarray, candidates: np.ndarray, is_senate: np.ndarray, neighbor_count: int
) -> tuple[BillNeighbors, BillNeighbors]:
    """The nearest `candidates` to each of `bills`, in its own chamber and in the other, padded with cosines of 0."""
    neighbors = np.zeros((2, len(bills), neighbor_count), int)
    cosines = np.zeros(neighbors.shape, np.float32)
    for chamber in (False, True):
        others = candidates[is_senate[candidates] == chamber]
        columns, count = vectors[others].T.tocsr(), min(neighbor_count, len(others))
        for start in range(0, len(bills) if count else 0, _BATCH_SIZE):
            rows = np.arange(start, min(start + _BATCH_SIZE, len(bills)))
            distances = (-vectors[bills[rows]] @ columns).toarray()
            distances[bills[rows, None] == others] = 0
            nearest = np.argpartition(distances, count - 1)[:, :count]
            nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(), 1)
            index = (is_senate[bills[rows]] != chamber).astype(int), rows, slice(count)
            neighbors[index], cosines[index] = others[nearest], -np.take_along_axis(distances, nearest, 1)
    return BillNeighbors(neighbors[0], cosines[0]), BillNeighbors(neighbors[1], cosines[1])
