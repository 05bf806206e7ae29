"""Idempotent merging of rows into the store.

Each row has an `origin`, the index of its file or download. `whole` marks a row from a current and complete copy of its
roll call, bill, member or issue of the Congressional Record.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa

from twin.store.database import Connection, Store
from twin.store.versions import open_tracked_transaction
from twin.store.writes.spool import Spool
from twin.store.writes.statements import merge_statements

TABLE_KEYS = {
    "members": ("bioguide",),
    "terms": ("bioguide", "chamber", "starts_on"),
    # The member files disagree about some accounts, and none of them is a correction of another.
    "accounts": ("bioguide", "platform", "handle", "account_id", "account_type"),
    "executives": ("office", "starts_on"),
    "voteview_members": ("key",),
    "voteview_rollcalls": ("key",),
    "rollcalls": ("rollcall_id",),
    "votes": ("rollcall_id", "bioguide"),
    "bills": ("bill_id",),
    # A member can withdraw from a bill and sign it again.
    "cosponsors": ("bill_id", "bioguide", "signed_on"),
    "summaries": ("bill_id", "action_date", "version_code"),
    "related_bills": ("bill_id", "related_id", "relation"),
    "recorded_votes": ("bill_id", "rollcall_id"),
    # Sources number a bill's actions differently, so `position` is no part of the key.
    "actions": ("bill_id", "acted_on", "text"),
    "amendments": ("rollcall_id",),
    "short_titles": ("bill_id", "titled_on", "short_title"),
    "committees": ("committee_id",),
    # With `role` in the key, a former chair's row is replaced: a null never overwrites a value.
    "committee_members": ("committee_id", "bioguide", "role"),
    "leaders": ("bioguide", "role", "starts_on"),
    "floor_schedule": ("week_of", "item_id"),
    "cursors": ("source", "item"),
}
UNCOUNTED_TABLES = ("voteview_rollcalls", "recorded_votes", "cursors")
"""Tables whose rows are not counted as added."""
_WRITTEN_TABLES = {"vacated": ("rollcalls", "votes", "amendments"), "statements": ("statements", "superseded_posts")}
_MERGE_ORDER = (*TABLE_KEYS, "statements", "vacated")
# A `whole` copy of the entity in the first key column lists all of its rows here, so any others are deleted.
_CHILD_TABLES = (
    *("terms", "leaders", "votes", "committee_members"),
    *("cosponsors", "related_bills", "recorded_votes", "actions", "short_titles", "floor_schedule"),
)
_ROW_FILTERS = {
    "rollcalls": """not secondhand or rollcall_id not in (
        select rollcall_id from rollcalls where not secondhand
        union all select rollcall_id from incoming where not secondhand)""",
    "votes": """not secondhand or (rollcall_id, bioguide) not in (
        select rollcall_id, bioguide from votes join rollcalls using (rollcall_id)
        where not secondhand and rollcall_id in (select rollcall_id from incoming where secondhand)
        union all select rollcall_id, bioguide from incoming where not secondhand
            and rollcall_id in (select rollcall_id from incoming where secondhand))""",
    "cosponsors": """signed_on is not null or (bill_id, bioguide) not in (
        select bill_id, bioguide from cosponsors where signed_on is not null
        union all select bill_id, bioguide from incoming where signed_on is not null)""",
}
_DROP_UNDATED = """delete from cosponsors where signed_on is null and (bill_id, bioguide) in (
    select bill_id, bioguide from staged where signed_on is not null)"""
# Deleting its cursor refetches a download with unmatched voters once members have changed.
_RETRY_UNMATCHED = "delete from cursors where unmatched"

ChangeCounts = Counter[tuple[int, str]]


def add_rows(store: Store, spool: Spool, batches: Iterable[tuple[str, pa.Table]]) -> ChangeCounts:
    """Merge the (table, rows) `batches` in one transaction. Returns row counts by (origin, change).

    A change is `added`, `updated`, or `superseded` for a post that an edit replaced.
    """
    counts, staged, start = ChangeCounts(), dict[str, list[Path]](), 0
    for table, rows in batches:
        if len(rows):
            numbered = rows.append_column("line", pa.arange(start, start := start + len(rows)))
            staged.setdefault(table, []).append(spool.write_table(numbered))
    if not staged:
        return counts
    changed_tables = {"cursors"}
    with open_tracked_transaction(store, changed_tables) as connection:
        for table in sorted(staged, key=_MERGE_ORDER.index):
            connection.read_parquet(list(map(str, staged[table]))).create_view("incoming")
            connection.execute(
                f"""create temp view staged as from incoming where {_ROW_FILTERS.get(table, "true")};
                create or replace temp table changes (origin integer, change text)"""
            )
            _MERGE_FUNCTIONS.get(table, _merge_by_key)(connection, table)
            changes = connection.execute("select *, count(*) from changes group by all").fetchall()
            if changes or table == "vacated":
                changed_tables.update(_WRITTEN_TABLES.get(table, (table,)))
            if table not in UNCOUNTED_TABLES:
                counts.update({(origin, change): rows for origin, change, rows in changes})
            if changes and table in ("members", "terms", "voteview_members", "voteview_rollcalls"):
                connection.execute(_RETRY_UNMATCHED)
            connection.execute("drop view staged; drop view incoming")
    if counts:
        store.bump_revision()
    for path in chain.from_iterable(staged.values()):
        path.unlink()
    return counts


def _merge_by_key(connection: Connection, table: str) -> None:
    """Upsert on `TABLE_KEYS[table]`. The last value wins, but a null never overwrites a value."""
    keys = TABLE_KEYS[table]
    columns = connection.table(table).columns
    value_columns = [column for column in columns if column not in keys]
    same_key = " and ".join(f"old.{key} is not distinct from new.{key}" for key in keys)
    last_values = "".join(f"arg_max({column}, line) as {column}, " for column in value_columns)
    connection.execute(
        f"""create or replace temp table latest as
        select {", ".join(keys)}, {last_values} min(origin) as origin, min(line) as line,
            bool_or(whole) as whole
        from staged group by {", ".join(keys)}"""
    )
    if table in _CHILD_TABLES:
        connection.execute(
            f"""create or replace temp table withdrawn as
            select old.rowid as position, origin from {table} old
            join (select {keys[0]}, max(origin) as origin from latest where whole group by all)
                using ({keys[0]})
            anti join latest new on {same_key};
            insert into changes select origin, 'updated' from withdrawn;
            delete from {table} where rowid in (select position from withdrawn)"""
        )
    if value_columns:
        merged = {column: f"coalesce(new.{column}, old.{column})" for column in value_columns}
        changed = " or ".join(f"{value} is distinct from old.{column}" for column, value in merged.items())
        assignments = ", ".join(f"{column} = {value}" for column, value in merged.items())
        connection.execute(
            f"""create or replace temp table corrected as
            from latest new semi join {table} old on {same_key} and ({changed});
            insert into changes select origin, 'updated' from corrected;
            update {table} old set {assignments} from corrected new where {same_key}"""
        )
    connection.execute(
        f"""create or replace temp table new_rows as
        from latest new anti join {table} old on {same_key};
        insert into changes select origin, 'added' from new_rows;
        insert into {table} select {", ".join(columns)} from new_rows order by line"""
    )


def _merge_cosponsors(connection: Connection, table: str) -> None:
    connection.execute(_DROP_UNDATED)
    _merge_by_key(connection, table)


def _merge_committee_members(connection: Connection, table: str) -> None:
    """A list of a committee's members is always complete, so the latest one replaces the others."""
    connection.execute(
        """create or replace temp view staged as
        select * replace (true as whole) from incoming new
        where listed_on >= all (select listed_on from committee_members where committee_id = new.committee_id)
        qualify listed_on = max(listed_on) over (partition by committee_id)"""
    )
    _merge_by_key(connection, table)


def _delete_vacated_rollcalls(connection: Connection, table: str) -> None:
    connection.execute(
        """insert into changes select origin, 'updated' from (
            select rollcall_id from votes union all select rollcall_id from rollcalls)
        join (select rollcall_id, min(origin) as origin from staged group by all)
            using (rollcall_id);
        delete from votes where rollcall_id in (select rollcall_id from staged);
        delete from amendments where rollcall_id in (select rollcall_id from staged);
        delete from rollcalls where rollcall_id in (select rollcall_id from staged)"""
    )


_MERGE_FUNCTIONS = {
    "statements": merge_statements,
    "cosponsors": _merge_cosponsors,
    "committee_members": _merge_committee_members,
    "vacated": _delete_vacated_rollcalls,
}
