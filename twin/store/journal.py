"""A rollback journal that makes a DuckDB checkpoint survive a torn write.

A checkpoint writes table data to free blocks, but overwrites the metadata blocks and then one
header in place. The old checkpoint stays valid whether such a write completes or never starts;
a partial one fails its checksum, and the file does not open. The journal holds the previous bytes
of those blocks, as a ZIP archive whose entry names are file offsets.

POSIX releases a process's lock on a file when any of its descriptors for that file is closed, so
a file object passed to this module must outlive the DuckDB connection.
"""

import fcntl
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

import duckdb
import numpy as np

_HEADER_SIZE = 4096
_HEADER_OFFSETS = (0, _HEADER_SIZE, 2 * _HEADER_SIZE)
_FIRST_BLOCK_OFFSET = 3 * _HEADER_SIZE
_KEEP_WAL = b"the WAL holds earlier commits"


@dataclass(frozen=True)
class Checkpoint:
    """The state of a database file. Both fields change with every write, by any program."""

    number: int | None
    """DuckDB's count of the file's checkpoints, or None while a WAL holds later commits."""
    file_state: str
    """Also distinguishes two files with the same `number`."""


def get_journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.journal")


def get_wal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


@contextmanager
def lock_database(path: Path) -> Iterator[BinaryIO]:
    """Open `path` under DuckDB's own write lock. Raises `BlockingIOError` if it is held."""
    with path.open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield file


def sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_checkpoint(path: Path, file: BinaryIO) -> Checkpoint:
    """DuckDB's storage format: the last two headers are written in turn, and their second word is the count."""
    number = max(int.from_bytes(os.pread(file.fileno(), 8, offset + 8), "little") for offset in _HEADER_OFFSETS[1:])
    statuses = [os.fstat(file.fileno())]
    with suppress(FileNotFoundError):
        statuses.append(get_wal_path(path).stat())
    states = [(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in statuses]
    return Checkpoint(None if statuses[1:] else number, f"{number} {states}")


def commit_and_checkpoint(connection: duckdb.DuckDBPyConnection, path: Path, file: BinaryIO) -> None:
    """Commit into the database file itself, leaving no WAL. Removing the journal completes it.

    `connection` must have automatic checkpoints disabled: the journal covers one checkpoint.
    """
    blocks = connection.execute(
        f"""select {_FIRST_BLOCK_OFFSET} + block_id * block_size, block_size
        from pragma_metadata_info(), pragma_database_size()
        where database_name = current_database()"""
    ).fetchall()
    # In memory, since an interrupted `ZipFile` closes its file as a valid, incomplete archive.
    with ZipFile(archive := io.BytesIO(), "w") as journal:
        journal.comment = _KEEP_WAL if get_wal_path(path).exists() else b""
        for offset, size in [(offset, _HEADER_SIZE) for offset in _HEADER_OFFSETS] + blocks:
            journal.writestr(str(offset), os.pread(file.fileno(), size, offset))
    journal_path = get_journal_path(path)
    journal_path.touch(stat.S_IMODE(path.stat().st_mode))
    journal_path.write_bytes(archive.getvalue())
    sync_path(journal_path)
    sync_path(path.parent)
    connection.commit()
    connection.execute("checkpoint")
    journal_path.unlink()


def recover_database(path: Path) -> None:
    """Finish or undo an interrupted `commit_and_checkpoint`. Safe to interrupt and repeat.

    Only blocks that fail their checksum are written, so an intact file that was restored from a
    backup is never modified.
    """
    journal_path = get_journal_path(path)
    if not journal_path.exists():
        return
    with lock_database(path) as file:
        try:
            with ZipFile(journal_path) as journal:
                saved = {int(name): journal.read(name) for name in journal.namelist()}
                keep_wal = journal.comment == _KEEP_WAL
        except (BadZipFile, FileNotFoundError):  # never completed, or recovered by another process
            journal_path.unlink(missing_ok=True)
            return
        current = {offset: os.pread(file.fileno(), len(saved[offset]), offset) for offset in saved}
        changed = [offset for offset in saved if current[offset] != saved[offset]]
        torn = [offset for offset in changed if not _has_valid_checksum(current[offset])]
        changed_headers = set(changed) & set(_HEADER_OFFSETS)
        is_same_checkpoint = len(changed_headers) <= 1 and changed_headers <= set(torn) - {0}
        if is_same_checkpoint:
            for offset in torn:
                file.seek(offset)
                file.write(saved[offset])
            file.flush()
        os.fsync(file.fileno())
        if not (is_same_checkpoint and keep_wal):
            get_wal_path(path).unlink(missing_ok=True)
            sync_path(path.parent)
        journal_path.unlink()


def _has_valid_checksum(block: bytes) -> bool:
    """DuckDB's storage format: the first 64-bit word is a hash of the remaining words."""
    words = np.frombuffer(block, "<u8", len(block) // 8)
    hashes = words[1:] * np.uint64(0xBF58476D1CE4E5B9)
    return len(words) > 0 and bool(words[0] == np.bitwise_xor.reduce(hashes, initial=5381))
