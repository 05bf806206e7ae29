"""The route for a member's page."""

from flask import Blueprint

from twin.errors import TwinError
from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.search.profile import load_profile
from twin.workspace import latest_results

blueprint = Blueprint("members", __name__)


@blueprint.get("/member/<name>")
def show_member(name: str) -> str:
    dashboard = get_dashboard()
    profile = dashboard.profiles.load_value(name, "Reading the record", lambda workspace: load_profile(workspace, name))
    bioguide, private_error = profile.member["bioguide"], None
    try:
        interviews = dashboard.workspace.private.list_interviews(bioguide)
    except TwinError as error:  # the rest of the page works without the private file
        interviews, private_error = [], str(error)
    turing = latest_results.load_result(dashboard.workspace, f"turing {bioguide}")
    return render_view("member", profile=profile, interviews=interviews, private_error=private_error, turing=turing)
