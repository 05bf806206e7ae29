"""Charts of a forecast or a poll: the tally against its threshold, and a chamber's seats by bucket."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import FigureBase

from twin.render.charts.chart import GREY, LIGHT_GREY, NAY_COLOR, TEXT_COLOR, WIDTH, YEA_COLOR, Chart
from twin.render.position_wording import get_stance_label
from twin.render.wording import Row, format_percent, format_vote
from twin.workflows.positions.summaries import POLL_ANSWERS

_BUCKET_STYLES = {
    "firm yes": ("^", YEA_COLOR, YEA_COLOR),
    "lean yes": ("^", "white", YEA_COLOR),
    "toss-up": ("o", "#f2b134", TEXT_COLOR),
    "lean no": ("v", "white", NAY_COLOR),
    "firm no": ("v", NAY_COLOR, NAY_COLOR),
}
STANCE_BUCKETS = dict(zip(POLL_ANSWERS, _BUCKET_STYLES, strict=True))


def draw_tally(tally: Row, seat_count: int) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes = figure.add_axes((0.03, 0.3, 0.94, 0.42), xlim=(0, seat_count), ylim=(-1, 1))
        axes.set_axis_off()
        low, high, needed = tally["yeas_low"], tally["yeas_high"], tally["needed"]
        axes.barh(0, seat_count, 0.5, color=LIGHT_GREY)
        axes.barh(0, high - low + 1, 1.1, low - 0.5, color="#8fc79c", edgecolor=YEA_COLOR)
        axes.plot(tally["yeas"], 0, "o", color=TEXT_COLOR, clip_on=False)
        axes.axvline(needed, color=TEXT_COLOR, lw=2)
        axes.text(needed, 1.15, f"{needed} needed", ha="center", va="bottom", fontweight="bold")
        label = f"● {tally['yeas']} yeas expected, likely {low} to {high}"
        if outcome := tally.get("outcome"):
            axes.plot(outcome["yeas"], 0, "X", color="white", mec=TEXT_COLOR, ms=9, clip_on=False)
            label += f"; ✕ {outcome['yeas']} cast"
        axes.text(seat_count / 2, -1.25, label, ha="center", va="top")
        for end, side in ((0, "left"), (seat_count, "right")):
            axes.text(end, 0.75, str(end), ha=side, color=GREY, fontsize=9)

    title = f"{format_vote(tally).capitalize()}: {format_percent(tally['p_pass'])}"
    return Chart(title, 0.95, draw_figure, manual_layout=True)


def draw_seats(tally: Row, rows: Sequence[Row], is_cloture: bool) -> Chart:
    probability_column, bucket_column = ("p_cloture", "cloture_bucket") if is_cloture else ("p_yea", "bucket")
    seats = [(row["bioguide"], row[probability_column], row[bucket_column]) for row in rows]
    counts = ", ".join(f"{count} {name}" for name, count in tally["buckets"].items())
    return _draw_hemicycle(f"Seats: {counts}", seats, list(_BUCKET_STYLES))


def draw_poll_seats(title: str, rows: Sequence[Row]) -> Chart:
    seats = [(row["bioguide"], row["p_yes"], get_stance_label(row)) for row in rows]
    return _draw_hemicycle(title, seats, list(STANCE_BUCKETS))


def _draw_hemicycle(title: str, seats: Sequence[tuple[str, float, str]], labels: Sequence[str]) -> Chart:
    """`seats` are (bioguide, probability, label), and `labels` name the five buckets from yes to no.

    Seats are ordered from the left by descending probability. Each links to its member's details.
    """

    def draw_figure(figure: FigureBase) -> None:
        sorted_seats = sorted(seats, key=lambda seat: -seat[1])
        coords, spacing = _compute_hemicycle(len(sorted_seats))
        axes = figure.add_axes((0, 0.14, 1, 0.8), xlim=(-1.08, 1.08), ylim=(-0.08, 1.08), aspect=1)
        axes.set_axis_off()
        size = min(spacing * WIDTH * 72 * 0.36, 15) ** 2
        for i, (label, (marker, face, edge)) in enumerate(zip(labels, _BUCKET_STYLES.values(), strict=True)):
            style: Row = {"marker": marker, "facecolors": face, "edgecolors": edge}
            indices = [index for index, seat in enumerate(sorted_seats) if seat[2] == label]
            points = axes.scatter(coords[indices, 0], coords[indices, 1], size, **style)
            points.set_urls([f"#member-{sorted_seats[index][0]}" for index in indices])
            axes.scatter(x := -0.96 + 0.46 * i, -0.15, 60, clip_on=False, **style)
            axes.text(x + 0.06, -0.15, str(len(indices)), va="center_baseline", fontweight="bold")
            axes.text(x + 0.05, -0.22, label, ha="center", va="top")

    return Chart(title, 3.2, draw_figure, manual_layout=True)


def _compute_hemicycle(seat_count: int) -> tuple[np.ndarray, float]:
    """Return (seat_count, 2) coordinates from left to right, and the radial gap between arcs."""
    radii = np.linspace(0.42, 1, max(round(np.sqrt(seat_count / 3.8) + 0.4), 2))
    arc_seat_counts = np.diff(np.round(np.cumsum([0, *radii]) / radii.sum() * seat_count)).astype(int)
    angles = np.concatenate([np.linspace(np.pi, 0, count) for count in arc_seat_counts])
    coords = np.repeat(radii, arc_seat_counts) * np.array([np.cos(angles), np.sin(angles)])
    return coords.T[np.argsort(-angles, kind="stable")], radii[1] - radii[0]
