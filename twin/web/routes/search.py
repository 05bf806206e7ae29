"""Routes for the search page and its CSV file."""

import codecs
import io

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from ingest.tables.writing import write_csv
from twin.errors import TwinError
from twin.web.dashboard import SearchPage, get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.search.members import search_members
from twin.workflows.search.statements import search_statements
from twin.workspace.workspace import Workspace

blueprint = Blueprint("search", __name__)
_PAGE_SIZE = 25
_FIELDS = ("q", "member", "party", "state", "chamber", "kind", "since", "as_of", "by", "sort")


@blueprint.get("/search")
def show_search() -> str:
    form = _get_form()
    is_empty = not get_dashboard().load_members()
    if is_empty or not form["q"]:
        return render_view("search", form=form, result=None, error=None, is_empty=is_empty)
    result, members = _load_search()
    page_size = _PAGE_SIZE if form["by"] in ("", "member") else max(len(result.table), 1)
    page_count = max(-(-len(result.table) // page_size), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), page_count)
    rows = result.table.slice((page - 1) * page_size, page_size).to_pylist()
    return render_view(
        "search", form=form, result=result, members=members, rows=rows, page=page, page_count=page_count, error=None
    )


@blueprint.get("/search.csv")
def download_search() -> ResponseReturnValue:
    result, _ = _load_search(wait=True)
    write_csv(result.table, file := io.BytesIO())
    return send_file(io.BytesIO(codecs.BOM_UTF8 + file.getvalue()), as_attachment=True, download_name="search.csv")


@blueprint.errorhandler(TwinError)
def handle_error(error: TwinError) -> tuple[str, int]:
    return render_view("search", form=_get_form(), result=None, error=str(error)), 400


def _get_form() -> dict[str, str]:
    return {name: request.args.get(name, "").strip() for name in _FIELDS}


def _load_search(wait: bool = False) -> SearchPage:
    form = _get_form()
    options = {name: value for name, value in form.items() if value and name not in ("q", "member")}
    members = [name for name in form["member"].split(";") if name.strip()]

    def build_page(workspace: Workspace) -> SearchPage:
        result = search_statements(workspace, form["q"], members=members, **options)
        return result, search_members(workspace, form["q"])

    return get_dashboard().statement_searches.load_value(tuple(form.values()), "Searching", build_page, wait=wait)
