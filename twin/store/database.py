"""Short connections to the store.

In DuckDB even a reader locks out another process's writer, so a connection lasts for a query or
a transaction, and retries while the file is locked.
"""

import errno
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import duckdb
import pyarrow as pa
from filelock import FileLock
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from twin.errors import TwinError
from twin.store import errors, journal, upgrade
from twin.store.migrations import MIGRATIONS

LOCK_TIMEOUT_SECONDS = 180
Connection = duckdb.DuckDBPyConnection
_CONFIG: dict[str, Any] = {"memory_limit": "1500MB", "autoinstall_known_extensions": False}
_MANUAL_CHECKPOINTS = "pragma disable_checkpoint_on_shutdown; set checkpoint_threshold = '1000TB'"
_CORRUPTION = (
    "Corrupt database|not a valid DuckDB|Could not read enough bytes|replaying WAL|out-of-bounds access in file"
)
# DuckDB replaces the exception, whether its own loop or a Python callback receives the signal.
_INTERRUPT = "^Query interrupted$|KeyboardInterrupt"
_STORAGE_ERRORS = (OSError, duckdb.OperationalError, duckdb.FatalException)
_THREAD_LOCKS: dict[Path, threading.Lock] = {}
_T = TypeVar("_T")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_migrated = False

    def exists(self) -> bool:
        return self.path.exists()

    @property
    def revision(self) -> int:
        """Changes with `bump_revision`. Readable while another process holds the store's lock."""
        try:
            return self.path.with_name("revision").stat().st_mtime_ns
        except FileNotFoundError:
            return 0

    def bump_revision(self) -> None:
        """Invalidate the cached pages of a running dashboard."""
        self.path.with_name("revision").touch()

    def query_table(self, sql: str, **parameters: Any) -> pa.Table:
        """Run one query. A `pa.Table` among `parameters` is registered as a view of that name."""
        if self.exists():
            self._ensure_migrated()
        connect = self._connect_read_only if self.exists() else _connect_empty
        with _translate_errors(self.path), connect() as connection:
            for name, value in list(parameters.items()):
                if isinstance(value, pa.Table):
                    connection.register(name, parameters.pop(name))
            return connection.sql(sql, params=parameters or None).to_arrow_table()

    def export_parquet(self, sql: str, path: Path) -> None:
        """Write a query's rows to a Parquet file, without holding them all in memory."""
        self._ensure_migrated()
        with _translate_errors(self.path), self._connect_read_only() as connection:
            connection.sql(sql).write_parquet(str(path))

    def query_rows(self, sql: str, **parameters: Any) -> list[dict[str, Any]]:
        return self.query_table(sql, **parameters).to_pylist()

    def read_checkpoint(self) -> journal.Checkpoint:
        """The file's current checkpoint. The store must exist."""
        self._ensure_migrated()
        path = self.path.resolve()
        with (
            _translate_errors(self.path),
            _acquire_database(path, lambda stack: stack.enter_context(path.open("rb"))) as file,
        ):
            return journal.read_checkpoint(path, file)

    @contextmanager
    def open_transaction(self) -> Iterator[Connection]:
        """Commits on success and rolls back on an exception. Holds the exclusive lock until then.

        Every table counts as rewritten; `versions.open_tracked_transaction` records which ones changed.
        """
        with self.open_transaction_at_checkpoint() as (connection, _):
            yield connection

    @contextmanager
    def open_transaction_at_checkpoint(self) -> Iterator[tuple[Connection, journal.Checkpoint]]:
        """`open_transaction`, with the checkpoint that it starts from. Its commit writes the next one."""
        self._ensure_migrated()
        with _translate_errors(self.path), self._connect_read_write() as transaction:
            yield transaction

    def _ensure_migrated(self) -> None:
        """Create or migrate the store, and delete the staging directory of a killed migration."""
        if self._is_migrated and self.exists():
            return
        path = self.path.resolve()
        staging_directory = upgrade.get_staging_directory(path)
        with _translate_errors(self.path):
            if self._prepare_file() < len(MIGRATIONS) or staging_directory.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(path.with_suffix(".lock")):
                    shutil.rmtree(staging_directory, ignore_errors=True)
                    while self._prepare_file() < len(MIGRATIONS):
                        self._migrate_file(path)
        self._is_migrated = True

    def _prepare_file(self) -> int:
        """Return the format version, after checkpointing any WAL that a killed process left."""
        if not self.exists():
            return 0
        with self._connect_read_only() as connection:
            version = upgrade.read_version(connection)
            has_wal = journal.get_wal_path(self.path.resolve()).exists()
        if version > len(MIGRATIONS):
            raise TwinError(
                f"{self.path} has format version {version}, and this release of twin reads up to"
                f" {len(MIGRATIONS)}. Upgrade twin; the workspace has not been changed."
            )
        if has_wal:
            with self._connect_read_write():
                pass
        return version

    def _migrate_file(self, path: Path) -> None:
        def lock_file(stack: ExitStack) -> BinaryIO | None:
            return stack.enter_context(journal.lock_database(path)) if path.exists() else None

        with _acquire_database(path, lock_file) as source:
            if not (source and journal.get_wal_path(path).exists()):  # else checkpoint it first
                upgrade.rebuild_database(path, source, MIGRATIONS, self.path.parent, _CONFIG)

    @contextmanager
    def _connect_read_only(self) -> Iterator[Connection]:
        """Attaches the file to a running engine, which is ten times faster than opening it."""
        path = self.path.resolve()

        def attach_database(stack: ExitStack) -> Connection:
            engine = _get_engine(path, os.getpid())
            stack.callback(engine.execute, "detach database if exists store")
            engine.execute(f"attach {upgrade.quote_path(path)} as store (type duckdb, read_only, io_mode 'mmap')")
            return stack.enter_context(engine.cursor()).execute(f"use store; {upgrade.SESSION_SETTINGS}")

        with _acquire_database(path, attach_database) as connection, _cancel_on_error(connection):
            yield connection

    @contextmanager
    def _connect_read_write(self) -> Iterator[tuple[Connection, journal.Checkpoint]]:
        path = self.path.resolve()

        def open_connection(stack: ExitStack) -> tuple[BinaryIO, Connection]:
            file = stack.enter_context(path.open("r+b"))
            connection = stack.enter_context(duckdb.connect(path, config=_CONFIG))
            return file, connection.execute(f"{_MANUAL_CHECKPOINTS}; {upgrade.SESSION_SETTINGS}")

        with _acquire_database(path, open_connection) as (file, connection), _cancel_on_error(connection):
            yield connection.begin(), journal.read_checkpoint(path, file)
            journal.commit_and_checkpoint(connection, path, file)


@contextmanager
def _acquire_database(path: Path, open_file: Callable[[ExitStack], _T]) -> Iterator[_T]:
    """Recover the store and call `open_file`, retrying while another process holds the lock.

    A file lock does not separate the threads of one process, so they share a thread lock.
    """

    def try_open_file() -> tuple[_T, ExitStack]:
        with ExitStack() as stack:
            if not path.exists():
                return open_file(stack), stack.pop_all()
            journal.recover_database(path)
            try:
                handle = open_file(stack)
            except duckdb.Error:
                _require_no_journal(path)
                raise
            _require_no_journal(path)
            return handle, stack.pop_all()

    retry = Retrying(
        retry=retry_if_exception(_is_locked),
        wait=wait_random(0.02, 0.3),
        stop=stop_after_delay(LOCK_TIMEOUT_SECONDS),
        reraise=True,
    )
    with _THREAD_LOCKS.setdefault(path, threading.Lock()):
        handle, stack = retry(try_open_file)
        with stack:
            yield handle


def _require_no_journal(path: Path) -> None:
    """A writer can start and be killed between recovery and opening."""
    if journal.get_journal_path(path).exists():
        raise BlockingIOError(errno.EAGAIN, "A commit is in progress")


@contextmanager
def _cancel_on_error(connection: Connection) -> Iterator[None]:
    """Interrupt the query: after Ctrl-C, DuckDB's worker threads continue, and closing would wait for them."""
    try:
        yield
    except BaseException:
        connection.interrupt()
        raise


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    """Raise Ctrl-C as `KeyboardInterrupt`, and a storage failure as `TwinError`."""
    try:
        yield
    except (duckdb.Error, RuntimeError, OSError) as error:
        if isinstance(error, duckdb.InterruptException) or re.search(_INTERRUPT, str(error)):
            raise KeyboardInterrupt from None
        # A checksum failure is raised as the base class.
        if not isinstance(error, _STORAGE_ERRORS) and type(error) is not duckdb.Error:
            raise
        if errors.is_disk_full(error):
            raise errors.build_disk_full_error(f"while writing in {path.parent}") from error
        if _is_locked(error):
            raise errors.build_lock_error(path, error) from error
        if errors.is_access_denied(error):
            raise errors.build_permission_error(path, error) from error
        if isinstance(error, duckdb.SerializationException) or re.search(_CORRUPTION, str(error)):
            raise errors.build_corruption_error(path, error, "Put back a copy of it.") from error
        raise TwinError(f"Cannot use {path}: {error}") from error


@lru_cache(2)
def _get_engine(path: Path, process_id: int) -> Connection:
    """Cached per `process_id`, since a forked process does not inherit the engine's threads."""
    return duckdb.connect(config=_CONFIG | {"temp_directory": f"{path}.{process_id}.tmp"})


def _connect_empty() -> Connection:
    """An in-memory store with no rows, so that reading a missing store does not create it."""
    return _build_empty_store(tuple(MIGRATIONS), os.getpid()).cursor()


@lru_cache(1)
def _build_empty_store(steps: upgrade.MigrationSteps, process_id: int) -> Connection:
    upgrade.apply_migrations(connection := duckdb.connect(), steps)
    return connection


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, BlockingIOError | duckdb.ConnectionException | duckdb.ResourceInUseException) or (
        isinstance(error, duckdb.IOException) and "Could not set lock" in str(error)
    )
