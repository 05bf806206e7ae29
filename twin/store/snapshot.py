"""The store as of the start of a date in US Eastern time. All predictions read through a `Snapshot`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Final

import pyarrow as pa

from ingest.identifiers import congresses
from twin.errors import TwinError
from twin.store.database import Store
from twin.store.queries.lookup import FULL_NAME
from twin.store.versions import query_cached

MAX_AS_OF = date(2199, 12, 31)  # nanosecond timestamps overflow in 2262
# An independent's side is their caucus, or else the party that they last belonged to.
SIDES_SQL = """
    select *, coalesce(last_value(term_side ignore nulls) over (
        partition by bioguide order by starts_on), party, 'Unknown') as side
    from (select *, if(party in ('Democrat', 'Republican'), party, caucus) as term_side
        from terms where starts_on <= $as_of)
"""
_SEATS_SQL = f"""
    with latest as (
        from ({SIDES_SQL})
        qualify row_number() over (partition by bioguide order by starts_on desc) = 1)
    select bioguide, {FULL_NAME} as name, chamber, state, party, coalesce(side, 'Unknown') as side,
        -- A term includes its end date, unless a successor's term or a new Congress starts on it.
        coalesce(ends_on > $as_of or (ends_on = $as_of and not exists (
            from terms next where next.starts_on = $as_of and next.chamber = latest.chamber and (
                (strftime($as_of, '%m-%d') = '01-03' and year($as_of) % 2 = 1)
                or (next.state = latest.state and next.district is not distinct from latest.district
                    and next.senate_class is not distinct from latest.senate_class)))
        ), false) as sitting
    from members left join latest using (bioguide) order by bioguide
"""


class StaleRosterError(TwinError):
    """The member files list no House on the snapshot's `as_of`."""


@dataclass(frozen=True)
class Member:
    """A member with the seat and party held on `as_of`, or else the last ones held before it."""

    bioguide: str
    name: str
    chamber: str | None
    state: str | None
    party: str | None
    side: str
    sitting: bool


@dataclass(frozen=True)
class BillText:
    text: str
    source: str
    dated: date | None = None


class Snapshot:
    """Only this package's queries reach `_store`, and `as_of` can only be moved back."""

    def __init__(self, store: Store, as_of: date) -> None:
        if as_of > MAX_AS_OF:
            raise ValueError(f"as_of is {as_of}, after the limit of {MAX_AS_OF}.")
        self._store = store
        self.as_of: Final = as_of

    def rewind_to(self, day: date) -> "Snapshot":
        if day > self.as_of:
            raise ValueError(f"day is {day}, after the snapshot's as_of of {self.as_of}.")
        return Snapshot(self._store, day)

    def load_members(self) -> dict[str, Member]:
        return {row["bioguide"]: Member(**row) for row in self._store.query_rows(_SEATS_SQL, as_of=self.as_of)}

    def list_sitting_members(self, voters: Collection[str] = ()) -> list[Member]:
        """The sitting members, plus any of `voters` with no term on `as_of`. Raises `StaleRosterError`."""
        members = [member for member in self.load_members().values() if member.sitting or member.bioguide in voters]
        # Puerto Rico's term is four years, so that seat outlasts the rest of an old roster.
        if not any(member.sitting and member.chamber == "house" and member.state != "PR" for member in members):
            raise StaleRosterError(
                f"The member files list no House on {self.as_of}. Run `twin update` or import"
                " newer member files, or choose another date with --as-of."
            )
        return members

    def query_offices(self) -> dict[str, dict[str, Any]]:
        """The end of each member's term, and their phone if they still hold a seat today."""
        rows = self._store.query_rows(
            """with spans as (
                -- A change of party splits a term into two rows.
                select *, coalesce(lead(party) over member_terms <> party
                    and lead(starts_on) over member_terms - ends_on <= 1
                    and strftime(lead(starts_on) over member_terms, '%m-%d') <> '01-03', false) as continues
                from terms window member_terms as (partition by bioguide order by starts_on))
            select bioguide,
                coalesce(min(ends_on) filter (ends_on > $as_of and not continues), max(ends_on))
                    as term_ends,
                arg_max(phone, starts_on) filter ($today between starts_on and ends_on) as phone
            from spans group by bioguide""",
            as_of=self.as_of,
            today=congresses.get_today(),
        )
        return {row.pop("bioguide"): row for row in rows}

    def query_accounts(self, platform: str) -> list[dict[str, Any]]:
        """The sitting members' accounts on `platform`."""
        return self._store.query_rows(
            f"""select accounts.* from accounts join ({_SEATS_SQL}) using (bioguide)
            where platform = $platform and sitting order by all""",
            as_of=self.as_of,
            platform=platform,
        )

    def query_last_statements(self, since: date) -> dict[str, date]:
        """The date of each member's last statement. From `since` on, statements with empty `words` are ignored."""
        rows = query_cached(
            self._store,
            """select bioguide, max(said_on) as day from (
                select bioguide, said_on from statements where said_on < $since
                union all select bioguide, said_on from statements
                where said_on >= $since and said_on < $as_of and words <> '')
            group by bioguide""",
            since=since,
            as_of=self.as_of,
        ).to_pylist()
        return {row["bioguide"]: row["day"] for row in rows}

    def find_bill_text(self, bill_id: str) -> BillText | None:
        """The latest summary, or else the official title, which is fixed at introduction."""
        rows = self._store.query_rows(
            """select text, 'summary' as source, action_date as dated from summaries
            where bill_id = $bill and action_date < $as_of
            union all
            select official_title, 'official title', null from bills
            where bill_id = $bill and official_title is not null
            order by dated desc nulls last, text limit 1""",
            bill=bill_id,
            as_of=self.as_of,
        )
        return BillText(**rows[0]) if rows else None

    def query_statements(self, fingerprints: Collection[int]) -> dict[int, dict[str, Any]]:
        """By fingerprint: `words`, `date`, `kind`, `url` and `title` of the statements made before `as_of`."""
        rows = self._store.query_rows(
            """select fingerprint, min(words) as words, min(said_on) as date, min(kind) as kind,
                min(url) as url, min(title) as title
            from statements semi join requested using (fingerprint)
            where said_on < $as_of group by fingerprint""",
            requested=pa.table({"fingerprint": pa.array(list(fingerprints), pa.uint64())}),
            as_of=self.as_of,
        )
        return {row["fingerprint"]: row for row in rows}

    def query_words(self, bioguides: Collection[str]) -> pa.Table:
        return query_words(self._store, bioguides, self.as_of)

    @cached_property
    def digests(self) -> dict[str, tuple[int, int]]:
        return query_digests(self._store, self.as_of)

    def count_statements(self, since: date, min_length: int) -> list[dict[str, Any]]:
        """Per member: distinct posts before and from `since`, and the character count of other statements.

        Statements shorter than `min_length` characters are excluded.
        """
        return query_cached(
            self._store,
            """select bioguide,
                count(*) filter (kind = 'post' and said_on < $since) as posts_before,
                count(*) filter (kind = 'post' and said_on >= $since) as posts,
                coalesce(sum(size) filter (kind <> 'post'), 0)::bigint as other_characters
            from (select bioguide, kind, min(said_on) as said_on, min(length(words)) as size
                from statements where said_on < $as_of and length(words) >= $min_length
                group by bioguide, kind, hash(words))
            group by bioguide order by bioguide""",
            since=since,
            min_length=min_length,
            as_of=self.as_of,
        ).to_pylist()


def query_words(store: Store, bioguides: Collection[str], before: date | None) -> pa.Table:
    """Members' own words, ordered by member and time. `before` is None for all dates."""
    return store.query_table(
        """select bioguide, fingerprint, min(said_on) as said_on, min(kind) as kind,
            min(words) as words
        from statements
        where bioguide between $first and $last and bioguide in (select unnest($members))
            and said_on < coalesce($before::date, 'infinity') and words <> ''
        group by bioguide, fingerprint order by bioguide, min(said_at), fingerprint""",
        members=list(bioguides),
        first=min(bioguides),
        last=max(bioguides),
        before=before,
    )


def query_digests(store: Store, before: date | None) -> dict[str, tuple[int, int]]:
    """Per member, (statement count, checksum) of the statements before `before` (None for all)."""
    rows = query_cached(
        store,
        """select bioguide, count(*) as statements,
            (sum(fingerprint) % (1::hugeint << 62))::bigint as checksum
        from statements where said_on < coalesce($before::date, 'infinity')
        group by bioguide order by bioguide""",
        before=before,
    ).to_pylist()
    return {row["bioguide"]: (row["statements"], row["checksum"]) for row in rows}
