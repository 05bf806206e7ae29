"""A shard's file: a header, one fixed-size record per passage, and a trailer that an append overwrites.

The trailer holds the digest of the member's statements and a CRC of everything before it. A torn append fails the CRC,
so the shard reads as missing and is rebuilt.
"""

import os
import struct
import zlib
from pathlib import Path

import numpy as np

from retrieval.shard import PASSAGE_DTYPE

Digest = tuple[int, int]
_HEADER = struct.Struct("<II")  # the codes' dimension, and the count of leading records that are sorted
_TRAILER = struct.Struct("<qqI")
_READ_ERRORS = (OSError, struct.error)


def read_digest(path: Path) -> Digest | None:
    """None if the file is missing or too short. The records are not verified."""
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(-_TRAILER.size, os.SEEK_END)
            count, checksum, _ = _TRAILER.unpack(file.read())
    except _READ_ERRORS:
        return None
    return count, checksum


def read_shard(path: Path) -> tuple[np.ndarray, np.ndarray] | None:
    """The passages in order of day, key and start, and their uint8 codes. None if the file is missing or corrupt."""
    try:
        content = memoryview(path.read_bytes())
        body, (*_, crc) = content[: -_TRAILER.size], _TRAILER.unpack(content[-_TRAILER.size :])
        dimension, sorted_count = _HEADER.unpack_from(body)
    except _READ_ERRORS:
        return None
    if zlib.crc32(body) != crc or (len(body) - _HEADER.size) % (PASSAGE_DTYPE.itemsize + dimension):
        return None
    records = np.frombuffer(body, np.uint8, offset=_HEADER.size).reshape(-1, PASSAGE_DTYPE.itemsize + dimension)
    passages = records[:, : PASSAGE_DTYPE.itemsize].copy().view(PASSAGE_DTYPE).ravel()
    codes = records[:, PASSAGE_DTYPE.itemsize :].copy()
    if sorted_count < len(passages):
        start = np.searchsorted(passages["day"][:sorted_count], passages["day"][sorted_count:].min())
        order = start + _sort_passages(passages[start:])
        passages[start:], codes[start:] = passages[order], codes[order]
    return passages, codes


def write_shard(path: Path, digest: Digest, passages: np.ndarray, codes: np.ndarray) -> None:
    header = _HEADER.pack(codes.shape[1], len(passages))
    records = _build_records(passages, codes)[_sort_passages(passages)].ravel().data
    with (temporary_path := path.with_suffix(".partial")).open("wb") as file:
        file.writelines((header, records, _TRAILER.pack(*digest, zlib.crc32(records, zlib.crc32(header)))))
    temporary_path.replace(path)


def append_to_shard(path: Path, digest: Digest, passages: np.ndarray, codes: np.ndarray) -> None:
    """Add passages of any date without reading the stored ones."""
    records = _build_records(passages, codes).tobytes()
    with path.open("r+b") as file:
        trailer_offset = file.seek(-_TRAILER.size, os.SEEK_END)
        *_, crc = _TRAILER.unpack(file.read())
        file.seek(trailer_offset)
        file.write(records + _TRAILER.pack(*digest, zlib.crc32(records, crc)))


def _build_records(passages: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.hstack([passages.view(np.uint8).reshape(-1, PASSAGE_DTYPE.itemsize), codes])


def _sort_passages(passages: np.ndarray) -> np.ndarray:
    return np.lexsort((passages["start"], passages["key"], passages["day"]))
