"""Compute what changed on the watch list, and record separately that it was delivered.

A cursor holds the keys of the changes that were listed, not only a date, so a record that arrives late is still
listed, once. Each channel has its own cursors, so the daily pages do not empty the dashboard's digest.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, TypedDict

import pyarrow as pa

from ingest.identifiers.bill_citations import build_bill_url
from twin.errors import TwinError
from twin.models.procedure.description import describe_status
from twin.models.procedure.status import BillStatus, load_status
from twin.store.queries.agenda import query_last_activity_date
from twin.store.queries.digest import query_last_statement_date
from twin.store.snapshot import Snapshot
from twin.store.watchlist import WatchEntry, WatchlistStore
from twin.workflows.selection import get_tomorrow, parse_date
from twin.workflows.watchlist.changes import Change, PeriodRecords
from twin.workflows.watchlist.entries import build_names, load_entries
from twin.workflows.watchlist.legislation import list_bill_changes, list_member_changes
from twin.workflows.watchlist.odds import Odds, OddsEstimator, describe_move
from twin.workflows.watchlist.saved_pages import build_part_id
from twin.workflows.watchlist.subjects import diversify_statements, list_subject_changes
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

Channel = Literal["user", "daily"]
_FIRST_PERIOD = timedelta(days=7)
_MAX_ODDS_AGE = _MAX_DATA_AGE = timedelta(days=14)
_ROW_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("kind", "target", "name")),
        ("date", pa.date32()),
        *((name, pa.string()) for name in ("type", "change", "url")),
        ("members", pa.list_(pa.struct([(name, pa.string()) for name in ("bioguide", "name", "party")]))),
        ("rank", pa.int32()),
    ]
)


class Cursor(TypedDict):
    """What a channel has listed for one entry. Dates are ISO strings."""

    start: str
    """No change dated before it is listed."""
    as_of: str
    keys: list[str]
    checksums: dict[str, int]
    """By date, the checksum of the statements that were scanned for a subject."""
    odds: Odds | None
    """A bill's odds when a move was last listed, or when they were first estimated."""
    odds_checked_on: str


class DigestEntry(TypedDict):
    id: str
    kind: str
    target: str
    name: str
    url: str | None
    changes: int
    next_step: str | None
    odds: dict[str, float]
    """As `Odds.probabilities`. Empty unless the odds were estimated for this digest."""
    error: str | None


class DigestSummary(Summary):
    since: date
    """The earliest date that the digest newly covers. A record that arrived late can be older."""
    until: date
    changes: int
    entries: list[DigestEntry]
    path: str | None


@dataclass(frozen=True)
class PendingDigest:
    result: Result[DigestSummary]
    channel: Channel
    cursors: dict[str, Cursor]
    """By entry key, the cursors that `mark_digest_read` stores."""


@translate_errors()
def prepare_digest(
    workspace: Workspace, since: date | str | None = None, as_of: date | str | None = None, channel: Channel = "user"
) -> PendingDigest:
    """Return the changes dated before `as_of` that `channel` has not listed, or with `since` all from that date on.

    No cursor is changed. An entry's first digest starts a week before the entry was added, or before the last record
    of its kind on file if that is earlier.
    """
    since, as_of = parse_date(since), min(parse_date(as_of) or date.max, get_tomorrow())
    if since and since >= as_of:
        raise TwinError(f"The digest's first day, {since}, must be before its as-of date, {as_of}.")
    snapshot, entries = Snapshot(workspace.store, as_of), load_entries(workspace)
    last_day = query_last_activity_date(snapshot)
    last_days = {"bill": last_day, "member": last_day, "subject": query_last_statement_date(snapshot)}
    cursors = {entry.key: _load_cursor(entry, channel, since, as_of, last_days[entry.kind]) for entry in entries}
    summary: DigestSummary = {
        "since": since or min((_get_period_start(c, as_of) for c in cursors.values()), default=as_of - _FIRST_PERIOD),
        "until": as_of - timedelta(days=1),
        "changes": 0,
        "entries": [],
        "path": None,
        "notes": workspace.get_notes(),
    }
    rows = []
    if entries:
        start = since or date.fromisoformat(min(cursor["start"] for cursor in cursors.values()))
        records = PeriodRecords(snapshot, start, entries)
        estimator = OddsEstimator(workspace, [entry.target for entry in entries if entry.kind == "bill"])
        names = build_names(snapshot, records.members, entries)
        for entry in entries:
            section, changes = _build_section(records, estimator, entry, names[entry.key], cursors[entry.key], since)
            summary["entries"].append(section)
            rows += _build_rows(records, section, changes)
        if last_day and as_of - last_day > _MAX_DATA_AGE:
            summary["notes"].append(f"The latest action or vote on file before {as_of} is of {last_day}.")
    summary["changes"] = len(rows)
    # A replay of a date before an entry's first digest leaves its cursor unchanged.
    replayed = {e.key for e in entries if channel in e.cursors and e.cursors[channel]["start"] >= as_of.isoformat()}
    cursors = {key: cursor for key, cursor in cursors.items() if key not in replayed}
    return PendingDigest(Result("digest", summary, pa.Table.from_pylist(rows, _ROW_SCHEMA)), channel, cursors)


@translate_errors()
def mark_digest_read(workspace: Workspace, digest: PendingDigest) -> None:
    """Exclude the changes of `digest` from its channel's later digests. Call it only once they are delivered."""
    WatchlistStore(workspace.private.path).save_cursors(digest.channel, digest.cursors)


def _load_cursor(entry: WatchEntry, channel: Channel, since: date | None, as_of: date, last_day: date | None) -> Cursor:
    if (cursor := entry.cursors.get(channel)) and cursor["start"] < as_of.isoformat():
        return cursor.copy()
    period_end = min(last_day or as_of - timedelta(days=1), entry.added_on) + timedelta(days=1)
    start = (since or period_end - _FIRST_PERIOD).isoformat()
    return Cursor(start=start, as_of=start, keys=[], checksums={}, odds=None, odds_checked_on=start)


def _get_period_start(cursor: Cursor, as_of: date) -> date:
    return min(date.fromisoformat(cursor["as_of"]), as_of - timedelta(days=1))


def _build_section(
    records: PeriodRecords, estimator: OddsEstimator, entry: WatchEntry, name: str, cursor: Cursor, since: date | None
) -> tuple[DigestEntry, list[Change]]:
    """Return the entry's summary and its changes, oldest first, and advance `cursor` in place."""
    start, as_of = since or date.fromisoformat(cursor["start"]), records.snapshot.as_of
    status = load_status(records.snapshot, entry.target) if entry.kind == "bill" else None
    if status:
        candidates = list_bill_changes(records, status)
    elif entry.kind == "member":
        candidates = list_member_changes(records, entry.target)
    else:
        checksums = {day: checksum for day, checksum in records.statement_checksums.items() if day >= start}
        days = [day for day, checksum in checksums.items() if since or cursor["checksums"].get(str(day)) != checksum]
        cursor["checksums"] = cursor["checksums"] | {str(day): checksums[day] for day in days}
        candidates = list_subject_changes(records, entry.target, days)
    listed_keys = set() if since else set(cursor["keys"])
    changes_by_key = {c.key: c for c in candidates if c.day >= start and c.key not in listed_keys}
    changes = diversify_statements(records, sorted(changes_by_key.values(), key=lambda change: change.day))
    section: DigestEntry = {
        "id": build_part_id(entry.key),
        "kind": entry.kind,
        "target": entry.target,
        "name": name,
        "url": build_bill_url(entry.target) if status else None,
        "changes": 0,
        "next_step": describe_status(status)["next_step"] if status and status.progress.stage else None,
        "odds": {},
        "error": None,
    }
    if status and (changes or as_of - (since or date.fromisoformat(cursor["odds_checked_on"])) > _MAX_ODDS_AGE):
        try:
            section["odds"], move = _compare_odds(records.snapshot, estimator, entry, status, cursor, since)
            changes += [move] if move else []
        except TwinError as error:
            section["error"] = f"Its odds could not be estimated. {error}"
    section["changes"] = len(changes)
    cursor["keys"], cursor["as_of"] = sorted({*cursor["keys"], *changes_by_key}), max(cursor["as_of"], str(as_of))
    return section, changes


def _compare_odds(
    snapshot: Snapshot,
    estimator: OddsEstimator,
    entry: WatchEntry,
    status: BillStatus,
    cursor: Cursor,
    since: date | None,
) -> tuple[dict[str, float], Change | None]:
    """Return the current probabilities and their move, and update the odds of `cursor` in place.

    The baseline is kept until a move is listed, so that small moves accumulate.
    """
    current, is_replay = estimator.estimate_odds(status, entry.key), str(status.as_of) < cursor["as_of"]
    if is_replay and not since:
        return current["probabilities"], None
    previous = None if since else cursor["odds"]
    if not previous and current["probabilities"]:
        day = since or _get_period_start(cursor, status.as_of)
        previous = estimator.estimate_odds(load_status(snapshot.rewind_to(day), entry.target), entry.key)
    move = previous and describe_move(entry.target, previous, current)
    if not is_replay:
        is_comparable = previous and previous["probabilities"].keys() == current["probabilities"].keys()
        cursor["odds"], cursor["odds_checked_on"] = (
            previous if is_comparable and not move else current,
            current["as_of"],
        )
    return current["probabilities"], move or None


def _build_rows(records: PeriodRecords, section: DigestEntry, changes: list[Change]) -> list[dict[str, object]]:
    """`rank` starts at 1 for the entry's most notable change of each type."""
    ranks, type_counts = {}, dict.fromkeys((change.type for change in changes), 0)
    for change in sorted(changes, key=lambda change: (change.priority, change.day), reverse=True):
        ranks[change.key] = type_counts[change.type] = type_counts[change.type] + 1
    return [
        {
            "kind": section["kind"],
            "target": section["target"],
            "name": section["name"],
            "date": change.day,
            "type": change.type,
            "change": change.text,
            "url": change.url,
            "members": [
                {"bioguide": bioguide, "name": records.format_member(bioguide), "party": records.get_party(bioguide)}
                for bioguide in change.members
            ],
            "rank": ranks[change.key],
        }
        for change in changes
    ]
