"""Charts of RGCN embeddings: the t-SNE map, and cosponsors' cosine similarity to the sponsor and the bill."""

import numpy as np
from matplotlib.figure import FigureBase

from twin.render.charts.chart import Chart, get_party_colors
from twin.workflows.cosponsors.study import MapPoint, Proximity

_MARKERS = "o^sDv"


def draw_legislators(rows: list[MapPoint]) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        axes, parties = figure.subplots(), sorted({row["party"] or "Unknown" for row in rows})
        for i, party in enumerate(parties):
            color, marker = get_party_colors(parties)[party], _MARKERS[i % len(_MARKERS)]
            for chamber, face_color in (("house", color), ("senate", "none")):
                if group := [row for row in rows if (row["party"] or "Unknown", row["chamber"]) == (party, chamber)]:
                    x, y = np.array([(row["x"], row["y"]) for row in group]).T
                    label = f"{party}, {chamber.title()}"
                    axes.scatter(x, y, 22, face_color, marker=marker, edgecolors=color, label=label)
        axes.set(xticks=[], yticks=[])
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)

    return Chart("Legislators, by t-SNE of their embeddings", 5.2, draw_figure)


def draw_similarity(proximities: dict[str, Proximity]) -> Chart:
    def draw_figure(figure: FigureBase) -> None:
        for axes, (name, proximity) in zip(figure.subplots(len(proximities)), proximities.items(), strict=True):
            for (kind, counts), line_style in zip(proximity["histograms"].items(), ("-", "--"), strict=True):
                edges = np.linspace(-1, 1, len(counts) + 1)
                axes.stairs(np.divide(counts, sum(counts)), edges, ls=line_style, lw=2, label=kind)
            axes.set(xlabel=f"Cosine of a cosponsor with the {name}", ylabel="Share")
            axes.legend()

    return Chart("Active and passive cosponsors", 5.2, draw_figure)
