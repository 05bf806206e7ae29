"""Add, remove and list the entries of the watch list."""

import re
from collections.abc import Sequence
from datetime import date
from typing import TypedDict

from ingest.identifiers import congresses
from ingest.identifiers.bill_citations import format_bill_number, format_ordinal
from ingest.identifiers.bill_ids import parse_bill_id
from twin.errors import TwinError
from twin.phrases import remove_control_characters
from twin.store.queries.lookup import find_bill, find_member, has_bill, require_members
from twin.store.snapshot import Member, Snapshot
from twin.store.watchlist import WatchEntry, WatchlistStore
from twin.workflows.search.bill_names import resolve_bill_name
from twin.workflows.selection import get_tomorrow
from twin.workflows.watchlist.changes import format_member, load_titles
from twin.workflows.watchlist.saved_pages import remove_from_pages
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

MAX_SUBJECT_LENGTH = 200
KINDS = ("bill", "member", "subject")


class WatchlistSummary(Summary):
    entries: int
    added: int
    removed: int


class WatchlistRow(TypedDict):
    kind: str
    target: str
    name: str
    added_on: date


@translate_errors()
def update_watchlist(
    workspace: Workspace,
    *,
    bills: str | Sequence[str] = (),
    members: str | Sequence[str] = (),
    subjects: str | Sequence[str] = (),
    congress: int | None = None,
    remove: bool = False,
) -> Result[WatchlistSummary]:
    """Add the named entries, or with `remove` delete them, and return a row per entry of the resulting list.

    If one name cannot be resolved, raises `TwinError` and changes nothing. No bill is downloaded.
    """
    store = WatchlistStore(workspace.private.path)
    stored = {entry.key: entry for entry in store.list_entries()}
    requested = {
        entry.key: (name, entry)
        for kind, names in zip(KINDS, (bills, members, subjects), strict=True)
        for name in ([names] if isinstance(names, str) else names)
        for entry in [_resolve_entry(workspace, kind, name, congress, list(stored.values()) if remove else [])]
    }
    missing = {name: entry for key, (name, entry) in requested.items() if key not in stored}
    if remove and (missing or not requested):
        raise TwinError(
            f"{min(missing)!r} is not on the watch list." if missing else "Name a bill, member or subject to remove."
        )
    if remove:
        remove_from_pages(workspace, requested)
        store.delete_entries(stored[key] for key in requested)
    elif missing:
        workspace.home.mkdir(parents=True, exist_ok=True)
        store.add_entries(entry for _, entry in requested.values())
    entries = load_entries(workspace)
    snapshot = Snapshot(workspace.store, get_tomorrow())
    names = build_names(snapshot, snapshot.load_members(), entries) if entries else {}
    summary: WatchlistSummary = {
        "entries": len(entries),
        "added": len(requested.keys() - stored.keys()),
        "removed": len(requested) * remove,
        "notes": workspace.get_notes(),
    }
    rows = [WatchlistRow(kind=e.kind, target=e.target, name=names[e.key], added_on=e.added_on) for e in entries]
    return Result.from_rows("watchlist", summary, rows)


def load_entries(workspace: Workspace) -> list[WatchEntry]:
    """In the order of `KINDS`, then of insertion."""
    return sorted(WatchlistStore(workspace.private.path).list_entries(), key=lambda entry: KINDS.index(entry.kind))


def build_names(snapshot: Snapshot, members: dict[str, Member], entries: Sequence[WatchEntry]) -> dict[str, str]:
    """By entry key, the name that outputs show."""
    titles, names = load_titles(snapshot, [entry.target for entry in entries if entry.kind == "bill"]), {}
    # Member files that end before the snapshot's day do not tell who was reelected.
    is_roster_current = any(m.sitting and m.chamber == "house" and m.state != "PR" for m in members.values())
    for entry in entries:
        name = entry.target
        if entry.kind == "bill":
            title = f": {titles[name]}" if name in titles else ""
            name = f"{format_bill_number(name)} ({format_ordinal(int(name.partition('-')[0]))}){title}"
        elif entry.kind == "member" and (member := members.get(name)):
            prefix = {"house": "Rep. ", "senate": "Sen. "}.get(member.chamber or "", "")
            name = (
                "Former " * bool(prefix and is_roster_current and not member.sitting) + prefix + format_member(member)
            )
        names[entry.key] = name
    return names


def _resolve_entry(
    workspace: Workspace, kind: str, name: str, congress: int | None, preferred: Sequence[WatchEntry]
) -> WatchEntry:
    """An ambiguous `name` resolves to one of `preferred`, or else to a sitting member or the current Congress."""
    name, targets = " ".join(remove_control_characters(name).split()), [e.target for e in preferred if e.kind == kind]
    if name in targets:
        target = name
    elif kind == "bill":
        target = _resolve_bill(workspace, name, congress, targets)
    elif kind == "member":
        require_members(workspace.store)
        members = Snapshot(workspace.store, get_tomorrow()).load_members().values()
        target = find_member(workspace.store, name, targets or {m.bioguide for m in members if m.sitting})
    elif not re.search(r"[^\W_]", name) or len(name) > MAX_SUBJECT_LENGTH:
        raise TwinError(f"A subject needs a letter or a digit, and at most {MAX_SUBJECT_LENGTH} characters.")
    else:
        target = name
    return WatchEntry(kind, target, congresses.get_today())


def _resolve_bill(workspace: Workspace, name: str, congress: int | None, preferred: Sequence[str]) -> str:
    if not (parsed := parse_bill_id(name)):
        return resolve_bill_name(workspace.store, name, congress, None)
    if congress and parsed[0] not in (None, congress):
        raise TwinError(f"{name} is not in Congress {congress}.")
    congress, number = parsed[0] or congress, parsed[1]
    if congress is None:
        if len(matches := [bill_id for bill_id in preferred if bill_id.partition("-")[2] == number]) == 1:
            return matches[0]
        if has_bill(workspace.store, bill_id := f"{congresses.get_congress(congresses.get_today())}-{number}"):
            return bill_id
    return find_bill(workspace.store, number, congress)
