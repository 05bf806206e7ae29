"""Fetch alexlitel/congresstweets: one file of posts per day, until July 2023."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from ingest.errors import IngestError
from ingest.formats.legislators import read_members
from ingest.formats.statements.congresstweets import read_tweets
from ingest.readers.documents import Document
from ingest.sources.client import SourceError
from ingest.sources.source import FetchContext, FetchResult, Source
from ingest.tables.batches import Batch

FIRST_DAY, LAST_DAY = date(2017, 6, 21), date(2023, 7, 11)
_ACCOUNTS_PATH = "/alexlitel/congresstweets-automator/master/data/historical-users-filtered.json"


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    def fetch_day(day: str) -> FetchResult:
        return context.fetch_item(day, f"/alexlitel/congresstweets/master/data/{day}.json", _parse_day)

    days = [day.isoformat() for day in context.scope.list_days(FIRST_DAY, LAST_DAY)]
    due_days = [day for day in days if day not in context.cursors]
    if due_days and "accounts" not in context.cursors:
        # Without the account map, most posts would match no member and be skipped permanently.
        accounts = context.fetch_item("accounts", _ACCOUNTS_PATH, lambda document: read_members(document.read_json()))
        if accounts.cursor is None:
            raise SourceError(accounts.error or f"the account map {_ACCOUNTS_PATH} was not found")
        yield replace(accounts, commit_now=True)
    yield from context.fetch_parallel(fetch_day, due_days)


def _parse_day(document: Document) -> Iterator[Batch]:
    """Accept a file of 0 bytes, which the archive has for some days."""
    records = document.read_json() if document.size else []
    if not isinstance(records, list):
        raise IngestError("it is not a list of posts")
    return read_tweets(records)


SOURCE = Source(
    "https://raw.githubusercontent.com", fetch_items, 620, has_statements=True, first_day=FIRST_DAY, last_day=LAST_DAY
)
