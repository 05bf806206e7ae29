"""Fetch Bluesky's public feeds for the stored handles."""

import json
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial

from ingest.errors import IngestError
from ingest.formats.statements.retweets import RETWEET_PREFIX
from ingest.sources.client import ItemError
from ingest.sources.source import FetchContext, FetchResult, Source, catch_read_errors
from ingest.tables.batches import Batch, Row, sanitize_text
from ingest.text.dates import EASTERN, parse_time

_FEED_PATH = "/xrpc/app.bsky.feed.getAuthorFeed"
_FIRST_PAGE_SIZE, _PAGE_SIZE = 10, 100
_MAX_PAGE_COUNT = 1000


def fetch_items(context: FetchContext) -> Iterator[FetchResult]:
    accounts = {account["handle"].lower(): account for account in context.accounts}
    if not context.scope.periods:
        return iter(())
    return context.fetch_parallel(partial(_fetch_account, context), list(accounts.values()))


def _fetch_account(context: FetchContext, account: Row) -> FetchResult:
    handle = account["handle"].lower()
    try:
        return catch_read_errors(handle, handle, partial(_fetch_feed, context, account, handle))
    except ItemError as error:
        if error.status != 400:  # 400 means an unknown, blocked or deleted account
            return FetchResult.from_item_error(handle, error)
        return FetchResult(handle, error=f"{handle}: {error}")


def _fetch_feed(context: FetchContext, account: Row, handle: str) -> FetchResult:
    """Page back to the newest stored post, or to the scope's first day if that precedes the cursor's `start`."""
    previous_cursor = context.cursors.get(handle, {})
    start = min(start for start, _ in context.scope.periods)
    cutoff = datetime.combine(start, time(), EASTERN)
    is_start_covered = previous_cursor.get("start", "9999") <= start.isoformat()
    if is_start_covered and "newest" in previous_cursor:
        cutoff = max(cutoff, datetime.fromisoformat(previous_cursor["newest"]))
    cursor = previous_cursor | ({} if is_start_covered else {"start": start.isoformat()})
    # A handle can be changed or taken over, but a DID cannot.
    parameters = {"actor": previous_cursor.get("did") or account["account_id"] or handle, "limit": _FIRST_PAGE_SIZE}
    posts, seen_tokens = [], set[str]()
    while len(seen_tokens) < _MAX_PAGE_COUNT:
        response = context.client.fetch_url(context.base_url + _FEED_PATH, parameters=parameters)
        if response.content is None:
            raise IngestError("the account's feed was not found")
        page = json.loads(response.content)
        entries = [(entry, _parse_post(entry, account)) for entry in page["feed"]]
        posts += [post for _, post in entries if post["created_at"] >= cutoff]
        # A repost or a pinned post is not in chronological order, so it cannot indicate the feed position.
        ordered_entries = [(entry, post) for entry, post in entries if "reason" not in entry]
        if ordered_entries:
            cursor["did"] = ordered_entries[0][0]["post"]["author"]["did"]
        times = [post["created_at"] for _, post in ordered_entries]
        times += [datetime.fromisoformat(cursor["newest"])] if "newest" in cursor else []
        cursor |= {"newest": max(times).isoformat()} if times else {}
        page_token = page.get("cursor")
        is_past_cutoff = ordered_entries and ordered_entries[-1][1]["created_at"] <= cutoff
        if not page_token or page_token in seen_tokens or is_past_cutoff:
            break
        seen_tokens.add(page_token)
        parameters |= {"cursor": page_token, "limit": _PAGE_SIZE}
    return FetchResult(handle, [Batch("posts", posts).validate_rows()], cursor)


def _parse_post(entry: Row, account: Row) -> Row:
    post, reason = entry["post"], entry.get("reason", {})
    text, indexed_at = post["record"].get("text"), parse_time(post["indexedAt"], False)
    # The feed is ordered by the earlier of the two, since a client can set any `createdAt`.
    created_at = min(parse_time(post["record"]["createdAt"], False), indexed_at)
    if is_repost := reason.get("$type", "").endswith("reasonRepost"):
        text = f"{RETWEET_PREFIX}{post['author']['handle']} {text or ''}"
        created_at = parse_time(reason["indexedAt"], False) if "indexedAt" in reason else created_at
    return {
        "id": None if is_repost else post["uri"],
        "bioguide": account["bioguide"],
        "screen_name": account["handle"],
        "account_type": account["account_type"],
        "created_at": created_at,
        "text": sanitize_text(text),
    }


SOURCE = Source("https://public.api.bsky.app", fetch_items, has_statements=True, platform="bluesky")
