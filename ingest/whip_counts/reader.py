"""Read member names and positions from a user's whip count, in delimited text or a workbook."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

import pyarrow as pa

from ingest.errors import IngestError
from ingest.identifiers.names import split_name
from ingest.readers import workbooks
from ingest.readers.delimited import MAX_HEADER_ROW, SEPARATORS
from ingest.readers.documents import Document, translate_read_errors
from ingest.tables.formulas import unescape_formulas
from ingest.text.normalization import normalize_heading
from ingest.whip_counts.annotations import ANNOTATION_HEADINGS, Annotation
from ingest.whip_counts.columns import Column, NoPositionsError, read_positions
from ingest.whip_counts.positions import (
    is_blank,
    is_other_heading,
    is_position_heading,
    parse_boolean,
    parse_heading,
    parse_position,
)

MAX_FILE_BYTES, MAX_ROWS = 64 << 20, 5000
POSITION_P_YEA = {"yes": 0.99, "lean yes": 0.8, "conditional yes": 0.7, "undecided": 0.5, "lean no": 0.2, "no": 0.01}
"""The probability of a yea vote that is assigned to each position."""
ABSENT = "absent"
POSITIONS = (*POSITION_P_YEA, ABSENT)

Rows = list[list[str]]
# In order of preference: a row is identified by the first kind that it fills.
_NAME_HEADINGS = (
    r"bioguide(?:id)?",
    r"(?:member(?:ofcongress)?|senator|rep|representative|legislator|lawmaker|mp|moc)?s?"
    r"(?:first|last|full|sur)?(?:name)?s?",
    r"(?:twitter|x)?handle|who|office|target",
)
_SEAT_HEADINGS, _HINT_HEADINGS = r"st|state|chamber", r"party|dist(?:rict)?|cd|seat"


@dataclass(frozen=True)
class CountEntry:
    """One row of a whip count. `position` is one of `POSITIONS`, or None if `raw_text` is empty or not recognised.

    The member must match `seat` (state, chamber). `hints` (party, district) only break ties. `column` is the heading
    that was read, and `note` describes how it was parsed. `is_scale_assumed` is True if `raw_text` comes from a
    scale whose direction nothing stated.
    """

    name: str
    position: str | None
    raw_text: str
    seat: str = ""
    hints: str = ""
    column: str | None = None
    note: str = ""
    annotation: Annotation = field(default_factory=Annotation)
    is_scale_assumed: bool = False


def read_count(path: Path, column: str | None = None, scale: str | None = None) -> list[CountEntry]:
    """An entry for every row with a non-blank position cell or an annotation.

    `column` is a heading or a 1-based column number. `scale` is a key of `SCALES`.

    Raises IngestError if the file is unreadable or too large, or its position column is missing or ambiguous.
    """
    with translate_read_errors():
        document = Document.from_path(path)
        document.check_size(MAX_FILE_BYTES)
        is_workbook = path.suffix.lower() in workbooks.SUFFIXES
        sheets = [
            [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
            for rows in (workbooks.read_sheets(document) if is_workbook else [_read_delimited(document)])
        ]
    if sum(map(len, sheets)) > MAX_ROWS:
        raise IngestError(f"it has over {MAX_ROWS:,} rows, and Congress has 535 members")
    entries, errors = list[CountEntry](), list[NoPositionsError]()
    legend_cells = [text for rows in sheets for row in rows if "=" in (text := ", ".join(row))]
    for headings, rows in chain.from_iterable(map(_split_tables, filter(None, sheets))):
        try:
            entries += _read_table(headings, rows, column, scale, legend_cells)
        except NoPositionsError as error:
            errors.append(error)
    if not entries:
        raise errors[0] if errors else IngestError("it has no column of positions with a value")
    skipped_note = f" {len(errors)} other table(s) in the file had no such column." if errors else ""
    return [replace(entry, note=entry.note + skipped_note) for entry in entries]


def _read_delimited(document: Document) -> Rows:
    """Split `document` by the separator that yields the most positions and name headings."""

    def count_known_cells(separator: str) -> int:
        rows = csv.reader(lines[:200], delimiter=separator, skipinitialspace=True)
        cells = (cell for row in rows if row[1:] for cell in row)
        return sum(bool(parse_position(cell)) or _is_name_heading(cell) for cell in cells)

    with document.open_text() as file:
        lines = [line for line in file if line.replace('""', "").strip(f"{SEPARATORS} \r\n")]
    separator = max(f"{SEPARATORS}:", key=count_known_cells)
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    if len(rows) < len(lines):
        # Lines were merged: `strict` distinguishes a multi-line cell from an unclosed quotation mark.
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            return list(reader)
        except csv.Error as error:
            raise IngestError(f"a quotation mark is never closed or not doubled ({error})") from None
    return rows


def _split_tables(rows: Rows) -> Iterator[tuple[list[str], Rows]]:
    """(headings, rows) of each table in a sheet, whether stacked or side by side."""
    first_index = next((i for i in range(len(rows) - 1)[:MAX_HEADER_ROW] if _is_first_header(rows[i:])), len(rows))
    if first_index == len(rows) or any(parse_position(cell) for row in rows[:first_index] for cell in row[1:]):
        yield _parse_unknown_header(rows[:first_index])
    starts = [
        i for i in range(first_index, len(rows)) if i == first_index or _is_next_header(rows[i], rows[first_index])
    ]
    for start, end in pairwise([*starts, len(rows)]):
        headings, body = rows[start], rows[start + 1 : end]
        name_heading = next(filter(_is_name_heading, headings), None)
        split_indices = [i for i, heading in enumerate(headings) if heading == name_heading][1:]
        for left, right in pairwise([0, *split_indices, None]):
            yield headings[left:right], [row[left:right] for row in body]


def _is_first_header(rows: Rows) -> bool:
    """Whether the first of `rows` is a header. In data, Rep can be a party and Senator a title."""
    header, positions = rows[0], set(map(parse_position, rows[0])) - {None}
    if len(positions) > 1:
        cells = [cell for name, cell in zip(header, rows[1], strict=False) if parse_position(name)]
        if any(map(_is_name, cells)) or not header[0] or "x" in map(str.lower, cells):
            return True
    for index, cell in enumerate(header):
        if _is_name_heading(cell) and sum(map(bool, header)) > 1:
            names = [row[index] for row in rows if row[index:] and row[index]]
            is_labelled = "name" in cell.lower() or any(map(_is_label, header))
            return is_labelled or 2 * len(set(names)) > len(names) + 1
    return False


def _is_next_header(row: list[str], first_header: list[str]) -> bool:
    """Whether `row` starts another table, as when each party has its own."""
    repeated = (cell for cell, heading in zip(row, first_header, strict=False) if cell.lower() == heading.lower())
    has_labels = any(map(_is_name_heading, row)) and any(map(_is_label, row))
    return row == first_header or has_labels or any(map(_is_name_heading, repeated))


def _is_label(cell: str) -> bool:
    """Whether `cell` is a heading that cannot be a data value, such as Stance."""
    return bool(re.search(r"(?i)^(?:position|stance|vote|state)s?$", cell))


def _is_name_heading(cell: str) -> bool:
    return len(text := normalize_heading(cell)) > 1 and any(re.fullmatch(p, text) for p in _NAME_HEADINGS)


def _parse_unknown_header(rows: Rows) -> tuple[list[str], Rows]:
    """(headings, rows) of a table with no name heading: it has sections, an unrecognised header or no header."""
    start = next((i for i, row in enumerate(rows) if any(map(parse_position, row))), 0)
    first_row, body = rows[start], rows[start + 1 :]
    if body and sum(map(bool, first_row)) == 1 and not any(map(parse_position, body[0])):
        return [], list(_parse_sections(rows[start:]))
    for index, cell in enumerate(first_row):
        if parse_position(cell):
            cell_above = "".join(rows[start - 1][index : index + 1]) if start else ""
            if not is_blank(cell_above):
                return rows[start - 1], rows[start:]
            cells = [row[index] for row in body if row[index:] and row[index]]
            is_negative = parse_heading(cell) == "no" and re.search("(?i)oppos|against", cell)
            if is_negative and cells and None not in map(parse_boolean, cells):
                raise IngestError(
                    f"{cell!r} could be a heading, which would reverse the Yes and No below it."
                    " Start the file with a header in which the column of names is headed Name"
                )
    return [], rows[start:]


def _parse_sections(rows: Rows) -> Iterator[list[str]]:
    """Yield [name, position] for names listed below a position line. Any other heading ends the section."""
    heading = ""
    for text in (" ".join(filter(None, row)) for row in rows):
        if parse_position(text) or is_blank(text) or is_position_heading(text):
            heading = text
        else:
            yield [text, heading]


def _read_table(
    headings: list[str], rows: Rows, requested: str | None, scale: str | None, legend_cells: list[str]
) -> list[CountEntry]:
    columns = [
        Column(number, heading, cells)
        for number, (heading, *cells) in enumerate(zip_longest(headings, *rows, fillvalue=""), 1)
    ]
    if not requested and {"bioguide", "known"} <= {*headings}:  # an exported whip sheet
        columns = [c for c in columns if c.heading == "bioguide" or c.heading.startswith("known")]
        requested = "known"
    name_lists = [c for c in columns if parse_position(c.heading)]
    name_lists = [c for c in name_lists if c.has_majority(sum(map(_is_name, c.cells)))]
    if name_lists and not any(map(_is_name_heading, headings)):
        note = "Positions were read from the headings: each name takes its column's."
        return [
            CountEntry(cell, parse_heading(c.heading), c.heading, note=note)
            for c in name_lists
            for cell in c.cells
            if not is_blank(cell)
        ]
    name_groups = [_find_columns(columns, pattern) for pattern in _NAME_HEADINGS]
    position_columns = [c for c in columns if not _is_name_heading(c.heading)]
    parsed_positions = read_positions(position_columns, requested, scale, legend_cells)
    seats, hints = _find_columns(columns, _SEAT_HEADINGS), _find_columns(columns, _HINT_HEADINGS)
    if not any(name_groups):
        other_columns = [c for c in columns if c not in parsed_positions.columns + seats + hints]
        other_columns = [c for c in other_columns if not is_other_heading(c.heading)]
        name_groups = [list(islice((c for c in other_columns if any(map(_is_name, c.cells))), 1))]
        hints = hints if headings else [c for c in other_columns if c.number < parsed_positions.columns[0].number]
    if not any(name_groups):
        raise IngestError("it has no column of names")
    heading = "/".join(column.heading for column in parsed_positions.columns) or None
    note, entries = f"Positions were read from {parsed_positions.description}.", []
    annotations = _read_annotations([c for c in columns if c not in parsed_positions.columns], len(rows))
    for index, annotation in enumerate(annotations):
        if index not in parsed_positions.cells and not any(annotation):
            continue
        position, raw_text = parsed_positions.cells.get(index, (None, ""))
        if position == "conditional yes" and len(raw_text.split()) > 2:  # the cell states the condition
            annotation = annotation._replace(note="; ".join(filter(None, (raw_text, annotation.note))))
        # An unquoted comma in an earlier cell moves the position to the right.
        if headings and any(map(parse_position, rows[index][len(headings) :])):
            position, raw_text = None, ",".join(rows[index])
        name = next(filter(None, (" ".join(_get_cells(group, index)) for group in name_groups)), "")
        # A chamber's H or S, and a party's letter outside parentheses, would be read as an initial.
        seat = " ".join(cell for cell in _get_cells(seats, index) if cell[1:])
        hint = " ".join(f"({cell})" for cell in _get_cells(hints, index))
        is_assumed = parsed_positions.is_scale_assumed
        entries.append(CountEntry(name, position, raw_text, seat, hint, heading, note, annotation, is_assumed))
    return entries


def _read_annotations(columns: list[Column], row_count: int) -> list[Annotation]:
    """An annotation per row. Several columns of one field are joined, and a workbook's midnight time is dropped."""
    fields = []
    for pattern in ANNOTATION_HEADINGS:
        arrays = [pa.array(column.cells, pa.string()) for column in _find_columns(columns, pattern)]
        texts = [unescape_formulas(array).to_pylist() for array in arrays] or [[""] * row_count]
        fields.append(["; ".join(filter(None, row)).removesuffix(" 00:00:00") for row in zip(*texts, strict=True)])
    return list(map(Annotation, *fields))


def _find_columns(columns: list[Column], pattern: str) -> list[Column]:
    return [c for c in columns if normalize_heading(c.heading) and re.fullmatch(pattern, normalize_heading(c.heading))]


def _get_cells(columns: list[Column], index: int) -> list[str]:
    return [column.cells[index] for column in columns if not is_blank(column.cells[index])]


def _is_name(cell: str) -> bool:
    has_word = any(len(word) > 2 and not word.isdecimal() for word in split_name(cell))
    return has_word and not (parse_position(cell) or is_blank(cell))
