"""The paper's overview of the data: statements by month, by member and by topic."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from twin.render.charts.chart import GREY, TEXT_COLOR, Chart
from twin.render.wording import Row
from twin.workflows.search.topics import TopicsSummary

_BLUE, _THOUSANDS_FORMAT = "#3d6a9e", "{x:,.0f}"
_MIN_MONTHLY_COUNT = 20


def draw_monthly_counts(summary: TopicsSummary) -> Chart:
    title = f"{summary['kind'].capitalize()} per month"
    return draw_months(title, summary["per_month"], "statements", _THOUSANDS_FORMAT)


def draw_months(title: str, rows: Sequence[Row], column: str, tick_format: str) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes, values = figure.subplots(), [row[column] for row in rows]
        axes.bar(np.array([row["month"] for row in rows]), values, 26, align="edge", color=_BLUE)
        axes.yaxis.set_major_formatter(StrMethodFormatter(tick_format))
        axes.locator_params("y", integer=isinstance(values[0], int))
        _set_date_axis(axes)

    return Chart(title, 2.6, draw_figure)


def draw_member_counts(summary: TopicsSummary) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes = figure.subplots()
        axes.hist([row["statements"] for row in summary["per_member"]], 30, color=_BLUE, rwidth=0.9)
        axes.set(xlabel=summary["kind"].capitalize(), ylabel="Members")
        axes.xaxis.set_major_formatter(StrMethodFormatter(_THOUSANDS_FORMAT))
        axes.locator_params("x", nbins=5)

    return Chart(f"{summary['kind'].capitalize()} per member", 2.6, draw_figure)


def draw_topic_shares(summary: TopicsSummary, rows: Sequence[Row]) -> Chart:
    """Draw one subplot per topic, so that no topic is identified by color alone."""
    topics = list(summary["topics"])

    def draw_figure(figure: FigureBase) -> None:
        counts = np.array([row["statements"] for row in rows]).reshape(-1, len(topics))
        months: list[date] = [row["month"] for row in rows[:: len(topics)]]
        shares = np.array([row["share"] for row in rows]).reshape(counts.shape)
        is_sparse = counts.sum(axis=1) < _MIN_MONTHLY_COUNT
        colors = [(_BLUE, 0.3 if sparse else 1) for sparse in is_sparse]
        grid = figure.subplots(len(topics) // 2, 2, sharex=True, sharey=True)
        for axes, topic, topic_shares, topic_counts in zip(grid.flat, topics, shares.T, counts.T, strict=True):
            axes.bar(months, topic_shares, 31, align="edge", color=colors)
            name = topic.split(" and Public")[0]
            overall_share = topic_counts.sum() / max(counts.sum(), 1)
            axes.set_title(f"{name} {overall_share:.0%}", loc="left", fontsize=9, color=TEXT_COLOR)
            axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
            _set_date_axis(axes, 5)
        grid[0, 0].set_ylim(0, shares[is_sparse if is_sparse.all() else ~is_sparse].max(initial=0.1) * 1.05)
        note = f"Pale months have under {_MIN_MONTHLY_COUNT} {summary['kind']}."
        figure.supxlabel(note * bool(is_sparse.any()), fontsize=9, color=GREY)

    return Chart(f"Each topic's share of the month's {summary['kind']}, model-labelled", 4.6, draw_figure)


def _set_date_axis(axes: Axes, max_ticks: int = 7) -> None:
    locator = dates.AutoDateLocator(minticks=2, maxticks=max_ticks)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
