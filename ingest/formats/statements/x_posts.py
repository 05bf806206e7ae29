"""Parse posts from X: API pages, the JSON of twarc and other scrapers, and account archives."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from os.path import commonprefix
from typing import Any

from ingest.errors import IngestError
from ingest.formats.statements.retweets import mark_retweet_record
from ingest.readers.documents import Document
from ingest.tables.batches import Batch, Row, sanitize_text
from ingest.text.dates import parse_time

ARCHIVE_FILE = re.compile(r"tweets?(-part\d+)?\.js")
# A flat table can have these field names, but only with scalar values.
_NESTED_TYPES = {
    "data": list | dict,
    "errors": list,
    "__twarc": dict,
    "author": dict,
    "user": dict,
    "note_tweet": dict,
    "referenced_tweets": list,
    "edit_history_tweet_ids": list,
}
_TIME_KEYS = ("created_at", "createdAt", "date")
_TEXT_KEYS = ("full_text", "fullText", "text", "rawContent", "content")
_HANDLE_KEYS = ("username", "userName", "screen_name")
_EDIT_KEY = re.compile(r"edit_?(?:history_)?(?:tweet|post)_?ids", re.IGNORECASE)
_MIN_COMMON_PREFIX_LENGTH = 10


def is_from_x(record: Any) -> bool:
    return isinstance(record, dict) and any(isinstance(record.get(key), types) for key, types in _NESTED_TYPES.items())


def read_posts(records: Iterable[Row]) -> Iterator[Batch]:
    """Yield one batch of posts. Each of `records` is an API response page or a single post."""
    posts, skipped = [], Counter[str]()
    for record in records:
        if _get_first_value(record, _TIME_KEYS + _TEXT_KEYS):
            posts.append(_parse_post(record, {}))
        elif data := record.get("data"):
            users = {user["id"]: user for user in record.get("includes", {}).get("users", [])}
            page_posts = data if isinstance(data, list) else [data]
            posts += [_parse_post(post, users) for post in page_posts]
        else:
            skipped["a line with no post"] += 1
    yield Batch("posts", posts, skipped)


def read_archive(document: Document) -> Iterator[Batch]:
    """Parse `tweets.js`, reading the author from `account.js` and long posts from `note-tweet.js`."""
    account_fields: Row = {}
    if account_file := document.find_sibling("account.js"):
        account_fields = _read_script(account_file)[0]["account"]
    user = {"id": account_fields.get("accountId"), "username": account_fields.get("username")}
    notes: list[Row] = []
    for part_number in count():
        if not (note_file := document.find_sibling(f"note-tweet{f'-part{part_number}' if part_number else ''}.js")):
            break
        notes += [item["noteTweet"] for item in _read_script(note_file)]
    items = _read_script(document)
    posts = [_parse_post(item.get("tweet", item) | {"user": user}, {}) for item in items]
    unmatched_count = len(notes) - _expand_long_posts(posts, notes)
    # In an archive of several parts, the other notes belong to the other parts.
    is_split = any(document.find_sibling(f"{stem}-part1.js") for stem in ("tweets", "tweet"))
    reason = "a long post that is not in tweets.js"
    yield Batch("posts", posts, {} if is_split else {reason: unmatched_count})


def _expand_long_posts(posts: list[Row], notes: list[Row]) -> int:
    """Replace each truncated text in `posts` with its note's text, and return the replacement count.

    A note has no post id and a thread's posts share a timestamp, so they are matched by longest common prefix.
    """
    indices_by_second = defaultdict[int, list[int]](list)
    for index, post in enumerate(posts):
        if post["created_at"] and post["text"]:
            indices_by_second[int(post["created_at"].timestamp())].append(index)
    candidate_pairs = []
    for note_index, note in enumerate(notes):
        epoch_second = int(parse_time(note["createdAt"], False).timestamp())
        note_key = _build_match_key(note["core"]["text"])
        for index in (i for offset in (0, -1, 1) for i in indices_by_second[epoch_second + offset]):
            post_key = _build_match_key(posts[index]["text"])
            prefix = commonprefix([note_key, post_key])  # noqa: RUF071 - these are not paths
            if len(prefix) >= _MIN_COMMON_PREFIX_LENGTH:
                tie_breaker = (note.get("noteTweetId", ""), posts[index]["id"] or "")
                candidate_pairs.append((-len(prefix), tie_breaker, note_index, index))
    matched_posts, matched_notes = set(), set()
    for *_, note_index, index in sorted(candidate_pairs):
        if index not in matched_posts and note_index not in matched_notes:
            matched_posts.add(index)
            matched_notes.add(note_index)
            posts[index]["text"] = sanitize_text(notes[note_index]["core"]["text"])
    return len(matched_posts)


def _build_match_key(text: str) -> str:
    """`text` without the parts that differ between a post and its note: leading mentions, URLs and entities."""
    return re.sub(r"^(?:@\w+\s+)+|https?://\S+|&\w+;|\W", "", text)


def _parse_post(post: Row, users: dict[str, Row]) -> Row:
    author = _get_first_value(post, ("author", "user")) or users.get(post.get("author_id", ""), {})
    if not isinstance(author, dict):
        author = {"username": str(author)}
    account_id = _get_first_value(post, ("author_id", "user_id")) or _get_first_value(author, ("id_str", "id"))
    note = _get_first_value(post, ("note_tweet", "note_post", "extended_tweet")) or {}
    text = _get_first_value(note, _TEXT_KEYS) or _get_first_value(post, _TEXT_KEYS)
    post_id, created_at = _get_first_value(post, ("id_str", "id")), _get_first_value(post, _TIME_KEYS)
    return {
        "id": _format_id(post_id),
        "account_id": account_id and str(account_id).strip(),
        "screen_name": _get_first_value(author, _HANDLE_KEYS) or _get_first_value(post, _HANDLE_KEYS),
        "created_at": created_at and parse_time(str(created_at).strip(), False),
        "text": sanitize_text(text and mark_retweet_record(text, post)),
        "edit_ids": " ".join(map(str, _find_edit_ids(post))) or None,
    }


def _format_id(value: Any) -> str | None:
    """None for a float that is too large to be exact, since other posts may share its value."""
    if isinstance(value, float):
        return str(int(value)) if value < 2**53 else None
    return value and str(value).strip()


def _find_edit_ids(record: Row) -> Iterator[Any]:
    """The ids of a post's versions, which an archive nests under `edit_info`."""
    for key, value in record.items():
        if "edit" not in key and key != "initial":
            continue
        if isinstance(value, dict):
            yield from _find_edit_ids(value)
        elif isinstance(value, list) and len(value) > 1 and _EDIT_KEY.fullmatch(key):
            yield from value


def _get_first_value(record: Row, keys: Iterable[str]) -> Any:
    for key in keys:
        if value := record.get(key):
            return value
    return None


def _read_script(document: Document) -> Any:
    with document.open_text() as file:
        prefix, _, content = file.read().partition("=")
    if not prefix.startswith("window.YTD."):
        raise IngestError("it is not a file of an X archive: it does not begin with window.YTD")
    return json.loads(content)
