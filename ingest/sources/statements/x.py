"""Fetch timelines from X's API, which charges per returned post."""

import json
import logging
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from urllib.parse import quote

from ingest.errors import IngestError
from ingest.formats.statements.x_posts import read_posts
from ingest.readers.documents import translate_read_errors
from ingest.sources.client import ItemError, SourceError
from ingest.sources.source import FetchContext, FetchResult, Source
from ingest.tables.batches import Batch, Row

POST_DOLLARS, USER_DOLLARS = 0.005, 0.010
POSTS_PER_DAY = 2
INITIAL_DAYS = 7
_RESERVE_DOLLARS = 0.5
_MIN_PAGE_SIZE, _MAX_PAGE_SIZE = 5, 100
# X's guides and its specification disagree on these names, so the second set is tried after status 400.
_FIELD_PARAMETERS = (
    {"tweet.fields": "created_at,author_id,referenced_tweets,note_tweet"},
    {"post.fields": "created_at,author_id,referenced_posts,note_post"},
)


class _CapReached(Exception):
    """The remainder of `monthly_cap` does not cover another request."""


def describe_cost(context: FetchContext) -> str:
    accounts, cursors = _select_accounts(context), context.cursors
    day_count = sum((context.today - _get_cursor_date(context, account)).days for account in accounts)
    lookup_count = sum(not account["account_id"] and _format_item_key(account) not in cursors for account in accounts)
    dollars = day_count * POSTS_PER_DAY * POST_DOLLARS + lookup_count * USER_DOLLARS
    return (
        f"X: about ${dollars:,.2f} for {len(accounts):,} accounts, at {POSTS_PER_DAY} posts a day"
        f" each and ${POST_DOLLARS} a post. ${_MeteredClient(context).spent_dollars:,.2f} of this month's"
        f" ${context.monthly_cap:,.2f} cap is spent, and reading stops at the cap."
    )


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    logging.getLogger("twin").info(describe_cost(context))
    client, accounts = _MeteredClient(context), _select_accounts(context)
    # Least recently checked first, so that a small cap rotates through the accounts across months.
    accounts.sort(key=lambda account: context.cursors.get(_format_item_key(account), {}).get("checked", ""))
    for index, account in enumerate(accounts):
        context.on_progress(index, len(accounts))
        item = _format_item_key(account)
        try:
            with translate_read_errors():
                yield from _fetch_timeline(context, client, account)
        except IngestError as error:
            yield FetchResult(item, error=f"{item}: {error}")
        except ItemError as error:
            if (error.status or 0) < 500:  # continuing could incur a charge for a truncated response per account
                raise
            yield FetchResult.from_item_error(item, error)
        except _CapReached:
            note = (
                f"X stopped at this month's cap of ${context.monthly_cap:,.2f}, with"
                f" {len(accounts) - index:,} accounts unread. Raise x_monthly_cap to read more."
            )
            yield FetchResult("cap", note=note)
            break
    yield from client.release_reserve()


@dataclass
class _MeteredClient:
    """Tracks the month's spending in a cursor. A request's maximum cost is committed before it is sent.

    Each commit reserves `_RESERVE_DOLLARS` more, so that most requests need no commit of their own.
    """

    context: FetchContext
    fields_index: int = 0

    def __post_init__(self) -> None:
        self.item = f"spent in {self.context.today:%Y-%m}"
        self.spent_dollars: float = self.context.cursors.get(self.item, {}).get("dollars", 0.0)
        self.recorded_dollars = self.spent_dollars

    def get_affordable_count(self, price: float) -> int:
        return int(round(self.context.monthly_cap - self.spent_dollars, 6) / price + 1e-6)

    def fetch_json(self, path: str, parameters: Row, price: float, max_count: int) -> Generator[FetchResult, None, Row]:
        """Yield the spending updates and return the response, which has up to `max_count` objects at `price` USD."""
        self._add_charge(max_count * price)
        if self.spent_dollars > self.recorded_dollars:
            reserved_dollars = min(self.spent_dollars + _RESERVE_DOLLARS, self.context.monthly_cap)
            yield self._record_spending(reserved_dollars, commit_now=True)
        url = self.context.base_url + path
        try:
            response = self.context.client.fetch_url(url, parameters=parameters, token=self.context.token)
        except SourceError as error:
            if error.status:  # an HTTP error is free, while a truncated response may have been charged
                self._add_charge(-max_count * price)
            yield from self.release_reserve()
            raise
        page = json.loads(response.content) if response.content is not None else {"errors": [{}]}
        if not page.keys() & {"data", "meta", "errors"}:
            raise IngestError("the response of X's API has none of the keys data, meta and errors")
        data = page.get("data", [])
        self._add_charge(((len(data) if isinstance(data, list) else 1) - max_count) * price)
        return dict(page)

    def release_reserve(self) -> Iterator[FetchResult]:
        """Yield the actual spending, if more than that is recorded."""
        if self.recorded_dollars > self.spent_dollars:
            yield self._record_spending(self.spent_dollars)

    def _add_charge(self, dollars: float) -> None:
        self.spent_dollars = round(self.spent_dollars + dollars, 6)

    def _record_spending(self, dollars: float, commit_now: bool = False) -> FetchResult:
        self.recorded_dollars = dollars
        return FetchResult(self.item, cursor={"dollars": dollars}, commit_now=commit_now, is_local=True)


def _fetch_timeline(context: FetchContext, client: _MeteredClient, account: Row) -> Iterator[FetchResult]:
    """Yield each page of posts. `since_id` advances after the last page; until then `until_id` records progress."""
    item, cursor = _format_item_key(account), dict(context.cursors.get(_format_item_key(account), {}))
    cursor.setdefault("start", (context.today - timedelta(INITIAL_DAYS)).isoformat())
    if not cursor.setdefault("id", account["account_id"]):
        if not client.get_affordable_count(USER_DOLLARS):
            raise _CapReached
        path = f"/2/users/by/username/{quote(account['handle'], safe='')}"
        user = yield from client.fetch_json(path, {}, USER_DOLLARS, 1)
        if "data" not in user:
            yield context.report_missing(item)
            return
        cursor["id"] = user["data"]["id"]
        yield FetchResult(item, cursor=dict(cursor))
    is_resumed = "until_id" in cursor
    query: Row = {name: cursor[name] for name in ("since_id", "until_id") if name in cursor}
    if "since_id" not in cursor:
        query["start_time"] = f"{cursor['start']}T00:00:00Z"
    seen_tokens = set[str]()
    while True:
        page = yield from _fetch_page(client, cursor["id"], query)
        if "data" not in page and "meta" not in page:  # suspended, protected or deleted
            yield context.report_missing(item)
            return
        if post_ids := [int(post["id"]) for post in page.get("data", [])]:
            cursor |= {"newest": max(cursor.get("newest", 0), *post_ids), "until_id": min(post_ids)}
        next_token = page.get("meta", {}).get("next_token")
        if is_last_page := not next_token or next_token in seen_tokens:
            cursor.pop("until_id", None)
            cursor |= {"since_id": cursor["newest"]} if "newest" in cursor else {}
            cursor["checked"] = context.today.isoformat()
        yield FetchResult(item, _parse_posts(page, account), dict(cursor))
        if is_last_page:
            break
        seen_tokens.add(next_token)
        query["pagination_token"] = next_token
    if is_resumed:  # fetch the posts published since the interrupted run
        yield from _fetch_timeline(replace(context, cursors={item: cursor}), client, account)


def _fetch_page(client: _MeteredClient, account_id: str, query: Row) -> Generator[FetchResult, None, Row]:
    if (page_size := min(client.get_affordable_count(POST_DOLLARS), _MAX_PAGE_SIZE)) < _MIN_PAGE_SIZE:
        raise _CapReached
    # Retweets cost the same, and are not the member's words.
    parameters = query | _FIELD_PARAMETERS[client.fields_index] | {"max_results": page_size, "exclude": "retweets"}
    path = f"/2/users/{quote(account_id, safe='')}/tweets"
    try:
        return (yield from client.fetch_json(path, parameters, POST_DOLLARS, page_size))
    except SourceError as error:
        if error.status != 400 or client.fields_index:
            raise
    client.fields_index = 1
    return (yield from _fetch_page(client, account_id, query))


def _parse_posts(page: Row, account: Row) -> list[Batch]:
    author_fields = {name: account[name] for name in ("bioguide", "account_type")}
    author_fields["screen_name"] = account["handle"]
    batches = read_posts([page] if page.get("data") else [])
    return [Batch("posts", [row | author_fields for row in batch.rows]).validate_rows() for batch in batches]


def _select_accounts(context: FetchContext) -> list[Row]:
    """Non-campaign accounts without duplicates, preferring a row with `account_id` to one with only the handle."""
    official_accounts = [account for account in context.accounts if account["account_type"] != "campaign"]
    handles_with_id = {account["handle"].lower() for account in official_accounts if account["account_id"]}
    accounts = [row for row in official_accounts if row["account_id"] or row["handle"].lower() not in handles_with_id]
    return list({_format_item_key(account): account for account in reversed(accounts)}.values())[::-1]


def _format_item_key(account: Row) -> str:
    return f"{account['bioguide']} {account['account_id'] or '@' + account['handle'].lower()}"


def _get_cursor_date(context: FetchContext, account: Row) -> date:
    cursor = context.cursors.get(_format_item_key(account), {})
    day = cursor.get("checked") or cursor.get("start")
    return date.fromisoformat(day) if day else context.today - timedelta(INITIAL_DAYS)


SOURCE = Source("https://api.x.com", fetch_items, has_statements=True, platform="x", describe_cost=describe_cost)
