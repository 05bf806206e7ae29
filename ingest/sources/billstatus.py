"""Fetch GovInfo's BILLSTATUS: one zip per bill type initially, then only the bills that have changed."""

import re
import zipfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import product

from ingest.errors import IngestError
from ingest.formats.billstatus import BILL_TYPES, read_billstatus
from ingest.formats.xml import MAX_XML_BYTES, get_text, parse_xml, require_tag
from ingest.readers.archives import ExtractionLimit, open_zip
from ingest.readers.documents import Document, translate_read_errors
from ingest.sources.client import ItemError
from ingest.sources.sitemaps import GOVINFO_URL, is_due, parse_lastmod, parse_sitemap, schedule_recheck
from ingest.sources.source import (
    END_OF_PRIORITY_ITEMS,
    FetchContext,
    FetchResult,
    Source,
    catch_read_errors,
    compute_digest,
)
from ingest.tables.batches import Batch

_FILE_NAME_PATTERN = r"BILLSTATUS-(\d+[a-z]+\d+)\.xml$"
_MAX_INDIVIDUAL_DOWNLOADS = 1000


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    if context.scope.bill:
        congress_text, bill_type, number = context.scope.bill.lower().split("-")
        yield _BillFetcher(context, int(congress_text), bill_type, {}).fetch_bill(f"{congress_text}{bill_type}{number}")
        return
    congresses = context.scope.congresses
    # In a Congress's first weeks, the latest votes are on the bills of the previous one.
    priority_count = 1 if context.is_congress_published(max(congresses)) else 2
    yield from _fetch_congresses(context, congresses[:priority_count])
    yield END_OF_PRIORITY_ITEMS
    yield from _fetch_congresses(context, congresses[priority_count:])


def _fetch_congresses(context: FetchContext, congresses: tuple[int, ...]) -> Iterator[FetchResult]:
    for congress, bill_type in product(congresses, BILL_TYPES):
        item, is_expected = f"{congress}{bill_type} sitemap", context.is_congress_published(congress)
        path = f"/sitemap/bulkdata/BILLSTATUS/{congress}{bill_type}/sitemap.xml"
        lastmods = yield from context.fetch_index(item, path, partial(parse_sitemap, _FILE_NAME_PATTERN), is_expected)
        if lastmods is not None or item not in context.cursors:
            yield from _BillFetcher(context, congress, bill_type, lastmods or {}).fetch_due_bills(is_expected)


class _BillFetcher:
    """Fetches the bills of one Congress and type. `lastmods` is their sitemap, keyed like "117hr1319", or empty."""

    def __init__(self, context: FetchContext, congress: int, bill_type: str, lastmods: dict[str, str]) -> None:
        self.context, self.lastmods = context, lastmods
        self.directory = f"/bulkdata/BILLSTATUS/{congress}/{bill_type}"
        self.zip_name = f"BILLSTATUS-{congress}-{bill_type}.zip"

    def fetch_due_bills(self, is_expected: bool) -> Iterator[FetchResult]:
        due_bills = {bill for bill, lastmod in self.lastmods.items() if is_due(self.context, bill, lastmod)}
        is_first_fetch = not any(bill in self.context.cursors for bill in self.lastmods)
        if len(due_bills) > _MAX_INDIVIDUAL_DOWNLOADS or (is_first_fetch and (due_bills or is_expected)):
            due_bills -= yield from self._fetch_zip(due_bills, is_expected)
        yield from self.context.fetch_parallel(self.fetch_bill, sorted(due_bills))

    def fetch_bill(self, bill: str) -> FetchResult:
        parser = _BillParser(self.lastmods.get(bill))
        cursor_fields = {"changed": self.lastmods[bill]} if self.lastmods else {}
        result = self.context.fetch_item(bill, f"{self.directory}/BILLSTATUS-{bill}.xml", parser, **cursor_fields)
        return schedule_recheck(self.context, result, parser.is_current)

    def _fetch_zip(self, due_bills: set[str], is_expected: bool) -> Generator[FetchResult, None, set[str]]:
        """Yield the `due_bills` from the zip, and return those that need no individual download.

        A bill whose lastmod is later than the zip's build time is not handled.
        """
        context, handled_bills = self.context, set[str]()
        url = f"{context.base_url}{self.directory}/{self.zip_name}"
        try:
            response = context.client.fetch_url(url, context.cursors.get(self.zip_name))
        except ItemError as error:
            if not self.lastmods:  # otherwise each bill is downloaded separately
                yield FetchResult(self.zip_name, error=str(error), unavailable=True)
            return handled_bills
        if response.content is None and not response.is_missing:  # status 304: the zip's bills are unchanged too
            return {bill for bill in due_bills if context.cursors.get(bill, {}).get("changed") == self.lastmods[bill]}
        if response.content is None or (response.is_html and not is_expected):
            return handled_bills
        document = Document.from_bytes(self.zip_name, response.content)
        try:
            with translate_read_errors():
                archive = open_zip(document.open_binary(), ExtractionLimit.from_archive(document))
                built_at = _get_build_time(archive, response.validators)
                for index, entry in enumerate(archive.filelist):
                    context.on_progress(index, len(archive.filelist))
                    if not (match := re.search(_FILE_NAME_PATTERN, entry.filename)):
                        continue
                    bill = match[1]
                    if self.lastmods and (bill not in due_bills or parse_lastmod(self.lastmods[bill]) > built_at):
                        continue
                    handled_bills.add(bill)
                    yield catch_read_errors(bill, entry.filename, partial(self._read_entry, bill, archive, entry))
        except IngestError as error:
            yield FetchResult(self.zip_name, error=f"{self.zip_name}: {error}")
        else:
            yield FetchResult(self.zip_name, cursor=response.validators)
        return handled_bills

    def _read_entry(self, bill: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> FetchResult:
        parser = _BillParser(self.lastmods.get(bill))
        content = Document(entry.filename, entry.file_size, partial(archive.open, entry)).read_bytes(MAX_XML_BYTES)
        batches = list(parser(Document.from_bytes(entry.filename, content)))
        result = FetchResult(bill, batches, {"changed": parser.lastmod, "digest": compute_digest(content)})
        # GovInfo republishes unchanged bills, so an old updateDate must not make a whole zip due again.
        return schedule_recheck(self.context, result, parser.is_current or None)


def _get_build_time(archive: zipfile.ZipFile, validators: dict[str, str]) -> datetime:
    if "last-modified" in validators:
        return parsedate_to_datetime(validators["last-modified"]).replace(tzinfo=UTC)
    latest_entry_time = max((entry.date_time for entry in archive.filelist), default=(1980, 1, 1, 0, 0, 0))
    return datetime(*latest_entry_time, tzinfo=UTC)


@dataclass
class _BillParser:
    """Parses one bill, and sets `is_current` to whether its updateDate has reached `lastmod`."""

    lastmod: str | None
    is_current: bool | None = None

    def __call__(self, document: Document) -> Iterator[Batch]:
        root = require_tag(parse_xml(document), "billStatus")
        if self.lastmod and (update_date := get_text(root, "bill/updateDate")):
            self.is_current = parse_lastmod(update_date) >= parse_lastmod(self.lastmod)
        return read_billstatus(root)


SOURCE = Source(GOVINFO_URL, fetch_items, annual_megabytes=30)
