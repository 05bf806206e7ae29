"""Write each twin's answer from its position and evidence, and withhold drafts that fail the checks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypedDict

from agents.answering import Answer, CachedEngine, PromptReplicates
from agents.engines.interface import Prompt
from agents.prompts import Persona
from agents.writing.chat_prompt import build_position_prompt
from agents.writing.checks import find_violation, states_position
from agents.writing.context import AnswerContext, Fact, Statement
from agents.writing.reasons import build_reason_prompt, parse_reason, select_sentence
from agents.writing.templates import INFERENCE_SENTENCE, compose_answer
from ingest.identifiers.states import STATES
from twin.models.evidence.retriever import Quote
from twin.models.positions.position import Position
from twin.progress import ProgressCallback
from twin.store.snapshot import Member

MAX_ATTEMPTS = 3
_REASON_DRAFT_COUNT = 3
_STATE_NAMES = {code: name.title() for name, code in STATES.items()}
_TASK = "Questioning twins"


@dataclass(frozen=True)
class AnswerRequest:
    member: Member
    question: str
    position: Position
    quotes: Sequence[Quote]
    bill_name: str | None = None
    """For a question on a whole bill, its name in a sentence: "the Equality Act", "H.R. 8" or "this bill"."""


@dataclass(frozen=True)
class CheckedAnswer(Answer):
    """`text` is empty unless `status` is "answered"."""

    violations: tuple[str, ...] = ()
    """The failed check of each rejected draft of a chat model."""

    @property
    def is_withheld(self) -> bool:
        """Whether all `MAX_ATTEMPTS` drafts failed the checks. `status` is then "failed"."""
        return len(self.violations) == MAX_ATTEMPTS


class AnswerCounts(TypedDict):
    """The first four values sum to the number of answers."""

    answered: int
    refused: int
    failed: int
    withheld: int
    rejected_drafts: int


def list_answer_prompts(
    cached_engine: CachedEngine, requests: Sequence[AnswerRequest], replicates: int
) -> PromptReplicates:
    """The engine requests of the first drafts, for cost estimates. Retries are not included."""
    contexts = [context for context in map(_build_context, requests) if context]
    if cached_engine.engine.continues_text:
        return [request for context in contexts for request in _list_reason_requests(context)]
    return [_build_chat_request(context, replicate, 0) for context in contexts for replicate in range(replicates)]


def write_answers(
    cached_engine: CachedEngine, requests: Sequence[AnswerRequest], replicates: int, progress: ProgressCallback
) -> list[list[CheckedAnswer]]:
    """Return `replicates` answers per request, or an empty list where the record supports no answer.

    Raises `EngineError` if the engine stops answering.
    """
    contexts = {index: context for index, request in enumerate(requests) if (context := _build_context(request))}
    write = _compose_answers if cached_engine.engine.continues_text else _write_chat_answers
    groups = dict(zip(contexts, write(cached_engine, list(contexts.values()), replicates, progress), strict=True))
    return [groups.get(index, []) for index in range(len(requests))]


def count_answers(answer_groups: Iterable[Sequence[CheckedAnswer]]) -> AnswerCounts:
    answers = [answer for group in answer_groups for answer in group]
    outcomes = ["withheld" if answer.is_withheld else answer.status for answer in answers]
    return {
        "answered": outcomes.count("answered"),
        "refused": outcomes.count("refused"),
        "failed": outcomes.count("failed"),
        "withheld": outcomes.count("withheld"),
        "rejected_drafts": sum(len(answer.violations) for answer in answers),
    }


def _build_context(request: AnswerRequest) -> AnswerContext | None:
    """None if the position is unknown or unclear, or if an open question has no evidence."""
    member, position = request.member, request.position
    stance = None if position.p_yes is None else position.stance
    if stance and (position.source == "unknown" or stance == "unclear"):
        return None
    persona = Persona(member.name, member.chamber, _STATE_NAMES.get(member.state or "", member.state), member.party)
    is_inferred = stance is not None and position.source == "similar members"
    context = AnswerContext(persona, request.question, request.bill_name, stance, is_inferred, [], [])
    facts = [
        Fact(item.date, item.kind, item.text, item.direction, item.measure, bool(item.favors_measure))
        for item in position.basis
        if not item.is_statement and item.direction * context.direction >= 0
    ]
    statements = [
        *(Statement(i.date, i.text, i.direction) for i in position.basis if i.is_statement),
        *(Statement(quote.date, quote.text, quote.direction) for quote in request.quotes),
    ]
    excluded = {statement.text for statement in statements if statement.direction * context.direction < 0}
    distinct: dict[str, Statement] = {}
    for statement in sorted(statements, key=lambda statement: -statement.direction * context.direction):
        if statement.text not in excluded:
            distinct.setdefault(statement.text, statement)
    return replace(context, facts=facts, statements=list(distinct.values())) if stance or facts or distinct else None


def _build_chat_request(context: AnswerContext, replicate: int, attempt: int) -> tuple[Prompt, int]:
    """The index does not depend on the replicate count, so a run with more replicates reuses cached drafts."""
    return build_position_prompt(context), replicate * MAX_ATTEMPTS + attempt


def _write_chat_answers(
    cached_engine: CachedEngine, contexts: Sequence[AnswerContext], replicates: int, progress: ProgressCallback
) -> list[list[CheckedAnswer]]:
    """Retry each rejected draft, up to `MAX_ATTEMPTS` drafts per answer. A refusal or a failure is not retried."""
    groups = [[CheckedAnswer("", "failed")] * replicates for _ in contexts]
    pending = [(index, replicate) for index in range(len(contexts)) for replicate in range(replicates)]
    for attempt in range(MAX_ATTEMPTS):
        # The earlier drafts are cache hits. Without them, one failed retry would be taken for an outage.
        requests = [
            _build_chat_request(contexts[index], replicate, draft_index)
            for index, replicate in pending
            for draft_index in range(attempt + 1)
        ]
        drafts = cached_engine.answer_replicates(requests, partial(progress, _TASK))[attempt :: attempt + 1]
        rejected = []
        for (index, replicate), draft in zip(pending, drafts, strict=True):
            answer = _check_draft(draft, contexts[index])
            violations = groups[index][replicate].violations + answer.violations
            groups[index][replicate] = replace(answer, violations=violations)
            if answer.violations:
                rejected.append((index, replicate))
        pending = rejected
    return groups


def _check_draft(draft: Answer, context: AnswerContext) -> CheckedAnswer:
    if draft.status != "answered":
        return CheckedAnswer("", draft.status)
    text = " ".join(draft.text.split())
    if text[0] in '"“' and text[-1] in '"”':
        text = text[1:-1]
    if violation := find_violation(text, context) or (None if states_position(text, context) else "no stance"):
        return CheckedAnswer("", "failed", (violation,))
    return CheckedAnswer(f"{text} {INFERENCE_SENTENCE}" if context.is_inferred else text, "answered")


def _list_reason_requests(context: AnswerContext) -> PromptReplicates:
    sentence = select_sentence(context)
    return [(build_reason_prompt(sentence), index) for index in range(_REASON_DRAFT_COUNT)] if sentence else []


def _compose_answers(
    cached_engine: CachedEngine, contexts: Sequence[AnswerContext], replicates: int, progress: ProgressCallback
) -> list[list[CheckedAnswer]]:
    """Compose each answer from templates. A member's replicates share one set of drafts of the reason."""
    request_lists = [_list_reason_requests(context) for context in contexts]
    requests = [request for request_list in request_lists for request in request_list]
    drafts = dict(zip(requests, cached_engine.answer_replicates(requests, partial(progress, _TASK)), strict=True))
    groups = []
    for context, request_list in zip(contexts, request_lists, strict=True):
        sentence = select_sentence(context) or ""
        parsed = [parse_reason(drafts[request].text, sentence, context.question) for request in request_list]
        reasons = [reason for reason in parsed if reason and not find_violation(reason, context)]
        texts = [
            compose_answer(context, replicate, reasons[replicate % len(reasons)] if reasons else None)
            for replicate in range(replicates)
        ]
        groups.append([CheckedAnswer(text, "answered") for text in texts if text])
    return groups
