"""Render HTML for reports and the dashboard. A page inlines its script and style sheet, and loads no resource."""

import base64
import hashlib
import re
import weakref
from importlib.resources import files

import jinja2
from markupsafe import Markup

from twin.phrases import format_count, format_party_adjective
from twin.render import (
    agenda_wording,
    call_wording,
    position_wording,
    search_wording,
    status_wording,
    survey_wording,
    wording,
)
from twin.render.charts import maps, votes
from twin.render.charts.chart import Chart
from twin.render.page_messages import format_page_message
from twin.render.plot import draw_charts
from twin.render.watchlist import wording as digest_wording
from twin.workspace.result import Result
from twin.workspace.workspace import DEMO_NOTE

_TEMPLATE_DIRECTORY = files(__package__) / "templates"
_SCRIPT, _STYLE = ((_TEMPLATE_DIRECTORY / name).read_text("utf-8") for name in ("page.js", "page.css"))
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
SECURITY_POLICY = (
    f"default-src 'none'; script-src 'sha256-{_SCRIPT_HASH}'; style-src 'unsafe-inline';"
    " img-src data:; connect-src 'self' data:; form-action 'self'; base-uri 'none'"
)
"""The Content Security Policy: only the inlined script may run, even if data contains markup."""

_charts_by_result_id: dict[int, list[Chart]] = {}


def _get_charts(result: Result) -> list[Chart]:
    """`draw_charts`, kept as long as `result` is, so that a cached page renders each chart once."""
    if id(result) not in _charts_by_result_id:
        _charts_by_result_id[id(result)] = draw_charts(result)
        weakref.finalize(result, _charts_by_result_id.pop, id(result), None)
    return _charts_by_result_id[id(result)]


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("twin.render"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals |= {"script": Markup(_SCRIPT), "style": Markup(_STYLE), "security_policy": SECURITY_POLICY}
_ENVIRONMENT.globals |= {"demo_note": DEMO_NOTE, "zip": zip}
_ENVIRONMENT.globals |= {"phrasing": position_wording, "survey_wording": survey_wording}
_ENVIRONMENT.globals["agenda_wording"] = agenda_wording
_ENVIRONMENT.globals["search_wording"] = search_wording
_ENVIRONMENT.globals["status_wording"] = status_wording
_ENVIRONMENT.globals["call_wording"] = call_wording
_ENVIRONMENT.globals |= {"wording": wording, "draw_charts": _get_charts, "maps": maps, "votes": votes}
_ENVIRONMENT.globals["digest_wording"] = digest_wording
_ENVIRONMENT.filters["format_count"] = format_count
_ENVIRONMENT.filters["format_thousands"] = "{:,}".format
_ENVIRONMENT.filters["format_party_adjective"] = format_party_adjective
_ENVIRONMENT.filters["format_page_message"] = format_page_message
_ENVIRONMENT.tests["http_url"] = lambda url: bool(re.match(r"(?i)https?://", url or ""))


def render_page(template_name: str, is_dashboard: bool, **context: object) -> str:
    """With `is_dashboard=False`, the page is standalone: it has no server-side forms and no links to other pages."""
    return _ENVIRONMENT.get_template(f"{template_name}.html").render(is_dashboard=is_dashboard, **context)
