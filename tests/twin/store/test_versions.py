"""A cached query runs once per version of the tables that it reads."""

import shutil
from datetime import date

import duckdb
import pytest

from tests.support.store import execute_sql
from twin.store.database import Store
from twin.store.snapshot import query_digests
from twin.store.writes.workspace_state import save_state

POST = "bioguide,created_at,text\nDEMO001,2024-06-01,A new post about the island ferries\n"
DELETE_MEMBER = "delete from statements where bioguide = 'DEMO001'"


@pytest.fixture
def scans(monkeypatch):
    """The digest queries that reached the store."""
    queries, query_table = [], Store.query_table

    def record_query(store, sql, **parameters):
        queries.extend([sql] * ("sum(fingerprint)" in sql))
        return query_table(store, sql, **parameters)

    monkeypatch.setattr(Store, "query_table", record_query)
    return queries


def test_only_a_write_to_a_table_that_it_reads_repeats_a_query(workspace, load, scans):
    expected = query_digests(workspace.store, None)
    scans.clear()
    save_state(workspace.store, "name", "value")
    load(workspace, "bill_id,title\n900-HR-77,A new bill\n")
    assert (query_digests(Store(workspace.store.path), None), scans) == (expected, [])
    assert query_digests(workspace.store, date(1990, 1, 1)) == {}
    load(workspace, POST)
    assert query_digests(workspace.store, None)["DEMO001"][0] == expected["DEMO001"][0] + 1


@pytest.mark.parametrize("writer", ["transaction", "other program", "other program's WAL"])
@pytest.mark.parametrize("is_followed_by_tracked_write", [False, True])
def test_an_untracked_write_invalidates_results(workspace, writer, is_followed_by_tracked_write):
    assert "DEMO001" in query_digests(workspace.store, None)
    if writer == "transaction":
        execute_sql(workspace, DELETE_MEMBER)
    else:
        with duckdb.connect(workspace.store.path) as connection:
            connection.execute("pragma disable_checkpoint_on_shutdown;" * ("WAL" in writer) + DELETE_MEMBER)
    if is_followed_by_tracked_write:
        save_state(workspace.store, "name", "value")
    assert "DEMO001" not in query_digests(workspace.store, None)


def test_a_restored_backup_has_its_own_results(workspace, load, tmp_path):
    expected, backup = query_digests(workspace.store, None), shutil.copy(workspace.store.path, tmp_path)
    load(workspace, POST)
    assert query_digests(workspace.store, None) != expected
    shutil.copy(backup, workspace.store.path)
    assert query_digests(workspace.store, None) == expected
