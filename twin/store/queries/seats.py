"""The details of a seat that `Member` does not hold."""

from datetime import date

from twin.store.queries.bill_history import query_leaders
from twin.store.snapshot import Snapshot


def query_districts(snapshot: Snapshot) -> dict[str, int | None]:
    """Each member's district in their latest term, by bioguide: 0 at large, and None for a senator."""
    rows = snapshot._store.query_rows(
        """select bioguide, arg_max_null(district, starts_on) as district
        from terms where starts_on <= $as_of group by bioguide""",
        as_of=snapshot.as_of,
    )
    return {row["bioguide"]: row["district"] for row in rows}


def query_leadership_roles(snapshot: Snapshot, start: date) -> dict[str, str]:
    """Each party leader's role, by bioguide. Of several, a Speaker's or a floor leader's is returned."""
    rows = sorted(query_leaders(snapshot, start), key=lambda row: row["role"].endswith(("Leader", "of the House")))
    return {row["bioguide"]: row["role"] for row in rows}
