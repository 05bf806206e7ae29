"""Render a search's statements, counts and bills as text."""

from collections.abc import Iterator
from textwrap import shorten
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from twin.render import search_wording
from twin.render.text.layout import build_table, build_text, indent_text, render_row_count
from twin.render.wording import format_member
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the workflows are slow to import
    from twin.workflows.search.statements import SearchSummary

_MAX_BILLS, _MAX_TITLE_LENGTH = 5, 70


def render_matches(result: Result["SearchSummary"], limit: int | None) -> Iterator[RenderableType]:
    summary, rows = result.summary, result.table.slice(0, limit).to_pylist()
    yield from _render_finding(summary)
    if bills := summary["bills"][:_MAX_BILLS]:
        yield build_table(
            ("Bill", f"Title ({len(bills)} of {summary['bill_count']:,} matching bills)", ""),
            (
                (
                    bill["bill_id"],
                    shorten(bill["title"] or "", _MAX_TITLE_LENGTH),
                    search_wording.format_bill_date(bill),
                )
                for bill in bills
            ),
        )
    for row in rows:
        pieces = search_wording.split_highlights(row["text"], summary["pattern"])
        text = Text.assemble("“", *(build_text(piece, "bold reverse" * is_match) for piece, is_match in pieces), "”")
        yield build_text(format_member(row), "bold")
        yield Padding(text, (0, 0, 0, 4), expand=False)
        yield indent_text(search_wording.format_source(row), "dim")
        yield indent_text(row["url"] or "no link on file", "dim")
    yield from render_row_count(len(rows), summary["matches"])


def render_counts(result: Result["SearchSummary"], limit: int | None) -> Iterator[RenderableType]:
    summary, by = result.summary, result.summary["by"]
    yield from _render_finding(summary)
    if rows := result.rows[: limit if by == "member" else None]:
        columns = ["matches", *["members"] * (by != "member"), "statements"]
        yield build_table(
            (str(by).title(), *map(str.title, columns[:-1]), "Statements on file", "Share"),
            (
                (
                    search_wording.format_group(row, by),
                    *map(row.get, columns),
                    search_wording.format_share(row["share"]),
                )
                for row in rows
            ),
        )
        yield from render_row_count(len(rows), len(result.table))


def _render_finding(summary: "SearchSummary") -> Iterator[RenderableType]:
    yield build_text(search_wording.format_finding(summary), "bold")
    for line in search_wording.list_explanations(summary):
        yield build_text(line, "dim")
    if congress := summary["unloaded_congress"]:
        yield build_text(f"`twin update --congress {congress}` loads the Congress that this search names.", "dim")
