"""Serialize a forecast or a user's count as a flat CSV file for spreadsheets."""

import codecs
import io
from collections.abc import Mapping

import pyarrow as pa

from ingest.tables.writing import write_csv
from ingest.whip_counts.annotations import Annotation
from twin.workflows.forecast.summaries import ForecastSummary
from twin.workflows.forecast.user_count import KNOWN_COLUMNS, UserCount
from twin.workspace.result import Result

_COLUMNS = (
    *("bioguide", "name", "party", "state", "district", *KNOWN_COLUMNS, "p_yea", "bucket", "p_cloture"),
    *("cloture_bucket", "call", "call_rank", "standing", "committee_role"),
    *("p_cross", "swing", "flip_score", "vote", "phone", "bill_id", "as_of"),
)
_INDEPENDENT_OF_COUNT = {
    *("bioguide", "name", "party", "state", "district", "committee_role"),
    *("flip_score", "vote", "phone", "bill_id", "as_of"),
}


def build_whip_csv(result: Result[ForecastSummary], private: bool) -> bytes:
    """Empty columns are omitted. Unless `private`, so are those computed from the user's count."""
    table, rows = result.table, result.rows
    is_redacted = result.summary["is_private"] and not private
    columns = {
        name: table[name]
        for name in _COLUMNS
        if table[name].null_count < len(table) and (name in _INDEPENDENT_OF_COUNT or not is_redacted)
    }
    if not is_redacted:
        columns["reasons"] = [" ".join(reason["text"] for reason in row["reasons"]) for row in rows]
    for name in ("text", "date", "url"):
        columns[f"quote_{name}"] = [(row["evidence"] or [{}])[0].get(name) for row in rows]
    return _serialize_table(pa.table(columns))


def build_count_csv(result: Result[ForecastSummary], user_count: UserCount, groups: Mapping[str, object]) -> bytes:
    """A row for each of `groups` in `user_count` and for every member of `result`, which `read_count` reads back."""
    seats = [{"bioguide": None, "name": name} for name in groups if name in user_count.list_keys()] + result.rows
    rows = [
        {name: seat.get(name) for name in ("bioguide", "name", "party", "state")}
        | {"position": user_count.positions.get(key), **user_count.annotations.get(key, Annotation())._asdict()}
        for seat in seats
        for key in [str(seat["bioguide"] or seat["name"])]
    ]
    return _serialize_table(pa.Table.from_pylist(rows))


def _serialize_table(table: pa.Table) -> bytes:
    write_csv(table, file := io.BytesIO())
    return codecs.BOM_UTF8 + file.getvalue()  # without the BOM, Excel does not decode the file as UTF-8
