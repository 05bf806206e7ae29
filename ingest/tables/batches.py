"""Parser output: rows for one table, with columns that identify members who have no bioguide id."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from ingest.tables.cells import build_schema
from ingest.tables.interchange import LAYOUTS, parse_columns

Row = dict[str, Any]

# `secondhand` rows come from Voteview, and a chamber's rows replace them. `issue` is a Record issue's id.
# `edit_ids` lists the id of every version of a post, with any separator.
_INTERNAL_COLUMNS = {
    "rollcalls": "secondhand:boolean",
    "votes": "lis name state day:date secondhand:boolean",
    "posts": "account_id name state edit_ids",
    "speeches": "issue name state",
    "releases": "name",
    "handles": "bioguide platform handle account_id account_type name",
    "vacated": "rollcall_id",
    "recorded_votes": "bill_id rollcall_id held_on:date",
    "floor_schedule": "week_of:date item_id bill_id procedure description published_on:date removed_on:date",
    "voteview_members": "key id party",
    "voteview_rollcalls": "key id",
    "voteview_votes": "rollcall_key member_key position",
}
SCHEMAS = {
    name: build_schema(
        (LAYOUTS[name].columns if name in LAYOUTS else {}) | parse_columns(_INTERNAL_COLUMNS.get(name, ""))
    )
    for name in (*LAYOUTS, *_INTERNAL_COLUMNS)
}


@dataclass(frozen=True)
class Batch:
    """`rows` for `table`, and the count of `skipped` rows by reason.

    Parsers of small files supply a list, so that thousands of files are converted to Arrow in one step. `is_ignored`
    marks content that was recognised and is skipped by design, not for a defect.
    """

    table: str
    rows: pa.Table | list[Row]
    skipped: Mapping[str, int] = field(default_factory=dict)
    is_ignored: bool = False

    def to_arrow(self) -> pa.Table:
        """`rows` in the schema `SCHEMAS[table]`. A missing column is null."""
        schema, rows = SCHEMAS[self.table], self.rows
        if isinstance(rows, list):
            return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
        columns = [
            rows[name] if name in rows.column_names else pa.nulls(len(rows), arrow_type)
            for name, arrow_type in zip(schema.names, schema.types, strict=True)
        ]
        return pa.table(columns, schema=schema)

    def validate_rows(self) -> "Batch":
        """Convert `rows` to Arrow immediately, so that a type error is attributed to the file that caused it."""
        return replace(self, rows=self.to_arrow())


def build_ignored_batch(reason: str, count: int = 1) -> Batch:
    return Batch("vacated", [], {reason: count}, is_ignored=True)


def set_columns(rows: pa.Table, **columns: Any) -> pa.Table:
    """A copy of `rows` with `columns` added or replaced."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def sanitize_text(text: str | None) -> str | None:
    """`text` without unpaired surrogates, which truncating an emoji leaves, or None if it is blank."""
    return text.encode(errors="ignore").decode() if text and text.strip() else None
