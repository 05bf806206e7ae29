"""Generate the twins' answers to a survey, and embed them as a block of the DKPS."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from agents.answering import Answer, CachedEngine
from agents.engines.interface import Prompt
from agents.paper_prompts import build_question_prompt
from agents.prompts import Persona, build_survey_prompts, trim_to_sentences
from retrieval.embedder import Embedder
from twin.phrases import NO_STATEMENT_FOUND
from twin.progress import ProgressCallback
from twin.store.snapshot import Member

QuestionPrompts = list[list[Prompt]]
"""The prompts of one question, indexed by member and variant. Replicates cycle through a member's variants."""


@dataclass(frozen=True)
class SurveyAnswers:
    by_member: Sequence[Sequence[Sequence[Answer]]]
    """Indexed by member, question and replicate."""
    vectors: np.ndarray
    """(member_count, question_count, dimension): the mean over replicates, or NaN if none was answered."""
    withheld_count: int = 0
    """The number of failed answers whose drafts contradicted the twin's position or record."""

    @property
    def replicates_identical(self) -> bool:
        groups = [group for member_groups in self.by_member for group in member_groups if group]
        return bool(groups) and all(len(group) > 1 and len(set(group)) == 1 for group in groups)

    def count_status(self, status: str) -> int:
        return sum(answer.status == status for groups in self.by_member for group in groups for answer in group)


def format_answer(answer: Answer, on_record: bool) -> str:
    """Format `answer` for output. The "[simulated]" prefix is part of the text so that every copy retains it."""
    caveat = "" if on_record else f"[a guess: {NO_STATEMENT_FOUND}] "
    return f"[simulated] {caveat}{trim_to_sentences(answer.text)}"


def build_question_prompts(
    members: Sequence[Member], question: str, contexts: list[list[str]], *, paper: bool, small: bool
) -> QuestionPrompts:
    """Build each member's prompts from their passages in `contexts`. No prompt contains a party or a vote."""
    return [
        [build_question_prompt(question, member.name, "".join(passages))]
        if paper
        else build_survey_prompts(Persona(member.name, member.chamber, member.state), question, passages, small)
        for member, passages in zip(members, contexts, strict=True)
    ]


def list_requests(prompts: Sequence[QuestionPrompts], replicates: int) -> list[tuple[Prompt, int]]:
    """Return (prompt, replicate index within that prompt), ordered by member, question and replicate."""
    return [
        (variants[replicate % len(variants)], replicate // len(variants))
        for member_prompts in zip(*prompts, strict=True)
        for variants in member_prompts
        for replicate in range(replicates)
    ]


def collect_answers(
    cached_engine: CachedEngine,
    embedder: Embedder,
    prompts: Sequence[QuestionPrompts],
    replicates: int,
    progress: ProgressCallback,
) -> SurveyAnswers:
    """Generate `replicates` answers per member and question, and embed them."""
    answers = cached_engine.answer_replicates(
        list_requests(prompts, replicates), partial(progress, "Questioning twins")
    )
    groups = [answers[start : start + replicates] for start in range(0, len(answers), replicates)]
    return embed_answers(embedder, groups, len(prompts), progress)


def embed_answers(
    embedder: Embedder, groups: Sequence[Sequence[Answer]], question_count: int, progress: ProgressCallback
) -> SurveyAnswers:
    """Embed the answers that are neither refused nor failed. `groups` of replicates are by member, then question."""
    text_groups = [[answer.text for answer in group if answer.status == "answered"] for group in groups]
    embeddings = embedder.embed_texts(
        [text for texts in text_groups for text in texts], on_progress=partial(progress, "Embedding answers")
    )
    means = np.full((len(groups), embedder.dimension), np.nan, np.float32)
    for index, vectors in enumerate(np.split(embeddings, np.cumsum([len(texts) for texts in text_groups]))):
        if len(vectors):
            means[index] = vectors.mean(axis=0)
    return SurveyAnswers(
        [groups[start : start + question_count] for start in range(0, len(groups), question_count)],
        means.reshape(-1, question_count, embedder.dimension),
    )
