"""Retrieve each member's evidence on a set of questions: mean passage vectors and relevant quotes."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from retrieval.shard import Shard
from twin.models.evidence.retriever import Quote, Retriever

# The modules that select quotes are imported on use, since their patterns take half a second to compile.
AVERAGED_PASSAGE_COUNT = 60
MAX_CANDIDATES = 24
_RECORD_HALF_LIFE_DAYS = 180


@dataclass(frozen=True)
class ShardScan:
    """The result of searching each member's shard. Members without a passage are omitted."""

    passage_counts: dict[str, int]
    question_means: np.ndarray
    """(member_count, question_count, dimension): the mean of the passages nearest to each question."""
    record_means: np.ndarray
    """(member_count, 1, dimension): the mean of all passages, with weights that decay exponentially with age."""
    candidates: dict[str, np.ndarray]
    """The `PASSAGE_DTYPE` records from which a member's quotes are selected."""


@dataclass(frozen=True)
class Evidence:
    """Evidence for the members who have at least one passage, in the order of `bioguides`."""

    bioguides: list[str]
    passage_counts: list[int]
    quotes: list[list[Quote]]
    queries: np.ndarray
    """(question_count, dimension): the embedded subject of each question."""
    load_scan: Callable[[], ShardScan]
    """The first call reads every passage, so a value derived from the scan should be cached by `scan_inputs`."""
    scan_inputs: list[Any]
    """A JSON value that determines the scan."""


def gather_evidence(
    retriever: Retriever,
    bioguides: Sequence[str],
    subjects: Sequence[str],
    is_single_bill: bool,
    quoted_members: Container[str] | None = None,
    averaged_count: int = AVERAGED_PASSAGE_COUNT,
    *,
    questions: Sequence[str] = (),
    bill_id: str | None = None,
    scan_cache: dict[str, ShardScan] | None = None,
) -> Evidence:
    """Search each member's shard for `subjects`, and average the `averaged_count` nearest passages of each.

    If `is_single_bill`, `subjects[0]` is a whole bill and the rest are its provisions. Quotes are selected only for
    the bioguide IDs in `quoted_members`; None selects them for every member. `questions` are the texts that
    `subjects` come from, for `Quote.question_text`. With `bill_id`, quotes that cite the bill's number are found too.
    Calls with the same `scan_cache` share an approximate scan.
    """
    queries = retriever.embedder.embed_texts(subjects, "query")
    digests = [(bioguide, retriever.snapshot.digests.get(bioguide)) for bioguide in bioguides]
    scan_inputs = [list(subjects), averaged_count, retriever.index.name, retriever.exact, digests]
    scans, scan_key = {} if scan_cache is None or retriever.exact else scan_cache, repr(scan_inputs)

    def load_scan() -> ShardScan:
        if scan_key not in scans:
            scans[scan_key] = _scan_shards(retriever, bioguides, queries, averaged_count)
        return scans[scan_key]

    if retriever.exact:  # not deferred, so that a `DryRunEmbedder` has counted its misses on return
        load_scan()
    counts = retriever.get_or_compute(__name__, list(bioguides), bioguides, lambda: load_scan().passage_counts)
    quoted = [bioguide for bioguide in counts if quoted_members is None or bioguide in quoted_members]

    def find_quotes() -> dict[str, list[Quote]]:
        from twin.models.evidence.quotes.bill_quotes import find_bill_quotes

        candidates = {bioguide: load_scan().candidates[bioguide] for bioguide in quoted}
        return find_bill_quotes(retriever, subjects, queries, candidates, bill_id)

    texts, quotes_by_member = questions or subjects, {}
    if quoted and is_single_bill:
        inputs = [subjects, bill_id, quoted, averaged_count, retriever.snapshot.as_of]
        quotes_by_member = retriever.get_or_find_quotes(__name__, inputs, find_quotes)
    elif quoted:
        quotes_by_member = _interleave_question_quotes(retriever, texts, quoted)
    quotes = [
        [replace(quote, question_text=texts[(quote.question or 1) - 1]) for quote in quotes_by_member.get(bioguide, [])]
        for bioguide in counts
    ]
    return Evidence(list(counts), list(counts.values()), quotes, queries, load_scan, scan_inputs)


def _scan_shards(retriever: Retriever, bioguides: Sequence[str], queries: np.ndarray, averaged_count: int) -> ShardScan:
    passage_counts, question_means, record_means, candidates = {}, [], [], {}
    # Idle NumPy and FAISS threads busy-wait: alternating between two full thread pools is ten times slower.
    with threadpool_limits(1, "blas"):
        for bioguide, shard in retriever.iterate_shards(bioguides):
            vectors = shard.get_vectors()
            scores, nearest = shard.search_nearest(queries, max(averaged_count, MAX_CANDIDATES))
            passage_counts[bioguide] = len(vectors)
            question_means.append(vectors[nearest[:, :averaged_count]].mean(axis=1))
            record_means.append(_compute_decayed_mean(shard, vectors))
            candidates[bioguide] = shard.passages[_select_candidates(scores, nearest)]
    return ShardScan(passage_counts, np.array(question_means), np.array(record_means), candidates)


def _interleave_question_quotes(
    retriever: Retriever, questions: Sequence[str], bioguides: Sequence[str]
) -> dict[str, list[Quote]]:
    """Return up to `MAX_QUOTES` quotes for each member: their best on each question, then their second best."""
    from twin.models.evidence.quotes.keyword_search import remove_duplicates
    from twin.models.evidence.quotes.question_quotes import find_question_quotes
    from twin.models.evidence.relevance import MAX_QUOTES

    results = [find_question_quotes(retriever, question, bioguides) for question in questions]
    quotes = {}
    for bioguide in bioguides:
        ranks = zip_longest(*(result[bioguide] for result in results))
        numbered = [replace(quote, question=number) for rank in ranks for number, quote in enumerate(rank, 1) if quote]
        quotes[bioguide] = remove_duplicates(numbered)[:MAX_QUOTES]
    return quotes


def _compute_decayed_mean(shard: Shard, vectors: np.ndarray) -> np.ndarray:
    days = shard.passages["day"].astype(np.float32)
    weights = np.exp2((days - days[-1]) / _RECORD_HALF_LIFE_DAYS)
    return (weights / weights.sum())[None] @ vectors


def _select_candidates(scores: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Interleave the passage indices nearest to question 0, which covers the whole bill, with the best overall."""
    best_overall = nearest.ravel()[np.argsort(-scores, axis=None, kind="stable")]
    interleaved = np.column_stack([nearest[0], best_overall[: nearest.shape[1]]]).ravel()
    return np.array(list(dict.fromkeys(interleaved))[:MAX_CANDIDATES])
