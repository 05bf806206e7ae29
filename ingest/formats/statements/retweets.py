"""Detect retweets in table columns and JSON records, and mark their text with `RETWEET_PREFIX`."""

import re
from collections.abc import Callable
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.tables.batches import Row
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import Layout
from ingest.text.normalization import normalize_heading

RETWEET_PREFIX = "RT @"
_NULL_VALUE = r"(?i)^\s*(?:|#?n/?a|null|none|nan|<na>|\\n|false|-1|0|0\.0|\[\]|\{\})\s*$"
_RETWEET_TYPE = r"""(?i)(?:^|['"])\s*(?:retweet(?:ed)?|repost(?:ed)?|rt)[\s.]*(?:$|['"])"""
# `retweeted` is excluded: in X's API it means that the authenticated user retweeted the post.
_FLAG_HEADING = re.compile(r"(?:is)?(?:retweet|repost|rt)")
_TYPE_HEADING = re.compile(r"(?:tweet|post|reference|sourcetweet)?type|referenced(?:tweet|post)s?(?:0?type)?")
_REFERENCE_HEADING = re.compile(
    r"(?:referenced(?:tweets|posts))?(?:re(?:tweet|post)(?:ed)?|userrt)"
    r"(?:status|tweet|post)?(?:user|author)?(?:id|idstr|screenname|username)"
    r"|re(?:tweet|post)ed(?:status|tweet|post)|userrt"
)
_RETWEET_KEYS = ("retweeted_status", "retweetedTweet", "retweeted_tweet", "isRetweet", "is_retweet")
_RETWEET_REFERENCES = {"retweeted", "reposted"}


def mark_retweet_record(text: str, post: Row) -> str:
    """`text`, prefixed if the JSON record `post` is a retweet. Raises `IngestError` for an unknown reference type."""
    references = post.get("referenced_tweets") or post.get("referenced_posts") or []
    reference_types = {normalize_heading(reference["type"]) for reference in references}
    if unknown_types := reference_types - {*_RETWEET_REFERENCES, "quoted", "repliedto"}:
        raise IngestError(
            f"post {post.get('id')} has the reference type {unknown_types.pop()!r}, which is not"
            " retweeted, reposted, quoted or replied_to"
        )
    marker = next(filter(None, map(post.get, _RETWEET_KEYS)), None)
    if isinstance(marker, str):
        marker = normalize_heading(marker) not in ("false", "no", "0")
    is_retweet = marker or reference_types & _RETWEET_REFERENCES
    return f"{RETWEET_PREFIX} {text}" if is_retweet and not text.startswith(RETWEET_PREFIX) else text


def mark_retweets(texts: pa.Array, headings: list[str], get_cells: Callable[[int], pa.Array]) -> pa.Array:
    """Prefix each retweet with `RT @`. `get_cells` gives the strings of the column at an index."""
    masks = []
    for index, heading in enumerate(headings):
        name = normalize_heading(heading)
        if _FLAG_HEADING.fullmatch(name):
            masks.append(_parse_flags(get_cells(index), heading))
        elif _TYPE_HEADING.fullmatch(name):
            masks.append(pc.match_substring_regex(get_cells(index), _RETWEET_TYPE))
        elif _REFERENCE_HEADING.fullmatch(name):
            masks.append(pc.invert(pc.match_substring_regex(get_cells(index), _NULL_VALUE)))
    if not masks:
        return texts
    is_retweet = reduce(pc.or_, (mask.fill_null(False) for mask in masks))
    is_unmarked = pc.and_not(is_retweet, pc.starts_with(texts, RETWEET_PREFIX))
    return pc.if_else(is_unmarked, pc.binary_join_element_wise(RETWEET_PREFIX, texts, " "), texts)


def _parse_flags(cells: pa.Array, heading: str) -> pa.Array:
    """Raises `IngestError` for a value that is not a boolean, unless the column holds counts."""
    is_count = pc.match_substring_regex(cells, r"(?i)^\s*(?:[2-9]|[1-9][\d,]+|[\d.]+[km])(?:\.0)?$")
    if is_count.true_count and not normalize_heading(heading).startswith("is"):
        return pa.repeat(False, len(cells))
    for pattern, flag in (
        (rf"{_RETWEET_TYPE}|^1\.0$", "true"),
        (rf"{_NULL_VALUE}|^(?:original|tweet|post|reply|quote)$", "false"),
    ):
        cells = pc.if_else(pc.match_substring_regex(cells, pattern), flag, cells)
    layout = Layout("flags", {heading: "boolean"}, ())
    return coerce_table(pa.table({heading: cells.fill_null("false")}), layout)[0].combine_chunks()
