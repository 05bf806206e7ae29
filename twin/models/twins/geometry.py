"""Embed members in the DKPS, and predict their votes by k-nearest neighbors."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from dkps.blocks import center_block, compute_kernel
from dkps.knn import KnnPrediction, predict_best_k
from dkps.mds import MdsResult, compute_elbow_coords, compute_gram, compute_mds
from dkps.nested import predict_nested_knn
from twin.models.evidence.gathering import Evidence
from twin.models.twins.labels import VoteLabels
from twin.models.twins.legislative_space import LegislativeSpace
from twin.store.cache.codecs import build_nested_codec
from twin.store.cache.entries import Cache

MIN_EMBEDDED_MEMBERS = 3
_MODERATION_WEIGHT, _POINT_SCALE = 0.3, 0.7


class BlockWeights(NamedTuple):
    """The shares of the answers and of the legislative record in a kernel. The evidence has the remainder."""

    answers: float
    record: float


# The first weights of a grid are its default, and the second apply if there are answers but too few votes.
_WORDS_GRID = [BlockWeights(weight, 0.0) for weight in (0.0, 0.15, 0.4, 0.7, 1.0)]
_JOINT_GRID = [BlockWeights(*pair) for pair in ((0.0, 0.6), (0.15, 0.5), (0.4, 0.4), (0.0, 0.25), (0.0, 1.0))]
_SINGLE_BLOCKS = {"retrieved": BlockWeights(0, 0), "generated": BlockWeights(1, 0), "record": BlockWeights(0, 1)}


@dataclass(frozen=True)
class MemberEmbedding:
    coords: np.ndarray
    weights: BlockWeights
    predictions: dict[str, KnnPrediction]
    """`dkps` uses all blocks, and `retrieved`, `generated` and `record` one each. Empty with too few votes."""


def load_embedding(
    cache: Cache,
    fit_members: Callable[..., MemberEmbedding],
    evidence: Evidence,
    arrays: list[np.ndarray | None],
    labels: VoteLabels,
) -> MemberEmbedding:
    """`fit_members(evidence, *arrays, labels)`, cached by its arguments. `fit_members` is a function of this module."""
    array_digests = [
        None if array is None else (array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest())
        for array in (*arrays, *vars(labels).values())
    ]
    namespace = cache.open_namespace(__name__, build_nested_codec("embedding", MemberEmbedding, KnnPrediction))
    embedding = namespace.get_or_compute(
        [fit_members.__name__, evidence.scan_inputs, array_digests], lambda: fit_members(evidence, *arrays, labels)
    )
    return replace(embedding, weights=BlockWeights(*embedding.weights))


def fit_embedding(evidence: Evidence, answers: np.ndarray | None, labels: VoteLabels) -> MemberEmbedding:
    """Embed a weighted sum of the evidence and answer kernels, with the weight chosen by nested cross-validation.

    `answers` is (member_count, question_count, dimension), or None if there is no engine.
    """
    return _fit_blocks(_compute_evidence_kernel(evidence), answers, None, labels)


def fit_joint_embedding(
    evidence: Evidence,
    has_words: np.ndarray,
    answers: np.ndarray | None,
    record_kernel: np.ndarray,
    labels: VoteLabels,
) -> MemberEmbedding:
    """`fit_embedding` with a third block. `has_words` (member_count,) masks the members that `evidence` covers."""
    evidence_kernel = np.zeros_like(record_kernel)
    if has_words.any():
        evidence_kernel[np.ix_(has_words, has_words)] = _compute_evidence_kernel(evidence)
    return _fit_blocks(evidence_kernel, answers, record_kernel, labels)


def compute_record_kernel(sides: np.ndarray, space: LegislativeSpace, p_yes: np.ndarray) -> np.ndarray:
    """The centred kernel of members' `sides`, their points within a side, and `p_yes` (member_count, question_count).

    The sides share the axes of `space`, which spreads both on a map. Each side also has its own copy of them, as a vote
    can attract one side's moderates and repel the other's.
    """
    is_on_side = sides[:, None] == np.unique(sides)
    side_points = (is_on_side[:, :, None] * space.points[:, None]).reshape(len(sides), -1)
    partisanship = is_on_side * (1 - _MODERATION_WEIGHT * space.moderation[:, None])
    positions = (2 * p_yes - 1) / np.sqrt(p_yes.shape[1])
    blocks = partisanship, _POINT_SCALE * space.points, _POINT_SCALE * side_points, positions
    return compute_gram(np.hstack(blocks).astype(np.float64)) / 2


def fit_paper_embedding(evidence: Evidence, answers: np.ndarray | None, labels: VoteLabels) -> MemberEmbedding:
    """Follow the paper: embed `answers` alone, at the elbow dimension, and select k on the reported folds."""
    coords = {"retrieved": compute_elbow_coords(compute_gram(evidence.load_scan().question_means))}
    if answers is not None:
        coords["generated"] = compute_elbow_coords(compute_gram(center_block(answers)))
    coords["dkps"] = coords.get("generated", coords["retrieved"])
    predictions = {
        name: predict_best_k(points, labels.votes, labels.folds)
        for name, points in coords.items()
        if labels.has_enough_votes
    }
    return MemberEmbedding(coords["dkps"], BlockWeights(float(answers is not None), 0.0), predictions)


def _compute_evidence_kernel(evidence: Evidence) -> np.ndarray:
    scan = evidence.load_scan()
    return (compute_kernel(scan.question_means) + compute_kernel(scan.record_means)) / 2


def _fit_blocks(
    evidence_kernel: np.ndarray, answers: np.ndarray | None, record_kernel: np.ndarray | None, labels: VoteLabels
) -> MemberEmbedding:
    kernels = None if answers is None else compute_kernel(answers), record_kernel

    def is_available(weights: BlockWeights) -> bool:
        return all(kernel is not None for weight, kernel in zip(weights, kernels, strict=True) if weight)

    @cache
    def compute_scaling(weights: BlockWeights) -> MdsResult:
        terms = (weight * kernel for weight, kernel in zip(weights, kernels, strict=True) if kernel is not None)
        return compute_mds(sum(terms, (1 - sum(weights)) * evidence_kernel))

    grid = list(filter(is_available, _WORDS_GRID if record_kernel is None else _JOINT_GRID))
    weights, predictions = grid[0 if answers is None else 1], {}
    if labels.has_enough_votes:
        grids = {"dkps": grid} | {name: [block] for name, block in _SINGLE_BLOCKS.items() if is_available(block)}
        predictions = {
            name: predict_nested_knn([compute_scaling(w).axes for w in candidates], labels.votes, labels.folds)
            for name, candidates in grids.items()
        }
        weights = grid[int(predictions["dkps"].hyperparameters["space_index"])]
    return MemberEmbedding(compute_scaling(weights).coords, weights, predictions)
