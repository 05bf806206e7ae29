"""Read the entries of a zip, tar or gzip archive without extracting them to disk."""

import gzip
import posixpath
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, cast

from ingest.errors import IngestError
from ingest.readers.documents import MAX_FILE_BYTES, Document

MAX_FILES = 200_000
MAX_BYTES = 16 << 30
MAX_EXPANSION = 500
_MIN_BYTE_LIMIT = 32 << 20
_TAR_SUFFIX = re.compile(r"(?i)\.(tar(\.(gz|bz2|xz))?|tgz|tbz2|txz)$")
# An issue of the Record and an X archive are each several files that are read together.
_HAS_SIBLINGS = re.compile(r"(?i)(\.js|mods\.xml)$")
_HIDDEN_PATH = re.compile(r"(^|/)(\.[^./]|__MACOSX/)")


@dataclass
class ExtractionLimit:
    """The remaining bytes and files that an archive, with its nested archives, may expand to."""

    bytes_left: int
    files_left: int = MAX_FILES

    @classmethod
    def from_archive(cls, archive: Document) -> "ExtractionLimit":
        return cls(min(max(archive.size * MAX_EXPANSION, _MIN_BYTE_LIMIT), MAX_BYTES))

    def consume_bytes(self, byte_count: int, file_count: int = 1) -> None:
        """Deduct `byte_count` and `file_count`. Raises IngestError once either limit is exceeded."""
        self.bytes_left, self.files_left = self.bytes_left - byte_count, self.files_left - file_count
        if self.bytes_left < 0 or self.files_left < 0:
            raise IngestError(
                f"it expands past the limits of an archive: {MAX_FILES:,} files,"
                f" {MAX_BYTES >> 30} GiB, and {MAX_EXPANSION} times its own size. If you trust"
                " it, unpack it and import the folder"
            )


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", ".gz")) or bool(_TAR_SUFFIX.search(name))


def unpack_archive(archive: Document, limit: ExtractionLimit) -> Iterator[Document]:
    """Yield each non-hidden entry of `archive`, unread. It can be opened only until the next is yielded.

    Entries that are read with their siblings come last, after every entry has been listed.
    """
    entries: dict[str, Document] = {}

    def find_sibling(directory: str, loaded: dict[str, Document], path: str) -> Document | None:
        name = posixpath.join(directory, path)
        return loaded.get(name) or entries.get(name)

    with archive.open_binary() as file:
        for entry in _list_entries(archive.name, file, limit):
            if not _HIDDEN_PATH.search(entry.name):
                entries[entry.name] = entry
                if not _HAS_SIBLINGS.search(entry.name):
                    yield entry
        for name in filter(_HAS_SIBLINGS.search, entries):
            loaded = _load_record_issue(name, entries) if name.endswith("mods.xml") else {}
            sibling_finder = partial(find_sibling, posixpath.dirname(name), loaded)
            yield replace(loaded.get(name, entries[name]), find_sibling=sibling_finder)


def _load_record_issue(mods_name: str, entries: dict[str, Document]) -> dict[str, Document]:
    """Buffer one issue's entries in archive order, because a compressed tar seeks backwards slowly."""
    page_prefix = posixpath.join(posixpath.dirname(mods_name), "html", "CREC-")
    return {
        name: entry.buffer_content()
        for name, entry in entries.items()
        if (name == mods_name or name.startswith(page_prefix)) and entry.size <= MAX_FILE_BYTES
    }


def open_zip(file: IO[bytes], limit: ExtractionLimit) -> zipfile.ZipFile:
    """Open `file` and deduct its entries from `limit`. Raises IngestError if it is encrypted or too large.

    The central directory declares every size, and `zipfile` reads no entry past its declared size.
    """
    archive = zipfile.ZipFile(file)
    limit.consume_bytes(sum(entry.file_size for entry in archive.filelist), len(archive.filelist))
    if any(entry.flag_bits & 1 for entry in archive.filelist):
        raise IngestError("it has a password. Unpack it, and import the folder")
    return archive


def _list_entries(name: str, file: IO[bytes], limit: ExtractionLimit) -> Iterator[Document]:
    if _TAR_SUFFIX.search(name):
        tar = tarfile.open(fileobj=file)  # noqa: SIM115 - its entries are opened until `file` closes
        for entry in tar:
            limit.consume_bytes(entry.size)
            if entry.isfile():
                yield Document(entry.name, entry.size, cast(Callable[[], IO[bytes]], partial(tar.extractfile, entry)))
    elif name.lower().endswith(".zip"):
        archive = open_zip(file, limit)
        for zip_entry in archive.filelist:
            if not zip_entry.is_dir():
                yield Document(zip_entry.filename, zip_entry.file_size, partial(archive.open, zip_entry))
    else:
        content = gzip.GzipFile(fileobj=file).read(min(limit.bytes_left, MAX_FILE_BYTES) + 1)
        limit.consume_bytes(len(content))
        yield Document.from_bytes(posixpath.basename(name)[: -len(".gz")], content)
