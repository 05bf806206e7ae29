"""Format the measurements as Markdown tables, with a mark on each figure that exceeds its guide."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.commands.steps import Step

_HEADINGS = {"command": "Command", "python": "Python", "dashboard": "Dashboard"}
_SIZE_LABELS = {"demo": "Demo", "real": "Real", "tenfold": "Ten times the posts"}
_LEGEND = (
    "Times are seconds, first / repeated. A figure in **bold** with a * exceeds its guide. At ten times the posts, only"
    " the guides marked + apply. The guide for memory is 4 GB, or 8 GB with the reading model."
)


@dataclass(frozen=True)
class Measurement:
    """`seconds` has the first run, and the repeated one if any. It is empty if the step failed."""

    seconds: Sequence[float]
    peak_gigabytes: float | None = None


def format_times(step: Step, size: str, measurement: Measurement) -> str:
    pairs = zip(measurement.seconds, step.get_guides(size), strict=False)
    return " / ".join(_format_figure(seconds, guide) for seconds, guide in pairs) or "**failed**"


def format_memory(step: Step, measurement: Measurement) -> str:
    return _format_figure(peak, step.memory_guide) if (peak := measurement.peak_gigabytes) else "-"


def format_tables(measurements: Mapping[Step, Mapping[str, Measurement]], sizes: Sequence[str]) -> Iterator[str]:
    """The lines of one table per interface. `measurements` are by step, then by size."""
    for interface, heading in _HEADINGS.items():
        if steps := [step for step in measurements if step.interface == interface and measurements[step]]:
            header = [heading, "Guide", *map(_SIZE_LABELS.get, sizes), f"Peak GB, {' / '.join(sizes)}"]
            yield from ("", _format_row(header), "|---" * len(header) + "|")
        for step in steps:
            by_size = measurements[step]
            times = [format_times(step, size, by_size[size]) if size in by_size else "" for size in sizes]
            peaks = [format_memory(step, by_size[size]) if size in by_size else "-" for size in sizes]
            yield _format_row([step.label, _format_guides(step), *times, " / ".join(peaks)])
    yield from ("", _LEGEND)


def _format_guides(step: Step) -> str:
    guides = {"first": step.first_guide, "repeat": step.repeat_guide}
    cells = [f"{guide:g}{'+' * (run in step.tenfold_guides)}" if guide else "-" for run, guide in guides.items()]
    return " / ".join(cells[: 1 + step.is_repeated]) if any(guides.values()) else ""


def _format_figure(value: float, guide: float | None) -> str:
    text = "<0.1" if value < 0.05 else f"{value:.{int(value < 10)}f}"
    return rf"**{text}**\*" if guide and value > guide else text


def _format_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
