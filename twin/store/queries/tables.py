"""The store's contents as interchange tables, and their row counts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ingest.identifiers import roster
from twin.store.database import Store
from twin.store.versions import query_cached
from twin.store.writes.loading import TABLE_KEYS

_STATEMENT_VIEWS = {
    "posts": "select *, source_id as id, said_at as created_at from statements where kind = 'post'",
    "speeches": """select *, source_id as speech_id, said_on as spoken_on
        from statements where kind = 'speech'""",
    "releases": """select * replace (source_id as url), said_on as published_on
        from statements where kind = 'release'""",
}
_EXPORT_ORDERS = TABLE_KEYS | {"actions": ("bill_id", "acted_on", "position", "text")}

_COVERAGE = """
    with known as (select bioguide, true as listed from members),
    counted as (
        select 'members' as source, count(*) as rows, count(*) as members, 0 as unknown_members,
            (select min(starts_on) from terms) as earliest,
            (select max(starts_on) from terms) as latest
        from members
        union all
        select case kind when 'speech' then 'speeches' else kind || 's' end, count(*),
            count(distinct bioguide), count(*) - count(listed), min(said_on), max(said_on)
        from statements left join known using (bioguide) group by kind
        union all
        select 'bills', count(*), count(distinct sponsor), null,
            min(introduced_on), max(introduced_on)
        from bills
        union all
        select 'summaries', count(*), null, null, min(action_date), max(action_date) from summaries
        union all
        select 'cosponsors', count(*), count(distinct bioguide), count(*) - count(listed),
            min(signed_on), max(signed_on)
        from cosponsors left join known using (bioguide)
        union all
        select 'rollcalls', count(*), null, null, timezone('America/New_York', min(held_at))::date,
            timezone('America/New_York', max(held_at))::date
        from rollcalls
        union all
        select 'votes', count(*), count(distinct bioguide), count(*) - count(listed), null, null
        from votes left join known using (bioguide)
        union all
        select 'actions', count(*), null, null, min(acted_on), max(acted_on) from actions
        union all
        select 'amendments', count(*), null, null, null, null from amendments
        union all
        select 'short_titles', count(*), null, null, min(titled_on), max(titled_on) from short_titles
        union all
        select 'committees', count(*), null, null, null, null from committees
        union all
        select 'committee_members', count(*), count(distinct bioguide), null, min(listed_on), max(listed_on)
        from committee_members
        union all
        select 'leaders', count(*), count(distinct bioguide), null, min(starts_on), max(starts_on) from leaders)
    select * exclude (position) replace (coalesce(rows, 0) as rows)
    from unnest(['members', 'posts', 'speeches', 'releases', 'bills', 'summaries', 'cosponsors',
        'rollcalls', 'votes', 'actions', 'amendments', 'short_titles', 'committees', 'committee_members', 'leaders'])
        with ordinality sources(source, position)
    left join counted using (source) order by position
"""


def export_table(store: Store, name: str, columns: Sequence[str], path: Path) -> None:
    source = f"({_STATEMENT_VIEWS[name]})" if name in _STATEMENT_VIEWS else name
    order = _EXPORT_ORDERS.get(name, ("bioguide", "said_at", "fingerprint", "source_id"))
    store.export_parquet(f"select {', '.join(columns)} from {source} order by {', '.join(order)}", path)


def load_roster(store: Store) -> roster.Roster:
    return roster.Roster({name: store.query_table(f"from {name}") for name in roster.TABLES})


def query_coverage(store: Store) -> list[dict[str, Any]]:
    """Per source: row count, member count, rows of unknown members, and the date range."""
    return query_cached(store, _COVERAGE).to_pylist()
