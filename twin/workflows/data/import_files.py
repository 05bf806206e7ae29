"""Load files, directories and archives into the store, then index the new statements."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ingest.errors import IngestError
from ingest.identifiers.attribution import UNMATCHED, UNMATCHED_VOTEVIEW
from ingest.readers.documents import Document
from ingest.readers.files import SIBLING_FILE, SUPPORTED_TYPES, IgnoredFile, is_readable, read_document
from ingest.tables.interchange import resolve_column
from ingest.tables.recognition import COLUMNS, ImportOptions
from twin.errors import TwinError
from twin.phrases import format_truncated
from twin.store.queries.lookup import find_member
from twin.store.writes.spool import open_spool
from twin.workflows.data.import_pipeline import ImportPipeline, RowCounts
from twin.workflows.data.import_receipts import FileReport, ImportReceipts, open_document
from twin.workflows.data.load_totals import LoadTotals, sum_load_totals
from twin.workflows.data.prefit import prefit_models
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

_MAX_LISTED_NAMES = 5
_COLUMN_ALIASES = {"date": "created_at", "time": "created_at", "member": "name", "user": "screen_name"}


class ImportSummary(LoadTotals, Summary):
    files: int
    home: str


@translate_errors()
def import_files(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    date_order: Literal["mdy", "dmy"] | None = None,
    columns: Mapping[str, str] | None = None,
    member: str | None = None,
) -> Result[ImportSummary]:
    """Each file is imported atomically. A failed file's row has an `error`, and the others are still imported.

    `columns` maps a column to its heading in the file, as in {"text": "Tweet"}. `member` is the
    author of any table of statements that names none.
    """
    if date_order not in (None, "mdy", "dmy"):
        raise TwinError(f"The date order is mdy or dmy, not {date_order!r}.")
    day_first = date_order == "dmy" if date_order else None
    options = ImportOptions(day_first, _resolve_columns(columns or {}), bool(member))
    files, ignored = _find_files([Path(path).expanduser() for path in paths], workspace.home, options)
    reports = _store_files(workspace, files, options, member)
    has_rows = any(report.counts.accepted for report in reports)
    rows = [_build_row(path, reports[i].counts, reports[i].error, has_rows) for i, path in enumerate(files)]
    ignored += [name for report in reports for name in report.ignored_names]
    passage_count = workspace.index_new_rows()
    prefit_models(workspace)
    notes = workspace.get_notes()
    if ignored:
        names = format_truncated(ignored, _MAX_LISTED_NAMES)
        notes.append(f"Left {len(ignored)} file(s) of other types alone: {names}")
    totals = sum_load_totals(rows, passage_count)
    summary: ImportSummary = {"files": len(rows), **totals, "home": str(workspace.home), "notes": notes}
    return Result.from_rows("import", summary, rows)


def _resolve_columns(columns: Mapping[str, str]) -> dict[str, str]:
    headings: dict[str, str] = {}
    for name, heading in columns.items():
        column = _COLUMN_ALIASES.get(name.lower(), resolve_column(name))
        if headings.setdefault(column, heading) != heading:
            raise TwinError(f"--column names {column} more than once: {headings[column]!r} and {heading!r}.")
    if unknown := sorted(headings.keys() - COLUMNS):
        raise TwinError(
            f"No table has a column {unknown[0]!r}. Put the column first and your heading second,"
            " as in text=Tweet. A post has text, created_at, id, bioguide, screen_name,"
            " account_id and name."
        )
    return headings


def _find_files(paths: Sequence[Path], home: Path, options: ImportOptions) -> tuple[list[Path], list[str]]:
    """The files in `paths` and the readable files under its directories; and the names of the unreadable ones."""
    files, ignored = list[Path](), list[str]()
    # The demo's files must not be imported into a real workspace through a parent directory.
    excluded_paths = {home / name for name in ("index", "demo", "staging")}
    for path in paths:
        if not path.exists():
            raise TwinError(f"{path} does not exist. Nothing was imported.")
        if not path.is_dir():
            files.append(path)
        candidates = []
        for root, subdirectories, names in os.walk(path):
            directory = Path(root)
            granule_directory = "html" if "mods.xml" in names else None
            subdirectories[:] = [
                name
                for name in subdirectories
                if name[0] != "." and name != granule_directory and directory.absolute() / name not in excluded_paths
            ]
            candidates += [directory / name for name in names if not name.startswith((".", "~$"))]
        for file in sorted(filter(Path.is_file, candidates), key=str):
            if is_readable(Document.from_path(file), options):
                files.append(file)
            elif not SIBLING_FILE.search(file.as_posix()):
                ignored.append(file.name)
    if not files:
        raise TwinError(f"Found no file to import. The readable types are {SUPPORTED_TYPES}.")
    return list(dict.fromkeys(files)), ignored


def _store_files(
    workspace: Workspace, files: Sequence[Path], options: ImportOptions, member: str | None
) -> list[FileReport]:
    """Read and commit the `files` that no receipt covers. Returns the report of each file."""
    receipts = ImportReceipts(workspace, files, __name__, (options, member))
    valid_receipts = receipts.find_receipts()
    with open_spool(workspace.home) as spool:
        while True:
            pipeline = ImportPipeline(workspace.store, spool)
            reports = {index: report for receipt in valid_receipts for index, report in receipt.reports.items()}
            unread_indices = [index for index in range(len(files)) if index not in reports]
            for index in unread_indices:
                workspace.progress("Reading files", index, len(files))
                reports[index] = report = _read_file(pipeline, index, files[index], options)
                # The files of a receipt that this one affects are read after all, in order.
                if affected := [r for r in valid_receipts if r.is_affected_by(index, report.counts.tables)]:
                    valid_receipts = [receipt for receipt in valid_receipts if receipt not in affected]
                    break
            else:
                break
        workspace.progress("Reading files", len(files), len(files))
        pipeline.commit_members()
        author = find_member(workspace.store, member) if member else None
        pipeline.commit_rows(author, on_progress=partial(workspace.progress, "Storing rows"))
    ordered_reports = [reports[index] for index in range(len(files))]
    if unread_indices:
        receipts.save_receipts(ordered_reports, pipeline.commit_count)
    return ordered_reports


def _read_file(pipeline: ImportPipeline, origin: int, path: Path, options: ImportOptions) -> FileReport:
    """Add a file's rows to `pipeline`, which completes the report's counts when it commits."""
    report, entry_errors = FileReport(pipeline.counts[origin]), []
    try:
        for item in read_document(open_document(path, report), options):
            if isinstance(item, IngestError):
                entry_errors.append(str(item))
            elif isinstance(item, IgnoredFile):
                report.ignored_names.append(item.name)
            else:
                pipeline.add_batch(origin, item)
    except IngestError as cause:
        pipeline.reject_origin(origin)
        report.counts, report.error = pipeline.counts[origin], f"{path} was not imported: {cause}."
    else:
        if entry_errors:
            causes = format_truncated(entry_errors, _MAX_LISTED_NAMES, "; ")
            report.error = f"{len(entry_errors):,} file(s) in {path} were not imported: {causes}."
    return report


def _build_row(path: Path, counts: RowCounts, error: str | None, has_rows: bool) -> dict[str, Any]:
    """An empty or deliberately skipped file is an error unless `has_rows`: some file had an accepted row."""
    reasons = counts.skipped.copy()
    reasons["already stored"] = counts.duplicates
    unmatched_names = format_truncated(
        sorted(counts.unmatched_names, key=lambda name: (-counts.unmatched_names[name], name)), _MAX_LISTED_NAMES
    )
    if counts.unmatched and not counts.matched and not error:
        error = (
            f"{path} names no member on file ({unmatched_names}). Import the member files or run"
            " `twin update`, or name the author with --member."
        )
        if reasons[UNMATCHED_VOTEVIEW]:
            error = f"{path} needs Voteview's members and rollcalls files. Import them with it."
    examples = {UNMATCHED: f" ({unmatched_names})"}
    skip_reasons = "; ".join(
        f"{reason}: {count:,}{examples.get(reason, '')}" for reason, count in reasons.items() if count
    )
    if not (error or counts.accepted) and (counts.skipped.total() > counts.ignored or not has_rows):
        error = f"No row could be read from {path} ({skip_reasons or 'it has no data rows'})."
    return {
        "path": str(path),
        "added": counts.added,
        "updated": counts.updated,
        "skipped": reasons.total(),
        "why_skipped": skip_reasons,
        "error": error,
    }
