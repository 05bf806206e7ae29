"""Posts, speeches and press releases as rows of one table of statements."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ingest.text.dates import EASTERN, convert_eastern_dates
from ingest.text.own_words import clean_text, extract_own_words
from ingest.text.release_words import extract_release_words

KINDS = {"posts": "post", "speeches": "speech", "releases": "release"}
_RECORD_URL = "https://www.govinfo.gov/app/details"
_RECORD_GRANULE = r"^(CREC-\d{4}-\d\d-\d\d)(-pt\d+-Pg[\w-]+)(?:#.*)?$"
_OPTIONAL_COLUMNS = ("screen_name", "account_type", "chamber", "title", "issue", "edit_ids")
_BLUESKY_URI = r"^at://([\w:.-]+)/app\.bsky\.feed\.post/(\w+)$"


def build_statements(table_name: str, rows: pa.Table, surnames: Mapping[str, str]) -> pa.Table:
    kind, text = KINDS[table_name], rows["text"].combine_chunks()
    if kind == "post":
        source_id, said_at = rows["id"], rows["created_at"]
        url = pc.coalesce(
            _build_links(source_id, r"^(\d+)$", r"https://x.com/i/status/\1"),
            _build_links(source_id, _BLUESKY_URI, r"https://bsky.app/profile/\1/post/\2"),
        )
    elif kind == "speech":
        source_id, said_at = rows["speech_id"], _compute_day_starts(rows["spoken_on"])
        # A granule id contains only the date, which does not identify a day's second issue.
        issue = pc.coalesce(rows["issue"], _build_links(source_id, _RECORD_GRANULE, r"\1"))
        granule = _build_links(source_id, _RECORD_GRANULE, r"\1\2")
        url = pc.binary_join_element_wise(_RECORD_URL, issue, granule, "/")
    else:
        source_id, said_at = rows["url"], _compute_day_starts(rows["published_on"])
        url = _build_links(source_id, r"^(https?://\S+)$", r"\1")
    if kind == "release":
        authors = zip(rows["bioguide"].to_pylist(), rows["name"].to_pylist(), strict=True)
        names = [surnames.get(member) or _parse_surname(name) for member, name in authors]
        words = extract_release_words(text, names)
    else:
        words = extract_own_words(text, kind)
    null_column = pa.nulls(len(rows), pa.string())
    return pa.table(
        {
            "kind": pa.repeat(kind, len(rows)),
            "source_id": source_id,
            "bioguide": rows["bioguide"],
            "said_at": said_at,
            "said_on": convert_eastern_dates(said_at),
            "text": text,
            "words": words,
            "content": _normalize_content(text),
            "url": url,
            **{name: rows[name] if name in rows.column_names else null_column for name in _OPTIONAL_COLUMNS},
        }
    )


def _normalize_content(texts: pa.Array) -> pa.Array:
    """The deduplication key: `texts` without links or the punctuation that differs between copies.

    Stored fingerprints are computed from it, so a change here needs a migration.
    """
    normalized = pc.replace_substring_regex(clean_text(texts), r"\p{Pd}|[\p{Pi}\p{Pf}'\"`.…]", "")
    return pc.if_else(pc.equal(normalized, ""), texts, normalized)  # a link-only text normalises to ""


def _parse_surname(name: str | None) -> str:
    return (name or "").partition(",")[0].rpartition(" ")[2]


def _compute_day_starts(days: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.assume_timezone(days.cast(pa.timestamp("us")), EASTERN.key)


def _build_links(ids: pa.ChunkedArray, pattern: str, template: str) -> pa.ChunkedArray:
    links = pc.replace_substring_regex(ids, pattern, template, max_replacements=1)
    return pc.if_else(pc.match_substring_regex(ids, pattern), links, None)
