"""Fetch either chamber's numbered roll calls, and refetch them during `CORRECTION_WINDOW`."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import compress

from ingest.errors import IngestError
from ingest.formats.xml import Element, parse_xml
from ingest.identifiers.congresses import format_rollcall_id, get_session_year, get_start_date, split_rollcall_id
from ingest.readers.documents import Document
from ingest.sources.source import END_OF_PRIORITY_ITEMS, Cursor, FetchContext, FetchResult, map_parallel
from ingest.tables.batches import Batch

CORRECTION_WINDOW = timedelta(days=3)
PRIORITY_ROLLCALL_COUNT = 150
"""The number of a chamber's newest roll calls that a first update stores before any statement."""
_FIRST_VOTE_DELAY = timedelta(days=30)
_CLOSING_DELAY = timedelta(days=7)


@dataclass(frozen=True)
class ChamberFetcher:
    """Fetches one chamber's roll calls, from each session's index and then by probing higher numbers.

    `index_item`, the index's stored item name, is a format string over `year`. Both paths are format strings over
    `congress`, `session` and `year`; `vote_path` also takes `number`. `parse_index` returns the listed roll numbers.
    Probing stops after `max_misses` consecutive missing numbers; if `max_misses` is not 0, the index is optional.
    """

    name: str
    vote_path: str
    read_vote: Callable[[Element], Iterable[Batch]]
    index_item: str
    index_path: str
    parse_index: Callable[[Document], list[int]]
    max_misses: int = 0

    def fetch_items(self, context: FetchContext) -> Iterator[FetchResult]:
        if context.scope.bill:
            rollcall_ids = [rollcall_id for rollcall_id in context.scope.rollcalls if rollcall_id[0] == self.name[0]]
            yield from context.fetch_parallel(partial(self.fetch_rollcall, context), rollcall_ids)
            return
        priority_count = PRIORITY_ROLLCALL_COUNT
        for congress in context.scope.congresses:
            for session in (2, 1):
                if get_start_date(congress, session) <= context.today:
                    fetcher = _SessionFetcher(self, context, congress, session)
                    priority_count -= yield from fetcher.fetch_session(priority_count)

    def fetch_rollcall(self, context: FetchContext, rollcall_id: str) -> FetchResult:
        cursor_fields = {}

        def parse_vote(document: Document) -> list[Batch]:
            batches = list(self.read_vote(parse_xml(document)))
            (row,) = batches[0].rows
            if row["rollcall_id"] != rollcall_id:
                raise IngestError(f"it contains roll call {row['rollcall_id']}, not {rollcall_id}")
            cursor_fields["held"] = row["held_at"].date().isoformat()
            return batches

        congress, session, number = split_rollcall_id(rollcall_id)
        year = get_session_year(congress, session)
        path = self.vote_path.format(congress=congress, session=session, year=year, number=number)
        result = context.fetch_item(rollcall_id, path, parse_vote)
        return replace(result, cursor=result.cursor and result.cursor | cursor_fields)


class _SessionFetcher:
    """Fetches one session's roll calls, newest first.

    The cursor of `item` holds the `last` roll number. A session is closed by a check on or after its `closes_on`,
    which is `_CLOSING_DELAY` after it ended or after `last` changed. Only its gaps are requested from then on.
    """

    def __init__(self, chamber: ChamberFetcher, context: FetchContext, congress: int, session: int) -> None:
        self.chamber, self.context, self.congress, self.session = chamber, context, congress, session
        self.year = get_session_year(congress, session)
        self.item = f"{self.year} roll calls"
        self.cursor = context.cursors.get(self.item, {})
        self.is_closed = "closes_on" in self.cursor and self.cursor["checked"] >= self.cursor["closes_on"]
        self.is_expected = context.today > get_start_date(congress, session) + _FIRST_VOTE_DELAY
        self.probe_results: dict[int, FetchResult] = {}

    def fetch_session(self, priority_count: int) -> Generator[FetchResult, None, int]:
        """Return the number of roll calls. Yields `END_OF_PRIORITY_ITEMS` after the newest `priority_count`."""
        max_misses, listed_numbers = self.chamber.max_misses, (yield from self._fetch_index())
        is_due_by_number = self._check_stored_rollcalls()
        numbers = sorted({*(listed_numbers or ()), *is_due_by_number}, reverse=True)
        last_number = max([self.cursor.get("last", 0), *numbers])
        if max_misses:  # probing implies contiguous numbering
            last_number = last_number if self.is_closed else self._find_last_number(last_number)
            numbers = list(range(last_number, 0, -1))

        def fetch_due_rollcalls(candidates: list[int]) -> Iterator[FetchResult]:
            due_numbers = [number for number in candidates if is_due_by_number.get(number, True)]
            return self.context.fetch_parallel(self._fetch_number, due_numbers)

        split_index = max(priority_count, 0)
        yield from fetch_due_rollcalls(numbers[:split_index])
        if 0 < split_index <= len(numbers):
            yield END_OF_PRIORITY_ITEMS
        yield from fetch_due_rollcalls(numbers[split_index:])
        if self.is_closed:
            return len(numbers)
        # A missing number is a gap only if a later one exists.
        misses = [self.probe_results[last_number + step] for step in range(1, max_misses + 1)]
        yield from (result if result.error else FetchResult(result.item) for result in misses)
        if not last_number and max_misses and self.is_expected:
            yield self.context.report_missing(self.item)
        elif last_number and (max_misses or listed_numbers) and not any(result.error for result in misses):
            yield FetchResult(self.item, cursor=self._build_cursor(last_number), is_local=True)
        return len(numbers)

    def _fetch_index(self) -> Generator[FetchResult, None, list[int] | None]:
        chamber, item = self.chamber, self.chamber.index_item.format(year=self.year)
        if self.is_closed:
            return list(self.context.cursors.get(item, {}).get("listed", ()))
        path = chamber.index_path.format(congress=self.congress, session=self.session, year=self.year)
        is_required = self.is_expected and not chamber.max_misses
        return (yield from self.context.fetch_index(item, path, chamber.parse_index, is_required))

    def _check_stored_rollcalls(self) -> dict[int, bool]:
        """By roll number, whether each stored roll call may have been corrected since it was fetched."""
        held_dates = {
            item: date.fromisoformat(cursor["held"])
            for item, cursor in self.context.cursors.items()
            if "held" in cursor and f"-{self.congress}." in item
        }
        latest_date = max(held_dates.values(), default=date.max)
        return {
            split_rollcall_id(item)[2]: (held_on >= latest_date - CORRECTION_WINDOW and not self.is_closed)
            or self.context.is_stale(item, held_on + CORRECTION_WINDOW + timedelta(days=1))
            for item, held_on in held_dates.items()
            if item.endswith(f".{self.year}")
        }

    def _find_last_number(self, known_number: int) -> int:
        """The first number from `known_number` on that `max_misses` missing numbers follow, by exponential search."""
        while True:
            numbers = range(known_number + 1, known_number + self.chamber.max_misses + 1)
            served_numbers = list(compress(numbers, map_parallel(self._probe_number, numbers)))
            if not served_numbers:
                return known_number
            known_number, step = served_numbers[-1], 1
            while self._probe_number(known_number + step):
                known_number, step = known_number + step, step * 2
            while step := step // 2:
                known_number += step * self._probe_number(known_number + step)

    def _probe_number(self, number: int) -> bool:
        """Whether the roll call `number` is served. Its result is kept, so that it is requested once."""
        result = self._fetch_number(number)
        # The session's directory may not exist yet, in which case the host returns a web page.
        is_unpublished = result.is_html and not self.is_expected
        self.probe_results[number] = self.context.report_missing(result.item) if is_unpublished else result
        return result.cursor is not None

    def _fetch_number(self, number: int) -> FetchResult:
        rollcall_id = format_rollcall_id(self.chamber.name, self.congress, self.session, number)
        return self.probe_results.get(number) or self.chamber.fetch_rollcall(self.context, rollcall_id)

    def _build_cursor(self, last_number: int) -> Cursor:
        today, end_date = self.context.today, get_start_date(self.congress, self.session + 1)
        if last_number == self.cursor.get("last"):
            return self.cursor | {"checked": str(today)}
        return {"last": last_number, "checked": str(today), "closes_on": str(max(today, end_date) + _CLOSING_DELAY)}
