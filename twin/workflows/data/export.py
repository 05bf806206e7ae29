"""Write one table in the interchange format, which `twin import` reads back, or a table for analysis."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from ingest.tables.interchange import LAYOUTS
from ingest.tables.writing import WRITERS, Rows, open_atomic
from twin.errors import TwinError
from twin.store.queries.lookup import has_members
from twin.store.queries.member_votes import export_member_votes, query_coverage
from twin.store.queries.tables import export_table
from twin.workflows.selection import parse_chamber
from twin.workspace.output_paths import check_output_path
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

_MEMBER_VOTES = "member_votes"
TABLES = (*LAYOUTS, _MEMBER_VOTES, "questions")
_QUESTION_SCHEMA = pa.schema(
    {"bill_id": "string", "as_of": "date32", "position": "int32", "text": "string", "origin": "string"}
)


class ExportSummary(Summary):
    table: str
    path: str
    rows: int


@translate_errors()
def export(
    workspace: Workspace,
    table: str,
    out: str | os.PathLike[str],
    *,
    congress: int | Sequence[int] | None = None,
    chamber: str | None = None,
) -> Result[ExportSummary]:
    """The suffix of `out` selects Parquet, CSV or JSON Lines. `congress` and `chamber` filter `member_votes`."""
    name = table.lower()
    if name not in TABLES:
        raise TwinError(f"There is no table {table!r}. Choose from {', '.join(TABLES)}.")
    congresses, chamber = [congress] if isinstance(congress, int) else list(congress or ()), parse_chamber(chamber)
    if (congresses or chamber) and name != _MEMBER_VOTES:
        raise TwinError(f"--congress and --chamber filter only the table {_MEMBER_VOTES}, not {name}.")
    path = resolve_table_path(out)
    if not workspace.store.exists():
        raise TwinError(f"The workspace {workspace.home} is empty. Fill it with `twin update` or `twin import`.")
    notes = workspace.get_notes()
    if name == _MEMBER_VOTES:
        row_count = _copy_rows(partial(export_member_votes, workspace.store, congresses, chamber), path)
        notes = [*notes, *_list_coverage_notes(workspace, congresses, chamber)]
    elif name in LAYOUTS:
        row_count = _copy_rows(partial(export_table, workspace.store, name, list(LAYOUTS[name].columns)), path)
    else:
        row_count = _write_questions(workspace, path)
    summary = ExportSummary(table=name, path=str(path), rows=row_count, notes=notes)
    return Result.from_rows("export", summary, [{"table": name, "path": str(path), "rows": row_count}])


def _list_coverage_notes(workspace: Workspace, congresses: list[int], chamber: str | None) -> list[str]:
    """Notes on the requested Congresses that have no votes, and on the members who have no ICPSR id."""
    found_congresses, missing_count = query_coverage(workspace.store, congresses, chamber)
    notes = [
        f"No such vote of Congress {number} is on file. Run `twin update --congress {number}`."
        for number in congresses
        if number not in found_congresses
    ]
    return notes + [f"The member files give no ICPSR id for {missing_count} of the members."] * bool(missing_count)


def _copy_rows(write_parquet: Callable[[Path], None], path: Path) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    # In the output directory, so that a workspace on a full disk can be exported to another disk.
    with TemporaryDirectory(prefix=".twin-", dir=path.parent) as directory:
        temporary_path = Path(directory, "rows.parquet")
        write_parquet(temporary_path)
        with pq.ParquetFile(temporary_path) as file:
            rows = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
            # DuckDB marks a column as required whenever it contains no null.
            write_table(rows.cast(pa.schema(field.with_nullable(True) for field in rows.schema)), path)
            return int(file.metadata.num_rows)


def _write_questions(workspace: Workspace, path: Path) -> int:
    has_members(workspace.store)  # opening the store migrates the questions of an earlier schema
    rows = [dict(zip(_QUESTION_SCHEMA.names, row, strict=True)) for row in workspace.private.list_questions()]
    write_table(pa.Table.from_pylist(rows, _QUESTION_SCHEMA), path)
    return len(rows)


def resolve_table_path(out: str | os.PathLike[str]) -> Path:
    path = Path(out).expanduser()
    check_output_path(None, path)
    if path.suffix.lower() not in WRITERS:
        raise TwinError(f"Name a file that ends in one of {', '.join(WRITERS)}, not {path.name!r}.")
    return path


def write_table(rows: Rows, path: Path) -> None:
    with open_atomic(path) as file:
        WRITERS[path.suffix.lower()](rows, file)
