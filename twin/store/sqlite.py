"""SQLite files in the workspace, which remain usable while another process holds the store's lock."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from twin.errors import TwinError
from twin.store import errors

LOCK_TIMEOUT_SECONDS = 60
_MINIMUM_FREE_BYTES = 1 << 20


@contextmanager
def open_connection(path: Path, schema: str, remedy: str) -> Iterator[sqlite3.Connection]:
    """Open `path` and run the script `schema`. Raises `TwinError`, which ends with `remedy` if the file is corrupt."""
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as connection:
            connection.executescript(f"pragma secure_delete = on; {schema}")
            yield connection
    except sqlite3.DatabaseError as error:
        raise _translate_error(error, path, remedy) from error


@contextmanager
def stage_database(path: Path, mode: int) -> Iterator[Path]:
    """Yield an empty file with permissions `mode`, and rename it to `path` on success.

    The caller holds a lock. A journal or WAL left by a previous file at `path` is deleted, since SQLite would apply
    it to the new file.
    """
    staged = path.with_name(f"{path.name}.new")
    staged.unlink(missing_ok=True)
    staged.touch(mode)
    try:
        yield staged
        for suffix in ("-journal", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _translate_error(error: sqlite3.DatabaseError, path: Path, remedy: str) -> TwinError:
    """SQLite hides `errno`: a full disk can also arrive as SQLITE_IOERR or SQLITE_CANTOPEN."""
    is_writable = all(os.access(p, os.R_OK | os.W_OK) for p in (path, path.parent) if p.exists())
    code = getattr(error, "sqlite_errorcode", 0)
    primary_code = code & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE) or (
        primary_code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and _is_nearly_full(path.parent)
    ):
        return errors.build_disk_full_error(f"while writing in {path.parent}")
    match primary_code:
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return errors.build_corruption_error(path, error, remedy)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return errors.build_lock_error(path, error)
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return errors.build_permission_error(path, error)
        case sqlite3.SQLITE_CANTOPEN if not is_writable:
            return errors.build_permission_error(path, error)
        case sqlite3.SQLITE_IOERR:
            return TwinError(
                f"The disk refused an operation in {path.parent} ({error.sqlite_errorname}). Check"
                " your quota of disk space, then the disk itself, and run the command again."
            )
    return TwinError(f"Cannot use {path}: {error}")


def _is_nearly_full(directory: Path) -> bool:
    return directory.exists() and shutil.disk_usage(directory).free < _MINIMUM_FREE_BYTES
