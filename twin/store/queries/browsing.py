"""Queries for the dashboard: a member's voting record, and statement counts."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from twin.store.database import Store
from twin.store.queries.lookup import FULL_NAME
from twin.store.queries.rollcall_sql import CATEGORY, VOTE

Row = dict[str, Any]

# A member's votes, with the majority vote of their party and of the other party.
_MEMBER_VOTES = f"""
    with normalized as (
        select rollcall_id, bioguide, party, {VOTE} as vote
        from votes where rollcall_id in (select rollcall_id from votes where bioguide = $member)),
    member_votes as (
        select rollcall_id, vote, if(party in ('D', 'R'), party, left($side, 1)) as side
        from normalized where bioguide = $member),
    lines as (
        select rollcall_id, side = party as is_same_party,
            2 * count(*) filter (normalized.vote = 'yea') > count(*) as yea
        from normalized join member_votes using (rollcall_id)
        where normalized.vote in ('yea', 'nay') and party <> 'I' group by all)
    select rollcall_id, split_part(split_part(rollcall_id, '-', 2), '.', 1)::int as congress,
        chamber, held_at, timezone('America/New_York', held_at)::date as day, question,
        {CATEGORY} as category, bill_id, vote, vote in ('yea', 'nay') as voted,
        same_party.yea <> other_party.yea as divided,
        if(voted, (vote = 'yea') <> same_party.yea, null) as against_party
    from member_votes join rollcalls using (rollcall_id)
    left join (from lines where is_same_party) same_party using (rollcall_id)
    left join (from lines where not is_same_party) other_party using (rollcall_id)"""


def query_member_terms(store: Store, bioguide: str) -> list[Row]:
    """The terms of `bioguide`, most recent first."""
    return store.query_rows("from terms where bioguide = $member order by starts_on desc", member=bioguide)


def query_voting_record(store: Store, bioguide: str, side: str) -> list[Row]:
    """Per Congress: the roll call count, the share missed, and the share with the party when the parties split."""
    return store.query_rows(
        f"""select congress, chamber, count(*) as rollcalls,
            avg((vote = 'not voting')::int) as missed,
            avg((not against_party)::int) filter (divided) as with_party
        from ({_MEMBER_VOTES}) group by all order by congress desc, max(day) desc""",
        member=bioguide,
        side=side,
    )


def query_bill_votes(store: Store, bioguide: str, side: str, limit: int) -> list[Row]:
    """The last `limit` passage and cloture votes against the member's party, and the last `limit` others."""
    return store.query_rows(
        f"""select rollcall_id, day, question, category, bill_id, vote, against_party,
            coalesce(title, official_title) as title
        from ({_MEMBER_VOTES}) left join bills using (bill_id)
        where bill_id is not null and category in ('passage', 'passage-suspension', 'cloture')
        qualify row_number() over (partition by against_party is true order by held_at desc) <= $row_limit
        order by held_at desc""",
        member=bioguide,
        side=side,
        row_limit=limit,
    )


def count_monthly_statements(store: Store, topics: pa.Table, kinds: Sequence[str], bioguide: str | None) -> list[Row]:
    """Counts by month and topic. `topics` maps `key` (a fingerprint) to `topic`, which is null for other statements."""
    return store.query_rows(
        """select date_trunc('month', said_on)::date as month, topic, count(*) as statements
        from statements left join topics on fingerprint = key
        where kind in $kinds and ($member is null or bioguide = $member)
        group by all order by all""",
        topics=topics,
        kinds=list(kinds),
        member=bioguide,
    )


def count_member_statements(store: Store, kinds: Sequence[str], bioguide: str | None) -> list[Row]:
    """Statement counts by member, in decreasing order."""
    return store.query_rows(
        f"""select bioguide, coalesce(nullif({FULL_NAME}, ''), bioguide) as name, statements
        from (select bioguide, count(*) as statements from statements
            where kind in $kinds and ($member is null or bioguide = $member) group by all)
        left join members using (bioguide) order by statements desc, bioguide""",
        kinds=list(kinds),
        member=bioguide,
    )
