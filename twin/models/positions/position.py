"""A position, and the rule that keeps it consistent with its basis. Renderers import this, so it avoids NumPy."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

PositionSource = Literal["own record", "similar members", "unknown"]
LEAN_THRESHOLD, SURE_THRESHOLD = 0.6, 0.9
# How often a member whose facts all point one way voted that way, if the model was undecided or disagreed.
_P_IF_UNDECIDED, _P_IF_CONTRADICTED = 0.65, 0.42
_MIN_STATEMENT_COUNT = 2


@dataclass(frozen=True)
class BasisItem:
    """One fact from a member's record."""

    date: date
    kind: str
    """One of vote, sponsorship, cosponsorship, post, speech and release."""
    text: str
    """A statement's own words. For any other kind, a clause with no subject, such as "Voted yea on H.R. 8, ..."."""
    url: str | None
    direction: int
    """1 if the fact points to yes on the proposal, -1 if it points to no, and 0 if it only concerns the subject."""
    measure: str | None = None
    """The bill or amendment as a member would name it in a sentence, such as "the Raise the Wage Act"."""
    favors_measure: bool | None = None
    """False for a nay on `measure`, True for a yea or a signature, and None for a statement."""
    context: str | None = None
    """For a statement, the heading and the sentences that are needed to read it correctly."""

    @property
    def is_statement(self) -> bool:
        return self.kind not in ("vote", "sponsorship", "cosponsorship")


@dataclass(frozen=True)
class Position:
    p_yes: float | None
    """The probability that the member would vote for the proposal. None for an open question."""
    source: PositionSource
    """With "unknown", neither the member's record nor those of similar members tell."""
    basis: list[BasisItem]
    """Most informative first."""

    @property
    def stance(self) -> str:
        """One of support, lean support, unclear, lean oppose and oppose."""
        if self.p_yes is None or (confidence := max(self.p_yes, 1 - self.p_yes)) < LEAN_THRESHOLD:
            return "unclear"
        return ("" if confidence >= SURE_THRESHOLD else "lean ") + ("support" if self.p_yes > 0.5 else "oppose")


@dataclass(frozen=True)
class PrecedentRecord:
    """An earlier bill or amendment on the proposal's subject. `direction` is as in `BasisItem`."""

    date: date
    text: str
    url: str | None
    direction: int


@dataclass(frozen=True)
class ProposalPositions:
    """`positions` and `last_words` are keyed by bioguide ID."""

    positions: dict[str, Position]
    precedents: list[PrecedentRecord]
    last_words: dict[str, date]
    """The date of each member's latest statement before the as-of date; no key for a member without any."""
    reader: str
    """The model that read the proposal, or "none"."""
    searched: str
    """A sentence that states which records were searched, with their date ranges."""
    notes: list[str]
    """Reasons to doubt the positions as a whole. A report shows them beside its finding."""


def build_position(p_yes: float | None, basis: list[BasisItem], is_forecast: bool = False) -> Position:
    """Sort `basis`: the items that explain `p_yes`, then contrary ones, then unsigned ones.

    Unless `is_forecast`, `p_yes` is first moved so that the stance does not contradict a unanimous basis.
    """
    if p_yes is None:
        return Position(None, "own record" if basis else "unknown", basis)
    directions = {item.direction for item in basis} - {0}
    # Votes and signatures are surer evidence than the direction of a quote.
    decisive_directions = {item.direction for item in basis if item.measure} - {0} or directions
    if stated_direction := _find_stated_direction(basis):
        p_yes = 0.5 + stated_direction * max(stated_direction * (p_yes - 0.5), _P_IF_UNDECIDED - 0.5)
    elif len(decisive_directions) == 1 and not is_forecast:
        (direction,) = decisive_directions
        p_direction = 0.5 + direction * (p_yes - 0.5)
        p_direction = max(p_direction, _P_IF_UNDECIDED) if p_direction > 1 - LEAN_THRESHOLD else _P_IF_CONTRADICTED
        p_yes = 0.5 + direction * (p_direction - 0.5)
    side = 1 if p_yes > 0.5 else -1
    basis = sorted(basis, key=lambda item: (side, -side, 0).index(item.direction))
    position = Position(round(p_yes, 4), "own record", basis)
    if position.stance == "unclear":
        return replace(position, source="unknown")
    return position if side in directions else replace(position, source="similar members")


def _find_stated_direction(basis: list[BasisItem]) -> int:
    """1 or -1 if `_MIN_STATEMENT_COUNT` statements point that way and postdate every contrary item; otherwise 0."""
    for direction in (1, -1):
        contrary_day = max((item.date for item in basis if item.direction == -direction), default=date.min)
        days = [item.date for item in basis if item.is_statement and item.direction == direction]
        if sum(day > contrary_day for day in days) >= _MIN_STATEMENT_COUNT:
            return direction
    return 0
