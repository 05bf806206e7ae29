"""The user's own remarks on a row of a whip count."""

from typing import NamedTuple


class Annotation(NamedTuple):
    """Free text, stored as it was typed. `date` is not parsed, so `01/02` needs no locale."""

    note: str = ""
    source: str = ""
    date: str = ""


ANNOTATION_HEADINGS = Annotation(
    note=r"(?:known|staff|our|my|whip|meeting|call)?(?:notes?|comments?|remarks?|conditions?|details)+",
    source=r"(?:known)?sources?|per|reportedby|heardfrom|accordingto",
    date=r"(?:known)?date|asof|when|(?:date)?(?:last)?updated?|(?:date|last)+contact(?:ed)?|(?:last)?contactdate",
)
"""For each field, a pattern for the normalized headings of its columns."""
