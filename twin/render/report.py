"""Render a bill's page or a meeting brief as one self-contained HTML file, or a bill's memo as Word or Markdown."""

import base64
import os
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Unpack

from ingest.tables.writing import open_atomic
from twin.errors import TwinError
from twin.render.memo.content import build_memo
from twin.render.memo.markdown import serialize_markdown
from twin.render.memo.word import serialize_word
from twin.render.pages import render_page
from twin.render.whip_csv import build_whip_csv
from twin.store.queries.lookup import get_search_terms
from twin.workflows.forecast.report import build_report
from twin.workflows.forecast.request import ForecastOptions, ForecastRequest, parse_want
from twin.workflows.forecast.summaries import ReportSummary
from twin.workflows.forecast.user_count import CountSource, read_entries
from twin.workspace.output_paths import check_output_path
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

MEMO_SERIALIZERS = {".docx": serialize_word, ".md": serialize_markdown}


@translate_errors()
def report(
    workspace: Workspace,
    bill: str | None = None,
    *,
    out: str | os.PathLike[str],
    member: str | None = None,
    known: CountSource | None = None,
    known_column: str | None = None,
    known_scale: str | None = None,
    marks: bool = False,
    want: str = "yea",
    yes: bool = False,
    **options: Unpack[ForecastOptions],
) -> Result[ReportSummary]:
    """Write the report to `out`; with `member`, write that member's brief. Other parameters are as in `forecast`.

    An `out` that ends in .docx or .md gets only the report's first page, the memo.
    The file includes the user's whip count only with `known` or `marks`.
    """
    path = Path(out).expanduser()
    serialize_memo = None if member else MEMO_SERIALIZERS.get(path.suffix.lower())
    if not serialize_memo and path.suffix.lower() not in (".html", ".htm"):
        suffixes = ".html for a meeting brief" if member else ".html, .docx or .md"
        raise TwinError(f"Name a file that ends in {suffixes}, not {path.name!r}.")
    inputs = (known, options.get("text"))
    check_output_path(workspace, path, [source for source in inputs if isinstance(source, str | os.PathLike)])
    entries = read_entries(known, known_column, known_scale)
    want, request = parse_want(want), ForecastRequest.from_options(bill, options)
    result = build_report(workspace, request, member, entries, marks, want, yes)
    if serialize_memo:
        document = serialize_memo(build_memo(result))
    else:
        search_terms = get_search_terms(workspace.store, date.fromisoformat(result.summary["as_of"]))
        document = render_report(result, search_terms).encode()
    with open_atomic(path) as file:
        file.write(document)
    result.summary["path"] = str(path)
    return replace(result, kind="report")


def render_report(result: Result[ReportSummary], search_terms: dict[str, list[str]]) -> str:
    """`search_terms` maps each bioguide to the strings that the whip sheet's Find field matches."""
    summary = result.summary
    if "calls" not in summary:
        return render_page("no_vote", False, result=result, memo=build_memo(result))
    if "brief" in summary:
        return render_page("brief", False, result=result)
    forecast = Result(result.kind, summary, result.table)
    csv_urls = [
        f"data:text/csv;base64,{base64.b64encode(build_whip_csv(forecast, private)).decode()}"
        for private in ((False, True) if summary["is_private"] else (False,))
    ]
    context = {"map_rows": summary["map"], "csv_urls": csv_urls, "search_terms": search_terms}
    return render_page("bill", False, result=result, memo=build_memo(result), **context)
