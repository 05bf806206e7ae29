"""Render the agenda as text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.render import agenda_wording
from twin.render.text.layout import build_text, indent_text
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the workflows are slow to import
    from twin.workflows.agenda.agenda import AgendaSummary


def render_agenda(result: Result["AgendaSummary"], limit: int | None) -> Iterator[RenderableType]:
    summary, count = result.summary, result.summary["items"]
    subject = {0: "No vote is", 1: "1 vote is"}.get(count, f"{count} votes are")
    yield build_text(f"{subject} scheduled or near, as of {agenda_wording.format_date(summary['as_of'])}.", "bold")
    if summary["is_stale"]:
        advice = " Run `twin update`" + ", or choose an earlier day with --as-of" * bool(summary["data_through"])
        yield build_text(f"{agenda_wording.format_data_age(summary)}{advice}.", "yellow")
    for row in result.rows:
        yield build_text(f"\n{agenda_wording.format_heading(row)}", "bold")
        vote = agenda_wording.format_vote(row)
        if row["p_pass"] is not None:
            vote += f": {agenda_wording.format_odds(row).lower()}; {agenda_wording.format_tally(row)}"
        yield indent_text(f"{vote}.", width=2)
        yield indent_text(row["reason"], "dim", 2)
    has_odds = any(row["p_pass"] is not None for row in result.rows)
    yield build_text(f"\n{agenda_wording.format_method(summary, has_odds)}".rstrip(), "dim")
