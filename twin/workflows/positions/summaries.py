"""Summary types and row fields of polls and interviews. Renderers import this module, so it must not import NumPy."""

from datetime import date
from typing import Any, Literal, TypedDict

from twin.models.positions.position import Position
from twin.workflows.twins.summaries import EngineSummary
from twin.workspace.result import ModelProvenance, Summary

PollAnswer = Literal["yes", "no", "undecided"]
POLL_ANSWERS: dict[str, PollAnswer] = {
    "support": "yes",
    "lean support": "yes",
    "unclear": "undecided",
    "lean oppose": "no",
    "oppose": "no",
}
"""By stance, from most to least supportive."""
SIMULATED_PREFIX = "[simulated] "


class AnswerCount(TypedDict):
    """`yes`, `no` and `undecided` sum to `members`. `expected_yes` is the sum of `p_yes`.

    `lean_yes` and `lean_no` are the parts of `yes` and `no` whose stance is only a lean.
    """

    members: int
    yes: int
    no: int
    undecided: int
    lean_yes: int
    lean_no: int
    expected_yes: float


class ChamberCount(AnswerCount):
    """`majority` and `cloture` are the yeas needed if every member votes, or None where they do not apply."""

    parties: dict[str, AnswerCount]
    majority: int | None
    cloture: int | None


class PollSummary(ModelProvenance, Summary):
    """Every dictionary is keyed by question. `model` is the model that read the questions."""

    questions: list[str]
    yes: dict[str, int]
    no: dict[str, int]
    undecided: dict[str, int]
    by_chamber: dict[str, dict[str, ChamberCount]]
    """The inner keys are house, senate and delegates. House counts exclude delegates."""
    by_party: dict[str, dict[str, AnswerCount]]
    by_source: dict[str, dict[str, int]]
    caveats: dict[str, list[str]]
    """Reasons to doubt a question's whole result."""
    precedents: dict[str, list[dict[str, Any]]]
    searched: dict[str, str]


class PollDeletionSummary(Summary):
    polls: int


class InterviewSummary(EngineSummary):
    question: str
    """The first question."""
    reader: str


class HistorySummary(Summary):
    interviews: int


def describe_position(position: Position, last_words: date | None) -> dict[str, Any]:
    return {
        "p_yes": position.p_yes,
        "stance": None if position.p_yes is None else SIMULATED_PREFIX + position.stance,
        "source": position.source,
        "basis": list(map(vars, position.basis)),
        "last_words": last_words,
    }
