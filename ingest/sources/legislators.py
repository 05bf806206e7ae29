"""Fetch members, terms, accounts, executives and committees from unitedstates/congress-legislators."""

from collections.abc import Iterator
from dataclasses import replace

from ingest.errors import IngestError
from ingest.formats.committees import is_committee_file, read_committee_file
from ingest.formats.legislators import is_member_file, read_members
from ingest.readers.documents import Document
from ingest.sources.source import FetchContext, FetchResult, Source
from ingest.tables.batches import Batch

# Order matters: for a member in both of the first two files, the current file overrides the historical one.
_MEMBER_FILES = ("legislators-historical", "legislators-current", "legislators-social-media")
_COMMITTEE_FILES = ("committees-current", "committee-membership-current")
_MIN_TERM_END_YEAR = "1990"


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    def fetch_file(name: str) -> FetchResult:
        parse = _parse_committees if name in _COMMITTEE_FILES else _parse_members
        result = context.fetch_item(name, f"/congress-legislators/{name}.json", parse)
        if result.cursor is None and name in _MEMBER_FILES:
            return replace(result, error=result.error or f"{name}.json was not found", is_gap=False)
        return result

    return context.fetch_parallel(fetch_file, (*_MEMBER_FILES, "executive", *_COMMITTEE_FILES))


def _parse_members(document: Document) -> Iterator[Batch]:
    """Omit the ten thousand members who left before `_MIN_TERM_END_YEAR`, who would make name lookups ambiguous."""
    records = document.read_json()
    if not isinstance(records, list) or (records and not is_member_file(records)):
        raise IngestError("it is not a list of members")
    recent = [record for record in records if "terms" not in record or record["terms"][-1]["end"] >= _MIN_TERM_END_YEAR]
    return read_members(recent)


def _parse_committees(document: Document) -> Iterator[Batch]:
    """The membership file is empty until a new Congress has made its assignments."""
    if not (content := document.read_json()):
        return iter([])
    if not is_committee_file(content):
        raise IngestError("it is not a list of committees or of their members")
    return read_committee_file(content)


SOURCE = Source("https://unitedstates.github.io", fetch_items, fixed_megabytes=15)
