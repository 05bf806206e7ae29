"""Every member's vote, joined to its roll call and to the seat that the member held that day."""

from collections.abc import Sequence
from pathlib import Path

from twin.store.database import Store
from twin.store.queries.lookup import FULL_NAME
from twin.store.queries.rollcall_sql import CATEGORY, PASSED, VOTE

_MEMBER_VOTES = f"""
    with selected as (
        select rollcall_id, coalesce(congress, try_cast(regexp_extract(rollcall_id, '-(\\d+)', 1) as int)) as congress,
            chamber, session_year, number, timezone('America/New_York', held_at)::date as date, bill_id, question,
            {CATEGORY} as category, requires, result,
            -- An election's result is the winner's name.
            if(category in ('leadership', 'quorum') or result is null, null, {PASSED}) as passed
        from rollcalls),
    cast_votes as (
        select selected.*, bioguide, party as party_code, position, {VOTE} as vote
        from selected join votes using (rollcall_id) where {{condition}})
    select cast_votes.* exclude (party_code, position, vote), icpsr, {FULL_NAME} as name, terms.state, terms.district,
        coalesce(terms.party, case party_code when 'D' then 'Democrat' when 'R' then 'Republican'
            when 'I' then 'Independent' when 'L' then 'Libertarian' else party_code end) as party,
        case when vote in ('yea', 'nay', 'not voting') then vote when vote like 'present%' then 'present'
            when vote = 'guilty' then 'yea' when vote = 'not guilty' then 'nay' else 'other' end as position,
        cast_votes.position as recorded_position
    from cast_votes left join members using (bioguide)
    asof left join terms
        on terms.bioguide = cast_votes.bioguide and terms.chamber = cast_votes.chamber and date >= terms.starts_on
    order by congress, cast_votes.chamber, session_year, number, rollcall_id, cast_votes.bioguide
"""


def export_member_votes(store: Store, congresses: Sequence[int], chamber: str | None, path: Path) -> None:
    """Write Parquet to `path`. An empty `congresses`, or a `chamber` of None, selects all."""
    store.export_parquet(_build_query(congresses, chamber), path)


def query_coverage(store: Store, congresses: Sequence[int], chamber: str | None) -> tuple[list[int], int]:
    """Return the Congresses that have a selected vote, and the number of voters who have no ICPSR id."""
    (row,) = store.query_rows(
        f"""select list(distinct congress) as congresses,
            count(distinct bioguide) filter (icpsr is null) as member_count
        from ({_build_query(congresses, chamber)})"""
    )
    return row["congresses"] or [], row["member_count"]


def _build_query(congresses: Sequence[int], chamber: str | None) -> str:
    conditions = [f"congress in ({', '.join(str(int(number)) for number in congresses)})"] * bool(congresses)
    conditions += [{"house": "chamber = 'house'", "senate": "chamber = 'senate'"}[chamber]] if chamber else []
    return _MEMBER_VOTES.replace("{condition}", " and ".join(conditions) or "true")
