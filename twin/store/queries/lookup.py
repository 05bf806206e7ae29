"""Resolve a user's query to a member or a bill."""

from collections.abc import Container, Sequence
from datetime import date
from typing import Any

from ingest.identifiers.member_resolver import MemberResolver
from twin.errors import TwinError
from twin.store.database import Store

FULL_NAME = "coalesce(full_name, concat_ws(' ', first_name, last_name))"
_MAX_LISTED_MEMBERS = 15
_BILLS = """select bill_id, coalesce(title, official_title) as title from bills
    union all select bill_id, null from summaries
    union all select bill_id, null from rollcalls"""


def has_members(store: Store) -> bool:
    return bool(store.query_rows("select 1 from members limit 1"))


def require_members(store: Store) -> None:
    if not has_members(store):
        raise TwinError(
            f"The workspace {store.path.parent} has no members yet. Fill it with `twin update` or"
            " `twin import PATH`, or try `twin demo`."
        )


def load_resolver(store: Store) -> MemberResolver:
    return MemberResolver(*(store.query_rows(f"from {name}") for name in ("members", "terms", "accounts")))


def get_search_terms(store: Store, as_of: date) -> dict[str, list[str]]:
    """By bioguide id, the terms that `filter_by_terms` takes, for the seat held on `as_of`."""
    resolver = load_resolver(store)
    return {bioguide: resolver.build_terms(bioguide, as_of) for bioguide in resolver.members}


def list_members(store: Store, bioguides: Sequence[str]) -> list[dict[str, Any]]:
    """Each member's name and latest seat, with the most recent members first."""
    return store.query_rows(
        f"""select bioguide, {FULL_NAME} as name, chamber, state, party, ends_on as term_ends
        from members left join (
            from terms qualify row_number() over (partition by bioguide order by starts_on desc) = 1
        ) using (bioguide)
        where bioguide in $bioguides::text[] order by term_ends desc, last_name, name""",
        bioguides=list(bioguides),
    )


def find_member(store: Store, query: str, preferred: Container[str] = ()) -> str:
    """The bioguide id for an id, a handle or a name, which may carry a title, party or state."""
    resolver, query = load_resolver(store), query.strip()
    matches = resolver.resolve_query(query)
    matches = [bioguide for bioguide in matches if bioguide in preferred] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise TwinError(
            f"{query!r} fits {len(matches)} members. Add a first name or a state, or give an id:"
            + _format_members(store, matches)
        )
    suggestions = resolver.suggest_members(query)
    hint = f" Did you mean:{_format_members(store, suggestions)}" if suggestions else ""
    raise TwinError(f"No member matches {query!r}. Give a name, a bioguide id or a handle.{hint}")


def has_bill(store: Store, bill_id: str) -> bool:
    return bool(store.query_rows(f"from ({_BILLS}) where bill_id = $bill limit 1", bill=bill_id))


def count_bills(store: Store, congress: int) -> int:
    sql = "select count(*) as bills from bills where starts_with(bill_id, $prefix)"
    return store.query_rows(sql, prefix=f"{congress}-")[0]["bills"]


def find_bill(store: Store, number: str, congress: int | None) -> str:
    """The id of the bill with a number such as `HR-1319`, in `congress` or in the only one."""
    sql = f"select bill_id, any_value(title) as title from ({_BILLS}) where suffix(bill_id, $number) group by bill_id"
    bills = store.query_rows(f"{sql} order by bill_id", number=f"-{number}")
    matches = [bill for bill in bills if congress is None or bill["bill_id"] == f"{congress}-{number}"]
    if len(matches) == 1:
        return matches[0]["bill_id"]
    listing = "".join(f"\n  {bill['bill_id']}  {(bill['title'] or '')[:70]}" for bill in bills)
    if matches:
        raise TwinError(f"{number} is in several Congresses. Pass --congress or an id:{listing}")
    raise TwinError(
        f"The workspace has no bill {f'{congress}-' if congress else ''}{number}. Check the number,"
        f" or load its Congress with `twin update --congress {congress or 'N'}` or `twin import`."
        + (f" These have that number:{listing}" if bills else "")
    )


def _format_members(store: Store, bioguides: Sequence[str]) -> str:
    lines = []
    for row in list_members(store, bioguides)[:_MAX_LISTED_MEMBERS]:
        lines.append(f"\n  {row['bioguide']}  {row['name']}")
        if row["chamber"]:
            lines[-1] += f" ({(row['party'] or '?')[0]}-{row['state']}, {row['chamber']} until {row['term_ends'].year})"
    omitted_count = len(bioguides) - len(lines)
    return "".join(lines) + (f"\n  and {omitted_count} more" if omitted_count else "")
