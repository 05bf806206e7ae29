"""The questions for a bill: the user's, a model's, or derived from its provisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agents import question_writing
from agents.answering import CachedEngine
from agents.provisions import MAX_QUESTIONS, derive_questions
from twin.errors import TwinError

MAX_QUESTION_LENGTH = 500


@dataclass(frozen=True)
class Question:
    text: str
    origin: Literal["user", "model", "derived", "placeholder"]


def parse_user_questions(texts: Sequence[str]) -> list[Question]:
    distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    if not 1 <= len(distinct) <= MAX_QUESTIONS:
        raise TwinError(f"Give 1 to {MAX_QUESTIONS} questions; there are {len(distinct)}.")
    if long := [text for text in distinct if len(text) > MAX_QUESTION_LENGTH]:
        raise TwinError(f"Shorten to {MAX_QUESTION_LENGTH} characters the question {long[0][:60]!r}...")
    return [Question(text, "user") for text in distinct]


def build_bill_questions(text: str, answerer: CachedEngine | None, dry_run: bool) -> list[Question]:
    """The whole bill first. Derived questions fill in for those that the model fails to write."""
    derived = [Question(question, "derived") for question in derive_questions(text)]
    if not derived:
        raise TwinError("The bill's text has no sentence to ask about. Pass --text or --questions.")
    if answerer is None or not question_writing.can_write_questions(answerer.engine):
        return derived
    prompt = question_writing.build_prompt(text)
    if dry_run and answerer.estimate_cost([(prompt, 0)]).answer_count:
        return [Question(f"{derived[i % len(derived)].text} ({i + 1})", "placeholder") for i in range(MAX_QUESTIONS)]
    reply = answerer.answer_prompts([prompt])[0][0].text
    written = [Question(q, "model") for q in question_writing.parse_questions(reply, text)]
    fuller = derived[1:] if len(written) < len(derived) else []
    return [derived[0], *written, *fuller][:MAX_QUESTIONS]
