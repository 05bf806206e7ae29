"""Routes that save, edit and delete drafts."""

from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.errors import TwinError
from twin.render.wording import format_member
from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.forecast.drafts import replace_draft, save_draft

blueprint = Blueprint("drafts", __name__, url_prefix="/draft")


@blueprint.get("")
def show_form() -> str:
    return render_view("draft", form=request.args, error=None)


@blueprint.get("/<name>")
def show_edit_form(name: str) -> str:
    if not (draft := get_dashboard().workspace.private.load_drafts().get(name)):
        abort(404, "There is no such draft. It may have been deleted.")
    members = get_dashboard().load_members()
    sponsor, *cosponsors = (
        format_member(members[bioguide]) if bioguide in members else bioguide
        for bioguide in (draft["sponsor"], *draft["cosponsors"])
    )
    form = {"name": name, "text": draft["text"], "sponsor": sponsor, "cosponsors": "\n".join(cosponsors)}
    form |= {"bill": draft.get("bill_id") or "", "as_of": draft["choices"].get("as_of") or ""}
    return render_view("draft", form=form, error=None)


@blueprint.post("")
def submit_draft() -> ResponseReturnValue:
    """On invalid input, return the form with the submitted values and status 400.

    The draft named by the `replaces` field, if any, gives its marks to the new one and is deleted.
    """
    form = request.form
    cosponsors = [name for name in form.get("cosponsors", "").splitlines() if name.strip()]
    options: dict[str, Any] = {"as_of": form["as_of"]} if form.get("as_of") else {}
    try:
        workspace, bill = get_dashboard().workspace, form.get("bill", "").strip()
        name = save_draft(workspace, form["text"], form["sponsor"], cosponsors, amended_bill=bill, **options)
        replace_draft(workspace, form.get("replaces", name), name)
    except TwinError as error:
        return render_view("draft", form=form, error=str(error)), 400
    return redirect(url_for("bills.show_bill", name=name, **options), 303)


@blueprint.post("/<name>/delete")
def delete_draft(name: str) -> ResponseReturnValue:
    private = get_dashboard().workspace.private
    if name in private.load_drafts():
        private.delete_draft(name)
    return redirect("/", 303)
