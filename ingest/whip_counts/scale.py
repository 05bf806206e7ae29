"""The 1-to-5 scale of a whip count, and its direction."""

import re
from collections.abc import Iterable

from ingest.errors import IngestError
from ingest.whip_counts.positions import parse_position

DEFAULT_SCALE = "1=yes"
_POSITIONS = ("yes", "lean yes", "undecided", "lean no", "no")
SCALES = {DEFAULT_SCALE: _POSITIONS, "5=yes": _POSITIONS[::-1]}
"""The positions of the values 1 to 5, for each direction."""
_LEGEND_ENTRY = re.compile(r"(?i)\b(\d+) ?(?:=|:|is\b|means\b) ?([a-z][a-z -]*)")


def parse_scale_value(cell: str, scale: str) -> str | None:
    """The position of a `cell` from 1 to 5, or else None. `scale` is a key of `SCALES`."""
    return SCALES[scale][int(cell[0]) - 1] if re.fullmatch(r"[1-5](?:[.,]0+)?", cell) else None


def is_scale_heading(heading: str) -> bool:
    pattern = r"(?i)^(?:(?:whip|our|my|vote) )?(?:score|rating|scale)\b|\b1\W*(?:to)?\W*5\b"
    return bool(re.search(pattern, heading) or _list_legend_entries(heading))


def find_scale(cells: Iterable[str]) -> str | None:
    """The direction that a legend in `cells` states, such as `1 = yes, 5 = no`, or None if there is no legend.

    Raises IngestError if the legend fits neither direction.
    """
    if not (entries := [entry for cell in cells for entry in _list_legend_entries(cell)]):
        return None
    scales = [s for s in SCALES if all(parse_scale_value(value, s) == position for value, position in entries)]
    if not scales:
        legend = ", ".join(f"{value} = {position}" for value, position in entries[:5])
        raise IngestError(f"its legend ({legend}) is not a scale of 1 to 5 from yes to no, or from no to yes")
    return None if scales[1:] else scales[0]


def _list_legend_entries(text: str) -> list[tuple[str, str]]:
    entries = (
        (value, parse_position(re.sub(r" (?:to|and) *$", "", label))) for value, label in _LEGEND_ENTRY.findall(text)
    )
    return [(value, position) for value, position in entries if position in _POSITIONS]
