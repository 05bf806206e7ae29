"""Rank the matches of a search, and find passages of similar meaning in the index."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twin.models.evidence.quotes.search_terms import replace_other_names
from twin.store.queries.statement_matches import StatementFilter, query_authors, query_by_fingerprint
from twin.store.snapshot import Snapshot
from twin.workflows.search.excerpts import MAX_DISTANCE
from twin.workflows.search.query import SearchQuery
from twin.workspace.workspace import Workspace

_EMBEDDED_COUNT = 600
_LITERAL_BONUS, _NAME_BONUS, _PROXIMITY_BONUS, _MENTION_BONUS, _RECENCY_BONUS = 0.15, 0.1, 0.15, 0.03, 0.08
_MAX_COUNTED_MENTIONS, _RECENCY_DAYS, _LINK_BONUS = 3, 730, 0.04
_MIN_INFORMATIVE_LENGTH, _BREVITY_PENALTY = 140, 0.45
_REPEATED_MEMBER_PENALTY, _DUPLICATE_PENALTY, _DUPLICATE_PREFIX_LENGTH = 0.04, 0.5, 60
_NEIGHBOR_COUNT, _MIN_NEIGHBORS_PER_MEMBER, _RERANKED_COUNT, _MIN_SIMILARITY = 400, 3, 40, 0.55
_THREAD_COUNT = 2
_Neighbor = tuple[float, int, int, int]
"""A passage's similarity, its statement's fingerprint, and its start and end."""


def label_matches(excerpts: pa.Table, query: SearchQuery) -> pa.Table:
    """Add `match`: "exact" if the excerpt has the search as typed, as whole words; otherwise "words"."""
    is_literal = pc.match_substring_regex(excerpts["text"], query.literal_pattern)
    return excerpts.append_column("match", pc.if_else(is_literal, "exact", "words"))


def rank_matches(workspace: Workspace, matches: pa.Table, query: SearchQuery) -> pa.Table:
    """Sort `matches`, which are newest first, by wording; then the top `_EMBEDDED_COUNT` by meaning as well."""
    if len(matches) < 2:
        return matches
    texts, days = matches["text"], matches["date"].cast(pa.int32()).to_numpy()
    has_names = [pc.match_substring_regex(texts, pattern).to_numpy() for pattern in query.name_patterns]
    scores = (
        _LITERAL_BONUS * pc.equal(matches["match"], "exact").to_numpy()
        + _NAME_BONUS * np.all(has_names, axis=0)
        - _PROXIMITY_BONUS * np.minimum(matches["distance"].to_numpy() / MAX_DISTANCE, 1)
        + _MENTION_BONUS * np.minimum(matches["mentions"].to_numpy(), _MAX_COUNTED_MENTIONS)
        + _RECENCY_BONUS * np.exp((days - days.max()) / _RECENCY_DAYS)
        + _LINK_BONUS * pc.is_valid(matches["url"]).to_numpy()
        # A text that only names the subject is the most similar to it, and says nothing.
        - _BREVITY_PENALTY * np.maximum(1 - pc.utf8_length(texts).to_numpy() / _MIN_INFORMATIVE_LENGTH, 0)
    )
    top, rest = np.split(np.argsort(-scores, kind="stable"), [_EMBEDDED_COUNT])
    top_texts, members = texts.take(top).to_pylist(), matches["bioguide"].take(top).to_pylist()
    vectors = workspace.index.table.fitted.encode_texts(replace_other_names([query.text, *top_texts], query.terms))
    top_scores = scores[top] + vectors[1:] @ vectors[0]
    member_counts, openings = Counter[str](), set[str]()
    for index in np.argsort(-top_scores, kind="stable"):
        opening = re.sub(r"\W", "", top_texts[index].lower())[:_DUPLICATE_PREFIX_LENGTH]
        top_scores[index] -= _REPEATED_MEMBER_PENALTY * member_counts[members[index]]
        top_scores[index] -= _DUPLICATE_PENALTY * (opening in openings)
        member_counts[members[index]] += 1
        openings.add(opening)
    return matches.take(np.concatenate([top[np.argsort(-top_scores, kind="stable")], rest]))


def find_similar_passages(
    workspace: Workspace, snapshot: Snapshot, filters: StatementFilter, text: str, excluded_keys: set[int]
) -> pa.Table:
    """One passage per statement whose embedding is near that of `text`, nearest first. Nothing is cached.

    `excluded_keys` are the fingerprints of statements to omit.
    """
    index = workspace.build_retriever(snapshot.as_of, workspace.embedder, False).index
    members = query_authors(snapshot, filters)
    vector = index.token_table.fitted.encode_texts([text])
    neighbor_count = max(_NEIGHBOR_COUNT // max(len(members), 1), _MIN_NEIGHBORS_PER_MEMBER)

    def search_shard(member: str) -> list[_Neighbor]:
        if not (passage_count := len((shard := index.load_shard(member)).passages)):
            return []
        (scores,), (indices,) = shard.search_nearest(vector, passage_count if filters.since else neighbor_count)
        if filters.since:
            is_recent = shard.passages["day"][indices] >= np.datetime64(filters.since)
            scores, indices = scores[is_recent][:neighbor_count], indices[is_recent][:neighbor_count]
        return [(score, *row[1:]) for score, row in zip(scores, shard.passages[indices].tolist(), strict=True)]

    neighbors: list[_Neighbor] = []
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        for done_count, member_neighbors in enumerate(pool.map(search_shard, members), start=1):
            neighbors += member_neighbors
            workspace.progress("Searching members' words", done_count, len(members))
    spans: dict[int, slice] = {}
    for _, key, start, end in sorted(neighbors, reverse=True)[:_NEIGHBOR_COUNT]:
        if key not in excluded_keys:
            spans.setdefault(key, slice(start, end))
    statements = query_by_fingerprint(snapshot, filters, spans)
    by_key = {row["fingerprint"]: row for row in statements.to_pylist()}
    rows = [by_key[key] | {"text": by_key[key]["text"][span]} for key, span in spans.items() if key in by_key]
    if rows := rows[:_RERANKED_COUNT]:
        vectors = workspace.embedder.compute_vectors([row["text"] for row in rows])
        similarities = vectors @ workspace.embedder.compute_vectors([text], "query")[0]
        rows = [rows[i] for i in np.argsort(-similarities, kind="stable") if similarities[i] >= _MIN_SIMILARITY]
    similar = pa.Table.from_pylist(rows, statements.schema)
    return similar.append_column("match", pa.array(["similar"] * len(rows), pa.string()))
