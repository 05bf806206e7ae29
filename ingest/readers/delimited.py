"""Read delimited text with any of `SEPARATORS`, and with optional title lines and blank rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

import pyarrow as pa

from ingest.errors import IngestError
from ingest.readers.documents import Document
from ingest.tables.formulas import unescape_formulas
from ingest.tables.interchange import resolve_column

SEPARATORS = ",;\t|"
MAX_HEADER_ROW = 30
MAX_CELL_LENGTH = 16 << 20
_ROWS_PER_BATCH = 5_000
_HEADER_SCAN_LENGTH = 2 << 20
_QUOTED_CELL = re.compile(r' *"(?:[^"]|"")*"')
_NEEDLESSLY_QUOTED_CELL = re.compile(r'"[^",;]*"')


def list_candidate_headers(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """Yield (line number, separator, column names) for the first `MAX_HEADER_ROW` lines and every separator."""
    with document.open_text() as file:
        lines = io.StringIO(file.read(_HEADER_SCAN_LENGTH), newline="")
    for line_number, line in enumerate(islice(lines, MAX_HEADER_ROW), start=1):
        for separator in SEPARATORS:
            cells = csv.reader([line[: 1 << 16]], delimiter=separator, skipinitialspace=True)
            yield line_number, separator, [resolve_column(cell) for cell in next(cells, [])]


def read_delimited(document: Document, is_header: Callable[[list[str]], object]) -> pa.Table | None:
    """The rows below the first line that `is_header` accepts, as string columns, or None if it accepts none.

    Raises IngestError for a row with too many cells or malformed quoting.
    """
    header_match = next((header for header in list_candidate_headers(document) if is_header(header[2])), None)
    if header_match is None:
        return None
    names, rows, batches = header_match[2], _read_rows(document, *header_match), []
    while row_chunk := list(islice(rows, _ROWS_PER_BATCH)):
        columns = [pa.array(cells, pa.string()) for cells in zip(*row_chunk, strict=True)]
        batches.append(pa.record_batch(list(map(unescape_formulas, columns)), names=names))
    return pa.Table.from_batches(batches, pa.schema((name, pa.string()) for name in names))


def _has_literal_quotes(document: Document, header_line: int, separator: str) -> bool:
    """Whether `document` was written without quoting, as tab- and bar-separated files often are.

    In that case every line is one row, and some quotation mark is in a position that no CSV writer produces.
    """
    if separator not in "\t|":
        return False
    with document.open_text() as file:
        *_, header = islice(file, header_line)
        if '"' in header:
            return False
        has_stray_quote, quoted_columns, bare_columns = False, set[int](), set[int]()
        for line in filter(str.strip, file):
            cells = line.rstrip("\r\n").split(separator)
            if len(cells) != header.count(separator) + 1:
                return False
            if has_stray_quote or ('"' not in line and len(bare_columns) == len(cells)):
                continue
            for index, cell in enumerate(cells):
                if '"' not in cell:
                    if cell:
                        bare_columns.add(index)
                elif _NEEDLESSLY_QUOTED_CELL.fullmatch(cell):
                    quoted_columns.add(index)
                elif not _QUOTED_CELL.fullmatch(cell):
                    has_stray_quote = True
    return has_stray_quote or bool(quoted_columns & bare_columns)


def _read_rows(document: Document, header_line: int, separator: str, names: list[str]) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    is_literal = _has_literal_quotes(document, header_line, separator)
    with document.open_text() as file:
        *_, header = islice(file, header_line)
        is_padded = f"{separator} " in header
        # Without `strict`, an unclosed quotation mark merges all later rows into one cell.
        reader = csv.reader(
            file,
            delimiter=separator,
            skipinitialspace=is_padded,
            strict=True,
            quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
        )
        line_number, column_count = header_line + 1, len(names)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[column_count:]):
                    raise IngestError(
                        f"line {line_number} has {len(cells)} cells where the header has {column_count}. Put"
                        f" quotes around any cell that contains {separator!r}"
                    )
                yield cells[:column_count] + [""] * (column_count - len(cells))
                line_number = header_line + reader.line_num + 1
        except csv.Error as error:
            raise IngestError(
                f"the row on line {line_number} has a quotation mark that is never closed or not doubled,"
                f" or a cell over 16 MiB ({error})"
            ) from error
