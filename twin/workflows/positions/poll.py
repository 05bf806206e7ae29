"""Put free-text proposals to the twin of every sitting member."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

from ingest.identifiers.roster import TERRITORIES
from twin.errors import TwinError
from twin.models.positions.position import Position, ProposalPositions
from twin.models.twins.questions import parse_user_questions
from twin.phrases import remove_control_characters
from twin.store.database import Store
from twin.store.queries.lookup import require_members
from twin.store.queries.roster import find_last_roster_date
from twin.store.snapshot import Member, Snapshot, StaleRosterError
from twin.workflows.member_rows import describe_member
from twin.workflows.positions.positions import compute_question_positions
from twin.workflows.positions.summaries import (
    POLL_ANSWERS,
    AnswerCount,
    ChamberCount,
    PollAnswer,
    PollDeletionSummary,
    PollSummary,
    describe_position,
)
from twin.workflows.selection import get_tomorrow, parse_chamber, parse_date
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

_KeyT = TypeVar("_KeyT", str, tuple[str, str])


@dataclass(frozen=True)
class _Response:
    member: Member
    position: Position
    answer: PollAnswer


@translate_errors()
def poll_members(
    workspace: Workspace,
    question: str | Sequence[str],
    *,
    chamber: str | None = None,
    as_of: date | str | None = None,
) -> Result[PollSummary]:
    """Return one row per question and sitting member: the probability of a yes, and the facts that it rests on.

    `as_of` defaults to tomorrow. If the member files end earlier, their last day is used and a note says so. Raises
    TwinError for a question that cannot be answered with yes or no.
    """
    questions, chamber = parse_questions(question), parse_chamber(chamber)
    if workspace.settings.reader == "none":
        raise TwinError("A poll needs a model to read its question, and the reader is none. Pass --reader auto.")
    requested_date = parse_date(as_of) or get_tomorrow()
    require_members(workspace.store)
    as_of_date, roster = _load_roster(workspace.store, requested_date)
    if not (members := [member for member in roster if chamber in (None, member.chamber)]):
        raise TwinError(f"The member files list no {str(chamber).title()} on {as_of_date}.")
    workspace.refresh_index()
    proposals = {text: _compute_positions(workspace, as_of_date, text, members) for text in questions}
    responses = {text: _list_responses(members, proposal) for text, proposal in proposals.items()}

    summary = _build_summary(workspace, as_of_date, proposals, responses)
    if as_of_date != requested_date:
        summary["notes"].append(
            f"The member files list no House on {requested_date}, so this poll is as of {as_of_date}, their last full"
            " day. Run `twin update` or import newer member files to poll a later Congress."
        )
    rows = [row for text in questions for row in _build_rows(text, proposals[text], responses[text])]
    return Result.from_rows("poll", summary, rows)


@translate_errors()
def delete_polls(workspace: Workspace, question: str | Sequence[str] | None = None) -> Result[PollDeletionSummary]:
    """Delete the cached readings, quotes and positions of `question`, or of every question, from the private file.

    Stored interviews are not deleted.
    """
    poll_count = workspace.private.delete_question_cache(None if question is None else parse_questions(question))
    return Result.from_rows("deleted polls", PollDeletionSummary(polls=poll_count, notes=[]), [])


def parse_questions(question: str | Sequence[str]) -> list[str]:
    """Normalize one question or several. Raises TwinError if one is empty or too long, or there are too many."""
    texts = [question] if isinstance(question, str) else question
    texts = [remove_control_characters(" ".join(text.split())) for text in texts]
    if not all(text.strip() for text in texts):
        raise TwinError("The question is empty.")
    return [parsed.text for parsed in parse_user_questions(texts)]


def _load_roster(store: Store, as_of: date) -> tuple[date, list[Member]]:
    """Return `as_of`, or the roster's last date if that is earlier, and the members sitting on the returned date."""
    try:
        return as_of, Snapshot(store, as_of).list_sitting_members()
    except StaleRosterError:
        last_date = find_last_roster_date(store)
        if last_date is None or last_date >= as_of:
            raise
        return last_date, Snapshot(store, last_date).list_sitting_members()


def _compute_positions(workspace: Workspace, as_of: date, question: str, members: list[Member]) -> ProposalPositions:
    proposal = compute_question_positions(workspace, as_of, question, members)
    if all(position.p_yes is None for position in proposal.positions.values()):
        raise TwinError(
            f"A poll needs a proposal that a member can answer with yes or no, and {question!r} is an open question."
            ' Reword it, as in "Should Congress raise the minimum wage?", or put it to one member in an interview.'
        )
    return proposal


def _list_responses(members: list[Member], proposal: ProposalPositions) -> list[_Response]:
    positions = [proposal.positions[member.bioguide] for member in members]
    return [
        _Response(m, position, POLL_ANSWERS[position.stance]) for m, position in zip(members, positions, strict=True)
    ]


def _build_summary(
    workspace: Workspace, as_of: date, proposals: dict[str, ProposalPositions], responses: dict[str, list[_Response]]
) -> PollSummary:
    totals = {question: _count_answers(group) for question, group in responses.items()}
    return {
        "questions": list(proposals),
        "yes": {question: count["yes"] for question, count in totals.items()},
        "no": {question: count["no"] for question, count in totals.items()},
        "undecided": {question: count["undecided"] for question, count in totals.items()},
        "by_chamber": {question: _count_by_chamber(group) for question, group in responses.items()},
        "by_party": {question: _count_by_party(group) for question, group in responses.items()},
        "by_source": {
            q: dict(Counter(response.position.source for response in group)) for q, group in responses.items()
        },
        "caveats": {question: proposal.notes for question, proposal in proposals.items()},
        "precedents": {question: list(map(vars, proposal.precedents)) for question, proposal in proposals.items()},
        "searched": {question: proposal.searched for question, proposal in proposals.items()},
        **workspace.get_model_provenance(as_of, next(iter(proposals.values())).reader),
        "notes": workspace.get_notes(),
    }


def _build_rows(question: str, proposal: ProposalPositions, responses: list[_Response]) -> list[dict[str, Any]]:
    """A member breaks from their party by giving the opposite answer to more than half of their side in the chamber."""
    sides = _group_responses(responses, lambda member: (member.chamber or "", member.side))
    counts = {key: _count_answers(group) for key, group in sides.items()}
    dissenting_answers = {
        key: "no" if 2 * count["yes"] > count["members"] else "yes" if 2 * count["no"] > count["members"] else None
        for key, count in counts.items()
    }
    return [
        {
            **describe_member(member),
            "can_vote": member.state not in TERRITORIES,
            "question": question,
            "position": response.answer,
            "breaks_party": response.answer == dissenting_answers[member.chamber or "", member.side],
            **describe_position(response.position, proposal.last_words.get(member.bioguide)),
        }
        for response in responses
        for member in [response.member]
    ]


def _count_by_chamber(responses: list[_Response]) -> dict[str, ChamberCount]:
    groups = _group_responses(responses, lambda m: "delegates" if m.state in TERRITORIES else m.chamber or "")
    return {
        name: {
            **_count_answers(group),
            "parties": _count_by_party(group),
            "majority": None if name == "delegates" else len(group) // 2 + 1,
            "cloture": (3 * len(group) + 4) // 5 if name == "senate" else None,
        }
        for name in ("house", "senate", "delegates")
        if (group := groups.get(name))
    }


def _count_by_party(responses: list[_Response]) -> dict[str, AnswerCount]:
    """Largest party first."""
    groups = _group_responses(responses, lambda member: member.party or "Unknown")
    return {party: _count_answers(groups[party]) for party in sorted(groups, key=lambda party: -len(groups[party]))}


def _count_answers(responses: list[_Response]) -> AnswerCount:
    counts = Counter(response.answer for response in responses)
    stance_counts = Counter(response.position.stance for response in responses)
    return {
        "members": len(responses),
        "yes": counts["yes"],
        "no": counts["no"],
        "undecided": counts["undecided"],
        "lean_yes": stance_counts["lean support"],
        "lean_no": stance_counts["lean oppose"],
        "expected_yes": round(sum(response.position.p_yes or 0.0 for response in responses), 1),
    }


def _group_responses(responses: list[_Response], get_key: Callable[[Member], _KeyT]) -> dict[_KeyT, list[_Response]]:
    groups = defaultdict(list)
    for response in responses:
        groups[get_key(response.member)].append(response)
    return groups
