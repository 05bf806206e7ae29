"""Temporary Parquet files for pending rows, so that loading holds neither a connection nor much memory."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout


class Spool:
    def __init__(self, directory: Path) -> None:
        self._directory, self._counter = directory, count()

    def write_table(self, rows: pa.Table) -> Path:
        path = self._directory / f"{next(self._counter)}.parquet"
        pq.write_table(rows, path, row_group_size=20_000, use_dictionary=False, compression="lz4")
        return path

    def pop_table(self, path: Path) -> pa.Table:
        with pq.ParquetFile(path) as file:
            rows = file.read()
        path.unlink()
        return rows


@contextmanager
def open_spool(home: Path) -> Iterator[Spool]:
    """A temporary directory under `home`, locked while in use. Deletes those left by killed processes."""
    root = home / "staging"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "lock"):
        for stale_directory in root.glob("spool-*"):
            with suppress(Timeout, FileNotFoundError), FileLock(stale_directory / "lock", timeout=0):
                shutil.rmtree(stale_directory, ignore_errors=True)
        directory = Path(mkdtemp(prefix="spool-", dir=root))
        usage_lock = FileLock(directory / "lock")
        usage_lock.acquire()
    try:
        yield Spool(directory)
    finally:
        with FileLock(root / "lock"):
            usage_lock.release()
            shutil.rmtree(directory, ignore_errors=True)
