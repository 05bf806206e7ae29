"""Find the passages that contain most of a subject's search terms, without embedding any with the full model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa

from retrieval.passages import MIN_PASSAGE_LENGTH, split_passages
from twin.models.evidence.quotes.paraphrases import find_main_clause
from twin.models.evidence.quotes.quote_context import build_quote
from twin.models.evidence.quotes.search_terms import (
    ACTION_PATTERN,
    SearchTerm,
    bound_pattern,
    build_verb_pattern,
    match_pattern,
    remove_neighbor_names,
    replace_other_names,
)
from twin.models.evidence.retriever import Quote, Retriever
from twin.store.queries.statement_search import KeywordFilter, query_matching_statements, query_pattern_frequencies

_MAX_SCORED_TERMS = 4
_MIN_COVERAGE = 0.62
_MIN_SIMILARITY = 0.3
_MAX_FREQUENCY, _FREQUENCY_SMOOTHING = 0.1, 0.001
_GENERIC_WEIGHT, _SUBORDINATE_WEIGHT, _MAX_WORD_WEIGHT, _NAME_WEIGHT = 0.35, 0.5, 1.1, 1.25
_NAME_BONUS, _ACTION_BONUS, _BONUS_PER_DAY = 0.15, 0.15, 0.02 / 365
_DUPLICATE_PREFIX_LENGTH = 60


@dataclass(frozen=True)
class KeywordMatch:
    bioguide: str
    quote: Quote
    score: float
    """Higher for a passage that is nearer to the terms, has more of them, acts on the subject or is more recent."""
    has_verb: bool
    """Whether one of the searched verbs precedes the heaviest term."""


def load_term_frequencies(retriever: Retriever, terms: Sequence[SearchTerm]) -> np.ndarray:
    """Return the estimated share of all members' statements that contain each term."""
    patterns = [bound_pattern(term.name_pattern) for term in terms]
    compute = partial(query_pattern_frequencies, retriever.snapshot, patterns)
    return np.array(retriever.get_or_compute(__name__, patterns, list(retriever.snapshot.digests), compute))


def compute_idf(frequencies: np.ndarray) -> np.ndarray:
    return -np.log(np.minimum(frequencies, _MAX_FREQUENCY) + _FREQUENCY_SMOOTHING)


def compute_term_weights(retriever: Retriever, question: str, terms: Sequence[SearchTerm]) -> np.ndarray:
    """Return each term's share in the subject of `question`. Only the top `_MAX_SCORED_TERMS` are nonzero.

    A weight is the term's inverse document frequency times the norm of its token vectors, which is low for a rare
    word that carries no topic.
    """
    if len(terms) == 1:
        return np.ones(1)
    table, main_clause = retriever.index.token_table.fitted, find_main_clause(question)
    weights = compute_idf(load_term_frequencies(retriever, terms))
    for index, term in enumerate(terms):
        vector = table.vectors[table.tokenizer.encode(term.text, add_special_tokens=False).ids].sum(axis=0)
        norm = np.clip(np.linalg.norm(vector), _GENERIC_WEIGHT, _MAX_WORD_WEIGHT)
        weights[index] *= _NAME_WEIGHT if term.is_name else _GENERIC_WEIGHT if term.is_generic else norm
        weights[index] *= 1 if re.search(bound_pattern(term.name_pattern), main_clause) else _SUBORDINATE_WEIGHT
    weights[np.argsort(-weights, kind="stable")[_MAX_SCORED_TERMS:]] = 0
    return weights / weights.sum()


def search_passages(
    retriever: Retriever,
    terms: Sequence[SearchTerm],
    weights: np.ndarray,
    bioguides: Sequence[str],
    since: date = date.min,
    verbs: Sequence[str] = (),
) -> list[KeywordMatch]:
    """Return the passages that contain the heaviest of `terms` and `_MIN_COVERAGE` of their `weights`, best first.

    A passage ranks higher if an action verb precedes that term, and higher again if it is one of `verbs`.
    """
    anchor = terms[int(weights.argmax())]
    verb_patterns = [ACTION_PATTERN] + [f"(?i:{build_verb_pattern(verbs)})"] * bool(verbs)
    actions = [rf"\b{pattern} ?(?:\S+ ){{0,3}}(?:{anchor.name_pattern})" for pattern in verb_patterns]
    scan_weights = {_build_scan_pattern(term): weight for term, weight in zip(terms, weights, strict=True) if weight}
    keywords = KeywordFilter(_build_scan_pattern(anchor), scan_weights, _MIN_COVERAGE, actions, since)
    statements = query_matching_statements(retriever.snapshot, bioguides, keywords)
    split = split_passages(statement["words"] for statement in statements)
    candidates = [(statements[index], text) for index, text in zip(split.statement_index, split.texts, strict=True)]
    # A statement too short for the index, such as "Abolish ICE.", counts if it has a verb.
    short_statements = (row for row in statements if len(row["words"]) < MIN_PASSAGE_LENGTH)
    candidates += [(row, row["words"]) for row in short_statements if re.search(actions[0], row["words"])]

    texts = remove_neighbor_names([text for _, text in candidates], terms)
    indices = np.flatnonzero(match_pattern(texts, anchor.pattern))
    coverage = sum(
        weight * match_pattern(texts.take(indices), term.pattern) for term, weight in zip(terms, weights, strict=True)
    )
    indices, coverage = indices[coverage >= _MIN_COVERAGE], np.extract(coverage >= _MIN_COVERAGE, coverage)
    if not len(indices):
        return []
    texts = texts.take(indices)
    similarities = _compute_similarities(retriever, terms, texts)
    scores = similarities + coverage + _NAME_BONUS * match_pattern(texts, anchor.name_pattern)
    action_counts = np.sum([match_pattern(texts, pattern) for pattern in actions], axis=0)
    scores += _ACTION_BONUS * action_counts
    matches = [
        KeywordMatch(
            candidates[index][0]["bioguide"], quote, score + _BONUS_PER_DAY * quote.date.toordinal(), count > 1
        )
        for index, similarity, score, count in zip(indices, similarities, scores, action_counts, strict=True)
        if (anchor.is_measure or similarity >= _MIN_SIMILARITY) and (quote := build_quote(*candidates[index]))
    ]
    return sorted(matches, key=lambda match: -match.score)


def group_quotes(matches: Sequence[KeywordMatch], bioguides: Sequence[str]) -> dict[str, list[Quote]]:
    """Return the quotes of `matches` by member, in the same order, with a key for each of `bioguides`."""
    quotes: dict[str, list[Quote]] = {bioguide: [] for bioguide in bioguides}
    for match in matches:
        quotes[match.bioguide].append(match.quote)
    return quotes


def remove_duplicates(quotes: Sequence[Quote]) -> list[Quote]:
    """Return the first of each group of `quotes` that start with the same words, after any label such as "ICYMI:"."""
    distinct: dict[str, Quote] = {}
    for quote in quotes:
        words = re.sub(r"^[A-Z]+: |\W", "", quote.text).lower()
        distinct.setdefault(words[:_DUPLICATE_PREFIX_LENGTH], quote)
    return list(distinct.values())


def _build_scan_pattern(term: SearchTerm) -> str:
    """Return a pattern that also matches `term` inside a hashtag."""
    return rf"(?:\b|#\w+)(?:{term.pattern})(?:\b|[A-Z])"


def _compute_similarities(retriever: Retriever, terms: Sequence[SearchTerm], texts: pa.Array) -> np.ndarray:
    """Return the token-table similarity of each of `texts` to `terms`."""
    table = retriever.index.token_table.fitted
    query = table.encode_texts([" ".join(term.text for term in terms)])[0]
    return (table.encode_texts(replace_other_names(texts.to_pylist(), terms)) * query).sum(axis=1)
