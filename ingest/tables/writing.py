"""Write tables in the formats that `ingest.readers.files` reads."""

import json
import os
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from ingest.tables.formulas import escape_formulas

Rows: TypeAlias = pa.Table | pa.RecordBatchReader


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block exits without an exception."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{threading.get_native_id()}.partial")
    try:
        # A replacement keeps the file's mode, and is unreadable to others until then.
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        temporary_path.touch(0o666 if mode is None else 0o600)
        with temporary_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            temporary_path.chmod(mode)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_csv(rows: Rows, file: BinaryIO) -> None:
    """Write `rows` to `file`, with nested values as JSON and formula-like text escaped by an apostrophe."""

    def flatten_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch(list(map(_flatten_column, batch.columns)), rows.schema.names)

    schema = flatten_batch(pa.RecordBatch.from_pylist([], rows.schema)).schema
    with pyarrow.csv.CSVWriter(file, schema) as writer:
        for batch in _get_batches(rows):
            writer.write_batch(flatten_batch(batch))


def write_json_lines(rows: Rows, file: BinaryIO) -> None:
    for batch in _get_batches(rows):
        file.writelines(f"{_format_json(row)}\n".encode() for row in batch.to_pylist())


def write_parquet(rows: Rows, file: BinaryIO) -> None:
    with pq.ParquetWriter(file, rows.schema) as writer:
        for batch in _get_batches(rows):
            writer.write_batch(batch)


def _get_batches(rows: Rows) -> Iterable[pa.RecordBatch]:
    return rows.to_batches(65_536) if isinstance(rows, pa.Table) else rows


def _flatten_column(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        cells = [None if cell is None else _format_json(cell) for cell in column.to_pylist()]
        return pa.array(cells, pa.string())
    return escape_formulas(column) if pa.types.is_string(column.type) else column


def _format_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


WRITERS: dict[str, Callable[[Rows, BinaryIO], None]] = {
    ".parquet": write_parquet,
    ".csv": write_csv,
    ".jsonl": write_json_lines,
}
