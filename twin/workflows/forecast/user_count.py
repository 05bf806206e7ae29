"""Match the entries of a user's whip count to the voting members."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from ingest.whip_counts.annotations import Annotation
from ingest.whip_counts.positions import parse_position
from ingest.whip_counts.reader import CountEntry, read_count
from ingest.whip_counts.scale import DEFAULT_SCALE, SCALES, parse_scale_value
from twin.errors import TwinError
from twin.models.forecast.groups import parse_group_name
from twin.store.database import Store
from twin.store.private import PrivateStore
from twin.store.queries.lookup import load_resolver
from twin.store.snapshot import Member
from twin.workflows.forecast.summaries import Row, UnmatchedEntry
from twin.workspace.input_files import read_input_file

CountSource = str | os.PathLike[str] | Mapping[str, str | int]
Groups = Mapping[str, list[str]]
KNOWN_COLUMNS = ("known", "known_group", *(f"known_{name}" for name in Annotation._fields))
_MAX_NAMED_MEMBERS = 6


@dataclass(frozen=True)
class UserCount:
    """The keys of `positions` and `annotations` are bioguides or group names.

    `column` is the file's position column, and `notes` describe its parsing. `unreadable_members` have a row of their
    own that was not counted, so they do not take their group's position.
    """

    positions: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, Annotation] = field(default_factory=dict)
    unmatched: list[UnmatchedEntry] = field(default_factory=list)
    column: str | None = None
    notes: list[str] = field(default_factory=list)
    unreadable_members: frozenset[str] = frozenset()

    def list_keys(self) -> list[str]:
        return list(self.positions | self.annotations)

    def add_defaults(self, other: "UserCount") -> "UserCount":
        """Return a copy with the positions and annotations of `other` for the keys that have none."""
        positions, annotations = other.positions | self.positions, other.annotations | self.annotations
        return replace(self, positions=positions, annotations=annotations)

    def build_columns(self, members: list[Member], groups: Groups) -> list[Row]:
        """Return each member's `KNOWN_COLUMNS`. A member overrides a group, and a later group an earlier one."""
        group_names = {
            bioguide: name
            for name, bioguides in groups.items()
            if name in self.positions
            for bioguide in bioguides
            if bioguide not in self.positions and bioguide not in self.unreadable_members
        }
        rows = []
        for member in members:
            key = group_names.get(member.bioguide, member.bioguide)
            annotation = self.annotations.get(member.bioguide) or self.annotations.get(key) or Annotation()
            values = (self.positions.get(key), group_names.get(member.bioguide), *annotation)
            rows.append({name: value or None for name, value in zip(KNOWN_COLUMNS, values, strict=True)})
        return rows


def load_user_count(private: PrivateStore, subject: str) -> UserCount:
    return UserCount(private.load_marks(subject), private.load_annotations(subject))


def read_entries(known: CountSource | None, column: str | None = None, scale: str | None = None) -> list[CountEntry]:
    if scale and (scale := "".join(scale.lower().split())) not in SCALES:
        raise TwinError(f"--known-scale is {' or '.join(SCALES)}, not {scale!r}.")
    if known is None or isinstance(known, Mapping):
        if column:
            raise TwinError("--known-column names a column of a file. Give the file with --known.")
        return [_parse_entry(name, str(value), scale) for name, value in (known or {}).items()]
    return read_input_file(partial(read_count, column=column, scale=scale), known, "the count")


def _parse_entry(name: str, raw_text: str, scale: str | None) -> CountEntry:
    if position := parse_scale_value(raw_text, scale or DEFAULT_SCALE):
        note = f"Numbers were read on the scale {scale or DEFAULT_SCALE}."
        return CountEntry(name, position, raw_text, note=note, is_scale_assumed=not scale)
    return CountEntry(name, parse_position(raw_text), raw_text)


def match_entries(
    store: Store, entries: list[CountEntry], chamber: str, members: list[Member], groups: Groups
) -> UserCount:
    if not entries:
        return UserCount()
    resolver, voter_names = load_resolver(store), {member.bioguide: member.name for member in members}
    entries_by_key, unmatched, unreadable_members = defaultdict[str, list[CountEntry]](list), [], set()
    for entry in entries:
        matches = voter_names.keys() & resolver.resolve_query(entry.name, entry.seat)
        if len(matches) != 1 and entry.hints:
            matches = voter_names.keys() & resolver.resolve_query(entry.name, f"{entry.seat} {entry.hints}") or matches
        if entry.name and not matches:
            group_name = parse_group_name(f"{entry.name} {entry.seat}", entry.hints, members, chamber)
            matches = groups.keys() & {group_name or ""}
        if not entry.position and (entry.raw_text or not any(entry.annotation)):
            unmatched.append(_describe_unmatched(entry, "gives no position that is understood"))
            unreadable_members |= matches
        elif len(matches) > 1:
            reason = f"fits {len(matches)} members of the {chamber.title()}; add a first name or state"
            unmatched.append(_describe_unmatched(entry, reason))
            unreadable_members |= matches
        elif not matches:
            unmatched.append(_describe_unmatched(entry, f"matches no voting member of the {chamber.title()}"))
        if len(matches) == 1:
            entries_by_key[matches.pop()].append(entry)
    positions, annotations = {}, {}
    for key, key_entries in entries_by_key.items():
        counted_entries = [entry for entry in key_entries if entry.position]
        if len({entry.position for entry in counted_entries}) > 1:
            unmatched += [_describe_unmatched(entry, "is listed twice, differently") for entry in counted_entries]
            unreadable_members.add(key)
        elif counted_entries:
            positions[key] = str(counted_entries[0].position)
        if any(annotation := _merge_annotations(key_entries)):
            annotations[key] = annotation
    column = ", ".join(dict.fromkeys(entry.column for entry in entries if entry.column))
    notes = list(dict.fromkeys(entry.note for entry in entries if entry.note))
    notes += [_describe_group(name, [voter_names[b] for b in groups[name]]) for name in positions if name in groups]
    return UserCount(positions, annotations, unmatched, column or None, notes, frozenset(unreadable_members))


def format_unmatched(entry: UnmatchedEntry) -> str:
    return f"Not counted: {entry['name']!r} ({entry['position'] or 'a note'}) {entry['why']}."


def _merge_annotations(entries: list[CountEntry]) -> Annotation:
    fields = zip(*(entry.annotation for entry in entries), strict=True)
    return Annotation(*("; ".join(dict.fromkeys(filter(None, texts))) for texts in fields))


def _describe_group(name: str, member_names: list[str]) -> str:
    is_short = len(member_names) <= _MAX_NAMED_MEMBERS
    members = ", ".join(member_names) if is_short else f"{len(member_names)} members"
    return f"The position of the {name} covers {members}, unless they have one of their own."


def _describe_unmatched(entry: CountEntry, reason: str) -> UnmatchedEntry:
    return {"name": entry.name, "position": entry.raw_text, "why": reason}
