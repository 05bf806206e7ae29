"""Run the main workflows on a synthetic legislature, in a separate workspace."""

from datetime import date, timedelta

from ingest.synthetic import legislature
from ingest.synthetic.earlier_congress import build_earlier_congress
from ingest.synthetic.floor import COMMITTEE_BILL_ID, build_pending_bills
from ingest.synthetic.history import build_cloture_votes, build_history
from ingest.tables.batches import Row
from twin.store.writes import workspace_state
from twin.workflows.agenda.agenda import get_agenda
from twin.workflows.data.import_files import import_files
from twin.workflows.forecast.forecast import forecast
from twin.workflows.search.statements import search_statements
from twin.workflows.twins.ask import ask
from twin.workflows.twins.flipscores import flipscores
from twin.workflows.twins.turing_test import turing_test
from twin.workflows.watchlist.digest import prepare_digest
from twin.workflows.watchlist.entries import update_watchlist
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

AS_OF = legislature.SENATE_VOTE_TIME.date() + timedelta(days=1)
"""The day after the synthetic record ends."""
_TERM_END = date(2099, 1, 3)  # a date field defaults to tomorrow, which needs sitting members
_SUBJECT = "diesel tax"


@translate_errors()
def demo(workspace: Workspace, extended: bool = False) -> list[Result]:
    """The results of import, ask, flipscores and turing-test, run in the subdirectory `demo`.

    `extended` adds search, agenda, forecast, watch and digest. The digest is left unread, for the dashboard to show.
    """
    workspace = workspace.with_settings(home=workspace.home / "demo")
    workspace_state.save_state(workspace.store, "invented", True)
    legislature.write_tables(workspace.home / "invented", _build_tables())
    systems = ("rag", "default", "control") if workspace.cached_engine else ("control",)
    bills, member = [legislature.BILL_ID, COMMITTEE_BILL_ID], legislature.PROLIFIC_MEMBER
    results: list[Result] = [
        import_files(workspace, workspace.home / "invented"),
        ask(workspace, legislature.BILL_ID),
        flipscores(workspace),
        turing_test(workspace, member, systems=systems),
    ]
    if not extended:
        return results
    return [
        *results,
        search_statements(workspace, _SUBJECT),
        get_agenda(workspace, as_of=AS_OF),
        forecast(workspace, COMMITTEE_BILL_ID, as_of=AS_OF),
        update_watchlist(workspace, bills=bills, members=member, subjects=_SUBJECT),
        prepare_digest(workspace, as_of=AS_OF).result,
    ]


def _build_tables() -> dict[str, list[Row]]:
    """Rows by file stem."""
    tables, history = legislature.build_legislature(), build_history()
    tables["terms"] = [term | {"ends_on": _TERM_END} for term in tables["terms"]]
    return tables | history | build_cloture_votes(history) | build_pending_bills() | build_earlier_congress()
