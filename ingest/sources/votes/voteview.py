"""Fetch both chambers' roll calls from Voteview, the fallback when a chamber's host rejects requests."""

from collections.abc import Iterator
from itertools import product

from ingest.errors import IngestError
from ingest.formats.votes.voteview import find_layout, read_voteview
from ingest.readers.delimited import read_delimited
from ingest.readers.documents import Document
from ingest.sources.source import FetchContext, FetchResult, Source
from ingest.tables.batches import Batch


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    def fetch_table(job: tuple[int, str, str]) -> FetchResult:
        congress, chamber, table_name = job
        item = f"{chamber}{congress:03d}_{table_name}"
        path = f"/static/data/out/{table_name}/{item}.csv"
        return context.fetch_if_published(item, path, _parse_table, context.is_congress_published(congress))

    jobs = product(context.scope.congresses, "HS", ("members", "rollcalls", "votes"))
    return context.fetch_parallel(fetch_table, list(jobs), workers=2)


def _parse_table(document: Document) -> Iterator[Batch]:
    table = read_delimited(document, find_layout)
    if table is None or (layout := find_layout(table.column_names)) is None:
        raise IngestError("it is not one of Voteview's tables")
    return read_voteview(table, layout, None)


SOURCE = Source("https://voteview.com", fetch_items, annual_megabytes=8)
