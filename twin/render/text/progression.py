"""Text reports of whether a bill will move, and of the backtest of those odds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.render.status_wording import format_factor_heading, format_progression
from twin.render.text.layout import build_table, build_text, indent_text
from twin.render.wording import Row
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the models are slow to import
    from twin.workflows.progression.backtest import ProgressionBacktestSummary


def render_progression(summary: Row, is_headline: bool) -> Iterator[RenderableType]:
    if sentence := format_progression(summary):
        yield build_text(sentence, "bold") if is_headline else build_text(f"\n{sentence}")
        for factor in summary["factors"]:
            yield indent_text(f"{format_factor_heading(factor)} {factor['text']}", width=2)
        if is_headline:
            yield ""


def render_backtest(result: Result[ProgressionBacktestSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield build_text(
        f"progression in Congress {' and '.join(map(str, summary['congresses']))}: {summary['bills']:,} bills that had"
        " not passed their chamber 30 days after introduction",
        "bold",
    )
    steps = {"Passes its chamber": summary["chamber"], "Reaches the President": summary["law"]}
    yield build_table(
        ("Outcome", "Bills that did", "Average precision", "AUC", "Brier"),
        ((name, s["positives"], s["average_precision"], s["auc"], s["brier"]) for name, s in steps.items()),
    )
    for name, scores in steps.items():
        yield build_table(
            (f"{name}: forecast", "Share that did", "Bills"),
            ((row["predicted"], row["observed"], row["bills"]) for row in scores["calibration"]),
        )
    if summary["path"]:
        yield build_text(f"Wrote a row for each bill to {summary['path']}.")
