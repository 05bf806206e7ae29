"""Text reports of import, update, export, report and status."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from twin.phrases import format_truncated
from twin.render.text.layout import build_table, build_text
from twin.render.wording import format_age, format_member
from twin.workflows.data.status import RECENT_DAYS, StatusSummary
from twin.workspace.result import Result

if TYPE_CHECKING:  # importing these workflows would slow every command
    from twin.workflows.data.export import ExportSummary
    from twin.workflows.data.import_files import ImportSummary
    from twin.workflows.data.update import UpdateEstimateSummary, UpdateSummary
    from twin.workflows.forecast.summaries import ReportSummary

_MAX_LISTED_FILES = 60
_MAX_LISTED_NAMES = 8


def render_import(result: Result[ImportSummary], limit: int | None) -> Iterator[RenderableType]:
    rows = result.rows
    if len(rows) > _MAX_LISTED_FILES:
        rows = sorted(rows, key=lambda row: (not row["error"], -row["skipped"]))[:_MAX_LISTED_FILES]
    for row in rows:
        row.update(file=Path(row["path"]).name, why="failed" if row["error"] else row["why_skipped"])
    yield _render_columns(rows, "file", "added", "updated", "skipped", "why")
    if len(rows) < len(result.table):
        yield build_text(f"Showing {len(rows)} of {len(result.table):,} files. --format csv gives all.")
    yield _render_totals(result.summary)


def render_update(result: Result[UpdateSummary], limit: int | None) -> Iterator[RenderableType]:
    yield _render_columns(result.rows, "source", "status", "added", "updated", "skipped", "gaps")
    yield _render_totals(result.summary)


def render_update_estimate(result: Result[UpdateEstimateSummary], limit: int | None) -> Iterator[RenderableType]:
    yield _render_columns(result.rows, "source", "megabytes", "since")


def render_export(result: Result[ExportSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield build_text(f"Wrote {summary['rows']:,} rows of {summary['table']} to {summary['path']}.")


def render_report(result: Result[ReportSummary], limit: int | None) -> Iterator[RenderableType]:
    private_note = " It includes your own count." * bool(result.summary.get("is_private"))
    yield build_text(f"Wrote {result.summary['path']}.{private_note}")


def render_status(result: Result[StatusSummary], limit: int | None) -> Iterator[RenderableType]:
    yield build_text(f"Workspace: {result.summary['home']}", "bold")
    yield build_text(f"Embedder: {result.summary['embedder'] or 'not chosen yet'}")
    tables = [row for row in result.rows if not row["status"]]
    yield _render_columns(tables, "source", "rows", "members", "earliest", "latest")
    if sources := [row for row in result.rows if row["status"]]:
        yield build_table(("Source", "Status", "Last success", "Gaps"), map(_format_source_cells, sources))
    for row in sources:
        if row["error"]:
            yield build_text(f"{row['source']} failed {format_age(row['checked_at'])}: {row['error']}", "red")
    if quiet_members := result.summary["quiet_members"]:
        names = format_truncated(list(map(format_member, quiet_members)), _MAX_LISTED_NAMES)
        yield build_text(f"Sitting members with no words in {RECENT_DAYS} days: {names}.")
    if any(len(items) > _MAX_LISTED_NAMES for items in (quiet_members, *(row["gaps"] for row in sources))):
        yield build_text("--format json lists them all.", "dim")


def _format_source_cells(row: dict[str, Any]) -> tuple[str, ...]:
    gaps = format_truncated(row["gaps"][::-1], _MAX_LISTED_NAMES)
    return row["source"], row["status"], format_age(row["succeeded_at"]), gaps


def _render_columns(rows: list[dict[str, Any]], *names: str) -> RenderableType:
    return build_table([name.title() for name in names], ([row[name] for name in names] for row in rows))


def _render_totals(summary: ImportSummary | UpdateSummary) -> RenderableType:
    return build_text(f"Added {summary['added']:,} rows; indexed {summary['passages_indexed']:,} passages.")
