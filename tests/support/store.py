"""Write to and read from a workspace's store in tests."""

import pyarrow.parquet as pq

import twin


def execute_sql(workspace, sql):
    with workspace.store.open_transaction() as connection:
        connection.execute(sql)


def export_rows(workspace, table):
    path = workspace.home.parent / "exported.parquet"
    twin.export(workspace, table, path)
    return pq.read_table(path).to_pylist()
