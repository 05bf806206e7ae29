"""The private file: marks, drafts, questions, interviews, and everything computed from them.

It is separate from the store, so a mark never waits for an update and a copy of the store discloses no private data.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ingest.whip_counts.annotations import Annotation
from twin.errors import TwinError
from twin.store.cache.entries import Cache, hash_key
from twin.store.errors import build_corruption_error
from twin.store.sqlite import open_connection, stage_database

PRIVATE_FILE = "private.sqlite"
INTERVIEW_CACHE_TEXT = "\0interviews"
"""The `text` under which the answers of all interviews are cached."""
_SCHEMA = """
    create table if not exists marks (
        subject text, bioguide text, position text not null, primary key (subject, bioguide));
    create table if not exists annotations (
        subject text, bioguide text, note text, source text, date text, primary key (subject, bioguide));
    create table if not exists drafts (name text primary key, draft json not null);
    create table if not exists forecasts (forecast json primary key);
    create table if not exists questions (
        bill_id text, as_of text, position integer not null, text text, origin text not null,
        primary key (bill_id, as_of, text));
    create table if not exists interviews (
        id integer primary key autoincrement, asked_at text not null, bioguide text, question text, as_of text,
        model text, interview json not null, unique (bioguide, question, as_of, model));
    create table if not exists state (name text primary key, value json not null);
    create table if not exists cache (
        text_digest blob, key blob, value blob not null, primary key (text_digest, key))"""
MAX_QUESTION_CACHE_BYTES = 50_000_000
# A row of `state` marks each `text_digest` that belongs to a question, as opposed to a draft or to paid answers.
_QUESTION_PREFIX = "question "
_IS_QUESTION_ENTRY = f"'{_QUESTION_PREFIX}' || lower(hex(text_digest)) in (select name from state)"
_REMEDY = "It holds your marks, drafts and interviews: restore a copy, or delete it to start without them."
Row = dict[str, Any]


class PrivateStore:
    """A `subject` is a bill id or a draft name. Methods raise `TwinError` if the file is corrupt."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def load_marks(self, subject: str) -> dict[str, str]:
        return dict(self._query_rows("select bioguide, position from marks where subject = ?", subject))

    def load_annotations(self, subject: str) -> dict[str, Annotation]:
        rows = self._query_rows("select bioguide, note, source, date from annotations where subject = ?", subject)
        return {bioguide: Annotation(*fields) for bioguide, *fields in rows}

    def save_marks(self, subject: str, positions: Mapping[str, str], annotations: Mapping[str, Annotation]) -> None:
        """Keys are bioguides or group names. An empty annotation is deleted, and other keys are unchanged."""
        with self._open_transaction() as connection:
            connection.executemany("replace into marks values (?, ?, ?)", [(subject, *p) for p in positions.items()])
            rows = [(subject, key, *annotation) for key, annotation in annotations.items()]
            connection.executemany("replace into annotations values (?, ?, ?, ?, ?)", rows)
            connection.execute("delete from annotations where note || source || date = ''")

    def count_marks(self) -> dict[str, int]:
        """The count of marked or annotated members of each subject, most recently marked first."""
        sql = "select subject, bioguide, rowid as id from marks union all select subject, bioguide, 0 from annotations"
        return dict(
            self._query_rows(f"select subject, count(distinct bioguide) from ({sql}) group by 1 order by max(id) desc")
        )

    def set_mark(self, subject: str, bioguide: str, position: str | None) -> None:
        if position:
            self.save_marks(subject, {bioguide: position}, {})
        else:
            self.delete_marks(subject, [bioguide], keep_annotations=True)

    def delete_marks(
        self, subject: str, bioguides: Collection[str] | None = None, keep_annotations: bool = False
    ) -> None:
        """Delete the marks of `bioguides` (None for all), and the forecasts that may hold them."""
        keys = self.load_marks(subject).keys() | self.load_annotations(subject).keys()
        deleted = [(subject, bioguide) for bioguide in keys if bioguides is None or bioguide in bioguides]
        with self._open_transaction() as connection:
            if not keep_annotations:
                connection.executemany("delete from annotations where subject = ? and bioguide = ?", deleted)
            connection.executemany("delete from marks where subject = ? and bioguide = ?", deleted)
            connection.executemany(
                """delete from forecasts where json_extract(forecast, '$.bill_id') = ?
                and ? in (select value from json_each(forecast, '$.bioguides'))""",
                deleted,
            )

    def load_drafts(self) -> dict[str, Row]:
        """Drafts by name, most recent first."""
        rows = self._query_rows("select name, draft from drafts order by rowid desc")
        return {name: self._parse_json(draft) for name, draft in rows}

    def save_draft(self, name: str, draft: Row) -> None:
        self._write_rows("replace into drafts values (?, ?)", [(name, json.dumps(draft))])

    def delete_draft(self, name: str) -> None:
        """Delete the draft, its marks, and the cache entries computed from its text."""
        digest = _hash_text(self.load_drafts().get(name, {}).get("text", ""))
        with self._open_transaction() as connection:
            connection.execute("delete from marks where subject = ?", [name])
            connection.execute("delete from annotations where subject = ?", [name])
            connection.execute("delete from drafts where name = ?", [name])
            connection.execute("delete from cache where text_digest = ?", [digest])

    def list_forecasts(self) -> list[Row]:
        """Stored forecasts that include the user's own count, as rows of the store's table."""
        forecasts = [self._parse_json(text) for (text,) in self._query_rows("select * from forecasts")]
        for forecast in forecasts:
            forecast["made_at"] = datetime.fromisoformat(forecast["made_at"])
            forecast["as_of"] = date.fromisoformat(forecast["as_of"])
        return forecasts

    def save_forecasts(self, forecasts: Iterable[Row]) -> None:
        rows = [(json.dumps(forecast, default=str),) for forecast in forecasts]
        self._write_rows("insert or ignore into forecasts values (?)", rows)

    def list_questions(self) -> list[tuple[Any, ...]]:
        """Rows of (bill_id, as_of, position, text, origin)."""
        rows = self._query_rows("select * from questions order by bill_id, as_of, position")
        return [(row[0], date.fromisoformat(row[1]), *row[2:]) for row in rows]

    def save_questions(self, questions: Iterable[tuple[str, date, str, str]]) -> None:
        """Append each (bill_id, as_of, text, origin) that is new for its bill and date."""
        self._write_rows(
            """insert or ignore into questions select ?1, ?2, count(*) + 1, ?3, ?4
            from questions where bill_id = ?1 and as_of = ?2""",
            [(bill_id, as_of.isoformat(), *rest) for bill_id, as_of, *rest in questions],
        )

    def list_interviews(self, bioguide: str | None = None) -> list[Row]:
        """The rows of one member or of all, with `id` and `asked_at`. The latest call of `save_interviews` is first."""
        rows = self._query_rows(
            """select id, asked_at, interview from interviews where bioguide = coalesce(?, bioguide)
            order by asked_at desc, id""",
            bioguide,
        )
        return [
            self._parse_json(text, _restore_dates) | {"id": row_id, "asked_at": datetime.fromisoformat(asked_at)}
            for row_id, asked_at, text in rows
        ]

    def save_interviews(self, interviews: Iterable[Row]) -> None:
        """A row replaces a stored one with the same `bioguide`, `question`, `as_of` and `model`."""
        asked_at = datetime.now(UTC).isoformat(timespec="microseconds")
        self._write_rows(
            "replace into interviews values (null, ?, ?, ?, ?, ?, ?)",
            [
                (asked_at, row["bioguide"], row["question"], row["as_of"], row["model"], json.dumps(row, default=str))
                for row in interviews
            ],
        )

    def delete_interviews(self, ids: Collection[int]) -> int:
        """Delete the interviews, their questions' cache entries and all cached answers. Return the count deleted."""
        if not (rows := [row for row in self._query_rows("select id, question from interviews") if row[0] in ids]):
            return 0
        texts = {INTERVIEW_CACHE_TEXT, *(question for _, question in rows)}
        with self._open_transaction() as connection:
            connection.executemany("delete from interviews where id = ?", [(row_id,) for row_id, _ in rows])
            _delete_texts(connection, texts)
        return len(rows)

    def register_question(self, question: str) -> None:
        """Mark the cache entries of `question` as a question's, and evict the oldest such entries over the limit."""
        with self._open_transaction() as connection:
            connection.execute("replace into state values (?, 'true')", [_QUESTION_PREFIX + _hash_text(question).hex()])
            connection.execute(
                f"""delete from cache where rowid in (select id from (
                    select rowid as id, sum(length(value)) over (order by rowid desc) as byte_count
                    from cache where {_IS_QUESTION_ENTRY}) where byte_count > ?)""",
                [MAX_QUESTION_CACHE_BYTES],
            )

    def delete_question_cache(self, questions: Collection[str] | None) -> int:
        """Delete the cache entries of `questions`, or of every registered one. Return how many questions had any."""
        if not self.path.exists():
            return 0
        count_sql = "select count(distinct text_digest) from cache"
        with self._open_transaction() as connection:
            (initial_count,) = connection.execute(count_sql).fetchone()
            if questions is None:
                connection.execute(f"delete from cache where {_IS_QUESTION_ENTRY}")
                connection.execute("delete from state where name like ?", [f"{_QUESTION_PREFIX}%"])
            else:
                _delete_texts(connection, questions)
            return int(initial_count - connection.execute(count_sql).fetchone()[0])

    def get_state(self, name: str) -> Any:
        rows = self._query_rows("select value from state where name = ?", name)
        return self._parse_json(rows[0][0]) if rows else None

    def set_state(self, name: str, value: Any) -> None:
        self._write_rows("replace into state values (?, ?)", [(name, json.dumps(value))])

    def get_cached(self, text: str, keys: Sequence[str]) -> list[bytes | None]:
        """The values stored for `text`. None for a key that is missing or fails its checksum."""
        if not self.path.exists():
            return [None] * len(keys)
        sql, digest = "select max(value) from cache where text_digest = ? and key = ?", _hash_text(text)
        with self._open_transaction() as connection:
            values = [connection.execute(sql, (digest, hash_key(key))).fetchone()[0] for key in keys]
        return [value[4:] if value and value == _prefix_checksum(value[4:]) else None for value in values]

    def put_cached(self, text: str, entries: Mapping[str, bytes]) -> None:
        digest = _hash_text(text)
        rows = [(digest, hash_key(key), _prefix_checksum(value)) for key, value in entries.items()]
        self._write_rows("replace into cache values (?, ?, ?)", rows)

    def check_integrity(self) -> None:
        """Raise `TwinError` if the marks or the drafts are unreadable."""
        self.count_marks()
        self.load_drafts()

    def _parse_json(self, text: str, object_hook: Callable[[Row], Row] | None = None) -> Any:
        try:
            return json.loads(text, object_hook=object_hook)
        except ValueError as error:
            raise build_corruption_error(self.path, error, _REMEDY) from error

    def _query_rows(self, sql: str, *parameters: str | bytes | None) -> list[Any]:
        if not self.path.exists():
            return []
        with self._open_transaction() as connection:
            return connection.execute(sql, parameters).fetchall()

    def _write_rows(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            with self._open_transaction() as connection:
                connection.executemany(sql, rows)

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            self._create_file()
        if not self.path.stat().st_size:  # SQLite would open it as a new database
            raise TwinError(f"{self.path} is empty (0 bytes). {_REMEDY}")
        with open_connection(self.path, _SCHEMA, _REMEDY) as connection, connection:
            yield connection

    def _create_file(self) -> None:
        """Create the file atomically with mode 0600 and its schema, so that an empty file always means data loss."""
        with FileLock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                with stage_database(self.path, 0o600) as staged, open_connection(staged, _SCHEMA, _REMEDY):
                    pass


class PrivateCache(Cache):
    """A cache for work on a user's `text`: it reads the shared cache too, but never writes it."""

    def __init__(self, shared: Cache, private: PrivateStore, text: str) -> None:
        super().__init__(shared.path)
        self._private, self._text = private, text

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        pairs = zip(self._private.get_cached(self._text, keys), super().get_many(keys), strict=True)
        return [shared if private is None else private for private, shared in pairs]

    def put_many(self, entries: Mapping[str, bytes], module: str | None = None) -> None:
        self._private.put_cached(self._text, entries)


def _delete_texts(connection: sqlite3.Connection, texts: Collection[str]) -> None:
    for digest in map(_hash_text, texts):
        connection.execute("delete from cache where text_digest = ?", [digest])
        connection.execute("delete from state where name = ?", [_QUESTION_PREFIX + digest.hex()])


def _restore_dates(row: Row) -> Row:
    return row | {key: date.fromisoformat(row[key]) for key in ("date", "last_words") if row.get(key)}


def _prefix_checksum(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(4) + value


def _hash_text(text: str) -> bytes:
    """Ignores whitespace, so that a pasted text and the same text in a file have one digest."""
    return hash_key(" ".join(text.split()))
