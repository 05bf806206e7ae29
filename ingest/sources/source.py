"""The source interface, and the fetch steps that sources share.

A source is a generator of `FetchResult`. It stores nothing: the caller writes each item's rows and cursor in one
transaction, and passes the cursors to the next run. Item names and cursor keys are persisted in workspaces.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any, TypeVar

from ingest.errors import IngestError
from ingest.identifiers.congresses import get_start_date
from ingest.readers.documents import Document, translate_read_errors
from ingest.sources.client import VALIDATOR_HEADERS, HttpClient, ItemError, SourceError
from ingest.tables.batches import Batch, Row

T = TypeVar("T")
R = TypeVar("R")
Cursor = dict[str, Any]
Parser = Callable[[Document], Iterable[Batch]]
WORKER_COUNT = 4


@dataclass(frozen=True)
class FetchScope:
    """What to fetch: `congresses`, newest first, or one `bill` and its `rollcalls`.

    `periods` are the inclusive date ranges of statements.
    """

    congresses: tuple[int, ...]
    periods: tuple[tuple[date, date], ...]
    bill: str | None = None
    rollcalls: tuple[str, ...] = ()

    def list_days(self, first_day: date = date.min, last_day: date = date.max) -> list[date]:
        """Days of `periods` from `first_day` to `last_day`, newest first so that a partial update has recent data."""
        periods = ((max(start, first_day), min(end, last_day)) for start, end in self.periods)
        days = {start + timedelta(offset) for start, end in periods for offset in range((end - start).days + 1)}
        return sorted(days, reverse=True)


@dataclass(frozen=True)
class FetchResult:
    """The outcome for one item of a source. If `cursor` is None, the stored cursor is unchanged.

    `is_gap`: the item should exist but was not served. `commit_now`: the caller commits before resuming the source.
    `unavailable`: the request failed after retries; with `is_gap`, its `error` does not fail the source. `is_html`:
    the host returned a web page instead. `is_local`: a state update that is not a response from the host.
    """

    item: str
    batches: Sequence[Batch] = ()
    cursor: Cursor | None = None
    is_gap: bool = False
    error: str | None = None
    note: str | None = None
    commit_now: bool = False
    unavailable: bool = False
    is_html: bool = False
    is_local: bool = False

    @classmethod
    def from_item_error(cls, item: str, error: SourceError) -> "FetchResult":
        return cls(item, is_gap=True, error=str(error), unavailable=True)


END_OF_PRIORITY_ITEMS = FetchResult("", is_local=True)
"""Yielded by a source of votes or bills after the items that a first forecast needs. Without it, all are needed."""


@dataclass(frozen=True)
class FetchContext:
    """The inputs of one run of a source. `accounts` are members' accounts on its platform; `monthly_cap` is in USD."""

    client: HttpClient
    base_url: str
    scope: FetchScope
    cursors: Mapping[str, Cursor]
    today: date
    on_progress: Callable[[int, int], None]
    accounts: Sequence[Row] = ()
    token: str | None = field(default=None, repr=False)
    monthly_cap: float = 0
    gaps: Collection[str] = ()

    def fetch_item(self, item: str, path: str, parse: Parser, **cursor_fields: Any) -> FetchResult:
        """Download and parse `path`. The result has no batches if the stored copy is current.

        `cursor_fields` are saved in the cursor; if one differs from its stored value, the request is unconditional.
        """
        previous_cursor = self.cursors.get(item, {})
        can_revalidate = all(previous_cursor.get(name) == value for name, value in cursor_fields.items())
        try:
            response = self.client.fetch_url(self.base_url + path, previous_cursor if can_revalidate else None)
        except ItemError as error:
            return FetchResult.from_item_error(item, error)
        if response.is_missing:
            return replace(self.report_missing(item), is_html=response.is_html)
        updates = response.validators | cursor_fields | {"checked": self.today.isoformat()}
        if response.content is None:
            return FetchResult(item, cursor=previous_cursor | updates)
        cursor = {name: value for name, value in previous_cursor.items() if name not in VALIDATOR_HEADERS}
        cursor |= updates | {"digest": compute_digest(response.content)}
        if cursor["digest"] == previous_cursor.get("digest"):
            return FetchResult(item, cursor=cursor)
        document = Document.from_bytes(path, response.content)

        def parse_document() -> FetchResult:
            try:
                return FetchResult(item, [batch.validate_rows() for batch in parse(document)], cursor)
            except FileNotServed:
                return self.report_missing(item)

        result = catch_read_errors(item, document.file_name, parse_document)
        return replace(result, is_html=response.is_html) if result.error else result

    def fetch_if_published(self, item: str, path: str, parse: Parser, is_expected: bool) -> FetchResult:
        """`fetch_item` for a file that no index lists. `is_expected` means that it must exist by `today`.

        Unless `is_expected`, a 404 or a web page in response is neither a gap nor an error.
        """
        result = self.fetch_item(item, path, parse)
        if result.cursor is not None or (result.error and not result.is_html):
            return result
        if not is_expected and not (result.error and item in self.cursors):
            return FetchResult(item)
        if result.is_html and not result.error:
            return FetchResult(item, error=f"{path} redirects to an error page")
        return result

    def fetch_index(
        self, item: str, path: str, parse: Callable[[Document], T], is_expected: bool = True
    ) -> Generator[FetchResult, None, T | None]:
        """Yield the index's result and return its parsed entries, or None if it could not be read.

        The entries are cached in the cursor under `listed` while the index is unchanged.
        """
        index_fields: Cursor = {}

        def parse_index(document: Document) -> list[Batch]:
            index_fields["listed"] = parse(document)
            return []

        result = self.fetch_if_published(item, path, parse_index, is_expected)
        if result.cursor is None:
            # Without the index, missing items cannot be detected, so this is an error rather than a gap.
            if result.error or (is_expected and item in self.cursors):
                result = replace(result, is_gap=False, error=result.error or f"{path} was not found")
            yield result
            return None
        yield replace(result, cursor=result.cursor | index_fields)
        return (result.cursor | index_fields)["listed"]

    def report_missing(self, item: str) -> FetchResult:
        """The result for an `item` that the host lacks. It is a gap only if it was never stored."""
        return FetchResult(item, is_gap=item not in self.cursors)

    def fetch_parallel(
        self, fetch: Callable[[T], FetchResult], jobs: Sequence[T], workers: int = WORKER_COUNT
    ) -> Iterator[FetchResult]:
        """`map_parallel`, reporting progress."""
        with closing(map_parallel(fetch, jobs, workers)) as results:
            for index in range(len(jobs)):
                self.on_progress(index, len(jobs))
                yield next(results)

    def is_congress_published(self, congress: int) -> bool:
        """Whether `congress` began long enough before `today` that its bulk files must exist."""
        return self.today > get_start_date(congress) + timedelta(days=60)

    def is_stale(self, item: str, day: date) -> bool:
        """Whether `item` is a gap or was last checked before `day`."""
        return item in self.gaps or self.cursors.get(item, {}).get("checked", "") < day.isoformat()


class FileNotServed(Exception):
    """Raised by a parser when a response with status 200 is the host's not-found message."""


@dataclass(frozen=True)
class Source:
    """A service's definition. `annual_megabytes` estimates one year's download between `first_day` and `last_day`."""

    base_url: str
    fetch_items: Callable[[FetchContext], Iterator[FetchResult]]
    annual_megabytes: float = 0
    has_statements: bool = False
    first_day: date = date.min
    last_day: date = date.max
    lookback_years: int = 2
    fixed_megabytes: float = 0
    """The part of a first fetch that does not depend on its scope."""
    platform: str | None = None
    """The platform whose accounts the source reads. It is skipped if no such account is stored."""
    describe_cost: Callable[[FetchContext], str] | None = None
    """Formats a paid source's cost estimate. A paid source is skipped unless a token is configured."""

    def estimate_megabytes(self, scope: FetchScope, today: date) -> float:
        """The uncompressed size of a first fetch of `scope`, of which only the days until `today` exist."""
        if self.has_statements:
            day_count = len(scope.list_days(self.first_day, self.last_day))
        else:
            congresses = () if scope.bill else scope.congresses
            day_count = sum((min(get_start_date(n + 1), today) - get_start_date(n)).days for n in congresses)
        return self.fixed_megabytes + self.annual_megabytes * day_count / 365


def map_parallel(fetch: Callable[[T], R], jobs: Sequence[T], workers: int = WORKER_COUNT) -> Generator[R, None, None]:
    """Yield `fetch(job)` in the order of `jobs`, with at most 2 * `workers` results pending."""
    pool, pending = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for index in range(len(jobs)):
            pending.extend(pool.submit(fetch, job) for job in jobs[index + len(pending) : index + 2 * workers])
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def catch_read_errors(item: str, label: str, read: Callable[[], FetchResult]) -> FetchResult:
    """The result of `read()`, or an error result for `item`, prefixed with `label`, if its input is unreadable."""
    try:
        with translate_read_errors():
            return read()
    except IngestError as error:
        return FetchResult(item, error=f"{label}: {error}")
