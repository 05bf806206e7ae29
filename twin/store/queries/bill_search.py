"""Find bills by number, name, title or subject."""

from collections.abc import Sequence
from datetime import date
from typing import TypedDict, cast

from twin.store.database import Store
from twin.store.queries.pattern_sql import PatternCondition

# A bill's names are its title, its short titles, and the heading of each of its summaries.
_NAMES = r"""select bill_id, title as name from bills
    union all select bill_id, short_title from short_titles
    union all select bill_id, heading from (
        select bill_id, left(split_part(text, chr(10), 1), 300) as heading from summaries)
    where not regexp_matches(heading, '^(This|\()|\.$')"""

_RULE_TITLE = "^(Providing for (further )?consideration|Sets forth the rule)"


class BillMatch(TypedDict):
    """`match` is "number", "name", "title" or "subject". `title` is the name that matched, if one did."""

    bill_id: str
    title: str | None
    match: str
    introduced_on: date | None
    last_vote: date | None
    enacted_on: date | None


def query_bills(
    store: Store,
    before: date,
    congress: int | None,
    *,
    number: str | None = None,
    name_pattern: str | None = None,
    wording_pattern: str | None = None,
    patterns: Sequence[str] = (),
    prefilter: Sequence[str] = (),
    limit: int | None = None,
) -> tuple[list[BillMatch], int]:
    """The first `limit` matching bills that were introduced before `before`, and the count of all.

    A bill matches if its ID ends in `number`; if a name, without accents, matches `name_pattern` or `wording_pattern`;
    or if a name, the titles or a subject match all `patterns`. Bills rank by `match`, then by their last roll call
    before `before`. A law is the first of its name, and a rule for debating another bill is last of all.
    """
    condition = PatternCondition(patterns, prefilter)
    rows = store.query_rows(
        f"""with named as (
            select bill_id, min(rank) as name_rank, arg_min(name, (rank, length(name), name)) as name
            from (select *, case
                    when regexp_matches(strip_accents(name), $name_or_wording)
                        then if(regexp_matches(strip_accents(name), $name), 1, 2)
                    when {condition.build_sql("name")} then 2 end as rank
                from ({_NAMES}))
            where rank is not null group by bill_id),
        ranked as (
            select bill_id, coalesce(title, official_title) as title, name, introduced_on, case
                when suffix(bill_id, '-' || $number) then 0
                when name_rank is not null then name_rank
                when {condition.build_sql("concat_ws(' ', title, official_title)")} then 3
                when len([1 for subject in list_append(subjects, policy_area)
                    if {condition.build_sql("subject")}]) > 0 then 4 end as rank
            from bills left join named using (bill_id)
            where coalesce(introduced_on < $before, true) and starts_with(bill_id, $prefix))
        select bill_id, coalesce(name, title) as title,
            ['number', 'name', 'title', 'title', 'subject'][rank + 1] as match,
            introduced_on, last_vote, enacted_on, count(*) over () as bill_count
        from ranked left join (
            select bill_id, max(day) as last_vote
            from (select bill_id, timezone('America/New_York', held_at)::date as day from rollcalls)
            where day < $before group by bill_id) using (bill_id)
        left join (
            select bill_id, min(acted_on) as enacted_on from actions
            where acted_on < $before and starts_with(text, 'Became Public Law') group by bill_id) using (bill_id)
        where rank is not null
        order by rank > 0 and regexp_matches(coalesce(name, title, ''), $rule),
            if(rank = 3, 2, rank), rank = 1 and enacted_on is not null desc, last_vote is null, rank,
            last_vote desc nulls last, introduced_on desc nulls last,
            bill_id
        limit $row_limit""",
        before=before,
        prefix=f"{congress}-" if congress else "",
        number=number,
        rule=_RULE_TITLE,
        name=name_pattern,
        name_or_wording="|".join(f"(?:{pattern})" for pattern in (name_pattern, wording_pattern) if pattern) or None,
        row_limit=limit,
        **condition.parameters,
    )
    counts = [row.pop("bill_count") for row in rows]
    return cast(list[BillMatch], rows), max(counts, default=0)


def count_bills_by_congress(store: Store) -> dict[int, int]:
    sql = "select split_part(bill_id, '-', 1)::int as congress, count(*) as bills from bills group by all order by all"
    return {row["congress"]: row["bills"] for row in store.query_rows(sql)}
