"""Every statement that matches a user's search, with its member's seat on the day of the statement."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

import pyarrow as pa

from twin.store.queries.lookup import FULL_NAME
from twin.store.queries.pattern_sql import PatternCondition
from twin.store.snapshot import Snapshot

# A term extends to the start of the next one, and the first term also covers all earlier days.
_SEATS = """(select bioguide as seat_member, party, state, chamber,
        if(row_number() over member_terms = 1, date '-infinity', starts_on) as first_day,
        coalesce(lead(starts_on) over member_terms, date 'infinity') as end_day
    from terms window member_terms as (partition by bioguide order by starts_on))"""
_GROUP_KEYS = {"member": "bioguide", "party": "party", "month": "date_trunc('month', date)::date"}
TextColumn = Literal["words", "text"]
"""A statement's own words, or its text as published."""


@dataclass(frozen=True)
class StatementFilter:
    """An empty list or None does not filter. `party`, `state` and `chamber` are those of the statement's day."""

    members: list[str]
    party: str | None
    state: str | None
    chamber: str | None
    kind: str | None
    since: date | None


def query_matches(
    snapshot: Snapshot, filters: StatementFilter, condition: PatternCondition, column: TextColumn
) -> pa.Table:
    """The statements whose `column` satisfies `condition`. That column is their `text`."""
    return _query_statements(snapshot, filters, column, condition.build_sql(column), **condition.parameters)


def query_by_fingerprint(snapshot: Snapshot, filters: StatementFilter, fingerprints: Collection[int]) -> pa.Table:
    requested = pa.table({"fingerprint": pa.array(list(fingerprints), pa.uint64())})
    return _query_statements(snapshot, filters, "words", "fingerprint in (from requested)", requested=requested)


def count_searched_statements(snapshot: Snapshot, filters: StatementFilter, by: str) -> dict[Any, int]:
    """The number of statements with own words, by bioguide ID, party or first day of the month."""
    source = _build_filtered_sql(filters, "", "strlen(words) > 0")
    rows = snapshot._store.query_rows(
        f"select {_GROUP_KEYS[by]} as key, count(*) as statements from ({source}) group by all order by key",
        **_get_parameters(snapshot, filters),
    )
    return {row["key"]: row["statements"] for row in rows}


def query_authors(snapshot: Snapshot, filters: StatementFilter) -> list[str]:
    """The bioguide IDs of the members with a statement that passes `filters`."""
    sql = f"select distinct bioguide from ({_build_filtered_sql(filters, '', 'true')}) order by bioguide"
    return [row["bioguide"] for row in snapshot._store.query_rows(sql, **_get_parameters(snapshot, filters))]


def query_last_dates(snapshot: Snapshot) -> dict[str, date]:
    """The date of the last statement of each kind."""
    sql = "select kind, max(said_on) as day from statements where said_on < $as_of group by kind order by kind"
    return {row["kind"]: row["day"] for row in snapshot._store.query_rows(sql, as_of=snapshot.as_of)}


def query_parties(snapshot: Snapshot) -> list[str]:
    sql = "select distinct party from terms where party is not null order by party"
    return [row["party"] for row in snapshot._store.query_rows(sql)]


def _query_statements(
    snapshot: Snapshot, filters: StatementFilter, column: TextColumn, condition: str, **parameters: Any
) -> pa.Table:
    source = _build_filtered_sql(filters, f"kind, title, {column} as text, url, screen_name, fingerprint", condition)
    return snapshot._store.query_table(
        f"""select bioguide, coalesce(nullif({FULL_NAME}, ''), '@' || screen_name, bioguide) as name,
            party, state, chamber, date, kind, title, text, url, fingerprint
        from ({source}) left join members using (bioguide)""",
        **_get_parameters(snapshot, filters),
        **parameters,
    )


def _build_filtered_sql(filters: StatementFilter, columns: str, condition: str) -> str:
    active = {name for name, value in asdict(filters).items() if value}
    statement_clauses = {"members": "bioguide in $members", "kind": "kind = $kind", "since": "said_on >= $since"}
    clauses = ["said_on < $as_of", *(clause for name, clause in statement_clauses.items() if name in active), condition]
    seat_clauses = [f"{name} = ${name}" for name in ("party", "state", "chamber") if name in active]
    return f"""from (select bioguide, said_on as date, {columns} from statements where {" and ".join(clauses)})
        left join {_SEATS} on bioguide = seat_member and date >= first_day and date < end_day
        where {" and ".join(seat_clauses) or "true"}"""


def _get_parameters(snapshot: Snapshot, filters: StatementFilter) -> dict[str, Any]:
    return {"as_of": snapshot.as_of, **{name: value for name, value in asdict(filters).items() if value}}
