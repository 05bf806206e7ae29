"""Parse a daily file of the congresstweets archive."""

from collections.abc import Iterator
from typing import Any

from ingest.tables.batches import Batch, sanitize_text
from ingest.text.dates import parse_eastern_time

_REQUIRED_FIELDS = {"id", "user_id", "time", "text"}


def is_tweet(record: Any) -> bool:
    return isinstance(record, dict) and record.keys() >= _REQUIRED_FIELDS and "link" in record


def read_tweets(records: list[Any]) -> Iterator[Batch]:
    """Yield one batch of posts. Invalid records, such as the `{}` and `"["` in some files, are counted as skipped."""
    posts = [
        {
            "id": str(record["id"]),
            "account_id": str(record["user_id"]),
            "screen_name": record.get("screen_name"),
            "created_at": parse_eastern_time(record["time"]),
            "text": sanitize_text(record["text"]),
        }
        for record in records
        if isinstance(record, dict) and all(record.get(name) for name in _REQUIRED_FIELDS)
    ]
    yield Batch("posts", posts, {"not a post": len(records) - len(posts)})
