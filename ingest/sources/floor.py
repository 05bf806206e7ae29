"""Fetch the House floor schedule for this week and the next."""

from collections.abc import Iterator
from datetime import timedelta

from ingest.formats.floor_schedule import read_floor_schedule
from ingest.formats.xml import parse_xml, require_tag
from ingest.identifiers.congresses import get_congress
from ingest.readers.documents import Document
from ingest.sources.source import FetchContext, FetchResult, Source
from ingest.tables.batches import Batch


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    """For a week with no schedule the host answers with a web page, which is neither a gap nor an error."""
    if context.scope.bill or get_congress(context.today) not in context.scope.congresses:
        return
    monday = context.today - timedelta(days=context.today.weekday())
    for week in (f"{monday:%Y%m%d}", f"{monday + timedelta(days=7):%Y%m%d}"):
        yield context.fetch_if_published(week, f"/billsthisweek/{week}/{week}.xml", _parse_week, is_expected=False)


def _parse_week(document: Document) -> Iterator[Batch]:
    return read_floor_schedule(require_tag(parse_xml(document), "floorschedule"))


SOURCE = Source("https://docs.house.gov", fetch_items)
