"""Parse tables of posts from scrapers and spreadsheets, and tables of Bluesky handles."""

import json
from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.formats.statements.post_escapes import decode_escapes, decode_line_breaks
from ingest.formats.statements.retweets import RETWEET_PREFIX, mark_retweets
from ingest.tables.batches import Batch, set_columns
from ingest.tables.cells import coerce_table, drop_rounded_ids
from ingest.tables.interchange import LAYOUTS, Layout
from ingest.text.dates import NAMED_ZONE
from ingest.text.normalization import normalize_heading

POSTS_LAYOUT = Layout.from_spec(
    "posts",
    "id:post_id bioguide:member account_id screen_name name state account_type:account_type"
    " created_at:time text:text link is_retweet edit_ids",
    required="created_at text",
)
_HANDLES_LAYOUT = Layout.from_spec("handles", "bioguide:member name bluesky:lower", required="bluesky")
# Accepted headings per column. Groups are separated by `|`, in descending priority; a group's headings rank equally.
_HEADINGS = {
    "text": "fulltext | text | rawcontent | tweet tweettext posttext content body message post",
    "created_at": "createdat | postedat datetime timestamp tweetcreatedat datecreated createddate"
    " created posted dateposted tweetdate postdate publishedat dateutc timeutc | date | time",
    "id": "tweetid statusid postid | idstr | id",
    "bioguide": "bioguide | bioguideid",
    "account_id": "accountid | useridstr | userid authorid fromuseridstr | twitterid",
    "screen_name": "screenname | twitterlower | username userscreenname authorusername"
    " userusername authorscreenname fromuser | handle userhandle authorhandle twitterhandle"
    " twitter | user author account",
    "name": "member membername | name fullname | legislator senator representative | authorname",
    "state": "state",
    "account_type": "accounttype",
    "link": "tweeturl statusurl posturl permalink tweetpermalink postpermalink tweetlink postlink"
    " | twitterurl | link | url",
    "edit_ids": "editids edithistorytweetids edithistorypostids edittweetids edithistoryids",
    "bluesky": "bluesky | blueskyhandle | bsky",
}
_HEADING_GROUPS = {column: [group.split() for group in groups.split("|")] for column, groups in _HEADINGS.items()}
_ACCOUNT_COLUMNS = ("account_id", "screen_name")
_AUTHOR_COLUMNS = ("bioguide", "name", *_ACCOUNT_COLUMNS)
_X_HOST = r"(?i)^\s*(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/"
_STATUS_URL = _X_HOST + r"(?P<handle>\w+)(?:/web)?/status(?:es)?/(?P<id>\d+)"
# A profile URL, or a user object as serialised by pandas.
_WRAPPED_HANDLE = rf"""{_X_HOST}(\w+)/?$|^\{{.*?['"](?:username|screen_name)['"]: ?['"](\w+).*"""
_TWARC_HEADINGS = ("referenced_tweets.", "public_metrics.", "author.", "__twarc")
_CLOCK_AND_ZONE_NAME = r"(?i)^([^:]*\d:\d\d(?::[\d.]+)?(?: ?[ap]m\b)?)(?: \pL\D*)?\s*$"


def find_layout(headings: Iterable[str]) -> Layout | None:
    matched_columns = match_columns(headings)
    if matched_columns >= POSTS_LAYOUT.identifying_columns:
        return POSTS_LAYOUT
    return _HANDLES_LAYOUT if "bluesky" in matched_columns and matched_columns & {"bioguide", "name"} else None


def match_columns(headings: Iterable[str]) -> set[str]:
    """The names of the columns for which `headings` contains an accepted heading."""
    names = set(map(normalize_heading, headings))
    return {column for column, groups in _HEADING_GROUPS.items() if any(names & {*group} for group in groups)}


def read_post_table(
    table: pa.Table, layout: Layout, explicit_columns: Iterable[str], day_first: bool | None, file_stem: str | None
) -> Iterator[Batch]:
    """Yield one batch of posts, or of handles, according to `layout`.

    `explicit_columns` are the columns mapped with --column. If `table` has no author values, the handle comes from
    each post's URL, or else from `file_stem`. Raises `IngestError` if the table is ambiguous.
    """
    explicit_columns = set(explicit_columns)
    if layout is _HANDLES_LAYOUT:
        yield _build_handles(coerce_table(pa.table(_select_columns(table, layout.columns, explicit_columns)), layout))
        return
    columns = _select_columns(table, layout.columns.keys() - {"is_retweet"}, explicit_columns)
    if "title" in map(normalize_heading, table.column_names) and not columns.keys() & {
        *_ACCOUNT_COLUMNS,
        *explicit_columns,
    }:
        raise IngestError(
            "it has titles, so its rows could be speeches or releases rather than posts. Name its"
            " date's column with --column spoken_on=, published_on= or created_at="
        )
    if "account_id" not in explicit_columns and _has_post_ids_as_twitter_id(table, columns):
        columns["id"] = columns.pop("account_id")
    texts = columns["text"]
    columns["text"] = pc.if_else(pc.equal(texts, "null"), None, texts)  # the Nomic export's null value
    rows = _conform_posts(table, columns, day_first)
    link_parts = pc.extract_regex(rows["link"].combine_chunks(), _STATUS_URL)
    is_retweet = pc.starts_with(rows["text"], RETWEET_PREFIX).combine_chunks()
    link_parts = pc.if_else(is_retweet, None, link_parts)  # a retweet's URL identifies the original post
    rows = set_columns(rows, **{name: _clean_accounts(rows[name]) for name in _ACCOUNT_COLUMNS})
    handle = pc.replace_substring_regex(rows["screen_name"], _WRAPPED_HANDLE, r"\1\2")
    if all(rows[name].null_count == len(rows) for name in _AUTHOR_COLUMNS):
        linked_handle = pc.struct_field(link_parts, "handle")
        linked_handle = pc.if_else(pc.equal(linked_handle, "i"), None, linked_handle)
        handle = pc.coalesce(linked_handle, pa.scalar(file_stem, pa.string()))
    post_id = pc.coalesce(rows["id"], pc.struct_field(link_parts, "id"))
    yield Batch("posts", set_columns(rows, id=post_id, screen_name=pc.utf8_ltrim(handle, "@")))


def read_interchange_posts(table: pa.Table, day_first: bool | None) -> pa.Table:
    """Coerce a `table` of posts that has `bioguide`. It is read verbatim only if it has exactly the export columns."""
    layout = LAYOUTS["posts"]
    if table.column_names == list(layout.columns):
        return coerce_table(table, layout, day_first)
    present_columns = layout.columns.keys() & table.column_names
    columns = _select_columns(table, {*present_columns, "id", "edit_ids"}, present_columns)
    return _conform_posts(table, columns, day_first)


def _conform_posts(table: pa.Table, columns: dict[str, pa.Array], day_first: bool | None) -> pa.Table:
    """Coerce the `columns` selected from `table`, with escapes decoded and retweets marked."""
    texts = columns["text"]
    if any(heading.lower().startswith(_TWARC_HEADINGS) for heading in table.column_names):
        texts = decode_line_breaks(texts)
    columns["text"] = mark_retweets(texts, table.column_names, partial(_get_cells, table))
    # rtweet writes an "x" before each id, so that a spreadsheet does not round it.
    for name, pattern in (("id", r"^\s*x(\d{5,})"), ("account_id", r"^\s*x(\d+)")):
        if name in columns:
            columns[name] = pc.replace_substring_regex(columns[name], pattern + r"\s*$", r"\1")
    return coerce_table(pa.table(columns), POSTS_LAYOUT, day_first)


def _get_cells(table: pa.Table, index: int) -> pa.Array:
    """The column at `index` as decoded strings. A list or struct becomes JSON."""
    cells = table.column(index).combine_chunks()
    if pa.types.is_nested(cells.type):
        values = cells.to_pylist()
        return pa.array([json.dumps(value, default=str) if value else None for value in values], pa.string())
    return decode_escapes(cells.cast(pa.string()))


def _select_columns(table: pa.Table, names: Iterable[str], explicit_columns: set[str]) -> dict[str, pa.Array]:
    """The cells of each column in `names` that `table` has, read from its highest-priority heading."""
    headings, columns = list(map(normalize_heading, table.column_names)), {}
    for name in sorted(names):
        groups = [[normalize_heading(name)]] if name in explicit_columns else _HEADING_GROUPS[name]
        matches = ([index for index, heading in enumerate(headings) if heading in group] for group in groups)
        if not (indices := next(filter(None, matches), None)):
            continue
        is_timestamp = pa.types.is_timestamp(table.field(indices[0]).type) and len(indices) == 1
        if is_timestamp and not (headings[indices[0]] == "date" and "time" in headings):
            columns[name] = table.column(indices[0]).combine_chunks()
            continue
        cells = _merge_duplicates(table, name, indices)
        if headings[indices[0]] == "date" and "time" in headings:
            cells = _join_date_time(cells, _get_cells(table, headings.index("time")))
        if name == "created_at" and "timezone" in headings:
            zones = _get_cells(table, headings.index("timezone"))
            cells = _append_zone(cells, zones, offsets_only="time" not in headings)
        columns[name] = cells
    return columns


def _merge_duplicates(table: pa.Table, column_name: str, indices: list[int]) -> pa.Array:
    """Coalesce the columns at `indices`, such as `author_id` and `author.id`. Raises `IngestError` on a conflict."""
    merged, *duplicates = (_get_cells(table, index) for index in indices)
    for index, duplicate in zip(indices[1:], duplicates, strict=True):
        merged, duplicate = (pc.if_else(pc.equal(cells, ""), None, cells) for cells in (merged, duplicate))
        if pc.not_equal(merged, duplicate).true_count:
            raise IngestError(
                f"either {table.column_names[indices[0]]!r} or {table.column_names[index]!r} could"
                f" be its {column_name}. Choose with --column {column_name}=NAME"
            )
        merged = pc.coalesce(merged, duplicate)
    return merged


def _has_post_ids_as_twitter_id(table: pa.Table, columns: dict[str, pa.Array]) -> bool:
    """`twitter_id` is the post's id in Social Feed Manager, and the account's in member files."""
    account_headings = {heading for group in _HEADING_GROUPS["account_id"] for heading in group}
    if "id" in columns or account_headings & {*map(normalize_heading, table.column_names)} != {"twitterid"}:
        return False
    ids = columns["account_id"]
    if "link" in columns:
        linked_ids = pc.struct_field(pc.extract_regex(columns["link"], _STATUS_URL), "id")
        if linked_ids.null_count < len(ids):
            return bool(pc.equal(ids, linked_ids).true_count)
    handle_count = len(columns.get("screen_name", ids).unique())
    return handle_count < len(ids.unique()) == len(ids)


def _append_zone(times: pa.Array, zones: pa.Array, offsets_only: bool) -> pa.Array:
    """Append the value of `zones` to each of `times` that has no recognised time zone.

    A zone in `times` takes precedence, since twint's column has the offset on the scraping date. With `offsets_only`,
    zone names are ignored: next to a UTC time, a name is an account setting.
    """
    zones = pc.utf8_trim_whitespace(zones)
    # A spreadsheet turns -0500 into -500, and +0000 into 0.
    digits = pc.utf8_lpad(pc.replace_substring_regex(zones, r"\D", ""), 4, "0")
    sign = pc.if_else(pc.starts_with(zones, "-"), "-", "+")
    is_offset = pc.match_substring_regex(zones, r"^[+-]?(?:(?:0?\d|1[0-4]):?(?:00|30|45)|0)$")
    zone_names = None if offsets_only else pc.if_else(pc.equal(zones, ""), None, zones)
    zones = pc.if_else(is_offset, pc.binary_join_element_wise(sign, digits, ""), zone_names)
    is_local = pc.and_not(
        pc.match_substring_regex(times, _CLOCK_AND_ZONE_NAME), pc.match_substring_regex(times, NAMED_ZONE.pattern)
    )
    local_times = pc.replace_substring_regex(times, _CLOCK_AND_ZONE_NAME, r"\1")
    zoned_times = pc.binary_join_element_wise(local_times, zones, " ")
    return pc.coalesce(pc.if_else(is_local, zoned_times, None), times)


def _clean_accounts(cells: pa.ChunkedArray) -> pa.Array:
    """Set rounded ids to null, unless `cells` has several distinct values, which must remain separate authors."""
    exact_ids = drop_rounded_ids(cells.combine_chunks())
    return exact_ids if pc.count_distinct(cells).as_py() <= 1 else pc.coalesce(exact_ids, cells)


def _join_date_time(dates: pa.Array, times: pa.Array) -> pa.Array:
    """Combine `dates` and `times` into timestamp strings. In some tables, `times` already includes the date."""
    is_time_only = pc.match_substring_regex(times, r"^\s*\d{1,2}:\d\d").fill_null(False)
    joined = pc.binary_join_element_wise(pc.replace_substring_regex(dates, r"[T ]00:00(:00)?(\.0+)?$", ""), times, " ")
    is_datetime = pc.match_substring(times, ":").fill_null(False)
    return pc.if_else(is_time_only, joined, pc.if_else(is_datetime, times, dates))


def _build_handles(rows: pa.Table) -> Batch:
    handle = pc.replace_substring_regex(rows["bluesky"], r"^@|^https://bsky\.app/profile/|/$", "")
    return Batch("handles", set_columns(rows, handle=handle, platform=["bluesky"] * len(rows)))
