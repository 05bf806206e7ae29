"""The data of a bill's or a draft's page, which is computed once and cached."""

from dataclasses import dataclass
from typing import Any

from twin.store.queries.lookup import get_search_terms
from twin.workflows.forecast.forecast import build_no_vote_result
from twin.workflows.forecast.next_vote import select_vote
from twin.workflows.forecast.report import build_bill_map
from twin.workflows.forecast.request import ForecastRequest
from twin.workflows.forecast.summaries import ForecastSummary, NoVoteSummary
from twin.workflows.forecast.user_count import UserCount
from twin.workflows.forecast.whip_sheet import WhipSheet
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors


@dataclass(frozen=True)
class BillPage:
    """`subject` keys the marks: the normalized bill id, the draft's name, or an amendment's roll call id.

    `base_results` has the forecast without marks, for each value of `want`.
    """

    subject: str
    sheet: WhipSheet
    base_results: dict[str, Result[ForecastSummary]]
    map_rows: list[dict[str, Any]]
    search_terms: dict[str, list[str]]

    def compute_result(self, user_count: UserCount, want: str) -> Result[ForecastSummary]:
        return self.sheet.compute_result(user_count, want) if user_count.list_keys() else self.base_results[want]

    def count_other_marks(self, user_count: UserCount) -> int:
        """The number of members and groups in `user_count` that are not in this vote."""
        return len({*user_count.list_keys()} - {*self.sheet.groups, *(m.bioguide for m in self.sheet.members)})


@dataclass(frozen=True)
class BillLookup:
    """`page` is None if the bill has no vote to forecast, and `no_vote_result` then gives the reason."""

    page: BillPage | None
    no_vote_result: Result[NoVoteSummary] | None = None


@translate_errors()
def look_up_bill(workspace: Workspace, name: str, forecast_request: ForecastRequest) -> BillLookup:
    selection = select_vote(workspace, forecast_request, yes=False)
    if not selection.has_vote:
        return BillLookup(None, build_no_vote_result(workspace, forecast_request, selection))
    sheet = WhipSheet(workspace, forecast_request, selection, include_map=True)
    base_results = {want: sheet.compute_result(UserCount(), want) for want in ("yea", "nay")}
    search_terms = get_search_terms(workspace.store, sheet.motion.day)
    return BillLookup(
        BillPage(selection.marks_subject or name, sheet, base_results, build_bill_map(sheet), search_terms)
    )
