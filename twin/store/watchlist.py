"""The watch list and its digest cursors, as rows of the private file's `state` table."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from twin.store.private import PrivateStore, _delete_texts

_NAME_PREFIX = "watch "


@dataclass(frozen=True)
class WatchEntry:
    """`kind` is `bill`, `member` or `subject`, and `target` is a bill id, a bioguide id or the user's text."""

    kind: str
    target: str
    added_on: date
    cursors: Mapping[str, Any] = field(default_factory=dict)
    """By channel name, a JSON value that records what the channel's digests have listed."""

    @property
    def key(self) -> str:
        """Identifies the entry regardless of case, and is the `text` of its private cache entries."""
        return f"{_NAME_PREFIX}{self.kind} {self.target.casefold()}"


class WatchlistStore(PrivateStore):
    def list_entries(self) -> list[WatchEntry]:
        """In the order of insertion."""
        rows = self._query_rows("select value from state where name like ? order by rowid", f"{_NAME_PREFIX}%")
        values = (self._parse_json(text) for (text,) in rows)
        return [WatchEntry(**value | {"added_on": date.fromisoformat(value["added_on"])}) for value in values]

    def add_entries(self, entries: Iterable[WatchEntry]) -> None:
        """An entry that is already stored keeps its cursors."""
        rows = [(entry.key, json.dumps(vars(entry), default=str)) for entry in entries]
        self._write_rows("insert or ignore into state values (?, ?)", rows)

    def delete_entries(self, entries: Iterable[WatchEntry]) -> None:
        """Delete `entries` with their cursors and cache entries."""
        keys = [entry.key for entry in entries]
        with self._open_transaction() as connection:
            connection.executemany("delete from state where name = ?", [(key,) for key in keys])
            _delete_texts(connection, keys)

    def save_cursors(self, channel: str, cursors: Mapping[str, Any]) -> None:
        """Store `cursors`, which are by entry key, in one transaction. The cursor of a deleted entry is discarded."""
        rows = [(f"$.cursors.{channel}", json.dumps(cursor), key) for key, cursor in cursors.items()]
        self._write_rows("update state set value = json_set(value, ?, json(?)) where name = ?", rows)
