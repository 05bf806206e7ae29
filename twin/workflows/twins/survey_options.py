"""Validate the options shared by `ask` and `flipscores`, and read the files that they name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from agents.engines.interface import Engine
from agents.provisions import MAX_QUESTIONS
from ingest.readers.questions import read_questions, read_text
from twin.errors import TwinError
from twin.models.twins.questions import parse_user_questions
from twin.workflows.twins.time_budget import parse_duration
from twin.workspace.input_files import read_input_file

MAX_REPLICATES = 100
PAPER_REPLICATES = 20
# (questions answered, replicates per question)
_DEFAULT_DIMENSIONS, _WORDS_ONLY_DIMENSIONS, _SMALL_MODEL_DIMENSIONS = (1, 1), (2, 1), (1, 4)


class SurveyKeywords(TypedDict, total=False):
    questions: int | Sequence[str] | str | os.PathLike[str] | None
    """A question count, a sequence of questions, or the path of a file of questions."""
    generate: int | None
    """The number of questions that the twins answer; the rest are used only to retrieve evidence."""
    replicates: int | None
    budget: str | float | None
    """A duration such as "10m", or a number of seconds. `generate` and `replicates` are then upper limits."""
    text: str | os.PathLike[str] | None
    """The path of a file with the bill's text, which replaces its summary."""
    words_only: bool
    """Tell the twins nothing of party, votes or bills. `paper` implies it."""
    paper: bool
    exact: bool


@dataclass(frozen=True)
class SurveyOptions:
    """Validated options. The field names are persisted in the private file's "last ask" state: do not rename them."""

    questions: int | list[str] | None = None
    generate: int | None = None
    replicates: int | None = None
    text: str | None = None
    paper: bool = False
    exact: bool = False
    seconds: float | None = None
    words_only: bool = False

    @classmethod
    def from_keywords(cls, options: SurveyKeywords) -> "SurveyOptions":
        """Raises TypeError for an unknown keyword, and TwinError for an invalid value or an unreadable file."""
        if unknown := options.keys() - SurveyKeywords.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        questions, text = options.get("questions"), options.get("text")
        if isinstance(questions, str | os.PathLike):
            questions = read_input_file(read_questions, questions)
        if not isinstance(questions, int | None):
            questions = [question.text for question in parse_user_questions(questions)]
        for name, count, max_count in (
            ("questions", questions, MAX_QUESTIONS),
            ("generate", options.get("generate"), MAX_QUESTIONS),
            ("replicates", options.get("replicates"), MAX_REPLICATES),
        ):
            if isinstance(count, int) and not 1 <= count <= max_count:
                raise TwinError(f"--{name} must be from 1 to {max_count}, not {count}.")
        paper, budget = options.get("paper", False), options.get("budget")
        return cls(
            questions,
            options.get("generate"),
            options.get("replicates"),
            read_input_file(read_text, text) if text else None,
            paper,
            paper or options.get("exact", False),
            None if budget is None else parse_duration(budget),
            options.get("words_only", False),
        )

    @property
    def recipe_name(self) -> str:
        return "paper" if self.paper else "words-only" if self.words_only else "default"

    def get_dimensions(self, question_count: int, engine: Engine | None) -> tuple[int, int]:
        """Return (questions answered, replicates per question). With a time budget, both are upper limits."""
        if self.paper:
            default = question_count, PAPER_REPLICATES
        elif self.seconds:
            default = question_count, MAX_REPLICATES
        elif self.questions is not None or self.generate or (self.words_only and engine and engine.name == "vllm"):
            default = question_count, 1
        elif self.words_only:
            default = _SMALL_MODEL_DIMENSIONS if engine and engine.continues_text else _WORDS_ONLY_DIMENSIONS
        else:
            default = _DEFAULT_DIMENSIONS
        return min(self.generate or default[0], question_count if engine else 0), self.replicates or default[1]
