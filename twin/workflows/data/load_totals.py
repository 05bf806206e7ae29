"""The summary fields that `import_files` and `update` share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict


class LoadTotals(TypedDict):
    added: int
    updated: int
    skipped: int
    failed: int
    """The number of files or sources with an error. The counts above are of rows."""
    passages_indexed: int


def sum_load_totals(rows: Sequence[Mapping[str, Any]], passage_count: int) -> LoadTotals:
    added, updated, skipped = (sum(row[name] for row in rows) for name in ("added", "updated", "skipped"))
    failed = sum(row["error"] is not None for row in rows)
    return LoadTotals(added=added, updated=updated, skipped=skipped, failed=failed, passages_indexed=passage_count)
