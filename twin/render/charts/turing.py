"""Charts of the Turing test: the detector's scores for real and simulated posts, and tau by system."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import FigureBase

from twin.render.charts.chart import GREY, LIGHT_GREY, NAY_COLOR, Chart
from twin.render.wording import Row


def draw_histograms(rows: Sequence[Row]) -> list[Chart]:
    """`rows` belong to one member. Return one chart per system that generated enough posts."""
    return [_draw_histogram(row) for row in rows if row["histogram"]]


def draw_taus(rows: Sequence[Row]) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes, systems = figure.subplots(), list(dict.fromkeys(row["system"] for row in rows))
        taus = [[row["tau"] for row in rows if row["system"] == name and row["tau"] is not None] for name in systems]
        axes.boxplot(taus, tick_labels=systems, medianprops={"color": NAY_COLOR, "lw": 2})
        axes.set(ylabel="tau: 0 cannot be told from real", ylim=(-0.02, 1.02))

    return Chart("How easily each system's posts are detected, over members", 3.4, draw_figure)


def _draw_histogram(row: Row) -> Chart:
    is_control = row["system"] == "control"

    def draw_figure(figure: FigureBase) -> None:
        axes, real, tested = figure.subplots(), *(row["histogram"][key] for key in ("real", "tested"))
        edges, label = np.linspace(0, 1, len(real) + 1), "Also real" if is_control else "Simulated"
        axes.stairs(real, edges, fill=True, fc=LIGHT_GREY, ec=GREY, lw=1, label="Real")
        axes.stairs(tested, edges, color=NAY_COLOR, hatch="///", lw=1.5, label=label)
        axes.set(xlabel="The detector's chance that it is simulated", ylabel="Count", xlim=(0, 1))
        axes.margins(y=0.3)
        axes.legend(ncols=2, loc="upper center")

    name = "Control, real against real" if is_control else f"The {row['system']} twin"
    return Chart(f"{name}: tau {row['tau']:.2f}", 2.5, draw_figure)
