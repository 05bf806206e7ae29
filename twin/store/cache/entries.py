"""Cached values in SQLite, whose readers and writer do not block each other."""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from twin.store.cache.codecs import JSON, Codec
from twin.store.cache.fingerprint import hash_code
from twin.store.errors import CorruptFileError
from twin.store.sqlite import open_connection, stage_database

T = TypeVar("T")
_Operation = Callable[[sqlite3.Connection], object]
_KEYS_PER_QUERY = 900
_SCHEMA = """pragma journal_mode = wal; pragma synchronous = normal;
    create table if not exists cache (key blob primary key, value blob not null)"""
# Added to the first format's table, whose rows therefore have no checksum.
_ADDED_COLUMNS = (
    "alter table cache add column checksum integer",
    "alter table cache add column module text",
    "alter table cache add column code text",
    "create index derived on cache (module, code) where module is not null",
)


class Cache:
    """Bytes by key. Values written by `put_many` without a `module` do not expire when code changes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def open_namespace(self, module: str, codec: Codec = JSON) -> "Namespace":
        """The values that `module` derives, which expire when its code changes."""
        return Namespace(self, module, codec)

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        """None for a key that is missing or fails its checksum."""
        digests, values = list(map(hash_key, keys)), dict[bytes, bytes]()

        def read_values(connection: sqlite3.Connection) -> None:
            for start in range(0, len(digests), _KEYS_PER_QUERY):
                batch = digests[start : start + _KEYS_PER_QUERY]
                placeholders = ",".join("?" * len(batch))
                sql = f"select key, value, checksum from cache where key in ({placeholders})"
                for key, value, checksum in connection.execute(sql, batch):
                    if isinstance(value, bytes) and checksum in (None, zlib.crc32(value)):
                        values[key] = value

        if self.path.exists():
            self._run_with_recovery(read_values)
        return [values.get(digest) for digest in digests]

    def put_many(self, entries: Mapping[str, bytes], module: str | None = None) -> None:
        """With `module`, also delete the values that other versions of its code stored."""
        code = module and hash_code(module)
        rows = [(hash_key(key), value, zlib.crc32(value), module, code) for key, value in entries.items()]

        def write_values(connection: sqlite3.Connection) -> None:
            connection.execute("delete from cache where module = ? and code <> ?", (module, code))
            connection.executemany("replace into cache values (?, ?, ?, ?, ?)", rows)

        self._run_with_recovery(write_values)

    def _run_with_recovery(self, operation: _Operation) -> None:
        """Run `operation`, first creating the file if it is missing or rebuilding it if it is corrupt."""
        if self._try_operation(operation):
            return
        with FileLock(self.path.with_suffix(".lock")):
            if not self._try_operation(operation):  # another process may have replaced the file
                self._replace_file()
                _run_transaction(self.path, operation)

    def _try_operation(self, operation: _Operation) -> bool:
        with suppress(CorruptFileError):
            if self.path.exists():
                _run_transaction(self.path, operation)
                return True
        return False

    def _replace_file(self) -> None:
        """Install a new file with the readable rows of the corrupt one, if any, which is kept as `*.damaged`.

        The file is staged, so that a kill or a full disk loses no readable row, and because processes that switch one
        file to WAL mode concurrently fail without waiting for the lock.
        """
        rows = _salvage_rows(self.path) if self.path.exists() else ()
        with stage_database(self.path, 0o644) as staged:
            sql = "insert or ignore into cache values (?, ?, ?, ?, ?)"
            _run_transaction(staged, lambda connection: connection.executemany(sql, rows), checkpoint=True)
            if self.path.exists():
                (damaged := Path(f"{self.path}.damaged")).unlink(missing_ok=True)
                try:
                    damaged.hardlink_to(self.path)  # unlike a rename, leaves no moment without a file at `path`
                except OSError:
                    self.path.replace(damaged)
                logging.getLogger("twin").warning("Rebuilding %s; the damaged file is %s.", self.path, damaged)


def _run_transaction(path: Path, operation: _Operation, checkpoint: bool = False) -> None:
    """With `checkpoint`, the commit is in `path` itself on return: closing a connection ignores checkpoint errors."""
    with open_connection(path, _SCHEMA, "Delete it: its contents are computed again.") as connection:
        with connection:
            if _has_first_format(connection):
                connection.execute("begin immediate")
                for sql in _ADDED_COLUMNS if _has_first_format(connection) else ():
                    connection.execute(sql)
            operation(connection)
        if checkpoint:
            connection.execute("pragma wal_checkpoint(truncate)")


def _has_first_format(connection: sqlite3.Connection) -> bool:
    return len(connection.execute("pragma table_info(cache)").fetchall()) == 2


def _salvage_rows(path: Path) -> Iterable[tuple[Any, ...]]:
    """The readable rows of the corrupt file `path`. One query per row, so a corrupt page loses only its own rows."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as connection:
        connection.execute("pragma writable_schema = on")  # allows a truncated file to open
        row_limit = path.stat().st_size // 40  # the smallest row and its index entry
        with suppress(sqlite3.DatabaseError):
            row_limit = connection.execute("select max(rowid) from cache").fetchone()[0] or 0
        connection.execute("select * from cache limit 0")
        for rowid in range(1, min(row_limit, path.stat().st_size) + 1):
            with suppress(sqlite3.DatabaseError):
                for row in connection.execute("select * from cache where rowid = ?", [rowid]):
                    yield (*row, None, None, None)[:5]


@dataclass(frozen=True)
class Namespace:
    """Values keyed on `inputs`: any JSON value that, together with the code of `module`, determines the result."""

    cache: Cache
    module: str
    codec: Codec

    def get_or_compute(self, inputs: Any, compute: Callable[[], T]) -> T:
        """Returns the decoded value even on a miss, so that fresh and cached values are equal."""
        key = self._build_key(inputs)
        if (content := self.cache.get_many([key])[0]) is None:
            content = self.codec.encode(compute())
            self.cache.put_many({key: content}, self.module)
        return self.codec.decode(content)

    def get_many(self, inputs: Iterable[Any]) -> list[Any]:
        contents = self.cache.get_many(list(map(self._build_key, inputs)))
        return [content and self.codec.decode(content) for content in contents]

    def put_many(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        entries = {self._build_key(inputs): self.codec.encode(value) for inputs, value in pairs}
        self.cache.put_many(entries, self.module)

    def _build_key(self, inputs: Any) -> str:
        return json.dumps([self.module, hash_code(self.module), self.codec.name, inputs], default=str)


def hash_key(key: str) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=16).digest()
