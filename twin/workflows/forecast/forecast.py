"""The `forecast` workflow: each member's probability, the tally, the reasons and the call list."""

from dataclasses import astuple
from typing import Unpack

from twin.models.procedure.description import describe_status, list_status_notes
from twin.workflows.forecast.next_vote import VoteSelection, has_user_text, select_vote
from twin.workflows.forecast.request import ForecastOptions, ForecastRequest, parse_want
from twin.workflows.forecast.summaries import ForecastSummary, NoVoteSummary
from twin.workflows.forecast.track_record import compute_changes, record_forecast
from twin.workflows.forecast.user_count import CountSource, read_entries
from twin.workflows.forecast.whip_sheet import WhipSheet
from twin.workflows.progression.fields import describe_progression
from twin.workflows.selection import get_tomorrow
from twin.workspace.result import Result
from twin.workspace.result_cache import get_or_compute_result
from twin.workspace.workspace import Workspace, translate_errors


@translate_errors()
def forecast(
    workspace: Workspace,
    bill: str | None = None,
    *,
    known: CountSource | None = None,
    known_column: str | None = None,
    known_scale: str | None = None,
    marks: bool = False,
    want: str = "yea",
    yes: bool = False,
    **options: Unpack[ForecastOptions],
) -> Result[ForecastSummary | NoVoteSummary]:
    """Return a row per voting member, or no rows if the bill has no vote to forecast.

    `known` is a whip count: a file, or a mapping from name to position. With `marks`, the positions marked in the
    dashboard are included. A forecast with a count or a `text` is not added to the track record.
    """
    entries = read_entries(known, known_column, known_scale)
    want, request = parse_want(want), ForecastRequest.from_options(bill, options)
    selection = select_vote(workspace, request, yes)

    def compute_result() -> Result[ForecastSummary | NoVoteSummary]:
        if not selection.has_vote:
            return build_no_vote_result(workspace, request, selection)
        sheet = WhipSheet(workspace, request, selection)
        return sheet.compute_result(sheet.build_user_count(entries, marks), want)

    is_private = entries or marks or has_user_text(request, selection)
    result = (
        compute_result()
        if is_private
        else get_or_compute_result(workspace, __name__, [astuple(request), want], compute_result)
    )
    if "calls" in result.summary:
        vote_result = Result(result.kind, result.summary, result.table)
        result.summary["changes"] = compute_changes(workspace.store, vote_result)
        if not (entries or request.text):
            record_forecast(workspace, vote_result)
    return result


def build_no_vote_result(
    workspace: Workspace, request: ForecastRequest, selection: VoteSelection
) -> Result[NoVoteSummary]:
    """Return a result with no rows for a `selection` whose `has_vote` is False."""
    progression, progression_notes = describe_progression(workspace, selection.status)
    summary: NoVoteSummary = {
        "bill_id": selection.bill_id,
        "state": selection.state,
        **describe_status(selection.status),
        **progression,
        **workspace.get_model_provenance(request.as_of or get_tomorrow(), request.model),
        "p_pass": None if selection.state == "not introduced" else float(selection.state in ("enacted", "passed")),
        "yeas_low": None,
        "yeas_high": None,
        "notes": workspace.get_notes() + selection.notes + list_status_notes(selection.status) + progression_notes,
    }
    return Result.from_rows("forecast", summary, [])
