"""Official titles as hashed terms: their similarity, and linear scores of how bills with such terms have fared."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from twin.models.datasets.bill_similarity import weight_terms

_BUCKET_COUNT = 1 << 18
_STEM_LENGTH = 7
_MAX_TERM_SHARE = 0.04
_MIN_TERM_FREQUENCY = 3
_MIN_COSINE = 0.3
_BATCH_SIZE = 2000
_FOLD_COUNT = 4
_COMMITTEE_SCALE = 0.5
_NON_LETTERS = re.compile("[^a-z]+")


def hash_terms(titles: Sequence[str], include_bigrams: bool) -> sparse.csr_array:
    """(title_count, bucket_count): 1 for each hashed word stem. Tokenizes in Arrow, as it reads two Congresses."""
    words = pc.ascii_split_whitespace(pc.ascii_lower(pa.array(titles, pa.string())))
    encoded = words.flatten().dictionary_encode()
    stems = (_NON_LETTERS.sub("", word)[:_STEM_LENGTH] for word in encoded.dictionary.to_pylist())
    hashes = np.array([zlib.crc32(stem.encode()) for stem in stems], np.int64)[encoded.indices.to_numpy()]
    rows, hashes = pc.list_parent_indices(words).to_numpy()[hashes > 0], hashes[hashes > 0]
    if include_bigrams:
        is_adjacent = rows[:-1] == rows[1:]
        bigrams = (hashes[:-1] * 1_000_003 + hashes[1:])[is_adjacent]
        rows, hashes = np.r_[rows, rows[1:][is_adjacent]], np.r_[hashes, bigrams]
    entries = np.ones(len(rows), bool), (rows.astype(np.int32), (hashes % _BUCKET_COUNT).astype(np.int32))
    return sparse.csr_array(entries, shape=(len(titles), _BUCKET_COUNT)).astype(np.float32)


def compute_cosines(queries: sparse.csr_array, columns: sparse.csr_array) -> sparse.csr_array:
    """`queries @ columns`, of unit vectors, without the cosines below `_MIN_COSINE`."""
    batches = []
    for start in range(0, queries.shape[0], _BATCH_SIZE):
        cosines = queries[start : start + _BATCH_SIZE] @ columns
        entries = np.flatnonzero(cosines.data >= _MIN_COSINE)
        offsets = entries.searchsorted(cosines.indptr)
        batches.append(sparse.csr_array((cosines.data[entries], cosines.indices[entries], offsets), cosines.shape))
    return sparse.vstack(batches, "csr")


def _hash_committees(committees: np.ndarray) -> np.ndarray:
    return np.array([zlib.crc32(committee.encode()) % _BUCKET_COUNT for committee in committees], np.int32)


@dataclass(frozen=True)
class TitleSpace:
    """TF-IDF weights from `title_count` earlier titles. `frequencies` is (bucket_count,)."""

    frequencies: np.ndarray
    title_count: int

    @classmethod
    def fit(cls, titles: Sequence[str]) -> Self:
        frequencies = np.bincount(hash_terms(titles, True).indices, minlength=_BUCKET_COUNT)
        return cls(frequencies.astype(np.int32), len(titles))

    def compute_vectors(self, titles: Sequence[str]) -> sparse.csr_array:
        """Unit vectors of the stems and bigrams that are frequent enough to learn a weight for."""
        return weight_terms(hash_terms(titles, True), self._compute_idf() * (self.frequencies >= _MIN_TERM_FREQUENCY))

    def compute_specific_vectors(self, titles: Sequence[str]) -> sparse.csr_array:
        """Unit vectors of the stems that are not boilerplate, for `compute_cosines`."""
        is_specific = self.frequencies <= _MAX_TERM_SHARE * self.title_count
        return weight_terms(hash_terms(titles, False), self._compute_idf() * is_specific)

    def _compute_idf(self) -> np.ndarray:
        return (np.log((self.title_count + 1) / (self.frequencies + 1)) + 1).astype(np.float32)


@dataclass(frozen=True)
class TitleScorer:
    """Logistic regression weights, each (bucket_count, outcome_count), of title terms and of the first committee."""

    term_weights: np.ndarray
    committee_weights: np.ndarray

    @classmethod
    def fit(cls, vectors: sparse.csr_array, committees: np.ndarray, controls: np.ndarray, outcomes: np.ndarray) -> Self:
        """`controls` (bill_count, control_count) are fitted and then left out of the scores."""
        from sklearn.linear_model import LogisticRegression

        terms = np.unique(vectors.indices)
        buckets, committee_indices = np.unique(_hash_committees(committees), return_inverse=True)
        indicators = sparse.eye_array(len(buckets), format="csr")[committee_indices] * _COMMITTEE_SCALE
        features = sparse.hstack([vectors[:, terms], indicators, sparse.csr_array(controls)], "csr")
        term_weights, committee_weights = np.zeros((2, _BUCKET_COUNT, outcomes.shape[1]), np.float32)
        for index, labels in enumerate(outcomes.T):
            if labels.any() and not labels.all():
                classifier = LogisticRegression(C=2, solver="liblinear", dual=True, tol=0.1, random_state=0)
                weights = classifier.fit(features, labels).coef_[0]
                term_weights[terms, index] = weights[: len(terms)]
                committee_weights[buckets, index] = weights[len(terms) :][: len(buckets)] * _COMMITTEE_SCALE
        return cls(term_weights, committee_weights)

    def compute_scores(self, vectors: sparse.csr_array, committees: np.ndarray) -> np.ndarray:
        """(bill_count, 2 * outcome_count): the title's log odds for each outcome, and then the committee's."""
        return np.hstack([vectors @ self.term_weights, self.committee_weights[_hash_committees(committees)]])


def compute_held_out_scores(
    vectors: sparse.csr_array, committees: np.ndarray, controls: np.ndarray, outcomes: np.ndarray
) -> np.ndarray:
    """Each bill's scores from a `TitleScorer` that did not see its outcome.

    The fold is set by the title's highest-weighted term, so that companions and reintroductions share one.
    """
    folds, scores = vectors.argmax(axis=1) % _FOLD_COUNT, np.zeros((len(outcomes), 2 * outcomes.shape[1]))
    for fold in np.unique(folds):
        if (is_training := folds != fold).any():
            scorer = TitleScorer.fit(*(array[is_training] for array in (vectors, committees, controls, outcomes)))
            scores[~is_training] = scorer.compute_scores(vectors[~is_training], committees[~is_training])
    return scores
