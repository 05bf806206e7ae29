"""Vote types, their default thresholds, and the `Motion` that a model forecasts."""

import re
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

# Vote type -> default share of yeas required.
VOTE_TYPES = {
    "passage": "1/2",
    "suspension": "2/3",
    "concur": "1/2",
    "proceed": "1/2",
    "cloture": "3/5",
    "cloture-to-proceed": "3/5",
    "override": "2/3",
}
SPECIAL_RULE_PATTERN = r"^(Providing for|Relating to) (\w+ )?(consideration|disposition)|^Waiving"
"""The official title of a House resolution that sets the terms of a debate."""
CLOTURE_TYPES = ("cloture", "cloture-to-proceed")
PASSAGE_TYPES = ("passage", "suspension", "concur")
FINAL_TYPES = (*PASSAGE_TYPES, "override")
_CONCURRENCE_PATTERN = r"(?i)(On the Motion: )?[^:]*(concur|conference report|recede)(?!rent)"


@dataclass(frozen=True)
class Draft:
    text: str
    sponsor: str
    cosponsors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Motion:
    """A vote model's only input about the vote. `requires` is a fraction; `text` replaces the bill's summary."""

    chamber: str
    vote_type: str
    requires: str
    day: date
    bill_id: str | None = None
    draft: Draft | None = None
    text: str | None = None

    @property
    def user_text(self) -> str:
        """The user's own text: the draft's, or `text`. Empty if there is none."""
        return self.draft.text if self.draft else self.text or ""

    @property
    def required_share(self) -> Fraction:
        return Fraction(self.requires)

    @property
    def counts_all_sworn(self) -> bool:
        """True if `requires` is a share of all sworn members (3/5 in the Senate), not of those voting."""
        return self.chamber == "senate" and self.requires == "3/5"

    @property
    def allows_tie_break(self) -> bool:
        return self.chamber == "senate" and self.requires == "1/2"


def classify_vote(category: str | None, question: str | None) -> str | None:
    """Return a key of `VOTE_TYPES`, or None for a vote that is not on the whole bill, such as an amendment."""
    question = question or ""
    if category == "cloture":
        return "cloture-to-proceed" if re.search(r"(?i)\bproceed", question) else "cloture"
    if category == "passage":
        is_concurrence = re.match(_CONCURRENCE_PATTERN, question)
        return "concur" if is_concurrence else "passage"
    if question.startswith(("On the Motion to Proceed", "On the Motion (Motion to Proceed")):
        return "proceed"
    return {"passage-suspension": "suspension", "veto-override": "override"}.get(category or "")


def resolve_threshold(vote_type: str, requires: str | None) -> str:
    """Return the larger of `requires` and the default for `vote_type`: the Senate often agrees to require 60."""
    stated_share = requires if requires and re.fullmatch(r"[1-9]/[1-9]", requires) else "1/2"
    return max(stated_share, VOTE_TYPES[vote_type], key=Fraction)
