"""Charts of accuracy against baselines, calibration, flip-score validation and rankings."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter

from twin.render.charts.chart import GREY, LIGHT_GREY, TEXT_COLOR, YEA_COLOR, Chart
from twin.render.wording import METHOD_LABELS, Row


def draw_backtest_accuracy(backtest: Row) -> Chart:
    subsets = {"All votes": backtest, "Split votes": backtest["on_split"]}
    subsets |= {"First look": backtest["on_first_look"], **backtest["by_party"]}
    subsets = {name: subset for name, subset in subsets.items() if subset["votes"]}

    def draw_figure(figure: FigureBase) -> None:
        axes, y_positions = figure.subplots(), np.arange(len(subsets))
        styles = {"accuracy": ("Forecast", -0.2, YEA_COLOR, ""), "baseline": ("Party line", 0.2, LIGHT_GREY, "//")}
        for name, (label, offset, color, hatch) in styles.items():
            values = [subset[name] for subset in subsets.values()]
            bars = axes.barh(y_positions + offset, values, 0.38, fc=color, ec=GREY, hatch=hatch, label=label)
            axes.bar_label(bars, fmt="{:.1%}", padding=3, fontsize=9)
        axes.set_yticks(y_positions, list(subsets))
        axes.set(xlim=(0, 1.14), xticks=[0, 0.5, 1], ylim=(len(subsets) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    return Chart("Votes predicted correctly", 3.4, draw_figure)


def draw_method_accuracy(accuracy: Mapping[str, float | None], errors: Mapping[str, float]) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes, methods = figure.subplots(), [name for name in METHOD_LABELS if accuracy[name] is not None]
        bars = axes.barh(
            [METHOD_LABELS[name] for name in methods],
            [accuracy[name] or 0 for name in methods],
            0.6,
            xerr=[errors[name] for name in methods],
            color=[YEA_COLOR if name == "dkps" else LIGHT_GREY for name in methods],
            ec=GREY,
        )
        axes.bar_label(bars, fmt="{:.1%}", padding=4)
        axes.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], ylim=(len(methods) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))

    return Chart("Votes predicted correctly, with standard errors", 3.0, draw_figure)


def draw_calibration(bins: Sequence[Row]) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], "--", color=GREY, lw=1, label="Perfect")
        predicted, observed = ([row[name] for row in bins] for name in ("p_yea", "yeas"))
        axes.plot(predicted, observed, "o-", color=YEA_COLOR, label="Forecast")
        axes.set(xlabel="Forecast chance of a yea", ylabel="Share that were yeas")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, 0))
        axes.legend()

    return Chart("Calibration", 3.4, draw_figure)


def draw_flip_bins(bins: Row) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes, shares = figure.subplots(), np.array(bins["flipped"])
        errors = np.sqrt(shares * (1 - shares) / bins["senators"])
        axes.errorbar(np.arange(len(shares)), shares, errors, fmt="o", color=TEXT_COLOR, capsize=3)
        axes.set_xticks(range(len(shares)), [f"n={count:,}" for count in bins["senators"]])
        axes.set(xlabel="Flip score: zero, then fifths of the rest", ylabel="Senators who flipped")
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))

    return Chart("Do higher flip scores flip more often?", 3.4, draw_figure)


def draw_ranking(title: str, values: Mapping[str, float], value_format: str) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes = figure.subplots()
        bars = axes.barh(list(values), list(values.values()), 0.7, color=YEA_COLOR)
        axes.bar_label(bars, fmt=value_format, padding=3, fontsize=9)
        axes.set(xticks=[], ylim=(max(len(values), 1) - 0.5, -0.5))
        axes.margins(x=0.15)
        axes.spines["bottom"].set_visible(False)

    return Chart(title, 0.6 + 0.25 * len(values), draw_figure)
