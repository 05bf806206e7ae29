"""Text reports of a forecast, a backtest and the track record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from twin.render import call_wording
from twin.render.status_wording import is_after_vote, is_progression_headline, list_status_lines
from twin.render.text.layout import build_table, build_text, indent_text, render_provenance, render_quotes
from twin.render.text.progression import render_progression
from twin.render.wording import (
    VOTE_LABELS,
    format_amendment,
    format_member,
    format_outcome,
    format_percent,
    format_support,
    format_vote,
    is_support_count,
)
from twin.workspace.result import Result

if TYPE_CHECKING:  # every command imports this module, and the models are slow to import
    from twin.models.forecast.call_list import CallSummary
    from twin.workflows.forecast.backtest import BacktestSummary
    from twin.workflows.forecast.summaries import ForecastSummary, NoVoteSummary, Row
    from twin.workflows.forecast.track_record import TrackRecordSummary

_MAX_LISTED_MEMBERS = 5
_MAX_TIMELINE_EVENTS = 8


def render_forecast(result: Result[ForecastSummary | NoVoteSummary], limit: int | None) -> Iterator[RenderableType]:
    summary, rows = result.summary, result.rows
    title = summary.get("short_title") or summary.get("title") or ""
    yield build_text(f"{summary['bill_id'] or 'Draft'} {title}"[:300], "bold")
    if summary.get("stage"):
        yield from _render_status(summary)
    if "calls" not in summary:
        return
    replay = f", replaying {summary['rollcall_id']}" if summary["rollcall_id"] else ""
    yield build_text(f"{summary['chamber'].title()}, as of {summary['as_of']}{replay}.")
    if summary["amendment"]:
        yield build_text(format_amendment(summary), "bold")
    if is_support_count(summary):
        yield build_text(format_support(summary))
    yield build_table(
        ("Vote", "Odds", "Yeas", "80% interval", "Needed"),
        (
            (
                format_vote(tally).capitalize(),
                format_percent(tally["p_pass"]),
                tally["yeas"],
                f"{tally['yeas_low']} to {tally['yeas_high']}",
                f"{tally['needed']} ({tally['requires']})",
            )
            for tally in filter(None, (summary["cloture"], summary))
        ),
    )
    buckets = ", ".join(f"{count} {name}" for name, count in summary["buckets"].items())
    yield build_text(f"On {VOTE_LABELS[summary['vote_type']]}: {buckets}.")
    yield build_text(f"The party line gives {summary['party_line_yeas']} yeas.")
    yield from _render_changes(summary)
    if not is_progression_headline(summary):
        yield from render_progression(summary, is_headline=False)
    yield from _render_committees(summary)
    yield from _render_calls(summary["calls"], rows, limit)
    yield ""
    if summary["known"]:
        yield build_text(f"With {summary['known']} position(s) of your own.", "dim")
    column = summary["known_column"]
    if column and not any("column" in note and column in note for note in summary["notes"]):
        yield build_text(f"Your count was read from the column {column!r}.", "dim")
    yield render_provenance(summary)


def _render_status(summary: ForecastSummary | NoVoteSummary) -> Iterator[RenderableType]:
    if is_progression_headline(summary):
        yield from render_progression(summary, is_headline=True)
    yield build_text(f"Stage{' today' * is_after_vote(summary)}: {summary['stage']}. {summary['stage_text']}")
    for label, text in list_status_lines(summary):
        yield build_text(f"{label}: {text}")
    if timeline := summary["timeline"]:
        yield build_text("Timeline:")
    if omitted_count := max(len(timeline) - _MAX_TIMELINE_EVENTS, 0):
        yield indent_text(f"{omitted_count} earlier event(s) are in --format json.", "dim", 2)
    for event in timeline[omitted_count:]:
        yield indent_text(f"{event['date']}  {event['text']}", width=2)
    yield ""


def _render_changes(summary: ForecastSummary) -> Iterator[RenderableType]:
    if outcome := summary["outcome"]:
        yield build_text(format_outcome(outcome))
    if changes := summary["changes"]:
        yield build_text(
            f"Since the last forecast, as of {changes['as_of']}: the odds were"
            f" {format_percent(changes['p_pass'])}, and {changes['moved']} member(s) moved by 5 points or more."
        )
        for change in changes["movers"][:_MAX_LISTED_MEMBERS]:
            yield indent_text(f"{change['name']}: {format_percent(change['was'])} to {format_percent(change['now'])}")


def _render_committees(summary: ForecastSummary) -> Iterator[RenderableType]:
    if summary["calls"]["committees"]:
        yield build_text("\nWho decides in committee", "bold")
    if unlisted := call_wording.format_unlisted_committees(summary):
        yield build_text(unlisted)
    for committee in summary["calls"]["committees"]:
        if lines := call_wording.list_committee_lines(committee):
            yield build_text(committee["name"])
            yield from map(indent_text, lines)


def _render_calls(calls: CallSummary, rows: list[Row], limit: int | None) -> Iterator[RenderableType]:
    yield build_text(f"\nWhom to call for a {calls['want']} on {format_vote(calls)}", "bold")
    yield build_text(call_wording.format_votes_needed(calls))
    # Only the first list with a member is shown in full: `win` if votes of the other party are needed, else `hold`.
    order = ("win", "hold") if calls["needed_from_other_party"] else ("hold", "win")
    detailed_call = next((call for call in order if any(row["call"] == call for row in rows)), None)
    for call in order:
        ranked = sorted((row for row in rows if row["call"] == call), key=lambda r: r["call_rank"])
        if call != detailed_call:
            names = ", ".join(
                f"{row['name']} {format_percent(row['p_cross'])}{_format_labels(row)}"
                for row in ranked[:_MAX_LISTED_MEMBERS]
            )
            yield build_text(
                f"\nFirst to {call}, with the chance to cross: {names}." if names else f"\nNobody is left to {call}."
            )
            continue
        yield build_text(f"\nTo {call}:")
        for row in ranked[:limit]:
            yield from _render_call(row)
        if limit and limit < len(ranked):
            yield build_text(f"Showing {limit} of {len(ranked)}. --limit 0 or --format csv gives all.", "dim")
    informative_rows = sorted((row for row in rows if row["information"]), key=lambda r: -r["information"])
    if informative_rows:
        names = ", ".join(f"{row['name']} ({row['swing']:.0%})" for row in informative_rows[:_MAX_LISTED_MEMBERS])
        yield build_text(f"Whose answer would tell most, with the gap in the odds from no to yes: {names}.")


def _render_call(row: Row) -> Iterator[RenderableType]:
    flip_suffix = "" if row["flip_score"] is None else f"; flip score {row['flip_score']:.2f}"
    count_suffix = f"; your count: {row['known']}" if row["known"] else ""
    yield build_text(
        f"\n{row['call_rank']}. {format_member(row)}{_format_labels(row)}: {format_percent(row['p_cross'])} to cross;"
        f" their answer is worth {row['swing'] * 100:.0f} points{flip_suffix}{count_suffix}"
    )
    if annotation := call_wording.format_annotation(row):
        yield indent_text(f"Your note: {annotation}")
    for reason in row["reasons"]:
        yield indent_text(reason["text"])
        if reason["kind"] == "statement" and reason["url"]:
            yield indent_text(reason["url"], "dim")
    yield from render_quotes(row, 1)


def _format_labels(row: Row) -> str:
    return f" [{labels}]" if (labels := call_wording.format_call_labels(row)) else ""


def render_backtest(result: Result[BacktestSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    without = f", without {' and '.join(summary['without'])}" if summary["without"] else ""
    yield build_text(
        f"{summary['task']} in Congress {' and '.join(map(str, summary['congresses']))}:"
        f" {summary['rollcalls']:,} roll calls, model {summary['model']}{without}",
        "bold",
    )
    subsets = {"All": summary, "Split roll calls": summary["on_split"], "First look": summary["on_first_look"]}
    yield build_table(
        ("Votes", "Count", "Accuracy", "Baseline", "Brier"),
        (
            (name, scores["votes"], scores["accuracy"], scores["baseline"], scores["brier"])
            for name, scores in (subsets | summary["by_party"]).items()
        ),
    )
    yield build_table(
        ("Forecast", "Were yeas", "Votes"), ((b["p_yea"], b["yeas"], b["votes"]) for b in summary["calibration"])
    )
    low, high = summary["gain_interval"]
    metrics = {
        "Always yea": summary["always_yea"],
        "Gain over the baseline, 90% interval": f"{low:.3f} to {high:.3f}",
        "Calibration error": summary["calibration_error"],
        "Within-party AUC": summary["within_party_auc"],
        "Brier score of the odds": summary["pass_brier"],
        "  of the base rate": summary["pass_brier_of_base_rate"],
        "Coverage of the 80% interval": summary["interval_coverage"],
        "  its mean width": summary["interval_width"],
    }
    calls = summary["calls"]
    rankings = {"Who crosses: call list": calls["call_list"], "Who crosses: plain rule": calls["plain_rule"]}
    if flip_scores := summary.get("flip_scores"):
        rankings |= {"Who flips: flip score": flip_scores["flip_score"], "Who flips: forecast": flip_scores["forecast"]}
        names = {"kendall_tau": "Kendall's tau", "r_squared": "R squared"}
        metrics |= {f"Binned flip scores: {name}": flip_scores["binned"][key] for key, name in names.items()}
    yield build_table(("Figure", "Value"), metrics.items())
    yield build_table(("Ranking", "AUC", "Precision"), ((n, r["auc"], r["precision"]) for n, r in rankings.items()))
    if summary["path"]:
        yield build_text(f"Wrote a row for each vote to {summary['path']}.")


def render_track_record(result: Result[TrackRecordSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield build_table(
        ("Bill", "Vote", "As of", "Odds", "Interval", "Result", "Accuracy", "Made"),
        (
            (
                row["bill_id"],
                f"{row['chamber']} {row['vote_type']}"
                + ", support today" * is_support_count(row)
                + ", with your count" * bool(row["known"]),
                row["as_of"],
                format_percent(row["p_pass"]),
                f"{row['yeas_low']} to {row['yeas_high']}",
                row["rollcall_id"] and f"{'passed' if row['passed'] else 'failed'}, {row['yeas']}",
                row["accuracy"],
                "not scored"
                if is_support_count(row)
                else {None: "not yet voted on", True: "in advance", False: "afterwards"}[row["in_advance"]],
            )
            for row in result.rows
        ),
    )
    line = f"{summary['forecasts']} stored; {summary['scored']} made in advance of a vote since held."
    if summary["scored"]:
        line += (
            f" Accuracy {summary['accuracy']:.3f}, Brier score of the odds"
            f" {summary['pass_brier']:.3f}, interval coverage {summary['interval_coverage']:.0%}."
        )
    yield build_text(line)
