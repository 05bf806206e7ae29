"""Draw the charts of a result, and save them as an image."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any, cast

from twin.errors import TwinError
from twin.render import position_wording, search_wording, wording
from twin.render.charts import cosponsorship, maps, scores, statements, turing, votes
from twin.render.charts.chart import Chart, save_charts
from twin.render.wording import Row
from twin.workflows.positions.summaries import PollSummary
from twin.workflows.search.statements import SearchSummary
from twin.workflows.search.topics import TopicsSummary
from twin.workspace.output_paths import check_output_path
from twin.workspace.result import Result
from twin.workspace.workspace import DEMO_NOTE, translate_errors

_MAX_RANKED_ROWS = 20


@translate_errors()
def plot(result: Result, out: str | os.PathLike[str]) -> None:
    """Save the charts of `result` to `out`, whose suffix selects PNG or SVG. Raises TwinError if it has none."""
    path, summary = Path(out).expanduser(), result.summary
    if path.suffix.lower() not in (".png", ".svg"):
        raise TwinError(f"Name a file that ends in .png or .svg, not {path.name!r}.")
    check_output_path(None, path)
    if not (charts := draw_charts(result)):
        raise TwinError(f"This {result.kind} result has nothing to draw.")
    footer = [wording.format_provenance(summary)] if "as_of" in summary else []
    footer += ["Includes your own count: private."] * bool(summary.get("known"))
    footer += ["The twins' text is simulated."] * (summary.get("engine", "none") != "none")
    footer += position_wording.list_caveats(summary)
    footer += [DEMO_NOTE] * (DEMO_NOTE in summary["notes"])
    save_charts(charts, _format_heading(result), " ".join(footer), path)


def draw_charts(result: Result) -> list[Chart]:
    has_charts = result.kind in _CHART_BUILDERS and len(result.table)
    return _CHART_BUILDERS[result.kind](result.summary, result.rows) if has_charts else []


def _format_heading(result: Result) -> str:
    summary = result.summary
    if "bill_id" in summary:
        return f"{wording.format_bill(summary['bill_id'])} {summary.get('chamber', '').title()}".strip()
    if result.kind == "poll":
        return "Simulated poll" + (f": {summary['questions'][0]}" if len(summary["questions"]) == 1 else "")
    if result.kind == "search counts":
        return search_wording.format_finding(cast(SearchSummary, summary))
    if result.kind == "backtest":
        return f"Backtest: {summary['task']}, Congress {' and '.join(map(str, summary['congresses']))}"
    if result.kind == "cosponsor study":
        return f"Congress {summary['congress']} in the RGCN"
    if result.kind == "turing" and len({row["bioguide"] for row in result.rows}) == 1:
        return wording.format_member(result.rows[0])
    member = summary if result.kind == "allies" else summary.get("member")
    return wording.format_member(member) if member else "Congress"


def _draw_forecast(summary: Row, rows: Sequence[Row]) -> list[Chart]:
    tallies = [tally for tally in (summary["cloture"], summary) if tally]
    charts = [votes.draw_tally(tally, summary["seats"]) for tally in tallies]
    return charts + [votes.draw_seats(tally, rows, tally is not summary) for tally in tallies]


def _draw_poll(summary: PollSummary, rows: Sequence[Row]) -> list[Chart]:
    """One hemicycle per question and chamber, of the members who can vote."""
    return [
        votes.draw_poll_seats(
            f"{shorten(question, 60, placeholder='...')}\n" * (len(summary["questions"]) > 1)
            + f"{chamber.title()}: {count['yes']} yes, {count['no']} no, {count['undecided']} undecided",
            [row for row in rows if (row["question"], row["chamber"], row["can_vote"]) == (question, chamber, True)],
        )
        for question, chambers in summary["by_chamber"].items()
        for chamber, count in chambers.items()
        if count["majority"]
    ]


def _draw_ask(summary: Row, rows: Sequence[Row]) -> list[Chart]:
    accuracy = scores.draw_method_accuracy(summary["accuracy"], summary["standard_error"])
    return [maps.draw_dkps(rows), *[accuracy] * (summary["accuracy"]["dkps"] is not None)]


def _draw_flipscores(summary: Row, rows: Sequence[Row]) -> list[Chart]:
    scored_rows = [row for row in rows if row["flip_score"]]  # 0 in a party with no defector
    ranking_charts = (
        [_draw_top_rows("The highest flip scores", scored_rows, "flip_score", "{:.2f}")] if scored_rows else []
    )
    return [maps.draw_dkps(summary["map"]), *ranking_charts]


def _draw_turing(summary: Row, rows: Sequence[Row]) -> list[Chart]:
    is_single_member = len({row["bioguide"] for row in rows}) == 1
    return turing.draw_histograms(rows) if is_single_member else [turing.draw_taus(rows)]


def _draw_backtest(summary: Row, rows: Sequence[Row]) -> list[Chart]:
    flip_charts = [scores.draw_flip_bins(summary["flip_scores"]["binned"])] if summary.get("flip_scores") else []
    return [scores.draw_backtest_accuracy(summary), scores.draw_calibration(summary["calibration"]), *flip_charts]


def _draw_topics(summary: TopicsSummary, rows: Sequence[Row]) -> list[Chart]:
    count_charts = [statements.draw_monthly_counts(summary), statements.draw_member_counts(summary)]
    return [*count_charts[: 1 if summary["member"] else 2], statements.draw_topic_shares(summary, rows)]


def _draw_search_counts(summary: SearchSummary, rows: Sequence[Row]) -> list[Chart]:
    by, share_title = summary["by"], "Matches as a share of statements on file"
    if by == "month":
        return [
            statements.draw_months("Matches per month", rows, "matches", "{x:,.0f}"),
            statements.draw_months(share_title, rows, "share", "{x:.2%}"),
        ]
    if by == "member":
        return [_draw_top_rows("The members with the most matches", rows, "matches", "{:,.0f}")]
    return [
        scores.draw_ranking(title, {search_wording.format_group(row, by): row[column] for row in rows}, value_format)
        for title, column, value_format in (
            ("Matches by party", "matches", "{:,.0f}"),
            (share_title, "share", "{:.2%}"),
        )
    ]


def _draw_top_rows(title: str, rows: Sequence[Row], column: str, value_format: str) -> Chart:
    values = {wording.format_member(row): row[column] for row in rows[:_MAX_RANKED_ROWS]}
    return scores.draw_ranking(title, values, value_format)


_CHART_BUILDERS: dict[str, Callable[[Any, Sequence[Row]], list[Chart]]] = {
    "forecast": _draw_forecast,
    "poll": _draw_poll,
    "ask": _draw_ask,
    "flipscores": _draw_flipscores,
    "turing": _draw_turing,
    "backtest": _draw_backtest,
    "topics": _draw_topics,
    "search counts": _draw_search_counts,
    "cosponsors": lambda _, rows: [_draw_top_rows("The chance of signing", rows, "p_sign", "{:.0%}")],
    "allies": lambda _, rows: [_draw_top_rows("The closest allies", rows, "closeness", "{:.2f}")],
    "cosponsor study": lambda summary, _: [
        cosponsorship.draw_legislators(summary["map"]),
        cosponsorship.draw_similarity(summary["nearness"]),
    ],
}
