"""Render cosponsor rankings, allies and the cosponsor study as text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.phrases import format_count
from twin.render.text.layout import build_table, build_text, indent_text, render_provenance, render_row_count
from twin.render.wording import format_member
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the workflows are slow to import
    from twin.workflows.cosponsors.allies import AlliesSummary
    from twin.workflows.cosponsors.ranking import RankingSummary
    from twin.workflows.cosponsors.study import StudySummary

_SPLIT_LABELS = {"signed": "By signing date, as in the paper", "introduced": "By date of introduction"}


def render_ranking(result: Result["RankingSummary"], limit: int | None) -> Iterator[RenderableType]:
    summary, rows = result.summary, result.rows
    yield build_text(f"{summary['bill_id'] or 'Draft'}: {summary['title'] or 'no title on file'}", "bold")
    replay_note = " This replays the day of its introduction." * (summary["state"] == "replay")
    yield build_text(
        f"Sponsored by {format_member(summary['sponsor'])}, with {format_count(summary['cosponsors'], 'cosponsor')}"
        f" so far. About {summary['expected']:.0f} more are expected by {summary['until']}.{replay_note}"
    )
    if summary["signed_since"]:
        listed_count = sum(row["signed"] is not None for row in rows[:limit])
        yield build_text(f"In the end {summary['signed_since']} more signed, {listed_count} of them listed here.")
    yield build_text("")
    for row in rows[:limit]:
        original_clause = f", {row['p_original']:.0%} as an original if so" * (summary["state"] != "introduced")
        outcome = {"original": " Did, as an original.", "later": " Did, later."}.get(row["signed"], "")
        yield build_text(
            f"{row['rank']:>3}. {format_member(row)}: {row['p_sign']:.0%} to sign{original_clause}.{outcome}"
        )
        ally_names = ", ".join(ally["name"] for ally in row["allies"])
        for line in (*row["reasons"], *([f"Closest to {ally_names}."] if ally_names else [])):
            yield indent_text(line, "dim", 7)
    yield from render_row_count(len(rows[:limit]), len(rows))
    yield render_provenance(summary)


def render_allies(result: Result["AlliesSummary"], limit: int | None) -> Iterator[RenderableType]:
    rows = result.rows
    yield build_text(f"Who keeps the same company on bills as {format_member(result.summary)}", "bold")
    yield build_table(
        ("", "Member", "Closeness", "Bills together"),
        ((row["rank"], format_member(row), row["closeness"], row["bills_together"]) for row in rows[:limit]),
    )
    yield from render_row_count(len(rows[:limit]), len(rows))
    yield render_provenance(result.summary)


def render_study(result: Result["StudySummary"], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield build_text(f"Active or passive cosponsorship in Congress {summary['congress']}", "bold")
    yield build_text(
        f"Tested from {summary['as_of']} on. Each figure is the mean and standard deviation over"
        f" {format_count(summary['seeds'], 'random seed')}."
    )
    for split, count in summary["test_signatures"].items():
        yield build_text(f"\n{_SPLIT_LABELS[split]}: {count:,} signatures", "bold")
        yield build_table(
            ("Model", "F1 of active", "Macro-F1"),
            (
                (row["model"], _format_mean_sd(row, "f1"), _format_mean_sd(row, "macro_f1"))
                for row in result.rows
                if row["split"] == split
            ),
        )
    yield build_table(
        ("Ranking of who will sign", "Recall at 20"),
        ((name, _format_mean_sd(row, "recall")) for name, row in summary["recall_at_20"].items()),
    )
    yield build_table(
        ("The RGCN's cosine with", "Active", "Passive", "AUC for active"),
        ((f"the {name}", row["active"], row["passive"], row["auc"]) for name, row in summary["nearness"].items()),
    )
    yield build_text(
        f"Of a member's nearest neighbours in the RGCN, {summary['neighbours_of_own_party']:.0%}"
        " are of their own party. --plot FILE draws the map."
    )
    if summary["path"]:
        yield build_text(f"Wrote each prediction to {summary['path']}.")
    yield render_provenance(summary)


def _format_mean_sd(row: dict[str, float], metric: str) -> str:
    return f"{row[metric]:.3f} ± {row[f'{metric}_sd']:.3f}"
