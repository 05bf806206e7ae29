"""Routes that list and delete stored marks, across all bills and drafts."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.forecast.user_count import load_user_count

blueprint = Blueprint("marks", __name__, url_prefix="/marks")


@blueprint.get("")
def list_marks() -> str:
    private = get_dashboard().workspace.private
    marks = {subject: load_user_count(private, subject) for subject in private.count_marks()}
    return render_view(
        "marks",
        marks=marks,
        drafts=private.load_drafts(),
        members=get_dashboard().load_members(),
        deleted_count=request.args.get("deleted", type=int),
    )


@blueprint.post("/delete")
def delete_selected_marks() -> ResponseReturnValue:
    deleted_count = delete_posted_marks(request.form["subject"])
    return redirect(url_for(".list_marks", deleted=deleted_count), 303)


def delete_posted_marks(subject: str) -> int:
    """Delete the marks of the form's `member` values and no others, and return their count."""
    private = get_dashboard().workspace.private
    bioguides = {*load_user_count(private, subject).list_keys()} & {*request.form.getlist("member")}
    private.delete_marks(subject, bioguides)
    return len(bioguides)
