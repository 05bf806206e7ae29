"""Routes for the track record and data pages."""

from flask import Blueprint, request

from twin.store.queries.browsing import find_last_vote_congress
from twin.web.dashboard import Workflow, get_dashboard
from twin.web.page_cache import render_fragment, render_view
from twin.workflows.data.status import status
from twin.workflows.forecast.backtest import TASKS
from twin.workflows.forecast.track_record import track_record
from twin.workflows.search.topics import topics
from twin.workspace import latest_results
from twin.workspace.result import Result, run_optional

blueprint = Blueprint("overview", __name__)


@blueprint.get("/track-record")
def show_track_record() -> str:
    backtests = {task: latest_results.load_result(get_dashboard().workspace, f"backtest {task}") for task in TASKS}
    congress = get_dashboard().last_congresses.load_value(
        None,
        "Reading the workspace",
        lambda workspace: find_last_vote_congress(workspace.store) if workspace.store.exists() else None,
    )
    return render_view("track_record", track_record=_load_result(track_record), backtests=backtests, congress=congress)


@blueprint.get("/data")
def show_data() -> str:
    return render_view("data", status=_load_result(status), kind=request.args.get("kind", "posts"))


@blueprint.get("/data/topics")
def show_topics() -> tuple[str, int]:
    kind = request.args.get("kind", "posts")
    topic_counts = get_dashboard().topics.load_value(
        kind, "Sorting statements", lambda workspace: run_optional(lambda: topics(workspace, kind=kind))
    )
    return render_fragment("topic_counts", topics=topic_counts)


def _load_result(workflow: Workflow) -> Result:
    """`workflow` reports forecasts or updates, so any write to the store's file invalidates its cached result."""
    store = get_dashboard().workspace.store
    modified_ns = store.exists() and store.path.stat().st_mtime_ns
    return get_dashboard().overviews.load_value(workflow, "Reading the workspace", workflow, modified_ns)
