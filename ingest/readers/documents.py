"""Uniform access to the bytes of a file on disk, an archive entry or a download."""

import csv
import io
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from ingest.errors import IngestError

MAX_FILE_BYTES = 1 << 30


@dataclass(frozen=True)
class Document:
    """A lazily opened file of `size` bytes. `find_sibling` resolves a path relative to its directory."""

    name: str
    size: int
    open_binary: Callable[[], IO[bytes]]
    find_sibling: Callable[[str], "Document | None"] = lambda path: None

    @classmethod
    def from_path(cls, path: Path) -> "Document":
        def find_sibling(name: str) -> Document | None:
            return cls.from_path(path.parent / name) if (path.parent / name).is_file() else None

        return cls(path.name, path.stat().st_size, lambda: path.open("rb"), find_sibling)

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> "Document":
        return cls(name, len(content), partial(io.BytesIO, content))

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]

    def buffer_content(self) -> "Document":
        """A copy whose content is held in memory, so that it can be reopened cheaply."""
        return replace(self, open_binary=partial(io.BytesIO, self.read_bytes()))

    def check_size(self, max_bytes: int = MAX_FILE_BYTES) -> None:
        """Raise IngestError if `size` exceeds `max_bytes`."""
        if self.size > max_bytes:
            raise IngestError(
                "it is over 1 GiB. Split it, or save it as Parquet"
                if max_bytes == MAX_FILE_BYTES
                else f"it is over {max_bytes >> 20} MiB, the limit for its type"
            )

    def read_bytes(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        self.check_size(max_bytes)
        with self.open_binary() as file:
            return file.read()

    def open_text(self) -> io.TextIOWrapper:
        self.check_size()
        return io.TextIOWrapper(self.open_binary(), encoding="utf-8-sig", newline="")

    def read_json(self) -> Any:
        with self.open_text() as file:
            return json.load(file)

    def read_json_lines(self) -> Iterator[Any]:
        with self.open_text() as file:
            for line_number, line in enumerate(file, start=1):
                try:
                    if line.strip():
                        yield json.loads(line)
                except json.JSONDecodeError as error:
                    raise IngestError(f"line {line_number} is not valid JSON ({error.msg})") from error


@contextmanager
def translate_read_errors() -> Iterator[None]:
    """Re-raise decoding, parsing, archive and I/O exceptions as IngestError."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise IngestError("it is not UTF-8 text. Save it again as UTF-8") from error
    except json.JSONDecodeError as error:
        raise IngestError(f"it is not valid JSON ({error})") from error
    except (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError) as error:
        cause = str(error).splitlines()[0]
        raise IngestError(f"it is damaged, cut short or not an archive ({cause})") from error
    except (OSError, OverflowError, RuntimeError, csv.Error, pa.ArrowException) as error:
        raise IngestError(f"it cannot be read ({error})") from error
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise IngestError(f"a field is missing or has an unexpected value ({error!r})") from error
