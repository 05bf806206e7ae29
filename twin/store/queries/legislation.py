"""Roll calls, votes, bills and summaries as of a snapshot's day, in bulk, for the vote models.

No query describes the bill being forecast by a field that is written after the fact: its short title, policy area and
subjects. A roll call's result is read only where its tally and question are ambiguous.
"""

from collections.abc import Collection
from datetime import date
from typing import Any

import pyarrow as pa

from twin.store.queries.rollcall_sql import BENCHMARK_CATEGORY, CATEGORY, PASSED, ROLLCALLS, VOTE
from twin.store.snapshot import SIDES_SQL, Snapshot
from twin.store.versions import query_cached

# A bare S needs a space before it, or "U.S. 50" would be a bill.
_BILL_NUMBER_PATTERN = r"(?:\bH\.? ?R\.?|\b[HS]\.? ?(?:J\.? ?|Con\.? ?)?(?:Res|RES)\.?|(?:^|[ (#])S\.?) ?\d{1,5}\b"
_OPPOSITION_PATTERN = (
    r"(?i)\b(?:oppos(?:e|ed|ing|ition)|reject|vot(?:e|ed|ing) \W*(?:no|against)"
    r"|(?:cannot|not|n.t) support)\b"
)
_SUPPORT_PATTERN = (
    r"(?i)\b(?:support|proud|co-?sponsor\w*|introduced|vot(?:e|ed|ing) \W*(?:yes|for|to pass)"
    r"|my bill|urge)\b"
)


def query_rollcalls(snapshot: Snapshot) -> pa.Table:
    """The roll calls with at least one yea or nay, in chronological order.

    Voteview omits the Vice President's vote, so for its rows `vp_yea` is whether the motion passed.
    """
    return snapshot._store.query_table(
        f"""select rollcall_id, chamber, day, bill_id, {CATEGORY} as category, question, requires,
            {BENCHMARK_CATEGORY} as benchmark_category,
            coalesce(lower(vp_vote) in ('yea', 'aye'), secondhand and {PASSED}, false) as vp_yea
        from {ROLLCALLS}
        where rollcall_id in (
            select rollcall_id from votes where lower(position) in ('yea', 'aye', 'nay', 'no'))
        order by day, chamber, held_at, number, rollcall_id""",
        as_of=snapshot.as_of,
    )


def query_voters(snapshot: Snapshot) -> list[str]:
    """The bioguides of everyone listed in a roll call."""
    return snapshot._store.query_table(
        f"select distinct bioguide from votes semi join {ROLLCALLS} using (rollcall_id)", as_of=snapshot.as_of
    )["bioguide"].to_pylist()


def query_executives(snapshot: Snapshot) -> pa.Table:
    """The terms of Presidents and Vice Presidents that have started, oldest first."""
    return snapshot._store.query_table(
        """select office, starts_on, ends_on, party from executives where starts_on <= $as_of
        order by starts_on, office""",
        as_of=snapshot.as_of,
    )


def query_seat_changes(snapshot: Snapshot) -> list[date]:
    """The days on which the sitting members may differ from the day before's, in order."""
    rows = snapshot._store.query_rows(
        """select distinct unnest([starts_on, ends_on, ends_on + 1]) as day from terms
        where starts_on <= $as_of order by day""",
        as_of=snapshot.as_of,
    )
    return [row["day"] for row in rows]


def query_votes(snapshot: Snapshot, rollcall_ids: pa.Array, bioguides: list[str]) -> pa.Table:
    """`row` indexes `rollcall_ids` and `member` indexes `bioguides`.

    `vote` is 1, -1 or 0, and `party` is the code point of the party's initial, or 0.
    """
    return snapshot._store.query_table(
        """select row, member, coalesce(ascii(party), 0)::smallint as party, (case lower(position)
            when 'yea' then 1 when 'aye' then 1 when 'nay' then -1 when 'no' then -1 else 0
            end)::tinyint as vote
        from votes join rows using (rollcall_id) join numbered using (bioguide)""",
        rows=_build_index_table("rollcall_id", rollcall_ids, "row"),
        numbered=_build_index_table("bioguide", pa.array(bioguides, pa.string()), "member"),
    )


def query_bills(snapshot: Snapshot) -> pa.Table:
    """Bills introduced before the snapshot's day or on an unknown one. `title` is the official title."""
    return snapshot._store.query_table(
        """select bill_id, coalesce(official_title, '') as title, introduced_on, sponsor
        from bills where coalesce(introduced_on < $as_of, true) order by bill_id""",
        as_of=snapshot.as_of,
    )


def query_summaries(snapshot: Snapshot, extra_bill_ids: Collection[str]) -> pa.Table:
    """The first 1,500 characters of the summaries of voted bills and of `extra_bill_ids`, oldest first."""
    return snapshot._store.query_table(
        f"""select bill_id, action_date, left(text, 1500) as text, length(text) as length
        from summaries where action_date < $as_of and bill_id in (
            select bill_id from {ROLLCALLS} union select unnest($extra_bill_ids::text[]))
        order by action_date, text""",
        as_of=snapshot.as_of,
        extra_bill_ids=list(extra_bill_ids),
    )


def query_floor_actions(snapshot: Snapshot, extra_bill_ids: Collection[str]) -> pa.Table:
    """For voted bills and `extra_bill_ids`: the lists `days` and `texts` of their actions, oldest first."""
    return snapshot._store.query_table(
        f"""select bill_id, list(acted_on order by acted_on, position, text) as days,
            list(text order by acted_on, position, text) as texts
        from actions where acted_on < $as_of and bill_id in (
            select bill_id from {ROLLCALLS} union select unnest($extra_bill_ids::text[]))
        group by bill_id""",
        as_of=snapshot.as_of,
        extra_bill_ids=list(extra_bill_ids),
    )


def query_rollcall_subjects(snapshot: Snapshot) -> dict[str, str]:
    """By roll call: its amendment's purpose, or else its bill's short title on that day.

    A bill with neither a dated title nor a summary has its title as last published. That and a purpose can be rewritten
    after the vote, so they may describe an earlier roll call but never the one being forecast.
    """
    rows = snapshot._store.query_rows(
        f"""select rollcall_id, coalesce(
            (select min(purpose) from amendments where rollcall_id = held.rollcall_id),
            (select arg_max(short_title, (titled_on, short_title)) from short_titles
                where bill_id = held.bill_id and titled_on <= held.day and held.category != 'amendment'),
            (select title from bills where bill_id = held.bill_id and held.category != 'amendment'
                and not exists (from summaries where bill_id = held.bill_id and action_date <= held.day)),
            '') as subject
        from {ROLLCALLS} held""",
        as_of=snapshot.as_of,
    )
    return {row["rollcall_id"]: row["subject"] for row in rows}


def query_leader_nays(snapshot: Snapshot) -> list[dict[str, Any]]:
    """The `rollcall_id` and `bioguide` of each nay that a party's floor leader cast on a cloture motion that failed."""
    return snapshot._store.query_rows(
        f"""select rollcall_id, bioguide from {ROLLCALLS} join votes using (rollcall_id) join leaders using (bioguide)
        where {CATEGORY} = 'cloture' and not {PASSED} and {VOTE} = 'nay'
            and regexp_matches(role, '(?i)^(senate )?(majority|minority) leader$')
            and day between starts_on and coalesce(ends_on, day)""",
        as_of=snapshot.as_of,
    )


def query_identical_bills(snapshot: Snapshot) -> pa.Table:
    """Only `identical`: relations are undated, and the other kinds often reflect later events."""
    return snapshot._store.query_table(
        "select bill_id, related_id from related_bills where relation = 'identical' order by all"
    )


def query_mentions(snapshot: Snapshot, since: date) -> pa.Table:
    """Sentences from `since` on that cite a bill number. `stance` is 1 for support, -1 for opposition, else 0."""
    return snapshot._store.query_table(
        r"""with naming as (
            select bioguide, said_on, kind, url, unnest(regexp_extract_all(words, $around)) as quote
            from statements
            where said_on >= $since and said_on < $as_of and regexp_matches(words, $number))
        select bioguide, said_on, kind, url, quote,
            regexp_replace(upper(regexp_extract(quote, $number)), '[^A-Z\d]', '', 'g') as number,
            case when regexp_matches(quote, $against) then -1
                when regexp_matches(quote, $support) then 1 else 0 end as stance
        from naming order by said_on, bioguide, quote""",
        since=since,
        as_of=snapshot.as_of,
        number=_BILL_NUMBER_PATTERN,
        around=rf"[^.!?\n]*{_BILL_NUMBER_PATTERN}[^.!?\n]*[.!?]?",
        against=_OPPOSITION_PATTERN,
        support=_SUPPORT_PATTERN,
    )


def compute_checksum(snapshot: Snapshot, voted_bills_only: bool = False) -> str:
    """A checksum of all rows that the vote models read.

    With `voted_bills_only`, it omits what a fit does not read: the summaries, actions and short titles of bills with no
    roll call, and relations to later bills. Most updates bring some, dated long before.
    """
    is_read = f"bill_id in (select bill_id from {ROLLCALLS})" if voted_bills_only else "true"
    is_related = "related_id in (select bill_id from bills where coalesce(introduced_on < $as_of, true))"
    (row,) = query_cached(
        snapshot._store,
        f"""select
            (select sum(hash(rollcall_id, bioguide, party, position))
                from votes semi join {ROLLCALLS} using (rollcall_id)),
            (select sum(hash(bioguide, role, starts_on)) from leaders where starts_on < $as_of),
            (select sum(hash(rollcall_id, held_at, bill_id, {CATEGORY}, question, requires))
                from {ROLLCALLS}),
            (select sum(hash(office, starts_on, party)) from executives where starts_on < $as_of),
            (select sum(hash(bioguide, starts_on, state, side)) from ({SIDES_SQL})),
            (select sum(hash(bill_id, official_title, introduced_on, sponsor)) from bills
                where coalesce(introduced_on < $as_of, true)),
            (select sum(hash(bill_id, bioguide, signed_on, withdrawn_on < $as_of is true))
                from cosponsors join bills using (bill_id)
                where coalesce(signed_on, if(is_original, introduced_on, null)) < $as_of),
            (select sum(hash(bill_id, action_date, strlen(text))) from summaries
                where action_date < $as_of and {is_read}),
            (select sum(hash(bill_id, related_id)) from related_bills join bills using (bill_id)
                where relation = 'identical' and introduced_on < $as_of and ({is_related} or {not voted_bills_only})),
            (select sum(hash(bill_id, acted_on, text)) from actions where acted_on < $as_of and {is_read}),
            (select sum(hash(rollcall_id, purpose)) from amendments semi join {ROLLCALLS} using (rollcall_id)),
            (select sum(hash(bill_id, titled_on, short_title)) from short_titles
                where titled_on < $as_of and {is_read}),
            (select sum(fingerprint) from statements where said_on < $as_of)""",
        as_of=snapshot.as_of,
    ).to_pylist()
    return " ".join(map(str, row.values()))


def _build_index_table(key_column: str, keys: pa.Array, index_column: str) -> pa.Table:
    return pa.table({key_column: keys, index_column: pa.arange(0, len(keys)).cast(pa.int32())})
