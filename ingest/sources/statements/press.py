"""Fetch members' press releases from dwillis/congress-press: one file per month."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from ingest.errors import IngestError
from ingest.formats.statements.press import is_release, read_releases
from ingest.readers.documents import Document
from ingest.sources.source import FetchContext, FetchResult, Source, compute_digest
from ingest.tables.batches import Batch

# Measured from a month's first day. During this period the archive backfills missing texts and dates.
_REVISION_PERIOD = timedelta(days=120)


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    months = dict.fromkeys(day.replace(day=1) for day in context.scope.list_days())
    due_months = [month for month in months if context.is_stale(f"{month:%Y-%m}", month + _REVISION_PERIOD)]
    return context.fetch_parallel(partial(_fetch_month, context), due_months, workers=2)


def _fetch_month(context: FetchContext, month: date) -> FetchResult:
    """During `_REVISION_PERIOD`, the cursor's `releases` holds a digest of each, so that only changes are merged."""
    item, cursor_fields = f"{month:%Y-%m}", {}
    stored_digests = set(context.cursors.get(item, {}).get("releases", ()))

    def parse_month(document: Document) -> Iterator[Batch]:
        records = list(document.read_json_lines())
        if records and not any(map(is_release, records)):
            raise IngestError("it holds no press releases")
        (batch,) = read_releases(records)
        rows_by_digest = {compute_digest("\0".join(map(str, row.values())).encode()): row for row in batch.rows}
        # A release with no bioguide id is matched by name, which can succeed after the member files change.
        cursor_fields["releases"] = [digest for digest, row in rows_by_digest.items() if row["bioguide"]]
        yield replace(batch, rows=[row for digest, row in rows_by_digest.items() if digest not in stored_digests])

    path = f"/dwillis/congress-press/main/data/{month.year}/{item}.jsonl"
    result = context.fetch_if_published(item, path, parse_month, context.today >= month + timedelta(days=7))
    if result.cursor is None:
        return result
    cursor = result.cursor | cursor_fields
    if context.today >= month + _REVISION_PERIOD:
        cursor.pop("releases", None)
    return replace(result, cursor=cursor)


SOURCE = Source("https://raw.githubusercontent.com", fetch_items, annual_megabytes=180, has_statements=True)
