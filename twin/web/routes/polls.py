"""Routes for a poll's page and its CSV file."""

import codecs
import io
from datetime import date

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from ingest.tables.writing import write_csv
from twin.errors import TwinError
from twin.render.poll_csv import build_wide_table
from twin.store.queries.lookup import get_search_terms
from twin.web.dashboard import PollPage, get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.positions.poll import parse_questions, poll_members
from twin.workflows.selection import parse_chamber, parse_date
from twin.workspace.workspace import Workspace

blueprint = Blueprint("polls", __name__)


@blueprint.get("/poll")
def show_poll() -> str:
    result, search_terms = _load_poll() if "question" in request.args else (None, {})
    return render_view("poll", form=_get_form(), result=result, search_terms=search_terms, error=None)


@blueprint.get("/poll.csv")
def download_poll() -> ResponseReturnValue:
    """Send every row. The page's script applies the table's filter and sort order."""
    result, _ = _load_poll(wait=True)
    write_csv(build_wide_table(result), file := io.BytesIO())
    return send_file(io.BytesIO(codecs.BOM_UTF8 + file.getvalue()), as_attachment=True, download_name="poll.csv")


@blueprint.errorhandler(TwinError)
def handle_error(error: TwinError) -> tuple[str, int]:
    return render_view("poll", form=_get_form(), result=None, error=str(error)), 400


def _get_form() -> dict[str, str]:
    return {name: "\n".join(request.args.getlist(name)) for name in ("question", "chamber", "as_of")}


def _load_poll(wait: bool = False) -> PollPage:
    """Invalid input is rejected before it would queue behind another poll."""
    form = _get_form()
    questions = parse_questions([line for line in form["question"].splitlines() if line.strip()] or "")
    chamber, as_of = parse_chamber(form["chamber"] or None), parse_date(form["as_of"] or None)

    def build_page(workspace: Workspace) -> PollPage:
        result = poll_members(workspace, questions, chamber=chamber, as_of=as_of)
        return result, get_search_terms(workspace.store, date.fromisoformat(result.summary["as_of"]))

    return get_dashboard().polls.load_value((*questions, chamber, as_of), "Polling the twins", build_page, wait=wait)
