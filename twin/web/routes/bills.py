"""Routes for a bill or a draft: its page, marks, downloads and meeting briefs."""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, abort, make_response, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from ingest.whip_counts.annotations import Annotation
from ingest.whip_counts.reader import POSITIONS
from twin.errors import TwinError
from twin.models.procedure.amendments import AMENDMENT
from twin.models.procedure.motions import VOTE_TYPES
from twin.render.memo.content import build_memo
from twin.render.report import MEMO_SERIALIZERS, render_report
from twin.render.whip_csv import build_count_csv, build_whip_csv
from twin.web.bill_page import BillLookup, BillPage, look_up_bill
from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.web.routes.marks import delete_posted_marks
from twin.workflows.forecast.drafts import DRAFT_PREFIX
from twin.workflows.forecast.report import attach_map, build_brief
from twin.workflows.forecast.request import ForecastOptions, ForecastRequest, parse_want
from twin.workflows.forecast.summaries import ForecastSummary
from twin.workflows.forecast.track_record import record_forecast
from twin.workflows.forecast.user_count import KNOWN_COLUMNS, UserCount, format_unmatched, load_user_count, read_entries
from twin.workspace.result import Result
from twin.workspace.workspace import translate_errors

blueprint = Blueprint("bills", __name__, url_prefix="/bill/<name>")
_ROLLCALL_PATTERN = re.compile(r"[hs]\d+-\d+\.\d{4}")
_SUBJECT_PATTERN = re.compile(rf"\d+-[A-Z]+-\d+|draft-\w+|{_ROLLCALL_PATTERN.pattern}")
_VOTE_OPTIONS = ("chamber", "vote_type", "as_of", "rollcall")


@blueprint.get("")
def show_bill(name: str) -> str:
    page = _load_page(name)
    csv_urls = [url_for(".download_sheet", name=name, marks=marks, **_get_query_options()) for marks in (None, 1)]
    draft = get_dashboard().workspace.private.load_drafts().get(name) if name.startswith(DRAFT_PREFIX) else None
    return render_view("bill", **_build_count_context(page), draft=draft, map_rows=page.map_rows, csv_urls=csv_urls)


@blueprint.post("/marks")
def save_mark(name: str) -> str:
    """`member` is a bioguide or a group's name. An empty `position` deletes it; a form with `note` has none."""
    form, private = request.form, get_dashboard().workspace.private
    if "note" not in form and form["position"] not in ("", *POSITIONS):
        raise TwinError(f"A position is one of {', '.join(POSITIONS)}.")
    if not _SUBJECT_PATTERN.fullmatch(name):
        abort(404)
    _parse_request(name)  # aborts with 404 for a deleted draft
    if "note" in form:  # saved before `_load_page`, which may abort with 202
        annotation = Annotation(*("\n".join(form[field].strip().splitlines()) for field in Annotation._fields))
        private.save_marks(name, {}, {form["member"]: annotation})
    else:
        private.set_mark(name, form["member"], form["position"])
    return render_view("count_update", **_build_count_context(_load_page(name)))


@blueprint.post("/marks/import")
@translate_errors()
def import_count(name: str) -> str:
    """Store the uploaded count. The marks of members that it does not list are unchanged."""
    page, upload, form = _load_page(name, wait=True), request.files["file"], request.form
    with TemporaryDirectory() as directory:  # mode 0700
        path = Path(directory, f"count{Path(secure_filename(f'x{upload.filename}')).suffix[:9]}")
        upload.save(path)
        try:
            entries = read_entries(path, form.get("column") or None, form.get("scale") or None)
            user_count = page.sheet.build_user_count(entries, include_marks=False)
        except TwinError as error:
            message = str(error).replace(str(path), upload.filename or "the file")
            raise TwinError(re.sub(r"--known-(\w+)", r"the form's \1 field", message)) from error
    get_dashboard().workspace.private.save_marks(page.subject, user_count.positions, user_count.annotations)
    notes = [f"Imported {len(user_count.positions)} position(s).", *user_count.notes]
    notes += map(format_unmatched, user_count.unmatched)
    return render_view("count_update", **_build_count_context(page), import_notes=notes)


@blueprint.get("/count.csv")
def download_count(name: str) -> ResponseReturnValue:
    page = _load_page(name, wait=True)
    content = build_count_csv(page.base_results["yea"], _load_user_count(page), page.sheet.groups)
    return send_file(io.BytesIO(content), as_attachment=True, download_name=f"count-{name}-private.csv")


@blueprint.post("/marks/delete")
def delete_shown_marks(name: str) -> str:
    deleted_count = delete_posted_marks(name)
    return render_view("count_update", **_build_count_context(_load_page(name)), deleted_count=deleted_count)


@blueprint.post("/track-record")
@translate_errors()
def save_forecast(name: str) -> ResponseReturnValue:
    record_forecast(get_dashboard().workspace, _load_page(name, wait=True).base_results["yea"])
    return redirect(url_for("overview.show_track_record", _anchor="forecasts"), 303)


@blueprint.get("/sheet.csv")
def download_sheet(name: str) -> ResponseReturnValue:
    """Send every row. The page's script applies the table's filter and sort order."""
    content = build_whip_csv(_compute_requested_result(_load_page(name, wait=True)), _includes_marks())
    return _send_attachment(content, f"whip-sheet-{name}", "csv")


@blueprint.get("/report")
def download_report(name: str) -> ResponseReturnValue:
    page = _load_page(name, wait=True)
    document = render_report(attach_map(_compute_requested_result(page), page.map_rows), page.search_terms)
    return _send_attachment(document.encode(), name, "html")


@blueprint.get("/memo")
def download_memo(name: str) -> ResponseReturnValue:
    extension = request.args.get("format", "docx")
    if not (serialize_memo := MEMO_SERIALIZERS.get(f".{extension}")):
        raise TwinError(f"A memo's format is docx or md, not {extension!r}.")
    lookup = _look_up_bill(name, wait=True)
    result = _compute_requested_result(lookup.page) if lookup.page else lookup.no_vote_result
    assert result
    return _send_attachment(serialize_memo(build_memo(result)), f"memo-{name}", extension)


@blueprint.get("/brief/<member>")
def show_brief(name: str, member: str) -> ResponseReturnValue:
    """With `download=1`, send the brief as a standalone file."""
    is_download = request.args.get("download") == "1"
    page = _load_page(name, wait=is_download)
    result = _compute_requested_result(page)
    key = _parse_request(name), member, str(result.table.select(KNOWN_COLUMNS).to_pydict()), _get_want()
    workflow = translate_errors()(lambda workspace: build_brief(workspace, page.sheet, result, member))
    brief = get_dashboard().briefs.load_value(key, "Writing the brief", workflow, id(page), wait=is_download)
    if is_download:
        return _send_attachment(render_report(brief, {}).encode(), f"brief-{name}-{member}", "html")
    return render_view("brief", result=brief, **_build_bill_context(name))


@blueprint.errorhandler(TwinError)
def handle_error(error: TwinError) -> tuple[str, int]:
    assert request.view_args
    return render_view("error", message=str(error), **_build_bill_context(request.view_args["name"])), 400


def _look_up_bill(name: str, wait: bool) -> BillLookup:
    forecast_request = _parse_request(name)
    title = f"Counting the votes on {forecast_request.bill or forecast_request.rollcall or 'the draft'}"
    return get_dashboard().bills.load_value(
        (name, forecast_request), title, lambda workspace: look_up_bill(workspace, name, forecast_request), wait=wait
    )


def _load_page(name: str, wait: bool = False) -> BillPage:
    """Abort the request with the no_vote page if the bill has no vote to forecast."""
    lookup = _look_up_bill(name, wait)
    if not lookup.page:
        abort(make_response(render_view("no_vote", result=lookup.no_vote_result, **_build_bill_context(name))))
    return lookup.page


def _parse_request(name: str) -> ForecastRequest:
    chamber, vote_type, as_of, rollcall = map(_get_query_options().get, _VOTE_OPTIONS)
    options = ForecastOptions(chamber=chamber, vote_type=vote_type, as_of=as_of, rollcall=rollcall)
    if _ROLLCALL_PATTERN.fullmatch(name):
        return ForecastRequest.from_options(None, options | {"rollcall": name})
    if not name.startswith(DRAFT_PREFIX):
        return ForecastRequest.from_options(name, options)
    if not (draft := get_dashboard().workspace.private.load_drafts().get(name)):
        abort(404, "There is no such draft. It may have been deleted.")
    options |= {"sponsor": draft["sponsor"], "cosponsors": draft["cosponsors"]}
    if bill_id := draft.get("bill_id"):
        options["vote_type"] = AMENDMENT
    return ForecastRequest.from_options(bill_id, options, draft["text"])


def _compute_requested_result(page: BillPage) -> Result[ForecastSummary]:
    """The private file is read only if the query string has `marks=1`."""
    return page.compute_result(_load_user_count(page) if _includes_marks() else UserCount(), _get_want())


def _load_user_count(page: BillPage) -> UserCount:
    return load_user_count(get_dashboard().workspace.private, page.subject)


def _build_count_context(page: BillPage) -> dict[str, Any]:
    user_count = _load_user_count(page)
    return {
        "result": page.compute_result(user_count, _get_want()),
        "user_count": user_count,
        "groups": page.sheet.groups,
        "base_result": page.base_results[_get_want()],
        "other_mark_count": page.count_other_marks(user_count),
        "search_terms": page.search_terms,
        "positions": POSITIONS,
        **_build_bill_context(page.subject),
    }


def _build_bill_context(name: str) -> dict[str, Any]:
    bill_url = url_for("bills.show_bill", name=name)
    return {"subject": name, "bill_url": bill_url, "query_options": _get_query_options(), "vote_types": VOTE_TYPES}


def _get_query_options() -> dict[str, Any]:
    return {key: request.args[key] for key in (*_VOTE_OPTIONS, "want") if request.args.get(key)}


def _get_want() -> str:
    return parse_want(request.args.get("want") or "yea")


def _includes_marks() -> bool:
    return request.args.get("marks") == "1"


def _send_attachment(content: bytes, stem: str, extension: str) -> ResponseReturnValue:
    file_name = f"{stem}{'-private' if _includes_marks() else ''}.{extension}"
    return send_file(io.BytesIO(content), as_attachment=True, download_name=file_name)
