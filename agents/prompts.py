"""Prompt templates for twins. The text of a prompt is part of its answer's cache key.

`passages` are ordered by decreasing relevance. `continues_text` selects a plain-text prompt for a model too small to
follow instructions.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.engines.interface import Prompt

STANCES = ("support", "lean support", "unclear", "lean oppose", "oppose")
OPENING_CHARACTERS = 20
_POST_TOKENS, _CONTINUATION_TOKENS = 80, 56
_ANSWER_TOKENS, _SURVEY_TOKENS = 40, 28
_MAX_PASSAGE_CHARACTERS = 280


@dataclass(frozen=True)
class Persona:
    """The member that a prompt names. `party` is None when a result must depend on statements alone."""

    name: str
    chamber: str | None = None
    state: str | None = None
    party: str | None = None

    def __str__(self) -> str:
        title = {"senate": "Senator ", "house": "Representative "}.get(self.chamber or "", "")
        details = ", ".join(filter(None, (self.party, self.state)))
        return f"{title}{self.name}" + (f" ({details})" if details else "")


def build_answer_prompt(persona: Persona, question: str, passages: Sequence[str], continues_text: bool) -> Prompt:
    if continues_text:
        timeline = _format_timeline(f"{question}\nWhat {persona} has posted about it:", passages)
        return Prompt(timeline, max_tokens=_ANSWER_TOKENS, temperature=0.5)
    return Prompt(
        f"You have said:\n{format_bullets(passages)}\n\n{question}\nTake the position that those"
        " statements suggest. Begin with one of these, where support means yes:"
        f" {', '.join(STANCES)}. Then a colon, and two sentences in the first person. Invent no"
        " facts.",
        system=f"You are U.S. {persona}.",
    )


def build_survey_prompts(
    persona: Persona, question: str, passages: Sequence[str], continues_text: bool
) -> list[Prompt]:
    """Prompts that replicates cycle through. A small model attends to one passage, so each gets a prompt."""
    if not continues_text:
        return [build_answer_prompt(persona, question, passages, continues_text)]
    timelines = (build_answer_prompt(persona, question, [passage], continues_text).text for passage in passages)
    return [Prompt(text, None, _SURVEY_TOKENS, temperature=0.3, top_p=1) for text in timelines]


def build_post_continuation_prompt(opening: str, passages: Sequence[str]) -> Prompt:
    """Plain text for a small model: one post per line, with no heading or bullets, which make it less like them."""
    lines = [*map(_truncate_passage, passages[::-1]), opening]
    # top_p=1: excluding rare tokens would make generated posts less varied than real ones.
    return Prompt("\n".join(lines), None, _CONTINUATION_TOKENS, temperature=0.8, top_p=1)


def build_post_prompt(persona: Persona, opening: str, passages: Sequence[str]) -> Prompt:
    return Prompt(
        f"You have posted:\n{format_bullets(passages)}\n\nWrite a new post in the same voice and of about"
        f' the same length that begins "{opening}". Reply with the post alone.',
        system=f"You are U.S. {persona}.",
        max_tokens=_POST_TOKENS,
    )


def trim_to_sentences(text: str) -> str:
    """Drop a final sentence truncated by the token limit, unless it is more than half of `text`."""
    text = " ".join(text.split())
    if text[:1] == '"' and text.count('"') <= 2:
        text = text.strip('"')
    complete = re.match(r".*[.!?][\"”]?(?: [#@]\w+)*(?= |$)", text)
    return complete[0] if complete and 2 * complete.end() >= len(text) else text


def _format_timeline(heading: str, passages: Sequence[str]) -> str:
    return f"{heading}\n{format_bullets(passages[::-1])}\n-"  # a small model weights the last most


def format_bullets(passages: Sequence[str]) -> str:
    return "\n".join(f"- {_truncate_passage(text)}" for text in passages)


def _truncate_passage(text: str) -> str:
    return text if len(text) <= _MAX_PASSAGE_CHARACTERS else trim_to_sentences(text[:_MAX_PASSAGE_CHARACTERS])
