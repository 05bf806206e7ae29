"""The chart type and its style, rendered as inline SVG or saved to a file."""

import io
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from markupsafe import escape
from matplotlib.figure import Figure, FigureBase

from ingest.tables.writing import open_atomic
from twin.phrases import remove_control_characters

TEXT_COLOR, GREY, LIGHT_GREY = "#1c2430", "#5d6675", "#d5d9e0"
YEA_COLOR, NAY_COLOR = "#1b7837", "#762a83"
_PARTY_COLORS = {"Democrat": "#2166ac", "Republican": "#b2182b"}
_FALLBACK_COLORS = ("#0f766e", "#b45309", "#4b5563")
WIDTH = 5.0
"""In inches. Text remains legible when this width is scaled to a phone screen."""

_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": TEXT_COLOR,
    "text.parse_math": False,  # a `$` in a name or title must not start mathtext
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "twin",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.0,
}
_DRAW_LOCK = threading.Lock()  # matplotlib's settings and fonts are shared by all threads


@dataclass(frozen=True)
class Chart:
    """`title` is also the ARIA label, and `height` is in inches. `manual_layout` disables constrained layout."""

    title: str
    height: float
    draw: Callable[[FigureBase], None]
    manual_layout: bool = False

    def __html__(self) -> str:
        return self._svg

    @cached_property
    def _svg(self) -> str:
        with _apply_style():
            figure = Figure((WIDTH, self.height), layout=None if self.manual_layout else "constrained")
            self.draw(figure)
            figure.savefig(svg := io.StringIO(), format="svg", transparent=True)
        document = svg.getvalue()
        opening_tag, body = document[document.index("<svg") :].split(">", 1)
        label = f'role="img" aria-label="{escape(self.title)}"'
        return f"{opening_tag} {label}>{body.partition('</metadata>')[2]}"


def save_charts(charts: Sequence[Chart], heading: str, footer: str, path: Path) -> None:
    """Save `charts` in rows of two, each at its size in a page. The suffix of `path` selects the format."""
    column_count = min(len(charts), 2)
    rows = [charts[start : start + column_count] for start in range(0, len(charts), column_count)]
    heights = [max(chart.height for chart in row) + 0.3 for row in rows]
    with _apply_style():
        figure = Figure((WIDTH * column_count + 0.4, sum(heights) + 1.1), layout="constrained")
        _add_wrapped_text(figure.suptitle, heading, fontweight="bold")
        _add_wrapped_text(figure.supxlabel, footer, fontsize=8, color=GREY)
        panels = figure.subfigures(len(rows), column_count, squeeze=False, height_ratios=heights)
        for chart, panel in zip(charts, panels.flat, strict=False):
            _add_wrapped_text(panel.suptitle, chart.title, fontsize=10)
            chart.draw(panel)
        image_format = path.suffix[1:].lower()
        figure.savefig(buffer := io.BytesIO(), format=image_format, dpi=130)
    image = buffer.getvalue()
    if image_format == "svg":  # XML forbids most control characters
        image = remove_control_characters(image.decode()).encode()
    with open_atomic(path) as file:
        file.write(image)


def _add_wrapped_text(add_text: Callable[..., object], text: str, **style: object) -> None:
    """Matplotlib measures wrapped text as math despite `parse_math`, so `$` must be escaped."""
    escaped = remove_control_characters(text).replace("$", r"\$")
    add_text(escaped, wrap=True, parse_math=True, **style)


def get_party_colors(parties: Iterable[str]) -> dict[str, str]:
    return _PARTY_COLORS | dict(zip(sorted({*parties} - {*_PARTY_COLORS}), cycle(_FALLBACK_COLORS)))


@contextmanager
def _apply_style() -> Iterator[None]:
    with _DRAW_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
