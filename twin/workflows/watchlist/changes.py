"""The items of a digest, and the records that they are built from."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from textwrap import shorten

from ingest.identifiers import congresses
from ingest.identifiers.bill_citations import format_bill_number
from twin.models.procedure.status import select_short_title
from twin.store.queries import digest
from twin.store.queries.digest import Row
from twin.store.snapshot import Member, Snapshot
from twin.store.watchlist import WatchEntry

_MAX_TITLE_LENGTH = 130
_TITLE_FORMULAS = re.compile(r"^An? (\w+ ){0,2}(bill|resolution) |[,;]? and for other purposes\.?$")


@dataclass(frozen=True)
class Change:
    identity: tuple[object, ...]
    """Equal for two versions of one fact, so that a corrected record is not listed again."""
    day: date
    type: str
    text: str
    url: str | None = None
    members: Sequence[str] = ()
    """Bioguide ids: the dissenters of a roll call, or the one cosponsor, sponsor or speaker."""
    priority: float = 0
    """Where a page lists only some changes of a type, it lists those with the highest priority."""

    @property
    def key(self) -> str:
        return hashlib.blake2b("\0".join(map(str, self.identity)).encode(), digest_size=8).hexdigest()


class PeriodRecords:
    """The records on `entries` from `since` to the day before the snapshot's, read with one query per table."""

    def __init__(self, snapshot: Snapshot, since: date, entries: Sequence[WatchEntry]) -> None:
        targets = defaultdict[str, list[str]](list)
        for entry in entries:
            targets[entry.kind].append(entry.target)
        self.snapshot, self.members, self.watched_members = snapshot, snapshot.load_members(), targets["member"]
        self.rollcalls = digest.query_rollcalls(snapshot, since, targets["bill"], targets["member"])
        self.cosponsorships = digest.query_cosponsorships(snapshot, since, targets["bill"], targets["member"])
        self.introductions = digest.query_introductions(snapshot, since)
        self.statement_checksums = digest.query_statement_checksums(snapshot, since) if targets["subject"] else {}
        rows: list[Row] = [*self.rollcalls, *self.cosponsorships, *self.introductions]
        self._titles = load_titles(snapshot, {row["bill_id"] for row in rows})

    def get_party(self, bioguide: str) -> str | None:
        return self.members[bioguide].party if bioguide in self.members else None

    def get_side(self, bioguide: str | None) -> str | None:
        return self.members[bioguide].side if bioguide in self.members else None

    def format_member(self, bioguide: str) -> str:
        return format_member(self.members.get(bioguide))

    def format_bill(self, bill_id: str) -> str:
        """The citation and the title, with no final period."""
        return format_bill_number(bill_id) + (f": {self._titles[bill_id]}" if bill_id in self._titles else "")


def format_member(member: Member | None) -> str:
    if member is None:
        return "An unlisted member"
    return f"{member.name} ({(member.party or '?')[0]}-{member.state})" if member.state else member.name


def load_titles(snapshot: Snapshot, bill_ids: Collection[str]) -> dict[str, str]:
    """Each bill's short title as `load_status` selects it, or else its shortened official title."""
    titles, is_current = {}, snapshot.as_of > congresses.get_today()
    for bill_id, row in digest.query_titles(snapshot, bill_ids).items():
        has_expired = snapshot.as_of > congresses.get_start_date(int(bill_id.partition("-")[0]) + 1)
        short_titles = [(title["day"], title["text"]) for title in row["short_titles"] or ()]
        published_title = row["title"] if is_current or has_expired else None
        official_title = _TITLE_FORMULAS.sub("", row["official_title"] or "")
        if title := select_short_title(short_titles, row["summaries"] or [], published_title) or official_title:
            titles[bill_id] = shorten_text(title[0].upper() + title[1:], _MAX_TITLE_LENGTH)
    return titles


def has_force_of_law(row: Row) -> bool:
    return row["bill_id"].split("-")[1] in ("HR", "S", "HJRES", "SJRES")


def shorten_text(text: str, max_length: int) -> str:
    text = " ".join(text.split())
    return (text if len(text) <= max_length else shorten(text, max_length, placeholder="…")).removesuffix(".")


def end_sentence(text: str) -> str:
    return text if text.endswith(("…", ".", "?")) else f"{text}."
