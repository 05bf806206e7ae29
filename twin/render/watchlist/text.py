"""Text reports of the watch list and the digest."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.render.text.layout import build_table, build_text, indent_text
from twin.render.watchlist import wording
from twin.workspace.result import Result

if TYPE_CHECKING:
    from twin.workflows.watchlist.digest import DigestSummary
    from twin.workflows.watchlist.entries import WatchlistSummary

_EMPTY_ADVICE = "Add to it with `twin watch --bill BILL`, `--member NAME` or `--subject TEXT`."


def render_watchlist(result: "Result[WatchlistSummary]", limit: int | None) -> Iterator[RenderableType]:
    summary, count = result.summary, result.summary["entries"]
    opening = "".join(
        f"{verb} {n}. " for verb, n in (("Added", summary["added"]), ("Removed", summary["removed"])) if n
    )
    if not count:
        yield build_text(f"{opening}Your watch list is empty. {_EMPTY_ADVICE}")
        return
    yield build_text(f"{opening}Your watch list has {count} {'entries' if count > 1 else 'entry'}.", "bold")
    yield build_table(["Kind", "Name", "Added"], ([row["kind"], row["name"], row["added_on"]] for row in result.rows))


def render_digest(result: "Result[DigestSummary]", limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield build_text(wording.format_finding(summary) + f" {_EMPTY_ADVICE}" * (not summary["entries"]), "bold")
    if summary["path"]:
        yield build_text(f"Wrote {summary['path']}.")
        return
    sections = wording.list_sections(result, limit)
    for section in sections:
        yield build_text(f"\n{section.entry['name']}", "bold")
        for group in section.groups:
            if group.heading:
                yield indent_text(group.heading, width=2)
            for row in group.rows:
                url = f" {row['url']}" if row["url"] and row["type"] == "statement" else ""
                line = f"{wording.format_row_date(row, summary)}: {row['change']}{url}"
                yield indent_text(line, width=4 if group.heading else 2)
        for line in filter(None, (section.outlook, section.entry["error"])):
            yield indent_text(line, "dim", 2)
    if sections and (unchanged := wording.list_unchanged_entries(summary)):
        yield build_text(f"\nNothing new on: {'; '.join(map(wording.get_short_name, unchanged))}.", "dim")
    if any(group.omitted_rows for section in sections for group in section.groups):
        yield build_text(f"\nTo list every item, run it again with --since {summary['since']} --limit 0.", "dim")
