"""Bills and amendments as texts, and the votes and signatures on chosen ones, as of a snapshot's day."""

from collections.abc import Collection
from typing import Any

import pyarrow as pa

from twin.store.queries.rollcall_sql import CATEGORY, PASSED, ROLLCALLS
from twin.store.snapshot import Snapshot
from twin.store.versions import query_cached

_SUMMARY_LENGTH = 500
_SUMMARIES = f"""(select bill_id, action_date, min(left(text, {_SUMMARY_LENGTH})) as summary
    from summaries where action_date < $as_of group by all)"""
_SHORT_TITLES = """(select bill_id, titled_on, string_agg(short_title, ' or the ' order by short_title) as short_title
    from short_titles where titled_on < $as_of group by all)"""
_SIGNED_ON = "coalesce(signed_on, if(is_original, introduced_on, null))"
# A signature with no date counts from the end of its Congress.
_IS_SIGNED = f"coalesce({_SIGNED_ON}, make_date(1789 + 2 * split_part(bill_id, '-', 1)::int, 1, 3)) < $as_of"


def query_introduced_bills(snapshot: Snapshot) -> pa.Table:
    """Each bill's official and first short title, and the opening of its first summary, except rules for debate."""
    return snapshot._store.query_table(
        f"""select bill_id, introduced_on as day, official_title as title,
            coalesce(arg_min(summary, action_date) filter (action_date <= introduced_on), '') as summary,
            coalesce(arg_min(short_title, titled_on) filter (titled_on <= introduced_on), '') as short_title
        from bills left join {_SUMMARIES} using (bill_id) left join {_SHORT_TITLES} using (bill_id)
        where introduced_on < $as_of and official_title is not null
            and not regexp_matches(official_title, '(?i)^provid\\w+ for (the |further )?consideration')
        group by all order by introduced_on desc, bill_id""",
        as_of=snapshot.as_of,
    )


def query_bill_rollcalls(snapshot: Snapshot) -> pa.Table:
    """Each passage vote, and the last cloture vote on a bill without one, with what is known of the text voted on.

    `summary` is the latest on the vote's day. `final_summary` is the next one, and `law_title` is the title as enacted
    if no summary has it; both are null unless the vote passed the text and no later action amended it.
    `short_title` dates from the vote's day. `is_unamended` is whether the Senate passed the House's text.
    """
    return snapshot._store.query_table(
        f"""with votes_on_bills as (
            select rollcall_id, chamber, day, bill_id, question, {CATEGORY} = 'cloture' as is_cloture,
                {PASSED} as has_passed
            from {ROLLCALLS}
            where bill_id is not null and ({CATEGORY} in ('passage', 'passage-suspension', 'veto-override', 'cloture')
                or (category = 'impeachment' and question like 'On Agreeing%'))
            qualify not is_cloture or rollcall_id = arg_max(rollcall_id, (not is_cloture, held_at, number))
                over (partition by bill_id, chamber)),
        histories as (
            select bill_id, max(acted_on) as last_action_day,
                max(acted_on) filter (regexp_matches(text, '(?i)with (an|the) amendment|with amendments|conference'))
                    as amended_on,
                max(acted_on) filter (text ilike 'Passed Senate without amendment%') as unamended_on,
                bool_or(text ilike 'Became Public Law%') as is_law
            from actions semi join votes_on_bills using (bill_id) where acted_on < $as_of group by bill_id),
        votes_on_texts as (
            select votes_on_bills.*, short_title,
                if(is_law and not exists (from {_SUMMARIES} named where named.bill_id = votes_on_bills.bill_id
                    and starts_with(summary, title)), title, null) as law_title,
                coalesce(chamber = 'senate' and unamended_on = day, false) as is_unamended,
                has_passed and not is_cloture and last_action_day >= day and coalesce(amended_on <= day, true)
                    as is_final
            from votes_on_bills left join histories using (bill_id) left join bills using (bill_id)
                left join {_SHORT_TITLES} titles on titles.bill_id = votes_on_bills.bill_id and titled_on = day)
        select votes.* exclude (is_final) replace (if(is_final, law_title, null) as law_title),
            coalesce(earlier.summary, '') as summary, earlier.action_date as summary_day,
            if(is_final, later.summary, null) as final_summary
        from votes_on_texts votes
            asof left join {_SUMMARIES} earlier on votes.bill_id = earlier.bill_id and day >= earlier.action_date
            asof left join {_SUMMARIES} later on votes.bill_id = later.bill_id and day < later.action_date
        order by day, rollcall_id""",
        as_of=snapshot.as_of,
    )


def query_amendment_rollcalls(snapshot: Snapshot) -> pa.Table:
    """The roll calls on one amendment with a stated purpose. A yea on a motion to table is a nay on the amendment."""
    return snapshot._store.query_table(
        f"""select rollcall_id, day, bill_id, purpose, question ilike '%to table%' as is_tabling
        from {ROLLCALLS} join amendments using (rollcall_id)
        where regexp_matches(question, '(?i)^On (Agreeing to )?the Amendment|motion to (table|waive)')
            and not regexp_matches(purpose, '(?i)en bloc|nature of a substitute|perfecting nature')
        order by day, rollcall_id""",
        as_of=snapshot.as_of,
    )


def query_signers(snapshot: Snapshot, bill_ids: Collection[str]) -> list[dict[str, Any]]:
    """The sponsors and the cosponsors who have not withdrawn. `day` is null for a signature with no date on file.

    An undated signature counts only once its Congress has ended, unless it is an original one.
    """
    return snapshot._store.query_rows(
        f"""with chosen as (from bills where bill_id in (select unnest($bill_ids::text[])) and introduced_on < $as_of)
        select bill_id, sponsor as bioguide, true as is_sponsor, introduced_on as day from chosen
        where sponsor is not null
        union all
        select bill_id, bioguide, false, min({_SIGNED_ON})
        from cosponsors join chosen using (bill_id)
        where {_IS_SIGNED} and coalesce(withdrawn_on >= $as_of, true) and bioguide is distinct from sponsor
        group by all order by all""",
        bill_ids=list(bill_ids),
        as_of=snapshot.as_of,
    )


def query_signer_counts(snapshot: Snapshot) -> pa.Table:
    """The number of cosponsors of each bill that has any, by the rule of `query_signers`."""
    return snapshot._store.query_table(
        f"""select bill_id, count(*) as signer_count from cosponsors join bills using (bill_id)
        where {_IS_SIGNED} group by bill_id""",
        as_of=snapshot.as_of,
    )


def query_coverage(snapshot: Snapshot) -> list[dict[str, Any]]:
    """For each kind of `records` that is on file: its `row_count` and its `earliest` and `latest` dates."""
    return query_cached(
        snapshot._store,
        f"""select records, count(*) as row_count, min(day) as earliest, max(day) as latest from (
            select 'bills' as records, introduced_on as day from bills where introduced_on < $as_of
            union all select 'roll calls', day from {ROLLCALLS}
            union all select 'statements', said_on from statements where said_on < $as_of)
        group by records order by records""",
        as_of=snapshot.as_of,
    ).to_pylist()
