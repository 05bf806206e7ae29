"""Roll calls and how members voted: labels and scores, never evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from twin.errors import TwinError
from twin.store.database import Store
from twin.store.queries.rollcall_sql import CATEGORY, PASSED, VOTE

_ROLLCALLS = f"""
    select rollcall_id, bill_id, chamber, held_at,
        timezone('America/New_York', held_at)::date as held_on, {CATEGORY} as category, question,
        requires, result, {PASSED} as passed
    from rollcalls
"""


@dataclass(frozen=True)
class RollCall:
    rollcall_id: str
    bill_id: str | None
    chamber: str
    held_at: datetime
    held_on: date
    category: str | None
    question: str | None
    requires: str | None
    result: str | None
    passed: bool

    @property
    def is_passage(self) -> bool:
        return self.category in ("passage", "passage-suspension")


def find_rollcall(store: Store, rollcall_id: str) -> RollCall:
    rows = store.query_rows(f"{_ROLLCALLS} where rollcall_id = $id", id=rollcall_id.strip().lower())
    if not rows:
        raise TwinError(
            f"The workspace has no roll call {rollcall_id!r}. An id looks like h49-117.2021;"
            " `twin export rollcalls --out FILE.csv` lists them, and `twin update --congress N`"
            " fetches more."
        )
    return RollCall(**rows[0])


def list_bill_rollcalls(store: Store, bill_id: str) -> list[RollCall]:
    sql = f"{_ROLLCALLS} where bill_id = $bill order by held_at, number"
    return [RollCall(**row) for row in store.query_rows(sql, bill=bill_id)]


def list_congress_rollcalls(store: Store, congresses: Sequence[int]) -> list[RollCall]:
    sql = f"{_ROLLCALLS} where regexp_extract(rollcall_id, '-(\\d+)', 1)::int in $congresses"
    return [RollCall(**row) for row in store.query_rows(sql, congresses=[0, *congresses])]


def query_positions(store: Store, rollcall: RollCall | None) -> dict[str, str]:
    """Each member's position in lower case, with aye and no spelled `yea` and `nay`."""
    if rollcall is None:
        return {}
    sql = f"select bioguide, {VOTE} as vote from votes where rollcall_id = $id"
    rows = store.query_rows(sql, id=rollcall.rollcall_id)
    return {row["bioguide"]: row["vote"] for row in rows}


def query_amendment_purpose(store: Store, rollcall: RollCall) -> str:
    """Empty if none is on file. The House rewrites a purpose after the vote, so it can reveal the outcome."""
    rows = store.query_rows("select purpose from amendments where rollcall_id = $id", id=rollcall.rollcall_id)
    return rows[0]["purpose"] if rows else ""


def query_cosponsor_roles(store: Store, bill_id: str) -> dict[str, str]:
    """The role, `original` or `later`, of every member who ever cosponsored `bill_id`."""
    rows = store.query_rows(
        """select bioguide, bool_or(coalesce(is_original, signed_on <= introduced_on)) as original
        from cosponsors join bills using (bill_id) where bill_id = $bill group by bioguide""",
        bill=bill_id,
    )
    return {row["bioguide"]: "original" if row["original"] else "later" for row in rows}
