"""Terms, signatures, bills as introduced and speeches, as of a snapshot's day."""

from datetime import date

import pyarrow as pa

from twin.store.database import Store
from twin.store.snapshot import SIDES_SQL, Snapshot
from twin.store.versions import query_cached

MAX_SUMMARY_LENGTH = 2000
# A bill's text is its official title and the opening of the summary of it as introduced.
_BILLS = f"""select bill_id, introduced_on, sponsor, coalesce(official_title, '') as title,
        coalesce(summary, '') as summary
    from bills left join (
        select bill_id, left(arg_min(text, (action_date, text)), {MAX_SUMMARY_LENGTH})
            as summary
        from summaries join bills using (bill_id) where action_date <= introduced_on group by all
    ) using (bill_id)"""
# One row per period of cosponsorship: a member who withdraws and signs again has two.
_SIGNATURE_PERIODS = """select bill_id, bioguide, sponsor, introduced_on, signed_on is not null as dated,
        coalesce(is_original, signed_on <= introduced_on, false) as original,
        coalesce(signed_on, if(is_original or (not is_original and $undated), introduced_on, null)) as day,
        if(withdrawn_on < $as_of, withdrawn_on, null) as withdrawn_on
    from cosponsors join bills using (bill_id) where day < $as_of"""
_SIGNATURES = f"""select bill_id, bioguide, bool_or(original) as original,
        coalesce(min(day) filter (dated), min(day)) as day, bool_or(dated) as dated,
        if(count(withdrawn_on) = count(*), max(withdrawn_on), null) as withdrawn_on
    from ({_SIGNATURE_PERIODS}) where introduced_on >= $since and bioguide is distinct from sponsor
    group by bill_id, bioguide"""
_SPEECHES = "statements where kind = 'speech' and said_on >= $since and said_on < $as_of"
_HONORIFICS = r"Mr\.|Mrs\.|Ms\.|Miss|Dr\.|Senator|Representative|Congress(?:wo)?man|Chair(?:wo)?man"
_NAME_PATTERN = (
    r"(?:from (?:the )?(?:[A-Z][a-z]+ ){1,2}\()?"
    rf"\b(?:{_HONORIFICS}|Chair|Ranking Member|Leader|Speaker|colleague,?|friend,?)"
    r"(?: (?:\p{Lu}\.|\p{Lu}[\p{L}'’-]+)){1,4}"
)


def query_bills(snapshot: Snapshot, since: date) -> pa.Table:
    return snapshot._store.query_table(
        f"""{_BILLS} where introduced_on >= $since and introduced_on < $as_of
        order by introduced_on, bill_id""",
        since=since,
        as_of=snapshot.as_of,
    )


def query_bill(store: Store, bill_id: str) -> pa.Table:
    """One bill as introduced, whatever its date, which is why this takes `store` and no snapshot."""
    return store.query_table(f"{_BILLS} where bill_id = $bill", bill=bill_id)


def query_signatures(snapshot: Snapshot, since: date, include_undated: bool = False) -> pa.Table:
    """One row per bill introduced from `since` and cosponsor other than its sponsor.

    An undated signature counts from the introduction if it is original, or if `include_undated`. `withdrawn_on` is null
    unless every period was withdrawn before the snapshot's day.
    """
    return snapshot._store.query_table(
        f"{_SIGNATURES} order by bill_id, bioguide", since=since, as_of=snapshot.as_of, undated=include_undated
    )


def query_signature_periods(snapshot: Snapshot) -> pa.Table:
    """Every period of cosponsorship, unordered. An undated one counts only if original, from the introduction."""
    return snapshot._store.query_table(
        f"select bill_id, bioguide, original, day, withdrawn_on from ({_SIGNATURE_PERIODS})",
        as_of=snapshot.as_of,
        undated=False,
    )


def query_member_bills(snapshot: Snapshot, bioguide: str) -> pa.Table:
    """The bills that a member has sponsored, or signed and not withdrawn from, newest first."""
    return snapshot._store.query_table(
        f"""with roles as (
            select bill_id, if(original, 'original cosponsor', 'cosponsor') as role
            from ({_SIGNATURES}) where bioguide = $member and withdrawn_on is null
            union all select bill_id, 'sponsor' from bills
            where sponsor = $member and introduced_on < $as_of)
        from ({_BILLS}) join roles using (bill_id) order by introduced_on desc, bill_id""",
        since=date.min,
        as_of=snapshot.as_of,
        undated=False,
        member=bioguide,
    )


def query_terms(snapshot: Snapshot, since: date = date.min) -> pa.Table:
    """Every started term of the members who have served from `since` on, oldest first."""
    return snapshot._store.query_table(
        f"""select bioguide, starts_on, ends_on, chamber, coalesce(state, '') as state, side,
            first_name, nickname, last_name
        from ({SIDES_SQL}) join members using (bioguide)
        qualify max(ends_on) over (partition by bioguide) >= $since order by starts_on, bioguide""",
        since=since,
        as_of=snapshot.as_of,
    )


def sample_speeches(snapshot: Snapshot, since: date, sample_size: int, min_length: int, max_length: int) -> pa.Table:
    """The first `max_length` characters of up to `sample_size` speeches per member.

    Sampling by smallest fingerprint keeps the sample nearly constant from day to day.
    """
    return snapshot._store.query_table(
        f"""select bioguide, left(min(words), $longest) as words
        from {_SPEECHES} and fingerprint in (
            select unnest(min(distinct fingerprint, $each)) from {_SPEECHES}
            and length(words) >= $shortest group by bioguide)
        group by bioguide, fingerprint order by bioguide, fingerprint""",
        since=since,
        as_of=snapshot.as_of,
        each=sample_size,
        shortest=min_length,
        longest=max_length,
    )


def query_name_mentions(snapshot: Snapshot, since: date) -> pa.Table:
    """Speakers and the candidate names in their speeches, such as `from Ohio (Mr. Vale` or `Senator Ash`."""
    return snapshot._store.query_table(
        f"""select distinct bioguide, unnest(regexp_extract_all(words, $naming)) as naming
        from {_SPEECHES} order by all""",
        since=since,
        as_of=snapshot.as_of,
        naming=_NAME_PATTERN,
    )


def compute_checksum(snapshot: Snapshot, since: date, include_undated: bool = False) -> str:
    """A checksum of all rows that this module's queries read."""
    (row,) = query_cached(
        snapshot._store,
        f"""select
            (select sum(hash(b)) from ({_BILLS}) b
                where introduced_on >= $since and introduced_on < $as_of),
            (select sum(hash(s)) from ({_SIGNATURES}) s),
            (select sum(hash(bioguide, starts_on, least(ends_on, $as_of), chamber, state, side))
                from ({SIDES_SQL})),
            (select sum(fingerprint) from {_SPEECHES})""",
        since=since,
        as_of=snapshot.as_of,
        undated=include_undated,
    ).to_pylist()
    return " ".join(map(str, (since, snapshot.as_of, *row.values())))
