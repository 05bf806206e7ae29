"""Infer and format each twin's stance on a question."""

from collections.abc import Sequence
from functools import partial

from agents import stance
from agents.answering import CachedEngine
from twin.models.evidence.retriever import Quote
from twin.models.twins.questions import Question
from twin.phrases import NO_STATEMENT_FOUND
from twin.progress import ProgressCallback
from twin.store.snapshot import Member

SMALL_MODEL_WARNING = "A model this small often misstates a position. Rely on the real quotes."


def infer_stances(
    cached_engine: CachedEngine,
    question: Question,
    members: Sequence[Member],
    quotes: Sequence[Sequence[Quote]],
    progress: ProgressCallback,
) -> list[str]:
    """Classify each member's stance from the logits of a small model, which cannot state a stance in its answer.

    The stance is "unclear" for a member without `quotes`, and for a user's `question` that contains a negation.
    """
    prompts = {
        i: stance.build_stance_prompt(member.name, [quote.text for quote in member_quotes])
        for i, (member, member_quotes) in enumerate(zip(members, quotes, strict=True))
        if member_quotes and not (question.origin == "user" and stance.has_negation(question.text))
    }
    requests = [(prompt, 0) for prompt in (*stance.ANCHOR_PROMPTS, *prompts.values())] if prompts else []
    answers = cached_engine.answer_replicates(requests, partial(progress, "Taking stances"))
    stances = {i: stance.classify_logits(answer, answers[:2]) for i, answer in zip(prompts, answers[2:], strict=True)}
    return [stances.get(i, "unclear") for i in range(len(members))]


def format_stance(label: str | None, on_record: bool) -> str | None:
    """Mark `label` as simulated for output. Returns None if the member is `on_record` but the twin gave no stance."""
    return (label and f"[simulated] {label}") if on_record else NO_STATEMENT_FOUND
