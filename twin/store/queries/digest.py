"""The votes, bills, cosponsorships and statements dated from `since` to the day before a snapshot's."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from twin.store.queries.pattern_sql import PatternCondition
from twin.store.queries.rollcall_sql import CATEGORY, PASSED, VOTE
from twin.store.snapshot import SIDES_SQL, Snapshot

Row = dict[str, Any]
_HELD_ON = "timezone('America/New_York', held_at)::date"


def query_rollcalls(
    snapshot: Snapshot, since: date, bill_ids: Collection[str], bioguides: Collection[str]
) -> list[Row]:
    """The roll calls on `bill_ids` or with a vote of `bioguides`, oldest first. One with no yea or nay is excluded.

    `sides` has each party's `side`, `yeas`, `nays`, and the bioguides of its `dissenters`, who voted against its
    majority. `positions` maps each of `bioguides` to their vote. `leader` is the Senate's majority leader on that day.
    """
    return snapshot._store.query_rows(
        f"""with held as (
            select rollcall_id, bill_id, chamber, held_at, number, {_HELD_ON} as day, {CATEGORY} as category,
                coalesce(question, '') as question, requires, {PASSED} as passed
            from rollcalls where day >= $since and day < $as_of and (bill_id in $bills::text[]
                or rollcall_id in (select rollcall_id from votes where bioguide in $members::text[]))),
        ballots as materialized (
            select rollcall_id, votes.bioguide, {VOTE} as vote, side
            from votes join held using (rollcall_id)
            asof left join ({SIDES_SQL}) seats on seats.bioguide = votes.bioguide and day >= seats.starts_on),
        by_side as (
            select rollcall_id, side, count(*) filter (vote = 'yea') as yeas, count(*) filter (vote = 'nay') as nays,
                coalesce(case when yeas > nays then list(bioguide) filter (vote = 'nay')
                    when nays > yeas then list(bioguide) filter (vote = 'yea') end, []) as dissenters
            from ballots group by rollcall_id, side),
        tallies as (
            select rollcall_id, sum(yeas)::int as yeas, sum(nays)::int as nays,
                list({{side: side, yeas: yeas, nays: nays, dissenters: dissenters}} order by side)
                    filter (side is not null) as sides
            from by_side group by rollcall_id)
        select held.* exclude (held_at), yeas, nays, coalesce(sides, []) as sides,
            (select map(list(bioguide), list(vote)) from (
                select distinct on (bioguide) * from ballots
                where rollcall_id = held.rollcall_id and bioguide in $members::text[])) as positions,
            (select min(purpose) from amendments where rollcall_id = held.rollcall_id) as purpose,
            (select arg_max(bioguide, starts_on) from leaders
                where role = 'Senate Majority Leader' and starts_on <= day and coalesce(ends_on >= day, true)) as leader
        from held join tallies using (rollcall_id) where yeas + nays > 0 order by held_at, number, rollcall_id""",
        since=since,
        as_of=snapshot.as_of,
        bills=list(bill_ids),
        members=list(bioguides),
    )


def query_introductions(snapshot: Snapshot, since: date) -> list[Row]:
    """`bill_id`, `day`, `sponsor` and `official_title`, oldest first."""
    return snapshot._store.query_rows(
        """select bill_id, introduced_on as day, sponsor, coalesce(official_title, '') as official_title from bills
        where introduced_on >= $since and introduced_on < $as_of order by day, bill_id""",
        since=since,
        as_of=snapshot.as_of,
    )


def query_cosponsorships(
    snapshot: Snapshot, since: date, bill_ids: Collection[str], bioguides: Collection[str]
) -> list[Row]:
    """A row for each signature and each withdrawal on `bill_ids` or by `bioguides`, oldest first."""
    return snapshot._store.query_rows(
        """with signatures as (
            from cosponsors join bills using (bill_id) where bill_id in $bills::text[] or bioguide in $members::text[])
        select distinct bill_id, bioguide, sponsor, day, is_withdrawal from (
            select *, coalesce(signed_on, if(is_original, introduced_on, null)) as day, false as is_withdrawal
            from signatures union all select *, withdrawn_on, true from signatures)
        where day >= $since and day < $as_of order by day, bill_id, bioguide, is_withdrawal""",
        since=since,
        as_of=snapshot.as_of,
        bills=list(bill_ids),
        members=list(bioguides),
    )


def query_titles(snapshot: Snapshot, bill_ids: Collection[str]) -> dict[str, Row]:
    """By bill: `title` as last published, `official_title`, dated `short_titles` and the latest of its `summaries`."""
    rows = snapshot._store.query_rows(
        """with requested as (from bills where bill_id in (select unnest($bills::text[])))
        select bill_id, title, official_title,
            (select list({day: titled_on, text: short_title}) from short_titles
                where bill_id = requested.bill_id and titled_on < $as_of) as short_titles,
            (select max({day: action_date, text: left(text, 400)}, 1) from summaries
                where bill_id = requested.bill_id and action_date < $as_of) as summaries
        from requested""",
        as_of=snapshot.as_of,
        bills=list(bill_ids),
    )
    return {row["bill_id"]: row for row in rows}


def query_last_statement_date(snapshot: Snapshot) -> date | None:
    sql = "select max(said_on) as day from statements where said_on < $as_of"
    return snapshot._store.query_rows(sql, as_of=snapshot.as_of)[0]["day"]


def query_statement_checksums(snapshot: Snapshot, since: date) -> dict[date, int]:
    """By date, a checksum that changes when a statement of that date is added or corrected."""
    rows = snapshot._store.query_rows(
        """select said_on, (sum(fingerprint) % (1::hugeint << 48))::bigint as checksum from statements
        where said_on >= $since and said_on < $as_of group by said_on""",
        since=since,
        as_of=snapshot.as_of,
    )
    return {row["said_on"]: row["checksum"] for row in rows}


def query_statements(snapshot: Snapshot, days: Collection[date], patterns: Sequence[str]) -> list[Row]:
    """The statements of `days` whose own words match every RE2 pattern of `patterns`, oldest first."""
    condition = PatternCondition(patterns)
    # Without the `case`, DuckDB runs the patterns on every statement before it compares the dates.
    return snapshot._store.query_rows(
        f"""select bioguide, said_on as day, kind, words, url from statements
        where said_on >= $since and said_on < $as_of and said_on in (select unnest($days::date[]))
            and case when said_on >= $since then {condition.build_sql("words")} end
        order by said_at, fingerprint, url""",
        since=min(days),
        as_of=snapshot.as_of,
        days=list(days),
        **condition.parameters,
    )
