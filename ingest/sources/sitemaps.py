"""Detect changed GovInfo files from the lastmod values in its sitemaps."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta

from ingest.formats.xml import get_text, parse_xml, require_tag
from ingest.readers.documents import Document
from ingest.sources.source import FetchContext, FetchResult
from ingest.text.dates import parse_time

GOVINFO_URL = "https://www.govinfo.gov"
RECHECK_PERIOD = timedelta(days=7)


def parse_sitemap(pattern: str, sitemap: Document) -> dict[str, str]:
    """Map group 1 of `pattern` in each URL to its lastmod. The listed URLs are never requested directly."""
    lastmods = {}
    for entry in require_tag(parse_xml(sitemap), "urlset").iterfind("{*}url"):
        if match := re.search(pattern, get_text(entry, "{*}loc")):
            lastmods[match[1]] = lastmod = get_text(entry, "{*}lastmod")
            parse_lastmod(lastmod)  # an invalid date fails here, as the sitemap's error
    return lastmods


def parse_lastmod(lastmod: str) -> datetime:
    return parse_time(lastmod or "1970-01-01", False)


def is_due(context: FetchContext, item: str, lastmod: str) -> bool:
    """Whether `item` is a gap, has a new `lastmod`, or has a stored copy that may still predate `lastmod`.

    Such a copy is rechecked until a request follows the first day of its `RECHECK_PERIOD`, and once at the end.
    """
    cursor = context.cursors.get(item, {})
    if item in context.gaps or cursor.get("changed") != lastmod:
        return True
    if "recheck_until" not in cursor:
        return False
    deadline = date.fromisoformat(cursor["recheck_until"])
    return context.today >= deadline or cursor.get("checked", "") <= str(deadline - RECHECK_PERIOD)


def schedule_recheck(context: FetchContext, result: FetchResult, is_current: bool | None = None) -> FetchResult:
    """Schedule rechecks over `RECHECK_PERIOD`, since a sitemap can be updated before its file.

    `is_current` is whether the file's internal timestamp has reached its lastmod, or None if unknown. The period
    starts today if the file is older than its lastmod or did not change with it, and otherwise at the lastmod.
    """
    if result.cursor is None or not (lastmod := result.cursor.get("changed")):
        return result
    cursor, previous_cursor = dict(result.cursor), context.cursors.get(result.item, {})
    cursor.pop("recheck_until", None)
    if previous_cursor.get("changed") == lastmod:
        deadline = previous_cursor.get("recheck_until", "")
    elif is_current is False or cursor["digest"] == previous_cursor.get("digest"):
        deadline = str(context.today + RECHECK_PERIOD)
    else:
        deadline = str(min(parse_lastmod(lastmod).date(), context.today) + RECHECK_PERIOD)
    if not is_current and str(context.today) < deadline:
        cursor["recheck_until"] = deadline
    return replace(result, cursor=cursor)
