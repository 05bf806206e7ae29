"""A version of each table, and query results that are cached until a table that they read changes.

The versions are a row of the store, so a backup restores them with the tables. That row names the checkpoint that wrote
it. After any other write (an untracked transaction, a migration, another program) the file's checkpoint differs, and
every table counts as changed.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any
from uuid import uuid4

import pyarrow as pa

from twin.errors import TwinError
from twin.store.cache.entries import Cache
from twin.store.database import Connection, Store
from twin.store.journal import Checkpoint

CACHE_FILE = "cache.sqlite"
_STATE_NAME = "table versions"
_LOAD_STATE = f"""select (select value::text from memory where name = '{_STATE_NAME}') as state,
    (select count(*) from migrations) as format,
    (select list(table_name) from duckdb_tables() where database_name = current_database()) as tables"""


@contextmanager
def open_tracked_transaction(store: Store, changed_tables: Collection[str]) -> Iterator[Connection]:
    """A transaction that writes only to `changed_tables`, which the caller may extend until it commits."""
    with store.open_transaction_at_checkpoint() as (connection, checkpoint):
        state, format_version, tables = connection.execute(_LOAD_STATE).fetchall()[0]
        versions = _parse_versions(checkpoint, state, format_version, tables)
        yield connection
        if checkpoint.number is not None:
            versions |= dict.fromkeys(changed_tables, uuid4().hex)
            new_state = {"written_at": [format_version, checkpoint.number + 1], "versions": versions}
            connection.execute("insert or replace into memory values (?, ?)", [_STATE_NAME, json.dumps(new_state)])


def load_versions(store: Store) -> dict[str, str]:
    """By table name, a string that changes whenever the table does. Empty if the store does not exist."""
    return _load_versions_at(store, store.read_checkpoint()) if store.exists() else {}


def query_cached(store: Store, sql: str, **parameters: Any) -> pa.Table:
    """`store.query_table`, cached until a table that `sql` names changes. For small results of long scans.

    The result must depend only on those tables and `parameters`, which are scalars or lists and hold no user's text.
    """
    if not (versions := load_versions(store)):
        return store.query_table(sql, **parameters)
    tables = sorted(versions.keys() & re.findall(r"\w+", sql))
    # The versions are in the value, so that a new result replaces the stale one.
    key, prefix = repr((__name__, sql, parameters)), json.dumps([versions[table] for table in tables]).encode()
    cache = Cache(store.path.with_name(CACHE_FILE))
    with suppress(TwinError, OSError):  # a read-only workspace can still be queried
        if (content := cache.get_many([key])[0]) and content.startswith(prefix):
            return pa.ipc.open_stream(content.removeprefix(prefix)).read_all()
    result = store.query_table(sql, **parameters)
    if load_versions(store) == versions:
        with pa.ipc.new_stream(output := pa.BufferOutputStream(), result.schema) as writer:
            writer.write_table(result)
        with suppress(TwinError, OSError):
            cache.put_many({key: prefix + output.getvalue().to_pybytes()})
    return result


@lru_cache(4)
def _load_versions_at(store: Store, checkpoint: Checkpoint) -> dict[str, str]:
    return _parse_versions(checkpoint, *store.query_rows(_LOAD_STATE)[0].values())


def _parse_versions(
    checkpoint: Checkpoint, state: str | None, format_version: int, tables: list[str]
) -> dict[str, str]:
    saved = json.loads(state or "{}")
    if saved.get("written_at") == [format_version, checkpoint.number]:
        return dict(saved["versions"])
    return dict.fromkeys(tables, checkpoint.file_state)
