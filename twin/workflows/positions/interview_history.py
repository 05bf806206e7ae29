"""List and delete the interviews in the private file."""

from collections.abc import Sequence
from typing import Any

from twin.errors import TwinError
from twin.store.queries.lookup import find_member
from twin.workflows.positions.poll import parse_questions
from twin.workflows.positions.summaries import HistorySummary
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors


@translate_errors()
def list_interviews(
    workspace: Workspace, member: str | Sequence[str] | None = None, question: str | Sequence[str] | None = None
) -> Result[HistorySummary]:
    """Return the stored rows of `interview`, latest first, each with its `id`, `asked_at`, provenance and `notes`.

    `member` and `question` restrict the rows to those values.
    """
    rows = _select_interviews(workspace, member, question)
    return Result.from_rows("interview history", HistorySummary(interviews=len(rows), notes=[]), rows)


@translate_errors()
def delete_interviews(
    workspace: Workspace,
    member: str | Sequence[str] | None = None,
    question: str | Sequence[str] | None = None,
    *,
    yes: bool = False,
) -> Result[HistorySummary]:
    """Delete and return the rows that `list_interviews` returns. Without a filter, it needs `yes` or a confirmation."""
    rows = _select_interviews(workspace, member, question)
    if rows and member is None and question is None and not yes:
        warning = f"This deletes all {len(rows)} stored interview(s) permanently."
        if not (workspace.confirm and workspace.confirm(warning)):
            raise TwinError(f"{warning} None was deleted. Pass --yes, or select some with --member or --question.")
    workspace.private.delete_interviews([row["id"] for row in rows])
    return Result.from_rows("deleted interviews", HistorySummary(interviews=len(rows), notes=[]), rows)


def _select_interviews(
    workspace: Workspace, member: str | Sequence[str] | None, question: str | Sequence[str] | None
) -> list[dict[str, Any]]:
    rows = workspace.private.list_interviews()
    if member is not None:
        names, interviewed = [member] if isinstance(member, str) else member, {row["bioguide"] for row in rows}
        bioguides = {find_member(workspace.store, name, interviewed) for name in names}
        rows = [row for row in rows if row["bioguide"] in bioguides]
    if question is not None:
        questions = parse_questions(question)
        rows = [row for row in rows if row["question"] in questions]
    return rows
