"""Routes for the home page, the agenda, and an update that is started from a page."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.errors import TwinError
from twin.web.dashboard import get_dashboard
from twin.web.jobs import Job
from twin.web.page_cache import render_fragment, render_view
from twin.web.routes.runs import start_run
from twin.web.routes.watchlist import load_digest
from twin.workflows.agenda.agenda import get_agenda
from twin.workflows.agenda.front_page import load_front_page
from twin.workflows.data.update import update
from twin.workflows.selection import parse_date
from twin.workspace.result import Result

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show_home() -> ResponseReturnValue:
    if query := request.args.get("q", "").strip():
        return redirect(f"/search?{urlencode({'q': query})}")
    dashboard = get_dashboard()
    front_page = dashboard.front_pages.load_value(None, "Reading the agenda", load_front_page)
    private = dashboard.workspace.private
    try:
        private_context: dict[str, Any] = {"mark_counts": private.count_marks(), "drafts": private.load_drafts()}
    except TwinError as error:  # the agenda works without the private file
        private_context = {"mark_counts": {}, "drafts": {}, "private_error": str(error)}
    members = dashboard.load_members() if private_context["drafts"] else {}
    return render_view("home", front_page=front_page, members=members, **private_context)


@blueprint.get("/home/digest")
def show_home_digest() -> tuple[str, int]:
    return render_fragment("home_digest", digest=load_digest().result)


@blueprint.get("/agenda")
def show_agenda() -> str:
    as_of = _get_as_of()
    front_page = get_dashboard().front_pages.load_value(
        as_of, "Reading the agenda", lambda workspace: load_front_page(workspace, as_of)
    )
    return render_view("agenda", front_page=front_page)


@blueprint.get("/agenda/odds")
def show_odds() -> tuple[str, int]:
    as_of = _get_as_of()
    agenda = get_dashboard().agendas.load_value(
        as_of, "Forecasting the votes", lambda workspace: get_agenda(workspace, as_of=as_of)
    )
    return render_fragment("agenda_odds", agenda=agenda)


@blueprint.post("/runs/update")
def start_update() -> ResponseReturnValue:
    """Without the field `congress`, the update covers the same Congresses as `twin update`."""
    congress = request.form.get("congress", type=int)
    title = "Updating the data" + f" of Congress {congress}" * bool(congress)
    return start_run(title, lambda workspace: update(workspace, congress or ()), _show_update, queue="update")


def _show_update(job: Job[Result]) -> ResponseReturnValue:
    failures = [row for row in job.get_value().rows if row["error"]]
    return render_view("update_failures", failures=failures) if failures else redirect(url_for("home.show_home"))


def _get_as_of() -> date | None:
    return parse_date(request.args.get("as_of") or None)
