"""Scan the store for the statements whose own words have all of a search's phrases and terms."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ingest.text.own_words import extract_own_words
from twin.store.queries.pattern_sql import PatternCondition
from twin.store.queries.statement_matches import StatementFilter, query_matches
from twin.store.snapshot import Snapshot
from twin.workflows.search.excerpts import split_batches
from twin.workflows.search.query import SearchQuery


def scan_statements(snapshot: Snapshot, filters: StatementFilter, query: SearchQuery) -> pa.Table:
    """The matching statements, each with its own words as `text`.

    The stored own words omit the whole of a sentence that has a quotation. A phrase is also found in the rest of such a
    sentence, so it is searched in the published text of posts and speeches.
    """
    word_condition = PatternCondition(query.patterns, query.prefilter)
    if not query.phrases or filters.kind == "release":
        return query_matches(snapshot, filters, word_condition, "words")
    published = query_matches(snapshot, filters, PatternCondition(query.published_patterns, query.prefilter), "text")
    tables = [
        _filter_own_words(batch, kind, query) for batch in split_batches(published) for kind in ("post", "speech")
    ]
    if not filters.kind and pc.any(pc.equal(published["kind"], "release")).as_py():
        tables.append(query_matches(snapshot, replace(filters, kind="release"), word_condition, "words"))
    return pa.concat_tables(tables)


def _filter_own_words(published: pa.Table, kind: str, query: SearchQuery) -> pa.Table:
    statements = published.filter(pc.equal(published["kind"], kind))
    words = extract_own_words(statements["text"].combine_chunks(), kind, keep_framing=True)
    statements = statements.set_column(statements.column_names.index("text"), "text", words)
    for pattern in query.patterns:
        statements = statements.filter(pc.match_substring_regex(statements["text"], pattern))
    return statements
