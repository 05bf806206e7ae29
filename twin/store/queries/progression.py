"""Many bills' actions as of a snapshot's day, for the progression model."""

from collections.abc import Collection
from typing import Any

import pyarrow as pa

from twin.store.snapshot import SIDES_SQL, Snapshot
from twin.store.versions import query_cached


def query_actions(snapshot: Snapshot, bill_ids: Collection[str]) -> pa.Table:
    """`bill_id`, `acted_on` and `text`, by bill and then oldest first. Omits common actions that are never events."""
    return snapshot._store.query_table(
        """select bill_id, acted_on, text from actions semi join requested using (bill_id)
        where acted_on < $as_of and not regexp_matches(text, '^(Introduced in \\w+$|DEBATE|Referred to the Subcomm)')
        order by bill_id, acted_on, position, actions.rowid""",
        requested=pa.table({"bill_id": pa.array(bill_ids, pa.string())}),
        as_of=snapshot.as_of,
    )


def query_coverage(snapshot: Snapshot) -> list[dict[str, Any]]:
    """By `congress` and `bill_type`: the `share` of bill numbers that have an action, and the Congress's `last_day`."""
    return query_cached(
        snapshot._store,
        """select split_part(bill_id, '-', 1)::int as congress, split_part(bill_id, '-', 2) as bill_type,
            count(*) / max(split_part(bill_id, '-', 3)::bigint) as share,
            max(max(day)) over (partition by congress) as last_day
        from (select bill_id, max(acted_on) as day from actions where acted_on < $as_of group by bill_id)
        group by congress, bill_type order by congress, bill_type""",
        as_of=snapshot.as_of,
    ).to_pylist()


def compute_checksum(snapshot: Snapshot) -> str:
    """A checksum of the rows that the progression model is fitted on."""
    (row,) = query_cached(
        snapshot._store,
        f"""select
            (select sum(hash(bill_id, acted_on, position, text)) from actions where acted_on < $as_of),
            (select sum(hash(bill_id, official_title, introduced_on, sponsor)) from bills where introduced_on < $as_of),
            (select sum(hash(bill_id, bioguide, signed_on, is_original, if(withdrawn_on < $as_of, withdrawn_on, null)))
                from cosponsors join bills using (bill_id) where coalesce(signed_on, introduced_on) < $as_of),
            (select sum(hash(bioguide, starts_on, least(ends_on, $as_of), chamber, state, side))
                from ({SIDES_SQL}) where starts_on < $as_of),
            (select sum(hash(office, starts_on, party)) from executives where starts_on < $as_of),
            (select count(*) from rollcalls
                where category = 'nomination' and timezone('America/New_York', held_at)::date < $as_of)""",
        as_of=snapshot.as_of,
    ).to_pylist()
    return " ".join(map(str, row.values()))
