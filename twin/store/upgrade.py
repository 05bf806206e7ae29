"""Creates or migrates the store in a temporary directory, and renames the result into place."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import duckdb

from twin.store import migrations
from twin.store.journal import get_journal_path, get_wal_path, sync_path

SESSION_SETTINGS = "set timezone = 'UTC'; set enable_progress_bar = false"
MigrationSteps = Sequence[tuple[str, str]]


def get_staging_directory(path: Path) -> Path:
    return path.with_name(f"{path.name}.migration")


def quote_path(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def read_version(connection: duckdb.DuckDBPyConnection) -> int:
    if not connection.execute("from duckdb_tables() where table_name = 'migrations'").fetchall():
        return 0
    return connection.execute("select count(*) from migrations").fetchall()[0][0]


def apply_migrations(connection: duckdb.DuckDBPyConnection, steps: MigrationSteps) -> None:
    connection.execute("create table if not exists migrations (version integer, name text)")
    applied_count = read_version(connection)
    for version, (name, sql) in enumerate(steps[applied_count:], start=applied_count + 1):
        connection.execute(sql)
        connection.execute("insert into migrations values (?, ?)", [version, name])


def rebuild_database(
    path: Path, source: BinaryIO | None, steps: MigrationSteps, home: Path, config: dict[str, Any]
) -> None:
    """Replace `path` by a migrated copy of `source`, or by an empty store if that is None.

    `source` is the locked file at `path`, with no WAL. The result is rewritten table by table,
    because DuckDB leaves the bytes of deleted rows in a file.
    """
    directory = get_staging_directory(path)
    directory.mkdir(0o700)
    migrated, compacted = directory / "migrated.duckdb", directory / "compacted.duckdb"
    try:
        if source:
            with migrated.open("wb") as output:
                shutil.copyfileobj(source, output)
        with duckdb.connect(migrated if source else ":memory:", config=config) as connection:
            connection.execute(f"{SESSION_SETTINGS}; pragma disable_checkpoint_on_shutdown")
            if version := read_version(connection):
                migrations.move_private_data(connection, version, home)
            apply_migrations(connection, steps)
            connection.execute(
                f"""attach {quote_path(compacted)} as compacted;
                copy from database {"migrated" if source else "memory"} to compacted;
                checkpoint compacted"""
            )
        if source:
            status = path.stat()
            with suppress(PermissionError):
                os.chown(compacted, status.st_uid, status.st_gid)
            shutil.copymode(path, compacted)
        else:  # these belong to a store that was deleted
            get_wal_path(path).unlink(missing_ok=True)
            get_journal_path(path).unlink(missing_ok=True)
        sync_path(compacted)
        compacted.replace(path)
        sync_path(path.parent)
    finally:
        shutil.rmtree(directory, ignore_errors=True)
