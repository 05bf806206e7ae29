"""Remove long runs of empty rows and columns from a zipped workbook's sheets.

Calamine allocates 32 bytes for every cell of the rectangle that holds a sheet's values, so one
value in row 1,000,000 costs gigabytes. An .xls sheet is left as it is: it has at most 16 Mi cells.
"""

import io
import re
import zipfile
from itertools import product

from ingest.errors import IngestError

_MAX_EMPTY_CELLS = 1_000_000
_MAX_GAP = 64
_COLUMN_NAMES = [bytes(name) for n in (1, 2, 3) for name in product(range(ord("A"), ord("Z") + 1), repeat=n)]
_REFERENCE = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)?r=["'])([A-Z]{0,3})(\d+)""")
_EMPTY_ELEMENT = re.compile(rb"<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)?r=[^<>]*/>")
_ODS_EMPTY_CELL = rb"<table:(?:covered-)?table-cell\b(?![^<>]*value)[^<>]*/>"
_ODS_EMPTY_ROW = rb"<table:table-row\b[^<>]*(?:/>|>(?:\s|%s)*+</table:table-row>)" % _ODS_EMPTY_CELL


def compact_workbook(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy of the .xlsx or .ods file in `archive`, with its values in the same order."""
    if "xl/workbook.bin" in archive.namelist():
        raise IngestError("it is a binary workbook (.xlsb). Save it as .xlsx")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as output:
        for name in dict.fromkeys(archive.namelist()):
            compact = _compact_ods if name == "content.xml" else _compact_xlsx
            output.writestr(name, compact(archive.read(name)))
    buffer.seek(0)
    return buffer


def _compact_xlsx(xml: bytes) -> bytes:
    """Renumber the rows and columns in use, if the sheet is large and mostly empty."""
    cell_count = xml.count(b"c>")
    rows, columns = _find_references(xml)
    if max(rows) * (max(columns, default=_MAX_GAP) + 1) - 3 * cell_count <= _MAX_EMPTY_CELLS:
        return xml
    rows, columns = _find_references(xml := _EMPTY_ELEMENT.sub(b"", xml))
    # A cell with no reference follows the one before it, so the first columns keep their names.
    indices = sorted({*columns, *range(_MAX_GAP)})
    if len(rows) * len(columns) - 50 * cell_count > _MAX_EMPTY_CELLS:
        raise IngestError(
            f"a sheet has {cell_count:,} cells scattered over {len(rows) - 1:,} rows and"
            f" {len(columns):,} columns. Copy its table to a new workbook"
        )
    new_rows = {row: b"%d" % rank for rank, row in enumerate(sorted(rows))}
    new_columns = {_COLUMN_NAMES[index]: _COLUMN_NAMES[rank] for rank, index in enumerate(indices)}
    return _REFERENCE.sub(lambda m: m[1] + new_columns.get(m[2], b"") + new_rows[int(m[3])], xml)


def _find_references(xml: bytes) -> tuple[set[int], list[int]]:
    """The row numbers, with 0, and the column indices that `r` attributes name."""
    rows = {0, *map(int, set(re.findall(rb"r=[\"'][A-Z]*(\d+)", xml)))}
    names = set(re.findall(rb"r=[\"']([A-Z]+)\d", xml))
    return rows, [index for index, name in enumerate(_COLUMN_NAMES) if name in names]


def _compact_ods(xml: bytes) -> bytes:
    """Shorten each run of empty rows or cells, which OpenDocument writes as a repeat count."""

    def limit_repeats(element: re.Match[bytes]) -> bytes:
        return re.sub(rb"""(-repeated=["'])(\d+)""", lambda m: m[1] + b"%d" % min(int(m[2]), _MAX_GAP), element[0])

    return re.sub(b"%s|%s" % (_ODS_EMPTY_ROW, _ODS_EMPTY_CELL), limit_repeats, xml)
