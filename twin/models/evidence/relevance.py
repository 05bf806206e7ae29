"""Filter a member's candidate passages down to those that are relevant to a bill or to one of its provisions.

Embedding similarity alone is insufficient: legislative phrasing makes any two passages about agencies and reports
similar. A passage must also contain one of the subject's keywords, under any of its names, and its similarity threshold
is lowered by `_PHRASE_BONUS` if it contains a phrase from the bill's name.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from twin.models.evidence.quotes.keyword_search import compute_idf, load_term_frequencies, remove_duplicates
from twin.models.evidence.quotes.search_terms import (
    SearchTerm,
    build_name_pattern,
    extract_terms,
    match_pattern,
    remove_neighbor_names,
    replace_other_names,
)
from twin.models.evidence.quotes.subjects import TOKEN_PATTERN
from twin.models.evidence.retriever import Quote, Retriever

MAX_RERANKED = 6
MAX_QUOTES = 3

# Similarity thresholds, on the scale of `compute_similarities`.
_SUBJECT_THRESHOLD = 0.50
_PROVISION_THRESHOLD = 0.55
_BILL_THRESHOLD = 0.35
_PHRASE_BONUS = 0.08

_MAX_KEYWORDS = 4
_KEYWORD_RATIO = 0.7
_MAX_PHRASES = 2
_UNRELATED_SUBJECTS = ("funding for rural broadband", "sanctions on foreign shipping")
_UNRELATED_POSTS = (
    "Happy birthday to my wonderful daughter!",
    "Great to visit the county fair today.",
    "Thank you to our firefighters for their service.",
)


@dataclass(frozen=True)
class BillKeywords:
    terms: list[list[SearchTerm]]
    """The keywords of the whole bill, then those of each provision, most important first."""
    phrases: list[str]
    """Patterns for phrases from the bill's name."""


def extract_keywords(retriever: Retriever, subjects: Sequence[str], queries: np.ndarray) -> BillKeywords:
    """Select the terms of each subject that are most similar to its query, and for the whole bill also rare.

    `subjects[0]` is a whole bill and the rest are its provisions. `queries` are the embedded `subjects`.
    """
    name, separator, description = subjects[0].partition(", which ")
    # In lowercase, a title gives a term per word.
    texts = [f"{name.lower()}{separator}{description}" if separator else subjects[0], *subjects[1:]]
    keywords = []
    for index, (text, query) in enumerate(zip(texts, queries, strict=True)):
        terms = [term for term in extract_terms(text) if not term.is_generic]
        weights = retriever.embedder.embed_texts([term.text.lower() for term in terms], "query") @ query
        if terms and index == 0 and (frequencies := load_term_frequencies(retriever, terms)).any():
            weights *= compute_idf(frequencies) * ((frequencies > 0) | [term.is_name for term in terms])
        ranked = np.argsort(-weights, kind="stable")[:_MAX_KEYWORDS]
        keywords.append([terms[i] for i in ranked if weights[i] >= _KEYWORD_RATIO * weights.max()])
    return BillKeywords(keywords, _extract_phrases(name, keywords[0]))


def select_relevant_quotes(
    retriever: Retriever, keywords: BillKeywords, queries: np.ndarray, candidates: Sequence[list[Quote]]
) -> list[list[Quote]]:
    """Return 0 to `MAX_QUOTES` of each member's `candidates`, most relevant first, with `Quote.question` set."""
    owners = np.repeat(np.arange(len(candidates)), [len(quotes) for quotes in candidates])
    quotes = [quote for member_quotes in candidates for quote in member_quotes]
    terms = [term for subject_terms in keywords.terms for term in subject_terms]
    if not quotes or not terms:
        return [[] for _ in candidates]
    texts = remove_neighbor_names([quote.text for quote in quotes], terms)
    has_keyword = match_pattern(texts, "|".join([*keywords.phrases, *(term.pattern for term in terms)]))
    shortlists: list[dict[str, int]] = [{} for _ in candidates]
    for index in np.flatnonzero(has_keyword):
        shortlists[owners[index]].setdefault(quotes[index].text, index)
    indices = np.array([i for shortlist in shortlists for i in list(shortlist.values())[:MAX_RERANKED]], int)
    renamed_texts = replace_other_names([quotes[index].text for index in indices], keywords.terms[0])
    margins = _compute_margins(texts.take(indices), compute_similarities(retriever, renamed_texts, queries), keywords)
    selected: list[list[Quote]] = [[] for _ in candidates]
    for row in np.argsort(-margins.max(axis=1), kind="stable"):
        if margins[row].max() >= 0:
            index = indices[row]
            selected[owners[index]].append(replace(quotes[index], question=int(margins[row].argmax()) + 1))
    return [remove_duplicates(member_quotes)[:MAX_QUOTES] for member_quotes in selected]


def compute_similarities(retriever: Retriever, texts: Sequence[str], queries: np.ndarray) -> np.ndarray:
    """Return (text_count, query_count) similarities, rescaled so that unrelated texts score 0 and identical ones 1."""
    embedder = retriever.embedder
    baseline = np.mean(embedder.embed_texts(_UNRELATED_SUBJECTS, "query") @ embedder.embed_texts(_UNRELATED_POSTS).T)
    vectors = embedder.embed_texts(texts, on_progress=partial(retriever.progress, "Reading passages"))
    return (vectors @ queries.T - baseline) / (1 - baseline)


def _compute_margins(texts: pa.Array, similarities: np.ndarray, keywords: BillKeywords) -> np.ndarray:
    """Return similarity minus threshold, (text_count, subject_count); negative where a text is not relevant."""
    keyword_counts = np.zeros(similarities.shape)
    for index, terms in enumerate(keywords.terms):
        keyword_counts[:, index] = sum(match_pattern(texts, term.pattern).astype(int) for term in terms)
    has_phrase = sum(match_pattern(texts, phrase) for phrase in keywords.phrases) > 0
    is_on_bill = (keyword_counts[:, 0] > 0) | has_phrase
    # If a text is not about the whole bill, the provision must be a subject by itself, as in an omnibus.
    is_match = keyword_counts >= np.where(is_on_bill & (similarities[:, 0] >= _BILL_THRESHOLD), 1, 2)[:, None]
    is_match[:, 0] = is_on_bill
    margins = similarities - _PROVISION_THRESHOLD
    margins[:, 0] = similarities[:, 0] - _SUBJECT_THRESHOLD + has_phrase * _PHRASE_BONUS
    return np.where(is_match, margins, -1)


def _extract_phrases(name: str, keywords: Sequence[SearchTerm]) -> list[str]:
    """Return patterns for the keywords that are names, and for pairs of words in `name` that include a keyword."""
    words = {term.text for term in extract_terms(name.lower()) if not term.is_generic} | {"act"}
    pairs = [pair for pair in pairwise(TOKEN_PATTERN.findall(name.lower())) if words.issuperset(pair)]
    phrases = [build_name_pattern(" ".join(pair)) for term in keywords for pair in pairs if term.text.lower() in pair]
    names = [term.name_pattern for term in keywords if term.is_name and " " in term.text and term.text in name.lower()]
    return list(dict.fromkeys(names + phrases))[:_MAX_PHRASES]
