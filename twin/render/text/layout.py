"""Components of a text report. Values are rendered literally, without markup or control characters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from twin.phrases import remove_control_characters
from twin.render import wording
from twin.workspace.result import Result


def build_text(value: Any, style: str = "") -> Text:
    if isinstance(value, float):
        value = f"{value:.3f}"
    elif isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:,}"
    return Text(remove_control_characters("" if value is None else str(value)), style)


def indent_text(value: Any, style: str = "", width: int = 4) -> RenderableType:
    return Padding(build_text(value, style), (0, 0, 0, width), expand=False)


def build_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, heading in enumerate(headings):
        is_numeric = any(isinstance(row[position], int | float) for row in rows)
        table.add_column(build_text(heading), justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(build_text, row))
    return table


def render_quotes(row: Mapping[str, Any], max_quotes: int) -> Iterator[RenderableType]:
    if not row["evidence"]:
        yield indent_text(row["record"], "dim")
    for quote in row["evidence"][:max_quotes]:
        yield indent_text(f"“{quote['text']}”")
        if quote.get("context"):
            yield indent_text(f"Context: {quote['context']}", "dim")
        question_suffix = f", on question {quote['question']}" if quote["question"] > 1 else ""
        yield indent_text(
            f"{quote['kind']}, {quote['date']}{question_suffix}, {quote['url'] or 'no link on file'}", "dim"
        )


def render_provenance(summary: Mapping[str, Any]) -> Text:
    return build_text(wording.format_provenance(summary), "dim")


def render_row_count(shown_count: int, total_count: int) -> Iterator[Text]:
    if shown_count < total_count:
        yield build_text(f"Showing {shown_count} of {total_count}. --limit 0 or --format csv gives all.", "dim")


def render_notes(result: Result) -> Iterator[Text]:
    for note in result.summary["notes"]:
        yield build_text(f"Note: {note}", "yellow")
