"""Routes that start, list and delete interviews."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.errors import TwinError
from twin.store.queries.lookup import find_member, require_members
from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.web.routes.runs import find_member_name, start_run
from twin.workflows.positions.interview import interview
from twin.workflows.positions.poll import parse_questions
from twin.workflows.selection import parse_date

blueprint = Blueprint("interviews", __name__)


@blueprint.get("/interviews")
def list_interviews() -> str:
    return _render_interviews(request.args, None)


@blueprint.post("/runs/interview")
def start_interview() -> ResponseReturnValue:
    """`member` and `question` have one value per line. On invalid input, return the form with status 400."""
    store = get_dashboard().workspace.store
    names, texts = (
        [line.strip() for value in request.form.getlist(field) for line in value.splitlines() if line.strip()]
        for field in ("member", "question")
    )
    try:
        questions, as_of = parse_questions(texts or ""), parse_date(request.form.get("as_of") or None)
        require_members(store)
        bioguides = [find_member(store, name) for name in dict.fromkeys(names)]
    except TwinError as error:
        return _render_interviews(request.form, str(error)), 400
    page_url = _build_page_url(member="\n".join(names), as_of=as_of)  # fills the form for a follow-up question
    return start_run(
        f"Interviewing {', '.join(map(find_member_name, bioguides))}: {' '.join(questions)}"
        + f" As of {as_of}." * bool(as_of),
        lambda workspace: interview(workspace, bioguides, questions, as_of=as_of),
        lambda job: redirect(page_url),
        "interview",
    )


@blueprint.post("/interviews/delete")
def delete_interviews() -> ResponseReturnValue:
    """Delete the interviews that the page listed in `ids`, and the finished runs, whose titles quote questions."""
    dashboard = get_dashboard()
    ids = {int(value) for value in request.form["ids"].split() if value.isdecimal() and len(value) < 20}
    deleted_count = dashboard.workspace.private.delete_interviews(ids)
    dashboard.delete_finished_runs("interview")
    return redirect(_build_page_url(deleted=deleted_count), 303)


def _build_page_url(**query: Any) -> str:
    """The page that posted the form: that of the member in `member_page`, or else `/interviews` with `query`."""
    if member := request.form.get("member_page"):
        return url_for("members.show_member", name=member, _anchor="interview")
    return url_for(".list_interviews", **query)


def _render_interviews(form: Mapping[str, str], error: str | None) -> str:
    interviews, deleted_count = (
        get_dashboard().workspace.private.list_interviews(),
        request.args.get("deleted", type=int),
    )
    return render_view("interviews", interviews=interviews, form=form, error=error, deleted_count=deleted_count)
