"""Committees' members, and the senators who report their measures, as of a snapshot's day."""

from datetime import date
from typing import Any

from twin.store.queries.lookup import FULL_NAME
from twin.store.snapshot import Snapshot


def query_committee_members(snapshot: Snapshot, start: date, end: date) -> list[dict[str, Any]]:
    """The members of full committees, from lists with `start <= listed_on < end`, by committee and rank.

    The source's file has no date, so `listed_on` can be the day of its import. If a list names someone whose
    last term had ended by `start`, every list with its `listed_on` is of an earlier Congress, and is omitted.
    """
    return snapshot._store.query_rows(
        f"""with former as (select bioguide from terms group by bioguide having max(ends_on) <= $start)
        select committee_id, committee_name, chamber, coalesce(role, '') as role, bioguide, {FULL_NAME} as name,
            listed_on
        from committees join committee_members using (committee_id) join members using (bioguide)
        where length(committee_id) = 4 and listed_on >= $start and listed_on < $end
            and listed_on not in (select listed_on from committee_members semi join former using (bioguide))
        order by committee_id, rank, bioguide""",
        start=start,
        end=min(end, snapshot.as_of),
    )


def query_senate_reporters(snapshot: Snapshot, congress: int) -> list[dict[str, Any]]:
    """For each Senate committee, the `reporter` and `day` of its latest report of a measure of `congress`.

    "Reported by Senator Coons for Senator Durbin" gives Durbin.
    """
    return snapshot._store.query_rows(
        r"""select report.committee_name, max(acted_on) as day, arg_max(report.reporter, (acted_on, text)) as reporter
        from (select acted_on, text, regexp_extract(text, $pattern, ['committee_name', 'reporter']) as report
            from actions where starts_with(bill_id, $prefix) and acted_on < $as_of and contains(text, ' by Senator '))
        where report.reporter <> '' group by all order by all""",
        pattern=r"Committee on ([^.]+)\. (?:Reported|Original measure reported to Senate) by (?:[^.]* for )?Senator"
        r" ([^.]+?)(?:\.| with| under |$)",
        prefix=f"{congress}-",
        as_of=snapshot.as_of,
    )
