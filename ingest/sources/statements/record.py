"""Fetch the Congressional Record from GovInfo: each issue's MODS, then the granules in which a member speaks.

An issue is one item, so its speeches are stored and replaced together. While it is due for a recheck or lacks a
granule, its cursor's `files` maps each URL path to that file's validators and digest, or to None if it was missing.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from ingest.errors import IngestError
from ingest.formats.statements.record import list_speech_pages, read_issue
from ingest.formats.xml import parse_xml, require_tag
from ingest.readers.documents import Document
from ingest.sources.client import HttpResponse, ItemError
from ingest.sources.sitemaps import GOVINFO_URL, is_due, parse_sitemap, schedule_recheck
from ingest.sources.source import (
    Cursor,
    FetchContext,
    FetchResult,
    Source,
    catch_read_errors,
    compute_digest,
    map_parallel,
)

ISSUES_PER_YEAR = 196
"""The mean number of days with speeches from 2021 to 2024."""
_ISSUE_MEGABYTES = 5.0
# Additional issues of one day have a suffix, such as CREC-2022-05-19-i87.
_ISSUE_PATTERN = r"/(CREC-\d{4}-\d\d-\d\d(?:-[a-z]\d+)*)(?:[/.]|$)"


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    days = {day.isoformat() for day in context.scope.list_days()}
    lastmods: dict[str, str] = {}
    for year in sorted({int(day[:4]) for day in days}, reverse=True):
        item, path = f"{year} sitemap", f"/sitemap/CREC_{year}_sitemap.xml"
        is_expected = context.today > date(year, 1, 1) + timedelta(days=30)
        year_lastmods = yield from context.fetch_index(item, path, partial(parse_sitemap, _ISSUE_PATTERN), is_expected)
        lastmods |= year_lastmods or {}
    due_issues = [issue for issue in lastmods if issue[5:15] in days and is_due(context, issue, lastmods[issue])]
    yield from context.fetch_parallel(
        lambda issue: _IssueFetcher(context, issue, lastmods[issue]).fetch_issue(),
        sorted(due_issues, reverse=True),
        workers=1,  # an issue's granules are fetched concurrently
    )


class _IssueFetcher:
    """Fetches one issue, whose sitemap entry has the date `lastmod`."""

    def __init__(self, context: FetchContext, issue: str, lastmod: str) -> None:
        self.context, self.issue, self.lastmod = context, issue, lastmod
        self.previous_cursor = context.cursors.get(issue, {})
        self.previous_files: dict[str, Cursor | None] = self.previous_cursor.get("files", {})
        self.mods_path = f"/metadata/pkg/{issue}/mods.xml"

    def fetch_issue(self) -> FetchResult:
        try:
            if self._is_stored_copy_current():
                return self._build_result(self.previous_files, self.previous_cursor["digest"])
            return catch_read_errors(self.issue, self.issue, self._download_issue)
        except ItemError as error:
            return FetchResult.from_item_error(self.issue, error)

    def _is_stored_copy_current(self) -> bool:
        """Whether `lastmod` is unchanged and conditional requests find no change in `previous_files`."""

        def is_file_unchanged(path: str) -> bool:
            file_cursor = self.previous_files[path]
            response = self.context.client.fetch_url(self.context.base_url + path, file_cursor)
            if response.content is None:
                return response.is_missing == (file_cursor is None)
            return file_cursor is not None and compute_digest(response.content) == file_cursor["digest"]

        is_comparable = bool(self.previous_files) and self.previous_cursor["changed"] == self.lastmod
        return is_comparable and all(map_parallel(is_file_unchanged, list(self.previous_files)))

    def _download_issue(self) -> FetchResult:
        """Missing granules make the issue a gap. The others are stored, unless that could delete stored speeches."""
        mods_response = self.context.client.fetch_url(self.context.base_url + self.mods_path)
        if mods_response.content is None:
            return FetchResult(self.issue, is_gap=True)
        document = Document.from_bytes(self.mods_path, mods_response.content)
        mods = require_tag(parse_xml(document), "mods")
        paths = {name: f"/content/pkg/{self.issue}/{name}" for name in list_speech_pages(mods)}
        responses = dict(zip(paths.values(), map_parallel(self._fetch_granule, list(paths.values())), strict=True))
        files = {
            path: _describe_file(response) for path, response in ({self.mods_path: mods_response} | responses).items()
        }
        if self.previous_cursor and _find_missing_paths(files) - _find_missing_paths(self.previous_files):
            return FetchResult(self.issue, is_gap=True)
        digest = compute_digest(" ".join(file["digest"] for file in files.values() if file).encode())
        result = self._build_result(files, digest)
        if digest == self.previous_cursor.get("digest"):
            return result
        pages = {
            name: Document.from_bytes(name, text) for name, path in paths.items() if (text := responses[path].content)
        }
        batches = read_issue(mods, replace(document, find_sibling=pages.get))
        return replace(result, batches=[batch.validate_rows() for batch in batches])

    def _fetch_granule(self, path: str) -> HttpResponse:
        """A granule is itself a web page, so an error page is recognised by its lack of <pre>."""
        response = self.context.client.fetch_url(self.context.base_url + path)
        if response.content is not None and b"<pre" not in response.content.lower():
            raise IngestError(f"{path} has no <pre> element, so it is not the Record's text")
        return response

    def _build_result(self, files: dict[str, Cursor | None], digest: str) -> FetchResult:
        """The cursor keeps only those of `files` that a later run must request again."""
        cursor = {"changed": self.lastmod, "checked": self.context.today.isoformat(), "digest": digest}
        missing_paths = _find_missing_paths(files)
        result = schedule_recheck(self.context, FetchResult(self.issue, cursor=cursor, is_gap=bool(missing_paths)))
        if "recheck_until" in (result.cursor or {}):
            return replace(result, cursor=(result.cursor or {}) | {"files": files})
        remaining_files = {path: files[path] for path in (self.mods_path, *sorted(missing_paths))}
        return replace(result, cursor=cursor | {"files": remaining_files}) if missing_paths else result


def _describe_file(response: HttpResponse) -> Cursor | None:
    return None if response.content is None else response.validators | {"digest": compute_digest(response.content)}


def _find_missing_paths(files: dict[str, Cursor | None]) -> set[str]:
    return {path for path, file_cursor in files.items() if file_cursor is None}


SOURCE = Source(GOVINFO_URL, fetch_items, ISSUES_PER_YEAR * _ISSUE_MEGABYTES, has_statements=True, lookback_years=1)
