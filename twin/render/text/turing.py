"""Text reports of the Turing test."""

from collections.abc import Iterator

from rich.console import RenderableType

from twin.render.text.layout import build_table, build_text, render_provenance, render_row_count
from twin.render.wording import format_member
from twin.workflows.twins.summaries import CandidatesSummary, TuringSummary
from twin.workspace.result import Result


def render_scores(result: Result[TuringSummary], limit: int | None) -> Iterator[RenderableType]:
    columns = ("system", "n", "dropped", "accuracy", "tau", "accuracy_strong", "tau_strong", "copied")
    summary, rows = result.summary, result.rows
    yield build_text(summary["finding"], "bold")
    members = {row["bioguide"]: row for row in rows}
    for bioguide, member in members.items():
        yield build_text(f"{format_member(member)}: {member['text']} from {member['split']} on", "bold")
        yield build_table(columns, ([row[name] for name in columns] for row in rows if row["bioguide"] == bioguide))
    if len(members) > 1:
        medians = summary["median_tau"], summary["median_tau_strong"], summary["median_copied"]
        median_rows = [(system, *(by_system[system] for by_system in medians)) for system in summary["median_tau"]]
        yield build_table(("Median", "tau", "tau_strong", "copied"), median_rows)
    yield build_text(
        "tau is 0 when a detector cannot tell a twin's posts from real ones, and 1 when it always"
        " can. accuracy and tau are from a detector that reads meaning, and the strong ones from one that reads"
        " spelling and wording; the first sentence gives the more accurate. The control is real posts against real"
        " posts. With 100 posts a side, luck alone moves an accuracy by up to about 0.07. n is the number of"
        " posts a side, dropped those that the model failed to write, and copied the share that repeat real text."
    )
    yield render_provenance(summary)


def render_candidates(result: Result[CandidatesSummary], limit: int | None) -> Iterator[RenderableType]:
    rows = sorted(result.rows, key=lambda row: -row["posts"])
    yield build_table(
        ("Id", "Member", "Posts", "Tested on"),
        ((row["bioguide"], format_member(row), row["posts"], row["text"]) for row in rows[:limit]),
    )
    yield from render_row_count(len(rows[:limit]), len(rows))
    yield build_text(f"{len(rows)} members have enough text. Test one with --member, or some with --sample.")
