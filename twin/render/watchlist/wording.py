"""Arrange a digest's rows into the short sections that text and pages show."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from twin.phrases import format_percent, format_truncated
from twin.workspace.result import Result

if TYPE_CHECKING:
    from twin.workflows.watchlist.digest import DigestEntry, DigestSummary

Row = Mapping[str, Any]
DEFAULT_LIMIT = 3
_NAMES_PER_ITEM = 3
_UNLIMITED_TYPES = ("action", "vote", "odds", "withdrawal")
# Row type -> (singular, plural) in a group's heading, in the order of a section.
_NOUNS = {
    "other vote": ("amendment or procedural vote", "amendment and procedural votes"),
    "other action": ("other action", "other actions"),
    "party break": ("vote against their party", "votes against their party"),
    "position": ("contested vote on a bill", "contested votes on bills"),
    "new bill": ("new bill or resolution", "new bills and resolutions"),
    "cosponsorship": ("cosponsorship", "cosponsorships"),
    "cosponsor": ("new cosponsor", "new cosponsors"),
    "statement": ("statement", "statements"),
}


@dataclass(frozen=True)
class Group:
    heading: str
    rows: list[Row]
    omitted_rows: list[Row]


@dataclass(frozen=True)
class Section:
    entry: "DigestEntry"
    groups: list[Group]
    outlook: str


def list_sections(result: "Result[DigestSummary]", limit: int | None) -> list[Section]:
    """A section per entry that changed or has an error. `limit` is the rows shown per group, or None for all."""
    rows_by_entry = defaultdict[tuple[str, str], list[Row]](list)
    for row in result.rows:
        rows_by_entry[row["kind"], row["target"]].append(row)
    return [
        Section(entry, _list_groups(rows, limit), _format_outlook(entry, rows))
        for entry in result.summary["entries"]
        if (rows := rows_by_entry[entry["kind"], entry["target"]]) or entry["error"]
    ]


def list_unchanged_entries(summary: "DigestSummary") -> "list[DigestEntry]":
    return [entry for entry in summary["entries"] if not (entry["changes"] or entry["error"])]


def format_finding(summary: "DigestSummary") -> str:
    if not (entries := summary["entries"]):
        return "Your watch list is empty."
    since, until = summary["since"], summary["until"]
    period = f"on {format_day(until, True)}"
    if since < until:
        period = f"from {format_day(since, since.year != until.year)} to {format_day(until, True)}"
    counts = Counter(entry["kind"] for entry in entries if entry["changes"])
    parts = [f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items()]
    if not parts:
        return f"Nothing new on your watch list {period}."
    return f"News on {' and '.join(filter(None, (', '.join(parts[:-1]), parts[-1])))} that you watch, {period}."


def format_day(day: date, has_year: bool = False) -> str:
    return f"{day:%b} {day.day}" + f", {day.year}" * has_year


def format_row_date(row: Row, summary: "DigestSummary") -> str:
    return format_day(row["date"], row["date"].year != summary["until"].year)


def get_short_name(entry: "DigestEntry") -> str:
    return entry["name"].partition(" (")[0] if entry["kind"] == "bill" else entry["name"]


def _format_outlook(entry: "DigestEntry", rows: Sequence[Row]) -> str:
    """The next step, and the odds that no row states."""
    moves = " ".join(row["change"] for row in rows if row["type"] == "odds")
    clauses = [f"that {clause} is {format_percent(p)}" for clause, p in entry["odds"].items() if clause not in moves]
    next_step = entry["next_step"] and f"Next: {entry['next_step']}"
    return " ".join(filter(None, (next_step, f"The chance {'; '.join(clauses)}." if clauses else None)))


def _list_groups(rows: Sequence[Row], limit: int | None) -> list[Group]:
    main_rows = [row for row in rows if row["type"] in _UNLIMITED_TYPES]
    groups = [Group("", main_rows, [])] if main_rows else []
    event_dates = [row["date"] for row in rows if row["type"] in ("action", "vote")]
    for row_type, (singular, plural) in _NOUNS.items():
        if not (typed_rows := sorted((row for row in rows if row["type"] == row_type), key=lambda row: row["rank"])):
            continue
        heading = f"{len(typed_rows):,} {plural if typed_rows[1:] else singular}"
        if row_type == "cosponsor":
            names = [row["members"][0]["name"] for row in typed_rows]
            listing = format_truncated(names, limit * _NAMES_PER_ITEM if limit else len(names))
            groups.append(Group(f"{heading}{_format_parties(typed_rows)}: {listing}.", [], []))
            continue
        if row_type == "statement" and typed_rows[1:]:
            speaker_count = len({row["members"][0]["bioguide"] for row in typed_rows})
            heading += f" by {speaker_count} member{'s' * (speaker_count > 1)}{_format_parties(typed_rows)}"
        shown_count = limit or len(typed_rows)
        if limit and row_type == "other action" and event_dates:  # routine procedure, unless it is the latest news
            shown_count = int(typed_rows[0]["date"] > max(event_dates))
        shown_rows = sorted(typed_rows[:shown_count], key=lambda row: row["date"])
        suffix = "." if not shown_rows else ", among them:" if typed_rows[shown_count:] else ":"
        groups.append(Group(heading + suffix, shown_rows, typed_rows[shown_count:]))
    return groups


def _format_parties(rows: Sequence[Row]) -> str:
    """The count of distinct members in each party, in parentheses. Empty for one member."""
    parties = {row["members"][0]["bioguide"]: row["members"][0]["party"] for row in rows}
    counts = Counter(filter(None, parties.values())).most_common()
    listing = ", ".join(f"{count} {party}{'s' * (count > 1)}" for party, count in counts)
    return f" ({listing})" if len(parties) > 1 and listing else ""
