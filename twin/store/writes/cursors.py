"""Each source's fetch cursors and the outcome of its last update."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

import pyarrow as pa

from twin.store.database import Store
from twin.store.versions import open_tracked_transaction

SCHEMA = pa.schema(
    {"source": pa.string(), "item": pa.string(), "mark": pa.string()}
    | {"gap": pa.bool_(), "unmatched": pa.bool_(), "origin": pa.int32(), "whole": pa.bool_()}
)


def load_cursors(store: Store, source: str) -> dict[str, Any]:
    """The stored cursor of each item of `source`, including gaps that have one."""
    rows = store.query_rows("from cursors where source = $source and mark != 'null'", source=source)
    return {row["item"]: json.loads(row["mark"]) for row in rows}


def list_gaps(store: Store) -> dict[str, list[str]]:
    """Per source, the expected items that it failed to serve."""
    gaps = defaultdict[str, list[str]](list)
    for row in store.query_rows("select source, item from cursors where gap order by all"):
        gaps[row["source"]].append(row["item"])
    return gaps


def delete_gap(store: Store, source: str, item: str) -> None:
    with open_tracked_transaction(store, {"cursors"}) as connection:
        connection.execute("delete from cursors where source = ? and item = ?", [source, item])


def save_updates(store: Store, checked_at: datetime, outcomes: Iterable[tuple[str, str, int, Any]]) -> None:
    """`outcomes` are (source, status, added row count, error or None)."""
    with open_tracked_transaction(store, {"updates"}) as connection:
        connection.executemany(
            """insert into updates values ($2, $1, if($5 is null, $1, null), $3, $4, $5)
            on conflict do update set checked_at = excluded.checked_at, status = excluded.status,
                succeeded_at = coalesce(excluded.succeeded_at, succeeded_at),
                added = excluded.added, error = excluded.error""",
            [(checked_at, *outcome) for outcome in outcomes],
        )


def list_updates(store: Store) -> list[dict[str, Any]]:
    return store.query_rows("from updates order by source")


def query_recorded_votes(store: Store, bill_id: str) -> dict[str, date]:
    """The date of each roll call that the status file of `bill_id` links to, whether stored or not."""
    rows = store.query_rows("from recorded_votes where bill_id = $bill", bill=bill_id)
    return {row["rollcall_id"]: row["held_on"] for row in rows}
