"""Parse congress-legislators' lists of committees and of their current members."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ingest.errors import IngestError
from ingest.identifiers import congresses
from ingest.tables.batches import Batch, Row
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import LAYOUTS


def is_committee_file(content: Any) -> bool:
    """Whether `content` is a list of committees, or a mapping of committee id to members."""
    if isinstance(content, dict):
        return any(_has_key(members, "bioguide") and _has_key(members, "rank") for members in content.values())
    return _has_key(content, "thomas_id") and _has_key(content, "type")


def read_committee_file(content: Any) -> Iterator[Batch]:
    """Yield `committees` or `committee_members`. Raises `IngestError` for a malformed entry."""
    table_name = "committee_members" if isinstance(content, dict) else "committees"
    try:
        rows = pa.Table.from_pylist(
            list(_build_members(content) if isinstance(content, dict) else _build_names(content))
        )
    except (KeyError, TypeError, AttributeError, pa.ArrowInvalid) as error:
        raise IngestError(f"it is not in congress-legislators' format for {table_name} ({error!r})") from error
    yield Batch(table_name, coerce_table(rows, LAYOUTS[table_name]))


def _has_key(records: Any, key: str) -> bool:
    return isinstance(records, list) and any(isinstance(record, dict) and key in record for record in records)


def _build_names(committees: list[Row]) -> Iterator[Row]:
    """A subcommittee's id is its committee's id followed by two digits. A joint committee has no chamber."""
    for committee in committees:
        committee_id, chamber = committee["thomas_id"], None if committee["type"] == "joint" else committee["type"]
        yield {"committee_id": committee_id, "committee_name": committee["name"], "chamber": chamber}
        for subcommittee in committee.get("subcommittees") or []:
            subcommittee_id = committee_id + subcommittee["thomas_id"]
            yield {"committee_id": subcommittee_id, "committee_name": subcommittee["name"], "chamber": chamber}


def _build_members(members_by_committee: dict[str, list[Row]]) -> Iterator[Row]:
    """The file has no date and lists only the current members, so `listed_on` is today."""
    listed_on = congresses.get_today()
    for committee_id, members in members_by_committee.items():
        for member in members or []:
            yield {
                "committee_id": committee_id,
                "bioguide": member.get("bioguide"),
                "role": member.get("title"),
                "rank": member.get("rank"),
                "listed_on": listed_on,
            }
