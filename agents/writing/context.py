"""The inputs from which a twin's answer is written and against which it is checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from agents.prompts import Persona


@dataclass(frozen=True)
class Fact:
    """A vote, sponsorship or cosponsorship. `text` is a clause with no subject, such as "Voted yea on H.R. 8"."""

    date: date
    kind: str
    text: str
    direction: int
    """1 if the fact points to yes on the question, -1 if it points to no, and 0 if it only concerns the subject."""
    measure: str | None
    """The bill or amendment as named in a sentence, such as "the Raise the Wage Act"."""
    favors_measure: bool


@dataclass(frozen=True)
class Statement:
    """A member's real words. `direction` is as in `Fact`."""

    date: date
    text: str
    direction: int


@dataclass(frozen=True)
class AnswerContext:
    """`facts` and `statements` are ordered by decreasing relevance, and none points against `stance`."""

    persona: Persona
    question: str
    bill_name: str | None
    """Set if `question` is about a whole bill."""
    stance: str | None
    """One of support, lean support, lean oppose and oppose. None for an open question."""
    is_inferred: bool
    """Whether `stance` is inferred from similar members."""
    facts: Sequence[Fact]
    statements: Sequence[Statement]

    @property
    def direction(self) -> int:
        """1 for yes, -1 for no, and 0 for an open question."""
        return 0 if self.stance is None else 1 if self.stance.endswith("support") else -1

    @property
    def is_hedged(self) -> bool:
        return self.stance is not None and (self.is_inferred or self.stance.startswith("lean"))
