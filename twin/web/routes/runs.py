"""Routes that start, poll, stop and resume runs."""

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.errors import TwinError
from twin.render.wording import format_subject
from twin.store.queries.lookup import find_member, list_members, require_members
from twin.web.dashboard import MAX_FINISHED_RUNS, ResponseBuilder, Run, Workflow, get_dashboard
from twin.web.page_cache import TIMEOUT_SECONDS, render_view
from twin.workflows.forecast.backtest import backtest
from twin.workflows.twins.ask import ask
from twin.workflows.twins.turing_test import turing_test
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace

blueprint = Blueprint("runs", __name__)


@blueprint.post("/runs/ask")
def start_ask() -> ResponseReturnValue:
    bill, as_of = request.form["bill"], request.form.get("as_of")
    bill_url = f"{url_for('bills.show_bill', name=bill)}?{request.form.get('query_string', '')}"
    return start_run(
        f"Questioning the twins on {format_subject(bill)}" + f", as of {as_of}" * bool(as_of),
        lambda workspace: ask(workspace, bill, as_of=as_of),
        lambda job: render_view("ask_result", result=job.get_value(), bill_url=bill_url),
    )


@blueprint.post("/runs/turing")
def start_turing_test() -> ResponseReturnValue:
    member = request.form["member"]

    def run_test(workspace: Workspace) -> Result:
        systems = ("default", "control") if workspace.cached_engine else "control"
        return turing_test(workspace, member, systems=systems)

    page_url = url_for("members.show_member", name=member, _anchor="turing")
    return start_run(f"The Turing test of {find_member_name(member)}", run_test, lambda job: redirect(page_url))


@blueprint.post("/runs/backtest")
def start_backtest() -> ResponseReturnValue:
    task, congress = request.form["task"], request.form.get("congress", type=int)
    if congress is None:
        raise TwinError("Give a Congress as a number, such as 117.")
    page_url = url_for("overview.show_track_record", _anchor=task)
    return start_run(
        f"The {task} backtest of Congress {congress}",
        lambda workspace: backtest(workspace, task, congress),
        lambda job: redirect(page_url),
    )


@blueprint.get("/runs")
def list_runs() -> str:
    jobs = [run.job for run in list(get_dashboard().runs.values())][::-1]
    return render_view("runs", jobs=jobs, limit=MAX_FINISHED_RUNS)


@blueprint.get("/runs/<job_id>")
def show_run(job_id: str) -> ResponseReturnValue:
    run = _get_run(job_id)
    if not run.job.finished.wait(TIMEOUT_SECONDS / 4):
        return render_view("progress", job=run.job, cancellable=True), 202
    if run.job.state == "stopped":
        return render_view("progress", job=run.job)
    if run.job.error:
        return render_view("error", message=run.job.error, retry_url=url_for(".resume_run", job_id=job_id)), 400
    return run.build_response(run.job)


@blueprint.post("/runs/<job_id>/resume")
def resume_run(job_id: str) -> ResponseReturnValue:
    run = _get_run(job_id)
    return redirect(url_for(".show_run", job_id=get_dashboard().resume_run(run).id), 303)


@blueprint.get("/jobs/<job_id>")
def get_progress(job_id: str) -> dict[str, object]:
    if (job := get_dashboard().runner.jobs.get(job_id)) is None or job.finished.is_set():
        return {"finished": True}
    return dict(zip(("task", "done", "total"), job.progress, strict=True))


@blueprint.post("/jobs/<job_id>/stop")
def cancel_run(job_id: str) -> ResponseReturnValue:
    if run := get_dashboard().runs.get(job_id):
        run.job.request_cancellation()
    return redirect(url_for(".show_run", job_id=job_id), 303)


def start_run(
    title: str, workflow: Workflow, build_response: ResponseBuilder, queue: str = "long"
) -> ResponseReturnValue:
    job = get_dashboard().start_run(title, workflow, build_response, queue)
    return redirect(url_for("runs.show_run", job_id=job.id), 303)


def find_member_name(query: str) -> str:
    """The full name of the member whom `query`, a name or an id, identifies. Raises TwinError if there is none."""
    require_members(store := get_dashboard().workspace.store)
    return list_members(store, [find_member(store, query)])[0]["name"]


def _get_run(job_id: str) -> Run:
    if not (run := get_dashboard().runs.get(job_id)):
        abort(404, "This run has expired. Its work is saved, so starting it again is quick.")
    return run
