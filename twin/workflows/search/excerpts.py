"""Cut each matching statement down to the passage in which a search's terms are closest together."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.text.own_words import CUT_MARKER
from twin.workflows.search.query import SearchQuery

MAX_DISTANCE = 160
"""In bytes, from the first term to each other one."""
_MAX_WHOLE_LENGTH, _CONTEXT_LENGTH = 600, 170
_BATCH_ROW_COUNT = 20_000
_MARKER = "\x01"  # own words contain no control character
_SENTENCE_BREAK = re.compile(rb"(?:(?<=[a-z]{3})[.!?]\"? (?=[A-Z])|\n)")


def extract_excerpts(statements: pa.Table, query: SearchQuery) -> pa.Table:
    """Replace `text` with its excerpt, and add the terms' `distance` and the first term's `mentions`.

    A long statement is dropped if an unquoted term is over `MAX_DISTANCE` from every mention of the first term.
    """
    return pa.concat_tables(_extract_batch(batch, query) for batch in split_batches(statements))


def split_batches(statements: pa.Table) -> list[pa.Table]:
    """At least one slice, each small enough for its text to fit in one Arrow array."""
    return [statements.slice(offset, _BATCH_ROW_COUNT) for offset in range(0, len(statements) or 1, _BATCH_ROW_COUNT)]


def _extract_batch(statements: pa.Table, query: SearchQuery) -> pa.Table:
    texts = statements["text"].combine_chunks().cast(pa.string())
    lengths = pc.binary_length(texts).to_numpy()
    (rows, starts), *others = (_locate_matches(texts, pattern) for pattern in query.patterns)
    # The stride keeps the matches of two statements farther apart than any two in one statement.
    stride = 2 * int(lengths.max(initial=0)) + 1
    positions, distances = rows * stride + starts, np.zeros(len(rows), np.int64)
    first_starts, last_starts = starts, starts
    for other_rows, other_starts in others if len(rows) else []:
        shifts = _find_nearest(other_rows * stride + other_starts, positions) - positions
        distances = np.maximum(distances, np.abs(shifts))
        near_starts = starts + np.where(np.abs(shifts) <= MAX_DISTANCE, shifts, 0)
        first_starts, last_starts = np.minimum(first_starts, near_starts), np.maximum(last_starts, near_starts)
    order = np.lexsort((distances, rows))
    _, first_indices, mention_counts = np.unique(rows[order], return_index=True, return_counts=True)
    best = order[first_indices]
    is_long = lengths[rows[best]] > _MAX_WHOLE_LENGTH
    is_kept = ~is_long | (distances[best] <= MAX_DISTANCE) | (not query.terms)
    best, is_long = best[is_kept], is_long[is_kept]

    texts, match_length = texts.take(rows[best]), len(query.text.encode())
    spans = zip(first_starts[best[is_long]].tolist(), (last_starts[best[is_long]] + match_length).tolist(), strict=True)
    long_texts = texts.filter(is_long).cast(pa.binary()).to_pylist()
    excerpts = [_cut_text(text, *span) for text, span in zip(long_texts, spans, strict=True)]
    texts = pc.replace_with_mask(texts, pa.array(is_long), pa.array(excerpts, pa.string()))
    texts = pc.replace_substring(texts, CUT_MARKER, " […] ")
    columns = {name: statements[name].take(rows[best]) for name in statements.column_names if name != "text"}
    return pa.table(columns | {"text": texts, "distance": distances[best], "mentions": mention_counts[is_kept]})


def _locate_matches(texts: pa.Array, pattern: str) -> tuple[np.ndarray, np.ndarray]:
    """The row index and the byte offset of every match of `pattern`, in order."""
    pieces = pc.split_pattern(pc.replace_substring_regex(texts, pattern, rf"{_MARKER}\0"), _MARKER)
    rows = pc.list_parent_indices(pieces).to_numpy()
    piece_ends = np.cumsum(pc.binary_length(pieces.flatten()).to_numpy(), dtype=np.int64)
    row_starts = np.concatenate([[0], piece_ends])[pieces.offsets.to_numpy()]
    precedes_match = rows[:-1] == rows[1:]
    return rows[:-1][precedes_match], (piece_ends - row_starts[rows])[:-1][precedes_match]


def _find_nearest(sorted_values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    indices = np.searchsorted(sorted_values, targets)
    below, above = sorted_values.take(indices - 1, mode="clip"), sorted_values.take(indices, mode="clip")
    return np.where(np.abs(targets - below) < np.abs(above - targets), below, above)


def _cut_text(text: bytes, start: int, end: int) -> str:
    """The bytes from `start` to `end` with their context, cut at sentence breaks if there are any, else at spaces."""
    low, high = max(start - _CONTEXT_LENGTH, 0), min(end + _CONTEXT_LENGTH, len(text))
    prefix = suffix = ""
    if low and (sentence_break := _SENTENCE_BREAK.search(text, low, start + 1)):
        low = min(sentence_break.end(), start)
    elif low:
        low, prefix = text.find(b" ", low, start) + 1 or low, "… "
    if high < len(text) and (sentence_breaks := list(_SENTENCE_BREAK.finditer(text, end, high))):
        high = sentence_breaks[-1].end()
    elif high < len(text):
        high, suffix = max(text.rfind(b" ", end, high), end), " …"
    return prefix + text[low:high].decode(errors="ignore").strip() + suffix
