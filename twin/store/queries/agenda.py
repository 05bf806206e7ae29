"""Recent actions, voting days and the House floor schedule, as of a snapshot's day."""

from collections.abc import Collection
from datetime import date
from typing import Any

from twin.store.queries.rollcall_sql import CATEGORY, PASSED, ROLLCALLS, VOTE
from twin.store.snapshot import Snapshot

Row = dict[str, Any]

_AS_OF_TIME = "timezone('America/New_York', $as_of::timestamp)"
_ROLLCALL_DAYS = f"""(select chamber, bill_id, timezone('America/New_York', held_at)::date as day from rollcalls
    where held_at >= timezone('America/New_York', $since::timestamp) and held_at < {_AS_OF_TIME})"""


def query_active_bills(
    snapshot: Snapshot, since: date, action_pattern: str, title_pattern: str, bill_ids: Collection[str]
) -> list[Row]:
    """`bill_ids`, and the bills with an action from `since` on that match a pattern or have a later roll call.

    `days` and `texts` are all of a bill's actions, oldest first. `has_later_vote` is whether a roll call follows them.
    """
    return snapshot._store.query_rows(
        f"""with recent as (from actions where acted_on >= $since and acted_on < $as_of),
        voted as (
            select distinct bill_id from {_ROLLCALL_DAYS} held
            anti join recent on held.bill_id = recent.bill_id and acted_on >= day where bill_id is not null),
        active as (
            select bill_id from recent where regexp_matches(text, $action_pattern)
            union select bill_id from (from bills semi join recent using (bill_id))
                where regexp_matches(official_title, $title_pattern)
            union from voted union select unnest($bill_ids::text[])),
        history as (
            select bill_id, list(acted_on order by acted_on, position, rowid) as days,
                list(text order by acted_on, position, rowid) as texts
            from actions semi join active using (bill_id) where acted_on < $as_of group by all)
        select bill_id, coalesce(official_title, '') as official_title,
            bill_id in (from voted) as has_later_vote, coalesce(days, []) as days, coalesce(texts, []) as texts
        from active left join history using (bill_id)
        left join (from bills semi join active using (bill_id)) using (bill_id) order by bill_id""",
        since=since,
        action_pattern=action_pattern,
        title_pattern=title_pattern,
        bill_ids=list(bill_ids),
        as_of=snapshot.as_of,
    )


def query_voting_days(snapshot: Snapshot, since: date) -> dict[str, list[date]]:
    """By chamber, the days from `since` on which it held a roll call."""
    rows = snapshot._store.query_rows(
        f"select chamber, list(distinct day) as days from {_ROLLCALL_DAYS} group by all",
        since=since,
        as_of=snapshot.as_of,
    )
    return {row["chamber"]: row["days"] for row in rows}


def query_floor_schedule(snapshot: Snapshot) -> list[Row]:
    """The published items of this week and of later ones that have not been removed, the earliest week first."""
    return snapshot._store.query_rows(
        """from floor_schedule
        where week_of + 6 >= $as_of and published_on < $as_of and coalesce(removed_on >= $as_of, true)
        order by week_of, published_on desc, item_id""",
        as_of=snapshot.as_of,
    )


def query_last_activity_date(snapshot: Snapshot) -> date | None:
    """The date of the latest action, roll call or floor schedule item."""
    (row,) = snapshot._store.query_rows(
        f"""select max(day) as day from (
            select max(acted_on) as day from actions where acted_on < $as_of
            union all select timezone('America/New_York', max(held_at))::date from rollcalls
                where held_at < {_AS_OF_TIME}
            union all select max(published_on) from floor_schedule where published_on < $as_of)""",
        as_of=snapshot.as_of,
    )
    day: date | None = row["day"]
    return day


def query_latest_rollcalls(snapshot: Snapshot) -> list[Row]:
    """The roll calls on bills within a week of the last one, newest first. `title` is as last published."""
    return snapshot._store.query_rows(
        f"""with held as (
            from rollcalls where bill_id is not null and held_at < {_AS_OF_TIME}
            qualify held_at > max(held_at) over () - interval 7 days)
        select rollcall_id, bill_id, chamber, held_at, number, timezone('America/New_York', held_at)::date as day,
            {CATEGORY} as category, question, {PASSED} as passed,
            coalesce(question ilike '%conference report%', false) as is_conference_report,
            coalesce(title, official_title) as title, coalesce(official_title, '') as official_title,
            count(*) filter ({VOTE} = 'yea') as yeas, count(*) filter ({VOTE} = 'nay') as nays
        from held join votes using (rollcall_id) left join bills using (bill_id)
        group by all order by held_at desc, number desc, rollcall_id""",
        as_of=snapshot.as_of,
    )


def count_rollcalls(snapshot: Snapshot) -> int:
    (row,) = snapshot._store.query_rows(f"select count(*) as row_count from {ROLLCALLS}", as_of=snapshot.as_of)
    return int(row["row_count"])
