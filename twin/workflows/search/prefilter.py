"""Find literals that every match of a pattern contains. RE2 scans for a literal several times faster."""

import re
from collections.abc import Iterable

_MAX_LITERAL_COUNT = 5
_MIN_SELECTIVE_LENGTH = 4
# RE2 does not skip ahead to a case-insensitive literal with k or s, which have a third case.
_FAST_LITERAL = re.compile(r"[a-jl-rt-z0-9]{3,}")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[[^]]*]")
_INNERMOST_GROUP = re.compile(r"\(\?:[^()]*\)")
_QUANTIFIED = re.compile(r".(?:[?*]|\{[\d,]+\})")


def build_prefilter(alternative_lists: Iterable[list[str]]) -> list[str]:
    """The fewest literal patterns, of which a text matches one if it has an alternative of each of `alternative_lists`.

    Empty if scanning for them would be no faster.
    """
    covers = [cover for cover in map(_cover_alternatives, alternative_lists) if 0 < len(cover) <= _MAX_LITERAL_COUNT]
    literals = min(covers, key=_rank_cover, default=[])
    return [f"(?i){literal}" for literal in literals]


def list_alternatives(pattern: str) -> list[str]:
    """The required text of each alternative of a `SearchTerm`'s `pattern`, with a space in place of all else."""
    text = _ESCAPE_OR_CLASS.sub(" ", pattern)
    while _INNERMOST_GROUP.search(text):
        text = _INNERMOST_GROUP.sub(" ", text)
    return _QUANTIFIED.sub(" ", text.replace("(?i:", " ")).split("|")


def _cover_alternatives(alternatives: list[str]) -> list[str]:
    """A greedy choice of literals, such that each of `alternatives` contains one. Empty if there is none."""
    remaining, literals = [text.encode("ascii", "replace").decode().lower() for text in alternatives], []
    while remaining:
        if not (candidates := _FAST_LITERAL.findall(remaining[0])):
            return []
        literal = max(
            candidates,
            key=lambda item: (len(item) >= _MIN_SELECTIVE_LENGTH, sum(item in text for text in remaining), len(item)),
        )
        literals.append(literal)
        remaining = [text for text in remaining if literal not in text]
    return literals


def _rank_cover(literals: list[str]) -> tuple[int, int]:
    return len(literals), -min(map(len, literals))
