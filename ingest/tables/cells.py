"""Convert a table's cells to the types and spellings of its interchange layout."""

import csv
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.identifiers.bill_ids import parse_bill_id
from ingest.tables.elections import find_misplaced_candidates, is_candidate_name
from ingest.tables.enumerations import ENUMERATIONS
from ingest.tables.interchange import Layout
from ingest.text import dates

BIOGUIDE_PATTERN = r"[A-Z]{1,6}\d{1,9}"
_NULL_SPELLINGS = pa.array(["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "nan", "NaN", "\\N"])
_ROUNDED_ID = r"^[\d.,]+[eE]\+?\d+$|^\d{9,12}0{7}$"
_ELECTION_KINDS = ("position", "result")
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)


@dataclass(frozen=True)
class _CellType:
    """`parser` converts a cell's text to a value of `type`. `expected` describes valid text in errors."""

    parser: Callable[..., Any]
    expected: str = ""
    type: pa.DataType = pa.string()  # noqa: RUF009


def _build_parser(pattern: str, normalize: Callable[[str], str]) -> Callable[[str], str]:
    def parse_cell(text: str) -> str:
        if not re.fullmatch(pattern, normalize(text)):
            raise ValueError(text)
        return normalize(text)

    return parse_cell


def _parse_bill(text: str) -> str:
    congress, number = parse_bill_id(text) or (None, "")
    if congress is None:
        raise ValueError(text)
    return f"{congress}-{number}"


def _parse_integer(text: str) -> int:
    return int(re.sub(r"[.,]0{1,2}$|[,.\s](?=\d{3}\b)", "", text))


def _parse_list(text: str) -> list[str]:
    if text.startswith('["'):
        return [str(item) for item in json.loads(text)]
    if text.startswith("["):  # as DuckDB and Python print a list
        return next(csv.reader([text[1:-1]], quotechar="'", escapechar="\\", skipinitialspace=True))
    return [item.strip() for item in text.split(";")]


def _parse_enumerated(kind: str, text: str) -> str:
    """A value of `ENUMERATIONS[kind]`, or a possible candidate's name for one of `_ELECTION_KINDS`."""
    if value := ENUMERATIONS[kind].get_value(text):
        return value
    if kind in _ELECTION_KINDS and is_candidate_name(text):
        return text
    raise ValueError(text)


_CELL_TYPES = {
    **{name: _CellType(partial(_parse_enumerated, name), values.expected) for name, values in ENUMERATIONS.items()},
    "lower": _CellType(str.lower),
    "phrase": _CellType(lambda text: text.replace("\N{NO-BREAK SPACE}", " ")),
    "code": _CellType(lambda text: text.zfill(2)),
    "member": _CellType(_build_parser(BIOGUIDE_PATTERN, str.upper), "a bioguide id such as M001183"),
    "rollcall": _CellType(_build_parser(r"[hs]\d+-\d+\.\d+", str.lower), "an id such as h49-117.2021"),
    "committee": _CellType(_build_parser(r"[HSJ][A-Z\d]{3}(\d\d)?", str.upper), "a committee id such as HSAG"),
    "bill": _CellType(_parse_bill, "a bill such as 117-HR-1319"),
    "integer": _CellType(_parse_integer, "a whole number", pa.int32()),
    "senate_class": _CellType(lambda text: (1, 2, 3).index(_parse_integer(text)) + 1, "1, 2 or 3", pa.int32()),
    "cast_code": _CellType(lambda text: range(10).index(_parse_integer(text)), "a code from 0 to 9", pa.int32()),
    "boolean": _CellType(lambda text: _BOOLEANS[text.lower()], "true or false", pa.bool_()),
    "list": _CellType(_parse_list, 'a list such as ["Health", "Taxation"]', pa.list_(pa.string())),
    "date": _CellType(dates.parse_date, "a date such as 2021-02-27", pa.date32()),
    "time": _CellType(dates.parse_time, "a time such as 2021-02-27T07:01:00Z", pa.timestamp("us", "UTC")),
}


def build_schema(columns: dict[str, str]) -> pa.Schema:
    return pa.schema((name, _get_arrow_type(kind)) for name, kind in columns.items())


def coerce_table(table: pa.Table, layout: Layout, day_first: bool | None = None) -> pa.Table:
    """The columns of `layout`, typed, without empty rows. A column missing from `table` is null.

    If `day_first` is None, it is inferred from the dates. Raises IngestError for a duplicate column or an invalid cell.
    """
    for name in layout.columns:
        if table.column_names.count(name) > 1:
            raise IngestError(f"it has more than one column named {name}")
    columns = {name: _extract_column(table, name, kind) for name, kind in layout.columns.items()}
    if day_first is None:
        day_first = dates.is_day_first(
            cells
            for name, cells in columns.items()
            if layout.columns[name] in ("date", "time") and cells.type == pa.string()
        )
    typed_columns = {
        name: _convert_column(name, columns[name], kind, day_first) for name, kind in layout.columns.items()
    }
    if layout.columns.get("position") == "position":
        typed_columns["position"] = _pair_nay_with_yea(typed_columns["rollcall_id"], typed_columns["position"])
    rows = pa.table(typed_columns)
    for name in (name for name, kind in layout.columns.items() if kind in _ELECTION_KINDS):
        if (index := pc.index(find_misplaced_candidates(rows, name), True).as_py()) >= 0:
            raise _build_cell_error(name, index, rows[name][index].as_py(), _CELL_TYPES[name])
    return rows.filter(reduce(pc.or_, (cells.is_valid() for cells in typed_columns.values())))


def _pair_nay_with_yea(rollcall_ids: pa.Array, positions: pa.Array) -> pa.Array:
    """Replace No with Nay in each roll call that has a Yea: the valid pairs are Yea/Nay and Aye/No."""
    has_yea = pc.is_in(rollcall_ids, pc.unique(rollcall_ids.filter(pc.equal(positions, "Yea"))))
    return pc.if_else(pc.and_(has_yea, pc.equal(positions, "No")), "Nay", positions)


def _build_cell_error(column: str, row_index: int, text: str, cell_type: _CellType) -> IngestError:
    return IngestError(f"{column} in data row {row_index + 1} is {text[:60]!r}, which is not {cell_type.expected}")


def _get_arrow_type(kind: str) -> pa.DataType:
    return _CELL_TYPES[kind].type if kind in _CELL_TYPES else pa.string()


def _extract_column(table: pa.Table, name: str, kind: str) -> pa.Array:
    """Column `name` if it already has the type of `kind`, or else its trimmed strings with blanks as nulls."""
    if name not in table.column_names:
        return pa.nulls(len(table), pa.string())
    cells = table[name].combine_chunks()
    expected_type = _get_arrow_type(kind)
    if expected_type not in (pa.string(), pa.int32()) and cells.type.id == expected_type.id:
        return cells.cast(expected_type, safe=False)
    cells = cells.cast(pa.string())
    trimmed = pc.utf8_trim_whitespace(cells)
    if kind == "text":
        return pc.if_else(pc.equal(trimmed, ""), None, cells)
    return pc.if_else(pc.is_in(trimmed, _NULL_SPELLINGS), None, trimmed)


def _convert_column(name: str, cells: pa.Array, kind: str, day_first: bool) -> pa.Array:
    if kind == "post_id":
        return drop_rounded_ids(cells)
    if kind not in _CELL_TYPES or cells.type != pa.string():
        return cells
    cell_type = _CELL_TYPES[kind]
    parse = partial(cell_type.parser, day_first=day_first) if kind in ("date", "time") else cell_type.parser
    encoded = cells.dictionary_encode()
    values = []
    for text in encoded.dictionary.to_pylist():
        try:
            values.append(parse(text))
        except (ValueError, KeyError, StopIteration) as error:
            raise _build_cell_error(name, pc.index(cells, text).as_py(), text, cell_type) from error
    return pa.array(values, cell_type.type).take(encoded.indices)


def drop_rounded_ids(ids: pa.Array) -> pa.Array:
    """Strip spreadsheet formatting from `ids`, and null those rounded to 15 digits, which are not unique."""
    ids = pc.replace_substring_regex(ids, r"""^(?:'|=")?(\d+)(?:\.0+|")?$""", r"\1")
    is_grouped = pc.match_substring_regex(ids, r"^\d{1,3}([,. ]\d{3}){4,}$")
    ids = pc.if_else(is_grouped, pc.replace_substring_regex(ids, r"\D", ""), ids)
    ids = pc.if_else(pc.match_substring_regex(ids, _ROUNDED_ID), None, ids)
    is_zeroed = pc.match_substring_regex(ids, r"^\d{15}0{3,}$")
    return pc.if_else(is_zeroed, None, ids) if (pc.mean(is_zeroed).as_py() or 0) > 0.5 else ids
