"""Ask free-text questions of the twins of selected members."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from itertools import product
from typing import Any

from agents.answering import CachedEngine, PromptReplicates
from twin.errors import TwinError
from twin.models.evidence.retriever import Quote
from twin.models.positions.position import Position, ProposalPositions
from twin.models.twins.position_answers import AnswerRequest, CheckedAnswer, list_answer_prompts, write_answers
from twin.phrases import NO_STATEMENT_FOUND
from twin.store.private import INTERVIEW_CACHE_TEXT
from twin.store.queries.lookup import find_member, require_members
from twin.store.snapshot import Member, Snapshot
from twin.workflows.member_rows import describe_member
from twin.workflows.positions.poll import parse_questions
from twin.workflows.positions.positions import compute_question_positions
from twin.workflows.positions.summaries import SIMULATED_PREFIX, InterviewSummary, describe_position
from twin.workflows.selection import get_tomorrow, parse_date
from twin.workflows.twins.cost_estimate import CostEstimator
from twin.workflows.twins.summaries import EstimateSummary
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

# A dry run's prompts have a position and evidence of about the usual length.
_DRY_RUN_POSITION, _DRY_RUN_QUOTES = Position(1.0, "own record", []), [Quote(date.min, "post", "word " * 60, None)] * 3
_DRY_RUN_NOTE = "A dry run does not read the question, so it counts an answer for every member, cached or not."


@translate_errors()
def interview(
    workspace: Workspace,
    member: str | Sequence[str],
    question: str | Sequence[str],
    *,
    as_of: date | str | None = None,
    exact: bool = False,
    dry_run: bool = False,
    yes: bool = False,
) -> Result[InterviewSummary | EstimateSummary]:
    """Return one row per member and question: the position, its basis, real quotes and the simulated answer.

    The rows are also stored in the private file. `as_of` defaults to tomorrow. If `dry_run`, return a cost estimate
    and store nothing. `yes` confirms a long run.
    """
    questions, as_of_date = parse_questions(question), parse_date(as_of) or get_tomorrow()
    members = _resolve_members(workspace, member, as_of_date)
    workspace.refresh_index(dry_run=dry_run)
    provenance, notes = workspace.get_provenance(as_of_date, exact), workspace.get_notes()
    summary: InterviewSummary = {"question": questions[0], **provenance, "reader": "none", "notes": notes}
    if dry_run:
        requests = [
            AnswerRequest(m, text, _DRY_RUN_POSITION, _DRY_RUN_QUOTES) for m, text in product(members, questions)
        ]
        notes.append(_DRY_RUN_NOTE)
        return _build_estimator(workspace, requests).build_dry_run(summary)

    proposals = {text: compute_question_positions(workspace, as_of_date, text, members) for text in questions}
    requests = [
        AnswerRequest(member, text, position, _list_quotes(position, text))
        for member, text in product(members, questions)
        for position in [proposals[text].positions[member.bioguide]]
    ]
    answers = _write_private_answers(workspace, requests, yes)
    rows = [_build_row(r, proposals[r.question], answer) for r, answer in zip(requests, answers, strict=True)]

    summary["reader"] = proposals[questions[0]].reader
    workspace.private.save_interviews({**row, **provenance, "notes": notes} for row in rows)
    return Result.from_rows("interview", summary, rows)


def _resolve_members(workspace: Workspace, member: str | Sequence[str], as_of: date) -> list[Member]:
    require_members(workspace.store)
    if not (names := [member] if isinstance(member, str) else member):
        raise TwinError("Name at least one member.")
    roster = Snapshot(workspace.store, as_of).load_members()
    return [roster[bioguide] for bioguide in dict.fromkeys(find_member(workspace.store, name) for name in names)]


def _list_quotes(position: Position, question: str) -> list[Quote]:
    return [
        Quote(item.date, item.kind, item.text, item.url, 1, question, item.context, item.direction)
        for item in position.basis
        if item.is_statement
    ]


def _write_private_answers(workspace: Workspace, requests: list[AnswerRequest], yes: bool) -> list[list[CheckedAnswer]]:
    """Return at most one answer per request, cached in the private file."""
    if workspace.cached_engine is None:
        return [[] for _ in requests]
    private_workspace = workspace.with_private_text(INTERVIEW_CACHE_TEXT)
    # The engine is shared with `workspace`, because a GPU may not hold its model twice.
    engine = CachedEngine(workspace.cached_engine.engine, private_workspace.cache, workspace.settings.seed)
    private_workspace.cached_engine = engine
    _build_estimator(private_workspace, requests).confirm_run(yes)
    return write_answers(engine, requests, 1, workspace.progress)


def _build_estimator(workspace: Workspace, requests: list[AnswerRequest]) -> CostEstimator[PromptReplicates]:
    prompts = list_answer_prompts(workspace.cached_engine, requests, 1) if workspace.cached_engine else []
    return CostEstimator(workspace, lambda embedder: prompts, lambda plan: plan)


def _build_row(request: AnswerRequest, proposal: ProposalPositions, answers: Sequence[CheckedAnswer]) -> dict[str, Any]:
    text = next((SIMULATED_PREFIX + answer.text for answer in answers if answer.status == "answered"), None)
    return {
        **describe_member(request.member),
        "question": request.question,
        **describe_position(request.position, proposal.last_words.get(request.member.bioguide)),
        "record": "on record" if request.position.basis else NO_STATEMENT_FOUND,
        "evidence": [asdict(quote) for quote in request.quotes],
        "caveats": proposal.notes,
        "reader": proposal.reader,
        "searched": proposal.searched,
        "answer": text,
        "simulated": text is not None,
        "why_unanswered": _explain_failure(answers[0]) if answers and text is None else None,
    }


def _explain_failure(answer: CheckedAnswer) -> str:
    cause = "refused to answer" if answer.status == "refused" else "gave no answer"
    if answer.is_withheld:
        cause = "wrote no answer that passed the checks against the record"
    return f"The language model {cause}. Try another --seed or --model; the position does not depend on the answer."
