"""The sheets of an Excel or OpenDocument workbook, as tables of strings."""

import zipfile
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from ingest.errors import IngestError
from ingest.readers.archives import ExtractionLimit, open_zip
from ingest.readers.delimited import MAX_HEADER_ROW
from ingest.readers.documents import MAX_FILE_BYTES, Document
from ingest.readers.sparse_sheets import compact_workbook

SUFFIXES = (".xlsx", ".xls", ".ods")
MAX_WORKBOOK_BYTES = 256 << 20


def read_sheets(document: Document) -> Iterator[list[list[str]]]:
    """Yield each sheet as rows of strings. Raises IngestError if `document` is too large or not a workbook."""
    document.check_size(MAX_WORKBOOK_BYTES)
    with document.open_binary() as file:
        if zipfile.is_zipfile(file):
            limit = ExtractionLimit(min(ExtractionLimit.from_archive(document).bytes_left, MAX_FILE_BYTES))
            file = compact_workbook(open_zip(file, limit))
        file.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(file)
            for name in workbook.sheet_names:
                yield list(_read_rows(workbook.get_sheet_by_name(name, load_merged_cells=False)))
        except CalamineError as error:
            raise IngestError(f"it cannot be read as a workbook ({error})") from error


def _read_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Up to `MAX_HEADER_ROW` consecutive empty rows are kept, so that row numbers in errors match the sheet."""
    rows = islice(sheet.iter_rows(), sheet.start[0], None) if sheet.start else ()
    for is_empty, run in groupby(rows, lambda row: row.count("") == len(row)):
        for row in islice(run, MAX_HEADER_ROW if is_empty else None):
            yield list(map(_format_sheet_cell, row))


def extract_table(rows: list[list[str]], is_header: Callable[[list[str]], object]) -> pa.Table | None:
    """The rows below the first row that `is_header` accepts, or None if it accepts none."""
    for row_number, names in enumerate(rows[:MAX_HEADER_ROW], start=1):
        if is_header(names):
            columns = [[row[i] for row in rows[row_number:]] for i in range(len(names))]
            return pa.table([pa.array(cells, pa.string()) for cells in columns], names=names)
    return None


def _format_sheet_cell(value: Any) -> str:
    """Workbook numbers are floats, so one of over 15 digits is written in exponent form to mark it as rounded."""
    if isinstance(value, float | int) and abs(value) >= 1e15:
        return f"{value:e}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
