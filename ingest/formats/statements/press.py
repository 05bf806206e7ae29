"""Parse the dwillis/congress-press archive of press releases."""

from collections.abc import Iterable, Iterator
from typing import Any

from ingest.formats.fields import parse_iso_date
from ingest.tables.batches import Batch, Row, sanitize_text


def is_release(record: Any) -> bool:
    return isinstance(record, dict) and "url" in record and isinstance(record.get("member"), dict)


def read_releases(records: Iterable[Row]) -> Iterator[Batch]:
    """Yield one batch of releases. `text` and `published_on` may be null until a later version of the file."""
    yield Batch("releases", list(map(_parse_release, records)))


def _parse_release(record: Row) -> Row:
    member = record.get("member") or {}
    return {
        "url": record.get("url"),
        "bioguide": member.get("bioguide_id"),
        "name": member.get("name"),
        "published_on": parse_iso_date(record.get("date")),
        "title": sanitize_text(record.get("title")),
        "text": sanitize_text(record.get("text")),
    }
