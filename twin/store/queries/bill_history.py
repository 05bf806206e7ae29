"""One bill's actions, titles and floor votes, and the chambers' leaders, as of a snapshot's day."""

from datetime import date
from typing import Any

from twin.store.queries.lookup import FULL_NAME
from twin.store.queries.rollcall_sql import CATEGORY, PASSED, VOTE
from twin.store.snapshot import Snapshot

Row = dict[str, Any]


def query_bill(snapshot: Snapshot, bill_id: str) -> Row:
    """`title` is as last published, so it can postdate the snapshot. An unknown bill has null values."""
    (row,) = snapshot._store.query_rows(
        """select any_value(title) as title, any_value(official_title) as official_title,
            any_value(introduced_on) as introduced_on
        from bills where bill_id = $bill""",
        bill=bill_id,
    )
    return row


def query_actions(snapshot: Snapshot, bill_id: str) -> list[tuple[date, str]]:
    """(date, text), oldest first."""
    rows = snapshot._store.query_rows(
        "select acted_on, text from actions where bill_id = $bill and acted_on < $as_of order by 1, position, rowid",
        bill=bill_id,
        as_of=snapshot.as_of,
    )
    return [(row["acted_on"], row["text"]) for row in rows]


def query_last_action_date(snapshot: Snapshot, congress: int) -> date | None:
    """The date of the latest action on any bill of `congress`."""
    (row,) = snapshot._store.query_rows(
        "select max(acted_on) as day from actions where starts_with(bill_id, $prefix) and acted_on < $as_of",
        prefix=f"{congress}-",
        as_of=snapshot.as_of,
    )
    day: date | None = row["day"]
    return day


def query_summaries(snapshot: Snapshot, bill_id: str) -> list[Row]:
    """`day`, `action_desc` and the first 400 characters of `text`, oldest first."""
    return snapshot._store.query_rows(
        """select action_date as day, coalesce(action_desc, '') as action_desc, left(text, 400) as text
        from summaries where bill_id = $bill and action_date < $as_of order by action_date, version_code, text""",
        bill=bill_id,
        as_of=snapshot.as_of,
    )


def query_short_titles(snapshot: Snapshot, bill_id: str) -> list[tuple[date, str]]:
    rows = snapshot._store.query_rows(
        "from short_titles where bill_id = $bill and titled_on < $as_of", bill=bill_id, as_of=snapshot.as_of
    )
    return [(row["titled_on"], row["short_title"]) for row in rows]


def query_tallies(snapshot: Snapshot, bill_id: str, after: date) -> list[Row]:
    """The bill's roll calls on days later than `after`, oldest first. `vp_yea` is as in `query_rollcalls`."""
    return snapshot._store.query_rows(
        f"""with held as (
            select rollcall_id, chamber, held_at, number, timezone('America/New_York', held_at)::date as day,
                {CATEGORY} as category, coalesce(question, '') as question, requires,
                coalesce(lower(vp_vote) in ('yea', 'aye'), secondhand and {PASSED}, false) as vp_yea
            from rollcalls where bill_id = $bill and day > $after and day < $as_of)
        select held.*, count(*) filter ({VOTE} = 'yea') as yeas, count(*) filter ({VOTE} = 'nay') as nays,
            count(*) as sworn_count
        from held join votes using (rollcall_id)
        group by all having yeas + nays > 0 order by held_at, number, rollcall_id""",
        bill=bill_id,
        after=after,
        as_of=snapshot.as_of,
    )


def query_leaders(snapshot: Snapshot, start: date) -> list[Row]:
    """The party leaders in office on the snapshot's day who took office on `start` or later, oldest first."""
    return snapshot._store.query_rows(
        f"""select role, bioguide, {FULL_NAME} as name from leaders join members using (bioguide)
        where starts_on >= $start and starts_on < $as_of and coalesce(ends_on >= $as_of, true)
        order by starts_on, bioguide""",
        start=start,
        as_of=snapshot.as_of,
    )
