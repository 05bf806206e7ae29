"""Allocate a survey's time budget: first to prompt variants, then to more questions, then to more replicates."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from agents.answering import CachedEngine, PromptReplicates
from twin.errors import TwinError

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?) *(h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *", re.I)
_MAX_SECONDS = 7 * 24 * 3600
_PROBE_SIZE = 48
# Covers the time to embed the answers, and an underestimate of the generation time.
_OVERHEAD_FACTOR = 1.15
_FINISHING_SECONDS = 3
# Answers that need no engine request have no estimated cost, so the deadline does not limit their number.
_MAX_REPLICATES_WITHOUT_REQUESTS = 4

QuestionT = TypeVar("QuestionT")
QuestionT_contra = TypeVar("QuestionT_contra", contravariant=True)


class AnswerGenerator(Protocol[QuestionT_contra]):
    """The part of a recipe that a time budget uses."""

    def count_variants(self, question: QuestionT_contra) -> int: ...
    def list_requests(self, questions: Sequence[QuestionT_contra], replicates: int) -> PromptReplicates: ...
    def generate_answers(self, questions: Sequence[QuestionT_contra], replicates: int) -> object: ...


def parse_duration(budget: str | float) -> float:
    """Return `budget` in seconds. A number is already in seconds; a string needs a unit, since "10" is ambiguous.

    Raises TwinError unless the duration is positive and at most one week.
    """
    if isinstance(budget, str):
        parts = [] if _DURATION_PART.sub("", budget.strip()) else _DURATION_PART.findall(budget)
        seconds = sum(float(amount) * _UNIT_SECONDS[unit[0].lower()] for amount, unit in parts)
    else:
        seconds = budget
    if not 0 < seconds <= _MAX_SECONDS:
        raise TwinError(f"--budget is a time of up to a week, such as 90s, 10m or 1h30m, not {budget!r}.")
    return seconds


def generate_until_deadline(
    cached_engine: CachedEngine,
    deadline: float,
    max_dimensions: tuple[int, int],
    build_prompts: Callable[[list[int]], list[QuestionT]],
    generator: AnswerGenerator[QuestionT],
) -> tuple[list[QuestionT], int]:
    """Return the prompts and the replicate count that every twin completed before `deadline` (`time.monotonic()`).

    `max_dimensions` limits (questions, replicates). `build_prompts` takes question indices. A step starts only if it
    is estimated to finish by `deadline`, so all members get the same number of answers. Raises TwinError if one answer
    per member does not fit.
    """
    list_requests, generate_answers = generator.list_requests, generator.generate_answers

    def estimate_seconds(prompts: list[QuestionT], replicates: int) -> float:
        cost = cached_engine.estimate_cost(list_requests(prompts, replicates))
        return _OVERHEAD_FACTOR * cached_engine.estimate_seconds(cost)

    def get_time_left() -> float:
        return max(deadline - _FINISHING_SECONDS - time.monotonic(), 0)

    def add_replicates(prompts: list[QuestionT], count: int, limit: int) -> int:
        while count < limit and estimate_seconds(prompts, count + 1) <= get_time_left():
            step = 1  # Replicates requested in one batch share a forward pass over their prompt.
            while count + 2 * step <= limit and estimate_seconds(prompts, count + 2 * step) <= get_time_left() / 2:
                step *= 2
            generate_answers(prompts, count := count + step)
        return count

    max_questions, max_replicates = max_dimensions
    start_time, prompts = time.monotonic(), build_prompts([0])
    retrieval_seconds = time.monotonic() - start_time
    if not list_requests(prompts, 1):
        max_replicates = min(max_replicates, _MAX_REPLICATES_WITHOUT_REQUESTS)
    if not cached_engine.load_rate():
        cached_engine.answer_replicates(list_requests(prompts, 1)[:_PROBE_SIZE])
    # A replicate that uses a new prompt variant, and so a new passage, adds more information than another question.
    replicates = add_replicates(prompts, 0, min(generator.count_variants(prompts[0]), max_replicates))
    if not replicates:
        raise TwinError(
            f"One answer from each twin needs about {estimate_seconds(prompts, 1) - get_time_left():.0f} s more than"
            " the budget. Give it more time, or use --engine none."
        )
    while len(prompts) < max_questions and retrieval_seconds < get_time_left() / 2:
        start_time, next_prompts = time.monotonic(), build_prompts([len(prompts)])
        retrieval_seconds = time.monotonic() - start_time
        if estimate_seconds(next_prompts, replicates) > get_time_left():
            break
        generate_answers(next_prompts, replicates)
        prompts += next_prompts
    return prompts, add_replicates(prompts, replicates, max_replicates)
