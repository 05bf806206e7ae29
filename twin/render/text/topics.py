"""Render topic counts as text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.render.text.layout import build_table, build_text
from twin.render.wording import format_member
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the workflows are slow to import
    from twin.workflows.search.topics import TopicsSummary


def render_topics(result: Result["TopicsSummary"], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    authors = format_member(summary["member"]) if summary["member"] else f"{len(summary['per_member'])} members"
    yield build_text(f"{summary['statements']:,} {summary['kind']} by {authors}", "bold")
    yield build_table(
        ("Year", "Labelled", *(topic.split()[0].replace("ellaneous", ".") for topic in summary["topics"])),
        (
            (str(year["year"]), year["statements"], *(f"{share:.0%}" for share in year["shares"].values()))
            for year in summary["per_year"]
        ),
    )
    yield build_text(f"The topics are {'; '.join(summary['topics'])}.", "dim")
    yield build_text(
        f"{summary['unlabelled']:,} have none, being retweets or too short. --format csv gives each month.", "dim"
    )
