"""The data of the dashboard's home page that needs no model: the agenda without odds, and the latest votes."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from twin.models.agenda.items import list_agenda_items
from twin.models.procedure.motions import classify_vote
from twin.store.queries.agenda import query_latest_rollcalls
from twin.store.snapshot import Snapshot
from twin.workflows.agenda.agenda import AgendaSummary, format_rule_title, get_agenda
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors


@dataclass(frozen=True)
class FrontPage:
    """With `is_outdated`, the data ends well before today, and `agenda` is the last of its final week."""

    agenda: Result[AgendaSummary]
    is_outdated: bool
    votes: list[dict[str, Any]]
    """The roll calls on whole bills in the last week that has any before the requested date, newest first."""


@translate_errors()
def load_front_page(workspace: Workspace, as_of: date | None = None) -> FrontPage:
    agenda = get_agenda(workspace, as_of=as_of, odds=False)
    is_outdated = agenda.summary["is_stale"] and not as_of
    rollcalls = query_latest_rollcalls(Snapshot(workspace.store, date.fromisoformat(agenda.summary["as_of"])))
    if is_outdated and (data_through := agenda.summary["data_through"]):
        days = (data_through + timedelta(days=1 - offset) for offset in range(7))
        day = next((day for day in days if list_agenda_items(Snapshot(workspace.store, day))), None)
        agenda = get_agenda(workspace, as_of=day or data_through + timedelta(days=1), odds=False)
    votes = [
        row
        | {"vote_type": vote_type, "title": format_rule_title(row["bill_id"], row["official_title"]) or row["title"]}
        for row in rollcalls
        if (vote_type := classify_vote(row["category"], row["question"]))
    ]
    return FrontPage(agenda, is_outdated, votes)
