"""Resolve the member of each parsed row, and convert the rows to the store's tables."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.identifiers.roster import Roster
from ingest.tables import statements
from ingest.tables.batches import set_columns
from ingest.tables.cells import BIOGUIDE_PATTERN
from ingest.tables.elections import find_unknown_candidates
from ingest.tables.interchange import LAYOUTS
from ingest.text.dates import convert_eastern_dates

UNMATCHED = "no such member on file"
UNMATCHED_VOTEVIEW = "not in Voteview's members and rollcalls files"
_UNKNOWN_POSITION = "a position that is neither a vote nor a candidate for Speaker"
_REQUIRED_COLUMNS = {name: layout.required for name, layout in LAYOUTS.items()} | {
    "recorded_votes": ("rollcall_id",),
    "voteview_members": ("id",),
}
_IDENTITY_COLUMNS = ("foreign_account", "screen_name", "name", "account_id", "lis")
_NUMERIC_ID = r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?"


@dataclass(frozen=True)
class AttributedRows:
    """`rows` for the store's `table`. `rejected` has the columns `origin`, `reason` and `clue` (the unmatched name)."""

    table: str
    rows: pa.Table
    rejected: pa.Table


def attribute_rows(table: str, rows: pa.Table, get_roster: Callable[[], Roster], member: str | None) -> AttributedRows:
    """Fill in bioguide ids, and separate the rows that have no member or lack a required value.

    `member` is the default author, for a file of statements with at most one distinct author, who is not on file.
    """
    reason, identity = pa.nulls(len(rows), pa.string()), pa.nulls(len(rows), pa.string())
    if table == "voteview_votes":
        table, (rows, reason) = "votes", _join_voteview(rows, get_roster())
    elif table in _ATTRIBUTORS:
        # The House Clerk sometimes writes an id as 0000000.
        is_valid_id = pc.match_substring_regex(rows["bioguide"], f"^{BIOGUIDE_PATTERN}$")
        rows = set_columns(rows, bioguide=pc.if_else(is_valid_id, rows["bioguide"], None))
        rows = _ATTRIBUTORS[table](rows, get_roster())
        identity = pc.coalesce(*(rows[name] for name in _IDENTITY_COLUMNS if name in rows.column_names))
        if member and table in statements.KINDS:
            rows = _fill_default_member(rows, identity, member)
        is_unmatched = pc.and_(rows["bioguide"].is_null(), identity.is_valid())
        reason = pc.if_else(is_unmatched, UNMATCHED, reason)
        if table == "votes":
            last_names = (row["last_name"] for row in get_roster().members.values())
            # Rows with a `day` come from a chamber's file, whose parser has already validated elections.
            is_unknown = pc.and_(find_unknown_candidates(rows, last_names), rows["day"].is_null())
            reason = pc.coalesce(reason, pc.if_else(is_unknown, _UNKNOWN_POSITION, None))
    table = "accounts" if table == "handles" else table
    for name in _REQUIRED_COLUMNS.get(table, ()):
        reason = pc.coalesce(reason, pc.if_else(rows[name].is_null(), f"no {name}", None))
    rejections = pa.table({"origin": rows["origin"], "reason": reason, "clue": identity})
    rows = rows.filter(reason.is_null()) if reason.null_count < len(rows) else rows
    if table in statements.KINDS:
        surnames = {bioguide: row["last_name"] for bioguide, row in get_roster().members.items()}
        statement_rows = statements.build_statements(table, rows, surnames)
        table, rows = "statements", statement_rows.append_column("origin", rows["origin"])
    elif "secondhand" in rows.column_names:
        rows = set_columns(rows, secondhand=rows["secondhand"].fill_null(False))
    return AttributedRows(table, rows, rejections.filter(reason.is_valid()))


def _attribute_votes(rows: pa.Table, roster: Roster) -> pa.Table:
    chambers = pc.if_else(pc.starts_with(rows["rollcall_id"], "h"), "house", "senate")
    lookup_columns = [rows["lis"], rows["name"], rows["state"], chambers, rows["day"]]
    return _fill_bioguides(rows, lookup_columns, lambda *keys: (roster.find_voter(*keys),))


def _attribute_speeches(rows: pa.Table, roster: Roster) -> pa.Table:
    lookup_columns = [rows["name"], rows["state"], rows["chamber"], rows["spoken_on"]]
    return _fill_bioguides(rows, lookup_columns, lambda *keys: (roster.find_voter(None, *keys),))


def _attribute_by_name(rows: pa.Table, roster: Roster) -> pa.Table:
    days = rows["published_on"] if "published_on" in rows.column_names else pa.nulls(len(rows))
    return _fill_bioguides(rows, [rows["name"], days], lambda name, day: (roster.find_member(name, None, day),))


def _attribute_posts(rows: pa.Table, roster: Roster) -> pa.Table:
    def find_author(account_id: str, handle: str, name: str, state: str, day: date) -> tuple[Any, ...]:
        if _is_foreign_account(roster, account_id, handle):
            return None, None, None, f"{handle} with the account id {account_id}"
        if account := roster.find_account(account_id, handle or (None if account_id else name), day):
            is_id = not handle or handle == account["account_id"]
            return (account["bioguide"], account["account_type"], (is_id and account["handle"]) or None, None)
        # Any account can use a member's display name, so a row with an account also needs a state.
        trusted_name = name if state or not (account_id or handle) else None
        handle_as_name = handle if handle and (" " in handle or handle in roster.members) else None
        return roster.find_member(trusted_name or handle_as_name, state, day), None, None, None

    lookup_columns = [rows[name] for name in ("account_id", "screen_name", "name", "state")]
    days = convert_eastern_dates(rows["created_at"])
    rows = set_columns(rows, foreign_account=pa.nulls(len(rows), pa.string()))
    return _fill_bioguides(rows, [*lookup_columns, days], find_author, "account_type", "screen_name", "foreign_account")


def _is_foreign_account(roster: Roster, account_id: str | None, handle: str | None) -> bool:
    """Whether `handle` is on file with other ids only: anybody can register a released handle."""
    if not handle or not account_id or not re.fullmatch(_NUMERIC_ID, account_id):
        return False
    known_ids = [known_id for known_id in roster.get_account_ids(handle) if known_id.isdecimal()]
    if not known_ids or roster.find_account(account_id, None, None):
        return False
    # A spreadsheet or a float may have rounded the id, so only its significant digits count.
    value = Decimal(account_id.replace(",", ".")).normalize()
    is_rounded = value > 10**15 or not account_id.isdecimal()
    tolerance = max(Decimal(1).scaleb(int(value.as_tuple().exponent)), value / 10**15)
    return all(abs(value - int(known_id)) >= (tolerance if is_rounded else 1) for known_id in known_ids)


def _fill_bioguides(
    rows: pa.Table, lookup_columns: list[Any], find_values: Callable[..., tuple[Any, ...]], *extra_columns: str
) -> pa.Table:
    """Where `bioguide` is null, fill it and `extra_columns` with `find_values` applied to `lookup_columns`."""
    if not rows["bioguide"].null_count:
        return rows
    is_missing = rows["bioguide"].is_null().combine_chunks()
    results = list(map(cache(find_values), *(column.filter(is_missing).to_pylist() for column in lookup_columns)))
    null_column = pa.nulls(len(rows), pa.string())
    for name, values in zip(("bioguide", *extra_columns), zip(*results, strict=True), strict=True):
        new_values = pc.replace_with_mask(null_column, is_missing, pa.array(values, pa.string()))
        rows = set_columns(rows, **{name: pc.coalesce(new_values, rows[name])})
    return rows


def _fill_default_member(rows: pa.Table, identity: pa.ChunkedArray, member: str) -> pa.Table:
    """Fill null bioguide ids with `member`, except in files with several authors, where some must be other people."""
    authors = pa.table({"origin": rows["origin"], "author": pc.coalesce(rows["bioguide"], identity)})
    counts = authors.group_by("origin").aggregate([("author", "count_distinct")])
    single_author_origins = counts.filter(pc.field("author_count_distinct") <= 1)["origin"].combine_chunks()
    default_ids = pc.if_else(pc.is_in(rows["origin"], single_author_origins), member, None)
    return set_columns(rows, bioguide=pc.coalesce(rows["bioguide"], default_ids))


def _join_voteview(rows: pa.Table, roster: Roster) -> tuple[pa.Table, pa.ChunkedArray]:
    rollcall, voter = (
        ids.take(pc.index_in(rows[key], ids["key"].combine_chunks()))
        for key, ids in (("rollcall_key", roster.voteview_rollcalls), ("member_key", roster.voteview_members))
    )
    is_unknown = pc.or_(rollcall["id"].is_null(), voter["id"].is_null())
    reason = pc.coalesce(
        pc.if_else(pc.equal(voter["id"], ""), "the President's position", None),
        pc.if_else(is_unknown, UNMATCHED_VOTEVIEW, None),
    )
    votes = {"rollcall_id": rollcall["id"], "bioguide": voter["id"], "party": voter["party"]}
    return set_columns(rows, **votes, secondhand=pa.repeat(True, len(rows))), reason


_ATTRIBUTORS = {
    "votes": _attribute_votes,
    "speeches": _attribute_speeches,
    "releases": _attribute_by_name,
    "handles": _attribute_by_name,
    "posts": _attribute_posts,
}
