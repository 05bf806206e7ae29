"""Vote thresholds."""

import re
from dataclasses import replace

import numpy as np

from twin.models.procedure.motions import FINAL_TYPES, Motion

_MEASURE = r"(?:a|an|the|this) (?:\w+ )?(?:resolution|bill|act|draft|measure|proposal)"
_CONSTITUTION = (
    r"(?:the|our) (?:U\.?\s?S\.? |United States |Federal )?Constitution\b"
    r"(?! of (?!the United States))"
)
_NOUN = rf"(?:amendments? to {_CONSTITUTION}|constitutional amendments?\b(?!(?: \w+){{0,3}} Act\b))"
_AMENDMENT = rf"(?:the )?(?:(?!the )[\w-]+ ){{0,5}}{_NOUN}"
_AMENDS = rf"(?:propos(?:e|es|ing) {_AMENDMENT}|amend(?:s|ing)? {_CONSTITUTION})"
# A rule or a finding can quote these phrases, so each must be the predicate of the measure itself.
_CONSTITUTIONAL_AMENDMENT = re.compile(
    "|".join(
        (
            rf"^\W*(?:{_MEASURE} |joint resolution )?(?:to |that |which )?{_AMENDS}",
            rf"^\W*(?:an? |proposed )*{_NOUN}",
            rf"\b(?-i:Proposing|PROPOSING) {_AMENDMENT}",
            rf"(?m:^)\W{{0,9}}(?-i:To|TO) {_AMENDS}",
            rf"\bthis (?:\w+ )?(?:resolution|bill|act|draft|measure|proposal) (?:would )?{_AMENDS}",
            rf"\bfollowing articles? (?:is|are) proposed as {_AMENDMENT}",
            rf"{_CONSTITUTION}(?: of the United States)? is (?:hereby )?amended",
            r"two.thirds of each House concurring therein",
        )
    ).replace(" ", r"\s+"),
    re.IGNORECASE,
)


def amends_constitution(text: str) -> bool:
    return bool(_CONSTITUTIONAL_AMENDMENT.search(text))


def apply_threshold(motion: Motion, title: str) -> Motion:
    """Require 2/3 on a final vote if `title` or the motion's text amends the Constitution."""
    if motion.vote_type in FINAL_TYPES and any(map(amends_constitution, (title, motion.user_text))):
        return replace(motion, requires="2/3")
    return motion


def has_passed(
    motion: Motion, yeas: np.ndarray, nays: np.ndarray, sworn_count: int, breaks_tie: np.ndarray
) -> np.ndarray:
    """Elementwise: True where the tally meets the threshold of `motion`.

    `breaks_tie` is True where the Vice President would vote yea; it applies only in the Senate.
    """
    share = motion.required_share
    if motion.requires == "1/2":
        return (yeas > nays) | ((yeas == nays) & breaks_tie & motion.allows_tie_break)
    base_count = sworn_count if motion.counts_all_sworn else yeas + nays
    return (yeas * share.denominator >= base_count * share.numerator) & (yeas > 0)
