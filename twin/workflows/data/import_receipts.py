"""Receipts of earlier imports, so that a file is not read again when its rows would change nothing.

Files that write to the same tables override each other in order, so a receipt covers a sequence of them. It holds while
those files, the import options, the parsers' code, the member tables and the tables that the files wrote are unchanged.
The store keeps its table versions, so that a restored backup has only its own receipts. The cache keeps the files'
reports, which can name people who are not members.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from ingest.identifiers import congresses, roster
from ingest.readers.documents import Document
from twin.store.cache.fingerprint import hash_code
from twin.store.versions import load_versions
from twin.store.writes.loading import STORED_POSTS
from twin.store.writes.workspace_state import load_state, save_state
from twin.workflows.data.import_pipeline import RowCounts
from twin.workspace.workspace import Workspace

_STATE_NAME = "import receipts"
_MAX_RECEIPT_COUNT = 500
_FIRST_CHECKPOINT = 1  # the one that creates a store
_MEMBER_TABLES = frozenset((*roster.TABLES, "handles"))
_VOTE_TABLES = frozenset(("rollcalls", "votes", "amendments", "voteview_votes", "vacated"))
# An added statement leaves a file of posts stored, but can take the id of a speech or release that was a duplicate.
_VERSION_NAMES = {"posts": STORED_POSTS, "speeches": "statements", "releases": "statements"}


@dataclass
class FileReport:
    """The outcome of importing one file."""

    counts: RowCounts = field(default_factory=RowCounts)
    error: str | None = None
    ignored_names: list[str] = field(default_factory=list)
    """The archive entries of unsupported types."""
    sibling_hashes: dict[str, str | None] = field(default_factory=dict)
    """By relative path, the other files that its parser looked for. None for a missing one."""


@dataclass(frozen=True)
class Receipt:
    """By file index, the `reports` that a repeated import would give."""

    reports: dict[int, FileReport]
    tables: frozenset[str]

    def is_affected_by(self, index: int, tables: Iterable[str]) -> bool:
        """Whether file `index`, with rows for `tables`, can change what this receipt's files would store."""
        tables = _add_related_tables(tables)
        return bool(tables & _MEMBER_TABLES or (tables & self.tables and index < max(self.reports)))


class ImportReceipts:
    """The receipts of `paths`, which `parser_module` reads with `options`."""

    def __init__(self, workspace: Workspace, paths: Sequence[Path], parser_module: str, options: Any) -> None:
        self._store, self._cache, self._paths = workspace.store, workspace.cache.open_namespace(__name__), paths
        self._checkpoint = self._store.read_checkpoint().number if self._store.exists() else _FIRST_CHECKPOINT
        self._today = congresses.get_today().isoformat()
        self._file_states = list(map(_get_file_state, paths))
        code = hash_code(parser_module)
        self._keys = [
            hashlib.sha256(repr((code, options, path.absolute(), _hash_file(path))).encode()).hexdigest()[:32]
            for path in paths
        ]

    def find_receipts(self) -> list[Receipt]:
        """The receipts that still hold, and whose files are all among `paths`, in the same order."""
        indices, versions = {key: index for index, key in enumerate(self._keys)}, load_versions(self._store)
        receipts = list[Receipt]()
        for key, saved in (load_state(self._store, _STATE_NAME) or {}).items():
            if key not in indices or saved["versions"] != self._hash_versions(saved["tables"], versions):
                continue
            token, files = self._cache.get_many([key])[0] or (None, [])
            order = [indices.get(file_key, -1) for file_key, _ in files]
            if token != saved["token"] or -1 in order or order != sorted(order):
                continue
            reports = {indices[file_key]: _decode_report(report) for file_key, report in files}
            if all(self._has_same_siblings(index, report) for index, report in reports.items()):
                receipts.append(Receipt(reports, frozenset(saved["tables"])))
        # Two imports can have stored files for one table separately, while this one would merge them.
        receipts.sort(key=lambda receipt: (min(receipt.reports), -len(receipt.reports)))
        return [r for i, r in enumerate(receipts) if not any(r.tables & earlier.tables for earlier in receipts[:i])]

    def save_receipts(self, reports: Sequence[FileReport], commit_count: int) -> None:
        """Call after importing `paths` in `commit_count` transactions. Saves nothing if there was any other write."""
        if not (versions := load_versions(self._store)) or self._checkpoint is None:
            return
        if self._store.read_checkpoint().number != self._checkpoint + commit_count:
            return
        # Handles are stored after other files' rows were matched, so the next import can match more.
        if any("handles" in report.counts.tables and report.counts.added for report in reports):
            return
        saved, entries, token = load_state(self._store, _STATE_NAME) or {}, {}, uuid4().hex
        for tables, indices in _group_files(reports).items():
            if self._is_repeatable({index: reports[index] for index in indices}):
                key, version_hash = self._keys[indices[0]], self._hash_versions(tables, versions)
                entries[key] = token, [(self._keys[index], _encode_report(reports[index])) for index in indices]
                saved.pop(key, None)
                saved[key] = {"token": token, "tables": sorted(tables), "versions": version_hash}
        if entries:
            self._cache.put_many(entries.items())
            save_state(self._store, _STATE_NAME, dict(list(saved.items())[-_MAX_RECEIPT_COUNT:]))

    def _is_repeatable(self, reports: Mapping[int, FileReport]) -> bool:
        """Whether importing these files again would report their accepted rows as already stored."""
        all_counts = [report.counts for report in reports.values()]
        # A later transaction may have overridden an earlier one, whose rows would then be stored again.
        if len({counts.transaction for counts in all_counts}) > 1 and any(counts.updated for counts in all_counts):
            return False
        return all(
            not report.error
            and self._file_states[index] is not None
            and self._file_states[index] == _get_file_state(self._paths[index])
            and self._has_same_siblings(index, report)
            for index, report in reports.items()
        )

    def _has_same_siblings(self, index: int, report: FileReport) -> bool:
        directory = self._paths[index].parent
        return all(_hash_file(directory / name) == expected for name, expected in report.sibling_hashes.items())

    def _hash_versions(self, tables: Iterable[str], versions: Mapping[str, str]) -> str:
        names = sorted({_VERSION_NAMES.get(table, table) for table in (*tables, *roster.TABLES)})
        day = "committee_members" in names and self._today  # a membership file is dated when it is read
        return hashlib.sha256(json.dumps([day, *map(versions.get, names)]).encode()).hexdigest()[:32]


def open_document(path: Path, report: FileReport) -> Document:
    """The file at `path`, which records in `report` each sibling that its parser looks for."""
    document = Document.from_path(path)

    def find_sibling(name: str) -> Document | None:
        report.sibling_hashes.setdefault(name, _hash_file(path.parent / name))
        return document.find_sibling(name)

    return replace(document, find_sibling=find_sibling)


def _group_files(reports: Sequence[FileReport]) -> dict[frozenset[str], list[int]]:
    """Disjoint sets of tables, each with the ordered indices of the files that write to it. Omits rejected files."""
    groups: dict[frozenset[str], list[int]] = {}
    for index, report in enumerate(reports):
        tables = _add_related_tables(report.counts.tables)
        if tables or not report.error:
            connected = [other for other in groups if other & tables or other == tables]
            indices = groups.pop(connected[0]) if connected else []
            indices += [*(other_index for other in connected[1:] for other_index in groups.pop(other)), index]
            groups[tables.union(*connected)] = indices
    return {tables: sorted(indices) for tables, indices in groups.items()}


def _add_related_tables(tables: Iterable[str]) -> frozenset[str]:
    """`tables`, and those whose merge depends on one of them."""
    names = frozenset(tables)
    return names.union(*(related for related in (_MEMBER_TABLES, _VOTE_TABLES) if related & names))


def _encode_report(report: FileReport) -> str:
    counts = replace(report.counts, added=0, updated=0, transaction=None)
    return json.dumps(vars(report) | {"counts": vars(counts)}, default=sorted)


def _decode_report(content: str) -> FileReport:
    values = json.loads(content)
    counts = RowCounts(**values.pop("counts"))
    counts.skipped, counts.unmatched_names = Counter(counts.skipped), Counter(counts.unmatched_names)
    return FileReport(replace(counts, tables=set(counts.tables)), **values)


def _hash_file(path: Path) -> str | None:
    """None unless `path` is a readable regular file: reading a pipe would consume it."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def _get_file_state(path: Path) -> tuple[int, int, int] | None:
    """Changes if `path` is written while it is imported. None unless it is a regular file."""
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns
