"""Prompt a model for questions about a bill, and filter its reply."""

import math
import re

from agents.engines.interface import Engine, Prompt, parse_model_size
from agents.provisions import MAX_QUESTIONS

_MAX_TEXT_CHARACTERS = 8000  # with the reply, this fits the 4k context that some servers default to
_QUESTION = re.compile(r"^[\W\d]*([A-Z][^?\n]{20,300}\?)\W*$", re.MULTILINE)


def can_write_questions(engine: Engine) -> bool:
    """True from 3B parameters (a 1.7B model garbles and repeats), or if the name has no size, as when hosted."""
    return parse_model_size(engine.model, default=math.inf) >= 3


def build_prompt(bill_text: str) -> Prompt:
    return Prompt(
        f"A bill before Congress:\n{bill_text[:_MAX_TEXT_CHARACTERS]}\n\nWrite {MAX_QUESTIONS} neutral"
        " questions that ask a member of Congress where they stand on it. Each is about one"
        " provision, the most contested first. Each question"
        " names its subject and makes sense alone. Write one a line, and nothing else.",
        system="You prepare questions for a nonpartisan survey of legislators.",
        max_tokens=900,
        temperature=0.3,
    )


def parse_questions(reply: str, bill_text: str) -> list[str]:
    """The distinct questions in `reply` that share at least two word stems with `bill_text`."""
    vocabulary = _extract_stems(bill_text)
    questions = {question.lower(): question for question in _QUESTION.findall(reply)}
    return [text for text in questions.values() if len(_extract_stems(text) & vocabulary) >= 2][:MAX_QUESTIONS]


def _extract_stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[a-z]{5,}", text.lower())}
