"""Text formatting shared by the notes of workflows and by renderers."""

import re
from collections.abc import Sequence

SUPPORT_TODAY, FLOOR_VOTE = "support today", "floor vote"
"""The values of a forecast's `count_basis`."""
NO_STATEMENT_FOUND = "no statement found"
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""C0 and C1 codes but tab and newline, bidirectional overrides, and undecodable bytes."""


def format_truncated(names: Sequence[str], limit: int, separator: str = ", ") -> str:
    omitted_count = len(names) - limit
    return separator.join(names[:limit]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")


def format_count(count: int, noun: str) -> str:
    """As in "1 mark" and "2 marks". `noun` must have a regular plural."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_party_adjective(party: str) -> str:
    """The form that qualifies a noun, as in "Democratic side". Stored values keep "Democrat"."""
    return "Democratic" if party == "Democrat" else party


def format_percent(probability: float) -> str:
    return "under 1%" if probability < 0.005 else "over 99%" if probability > 0.995 else f"{probability:.0%}"


def remove_control_characters(text: str) -> str:
    return CONTROL_CHARACTERS.sub("", text)


def format_committee_name(chamber: str, name: str) -> str:
    """As in "Senate Finance" and "House Administration"."""
    return f"{chamber.title()} {name.removeprefix('House ')}"
