"""Select, for each opening, the variant of a small model's output that is most like the member's earlier posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from twin.models.twins.post_variants import PostIndex, build_variants

_HALF_LIFE_POSTS = 100
_MAX_RECENT_POSTS = 300
_PRIOR_POST_COUNT = 5
_LENGTH_PENALTY = 2e-5  # per character of difference from the sampled length


@dataclass(frozen=True)
class PostDraft:
    """A model's `continuations` of `opening`. Only the first `history_count` posts of the history precede it."""

    opening: str
    continuations: list[str]
    examples: list[str]
    history_count: int


def select_posts(drafts: Sequence[PostDraft], history: Sequence[str], seed: int) -> list[str]:
    """Return one post per draft. `drafts` and `history`, the member's posts, are in date order.

    This is kernel herding (Chen, Welling and Smola, 2010) on character n-grams: a variant scores by its similarity to
    the member's recent posts minus its similarity to the posts selected before it. Maximizing the first term alone
    would repeat the member's most frequent phrases. Each post depends only on earlier drafts and earlier history.
    """
    if not drafts:
        return []
    vectorizer = HashingVectorizer(
        analyzer="char", ngram_range=(1, 4), lowercase=False, n_features=2**18, alternate_sign=False, norm=None
    )
    offset = max(0, drafts[0].history_count - _MAX_RECENT_POSTS)
    counts = vectorizer.transform(history[offset:])
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts[: drafts[0].history_count - offset])
    history_features, selected_sum = weighting.transform(counts), np.zeros(counts.shape[1])
    rng, index, posts = np.random.default_rng(seed), PostIndex(), list[str]()
    for draft in drafts:
        index.add_posts(history[len(index.posts) : draft.history_count])
        recent_posts = index.posts[offset:]
        weights = np.exp2(-np.arange(len(recent_posts))[::-1] / _HALF_LIFE_POSTS)
        weights /= weights.sum()
        variants = build_variants(draft.opening, draft.continuations, draft.examples, index.tags)
        variants = [variant for variant in variants if not index.is_near_copy(variant)] or variants
        variants = _match_apostrophes(variants, recent_posts, weights, rng)
        features = weighting.transform(vectorizer.transform(variants))
        member_mean = history_features[: len(recent_posts)].T @ weights
        selected_mean = (selected_sum + _PRIOR_POST_COUNT * member_mean) / (len(posts) + _PRIOR_POST_COUNT)
        length = len(recent_posts[rng.choice(len(weights), p=weights)])
        length_errors = np.abs([len(variant) - length for variant in variants])
        best = int(np.argmax(features @ (member_mean - selected_mean) - _LENGTH_PENALTY * length_errors))
        posts.append(variants[best])
        selected_sum += features[best].toarray().ravel()
    return posts


def _match_apostrophes(
    variants: list[str], posts: Sequence[str], weights: np.ndarray, rng: np.random.Generator
) -> list[str]:
    """Give all `variants` curly or straight apostrophes, with the probability of each in the weighted `posts`."""
    curly_share, straight_share = (weights @ [mark in post for post in posts] for mark in "’'")
    old, new = "'’" if rng.random() * (curly_share + straight_share) < curly_share else "’'"
    return [variant.replace(old, new) for variant in variants]
