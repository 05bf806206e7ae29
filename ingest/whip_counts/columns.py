"""Select the position column of a whip count, and parse its cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.errors import IngestError
from ingest.text.normalization import normalize_heading
from ingest.whip_counts.positions import (
    CROSS_MARKS,
    MINUS_SIGNS,
    is_ambiguous_heading,
    is_blank,
    is_other_heading,
    is_position_heading,
    mentions_position,
    parse_boolean,
    parse_heading,
    parse_position,
)
from ingest.whip_counts.scale import DEFAULT_SCALE, SCALES, find_scale, is_scale_heading, parse_scale_value

_COLUMN_OPTION = "--known-column"
# Words that only a whip count uses. Yea and nay could be an earlier roll call.
_WHIP_WORDS = re.compile(r"(?i)lean|undecided|support|oppos|against")


class NoPositionsError(IngestError):
    """A table has no column that can be parsed as positions."""


@dataclass(frozen=True)
class Column:
    """`number` is 1-based. `heading` is empty if the column has none."""

    number: int
    heading: str
    cells: list[str]

    @property
    def label(self) -> str:
        return repr(self.heading) if self.heading else f"column {self.number}"

    def count_positions(self) -> int:
        return sum(parse_position(cell) is not None for cell in self.cells)

    def has_scale_values(self) -> bool:
        """Whether most cells are numbers, and all of the numbers are from 1 to 5."""
        numbers = [cell for cell in self.cells if re.fullmatch(r"-?\d+(?:[.,]0+)?", cell)]
        return self.has_majority(len(numbers)) and all(parse_scale_value(cell, DEFAULT_SCALE) for cell in numbers)

    def has_majority(self, count: int) -> bool:
        """Whether `count` is more than half of the non-blank cells."""
        return 2 * count > sum(not is_blank(cell) for cell in self.cells)


@dataclass(frozen=True)
class ParsedPositions:
    """`cells` maps a row index to (position, raw text). `description` tells the user how `columns` were parsed."""

    columns: list[Column]
    cells: dict[int, tuple[str | None, str]]
    description: str
    is_scale_assumed: bool = False


def read_positions(
    columns: list[Column], requested: str | None, scale: str | None, legend_cells: Sequence[str]
) -> ParsedPositions:
    """Parse the column with the `requested` heading or number, or by default the only plausible one.

    Numbers are read by `scale`, or else by a legend in the column's heading or in `legend_cells`.
    Raises NoPositionsError if no column qualifies, and IngestError if several do.
    """
    mark_columns = [c for c in columns if _is_mark_column(c)]
    # Yes, No and Undecided columns are one count, unless a position repeats among them.
    if len(mark_columns) < 2 or len({parse_heading(c.heading) for c in mark_columns}) < len(mark_columns):
        mark_columns = []
    candidates = [[column] for column in columns if column not in mark_columns] + [mark_columns] * bool(mark_columns)
    selected = _find_requested(candidates, requested) if requested else _select_columns(candidates)
    if len(selected) > 1:
        return _read_marks(selected)
    (column,) = selected
    is_ticked = _is_mark_column(column) and all(cell == "1" for cell in column.cells if cell.isdecimal())
    if column.has_scale_values() and not is_ticked:
        return _read_scale(column, scale or find_scale([column.heading]) or find_scale(legend_cells))
    return _read_column(column)


def _find_requested(candidates: list[list[Column]], requested: str) -> list[Column]:
    columns = [column for group in candidates for column in group]
    matches = (
        [c for c in columns if c.heading == requested.strip()]
        or [c for c in columns if c.heading and normalize_heading(c.heading) == normalize_heading(requested)]
        or [c for c in columns if normalize_heading(requested) in (f"{c.number}", f"column{c.number}")]
    )
    if not matches:
        labels = ", ".join(c.label for c in columns if c.heading or any(c.cells))
        raise NoPositionsError(f"it has no column {requested!r} of positions. It has: {labels}")
    if len(matches) > 1:
        numbers = " and ".join(str(column.number) for column in matches)
        raise IngestError(f"columns {numbers} are headed {requested!r}. Give {_COLUMN_OPTION} the number")
    return next(group for group in candidates if matches[0] in group)


def _select_columns(candidates: list[list[Column]]) -> list[Column]:
    candidates = [group for group in candidates if any(any(c.cells) for c in group)]
    labelled_groups = [group for group in candidates if is_position_heading(group[0].heading)]
    readable_groups = [g for g in labelled_groups if g[1:] or g[0].count_positions() or _is_mark_column(g[0])]
    readable_groups = readable_groups or [
        g for g in candidates if g[0].has_scale_values() and (g in labelled_groups or is_scale_heading(g[0].heading))
    ]
    inferred_groups = [
        g for g in candidates if g not in labelled_groups + readable_groups and _has_position_cells(g[0])
    ]
    # An unreadable Position column stays a candidate, so that another column is not silently read instead.
    likely_groups = sorted((readable_groups or labelled_groups) + inferred_groups, key=lambda group: group[0].number)
    if likely_groups:
        likely_groups += [
            group[:1]
            for group in candidates
            if group not in likely_groups
            and mentions_position(group[0].heading)
            and group[0].has_majority(group[0].count_positions())
        ]
    if len(likely_groups) == 1:
        return likely_groups[0]
    if likely_groups:
        labels = " or ".join("/".join(column.label for column in group) for group in likely_groups)
        raise IngestError(f"either {labels} could hold the positions. Choose one with {_COLUMN_OPTION}")
    if labels := " or ".join(g[0].label for g in candidates if g[0].count_positions()):
        raise NoPositionsError(
            f"no heading says that its column holds positions. If {labels} does, name it with"
            f" {_COLUMN_OPTION}, or change the heading to Position"
        )
    raise NoPositionsError(
        "it has no column of positions: yes, no, lean yes, lean no or undecided. Numbers from 1 to 5 are read"
        f" below a heading such as Score, or in the column that {_COLUMN_OPTION} names"
    )


def _has_position_cells(column: Column) -> bool:
    """Whether the cells alone identify positions. Under an unknown heading (Reached), a plain Yes does not."""
    return (
        column.has_majority(column.count_positions())
        and not is_other_heading(column.heading)
        and any(not column.heading or _WHIP_WORDS.search(cell) for cell in column.cells)
    )


def _is_mark_column(column: Column) -> bool:
    """Whether the heading is a position and the cells are check marks or blanks."""
    if not (is_position_heading(column.heading) and parse_heading(column.heading)):
        return False
    mark_count = sum(_parse_mark(cell) is not None for cell in column.cells)
    return column.has_majority(mark_count + 1)


def _parse_mark(cell: str) -> bool | None:
    return {"x": True, "1": True, "0": False, "*": True, "•": True}.get(cell.lower(), parse_boolean(cell))


def _parse_marks(column: Column, crosses: str) -> list[bool | None]:
    """Whether each cell is checked. One of `crosses` counts as checked only if no cell has another check mark."""
    is_cross = [bool(cell) and cell[0] in crosses and not cell[1:].isalpha() for cell in column.cells]
    marks = [None if has_cross else _parse_mark(c) for c, has_cross in zip(column.cells, is_cross, strict=True)]
    return [not any(marks) if has_cross else mark for mark, has_cross in zip(marks, is_cross, strict=True)]


def _read_marks(columns: list[Column]) -> ParsedPositions:
    """Parse one mark column per position. A row with two marks, or with other text, has the position None."""
    rows = defaultdict[int, list[tuple[str | None, str]]](list)
    for column in columns:
        checked_flags, position = _parse_marks(column, f"xX{CROSS_MARKS}"), parse_heading(column.heading)
        for index, (is_checked, cell) in enumerate(zip(checked_flags, column.cells, strict=True)):
            if is_checked is not False and not is_blank(cell):
                rows[index].append((position if is_checked else None, f"{column.heading}: {cell}"))
    cells = {
        index: (None, ", ".join(raw_text for _, raw_text in marks)) if marks[1:] else marks[0]
        for index, marks in sorted(rows.items())
    }
    labels = ", ".join(column.label for column in columns)
    return ParsedPositions(columns, cells, f"the columns {labels}: a tick gives its column's heading")


def _read_scale(column: Column, scale: str | None) -> ParsedPositions:
    """With `scale=None`, the direction is `DEFAULT_SCALE`, unless the heading suggests that 5 is the most support."""
    if not scale and (parse_heading(column.heading) or re.search(r"(?i)support|oppos|likel|favor", column.heading)):
        raise IngestError(
            f"the scale below {column.label} can run either way. Give --known-scale {' or '.join(SCALES)}, or add"
            " that to the heading"
        )
    direction = scale or DEFAULT_SCALE
    cells = {
        index: (parse_scale_value(cell, direction) or parse_position(cell), cell)
        for index, cell in enumerate(column.cells)
        if not is_blank(cell)
    }
    legend = ", ".join(f"{value} is {position}" for value, position in enumerate(SCALES[direction], 1))
    description = f"the column {column.label}, {'where' if scale else 'assuming that'} {legend}"
    return ParsedPositions([column], cells, description, is_scale_assumed=not scale)


def _read_column(column: Column) -> ParsedPositions:
    heading_position, has_signs = parse_heading(column.heading), "+" in column.cells
    if is_ambiguous_heading(column.heading):
        raise IngestError(
            f"a Yes below {column.label} could mean support or opposition. Change the heading to Position or to Oppose"
        )
    numbers = [cell for cell in column.cells if cell.isdecimal()]
    is_scale = column.has_majority(len(numbers)) and not (heading_position and {*numbers} <= {"0", "1"})
    cells, unchecked_count = dict[int, tuple[str | None, str]](), 0
    for index, (is_checked, cell) in enumerate(zip(_parse_marks(column, "xX"), column.cells, strict=True)):
        position = "no" if has_signs and cell in {*MINUS_SIGNS} else parse_position(cell)
        if heading_position and is_checked:
            position = heading_position
        elif heading_position not in (None, "yes"):
            # Under an Oppose heading, No does not imply support, and "lean yes" is ambiguous.
            if is_checked is False:
                unchecked_count += 1
                continue
            if position != "undecided" and not (position == heading_position and _WHIP_WORDS.search(cell)):
                position = None
        if position or not is_blank(cell):
            cells[index] = position, cell
    if is_scale or not any(position for position, _ in cells.values()):
        example = next(filter(None, column.cells), "")
        raise NoPositionsError(
            f"it has no column of positions: {column.label} holds values such as {example[:40]!r}."
            " Write yes, no, lean yes, lean no or undecided, or a scale of 1 to 5"
        )
    description = f"the column {column.label}" if column.heading else column.label
    if heading_position not in (None, "yes"):
        description += f", where Yes means {heading_position}. {unchecked_count} row(s) with No give no position"
    elif has_signs:
        description += ", where + is yes and - is no"
    return ParsedPositions([column], cells, description)
