"""A scatter plot of members on the first two DKPS axes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D

from twin.render.charts.chart import GREY, TEXT_COLOR, Chart, get_party_colors
from twin.render.wording import Row

_VOTE_MARKERS = {"yea": "^", "nay": "v", "no vote": "o"}
_LABELED_COUNT = 5


def draw_dkps(rows: Sequence[Row]) -> Chart:
    """Rows have `coords` and `vote`, and for senators may have `nearest` and `flip_score`."""
    senators = sorted((row for row in rows if row.get("nearest")), key=lambda row: -row["flip_score"])

    def draw_figure(figure: FigureBase) -> None:
        axes = figure.subplots()
        axes.set(xticks=[], yticks=[], xlabel="First axis", ylabel="Second axis")
        handles = _draw_members(axes, rows) + _draw_defectors(axes, rows, senators)
        axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=2)

    return Chart("Similar members lie close together", 5.6 if senators else 4.8, draw_figure)


def _draw_members(axes: Axes, rows: Sequence[Row]) -> list[Line2D]:
    """Draw the points and return the legend handles. Parties differ in fill too, for readers who cannot see color."""
    parties = [party for party, _ in Counter(_get_party(row) for row in rows).most_common()]
    colors, handles = get_party_colors(parties), []
    for i, party in enumerate(sorted(parties[:2]) + parties[2:]):
        face, edge = [(colors[party],) * 2, ("white", colors[party]), (colors[party], TEXT_COLOR)][min(i, 2)]
        handles.append(Line2D([], [], marker="s", ls="", mfc=face, mec=edge, label=party[:24]))
        for vote, marker in _VOTE_MARKERS.items():
            if group := [row for row in rows if (_get_party(row), _get_vote(row)) == (party, vote)]:
                x, y = np.array(list(map(_get_coords, group))).T
                sizes = [44 if row["chamber"] == "senate" else 16 for row in group]
                points = axes.scatter(x, y, sizes, marker=marker, fc=face, ec=edge, lw=0.8, alpha=0.85, zorder=2)
                points.set_urls([f"#member-{row['bioguide']}" for row in group])
    votes_cast = {_get_vote(row) for row in rows}
    style: Row = {"ls": "", "color": GREY}
    for vote, marker in _VOTE_MARKERS.items():
        if vote in votes_cast:
            handles.append(Line2D([], [], marker=marker, label=vote, **style))
    return [*handles, Line2D([], [], marker="o", ms=9, label="larger: a senator", **style)]


def _draw_defectors(axes: Axes, rows: Sequence[Row], senators: Sequence[Row]) -> list[Line2D]:
    if not senators:
        return []
    rows_by_bioguide = {row["bioguide"]: row for row in rows}
    segments = [(_get_coords(row), _get_coords(rows_by_bioguide[row["nearest"]])) for row in senators]
    axes.add_collection(LineCollection(segments, colors=GREY, lw=0.5, alpha=0.55, zorder=1))
    axes.add_collection(LineCollection(segments[:_LABELED_COUNT], colors=TEXT_COLOR, lw=1.6, zorder=3))
    handles = [Line2D([], [], color=GREY, lw=1, label="senator to nearest defector")]
    # The rank labels are in one row above the axes, so they overlap neither points nor each other.
    for slot, rank in enumerate(sorted(range(len(segments[:_LABELED_COUNT])), key=lambda i: segments[i][0])):
        axes.annotate(
            str(rank + 1),
            segments[rank][0],
            (0.2 + 0.15 * slot, 1.02),
            textcoords="axes fraction",
            fontweight="bold",
            arrowprops={"arrowstyle": "-", "ls": ":", "color": TEXT_COLOR, "lw": 0.9},
        )
    for rank, row in enumerate(senators[:_LABELED_COUNT], start=1):
        handles.append(Line2D([], [], ls="", label=f"{rank}. {row['name'][:28]}"))
    return handles


def _get_coords(row: Row) -> tuple[float, float]:
    x, y = [*row["coords"], 0.0][:2]
    return x, y


def _get_party(row: Row) -> str:
    return row["party"] or "Unknown"


def _get_vote(row: Row) -> str:
    return row["vote"] if row["vote"] in _VOTE_MARKERS else "no vote"
