"""Resolve a command's arguments to a bill, roll call, member and as-of date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from ingest.identifiers import congresses
from ingest.identifiers.bill_ids import parse_bill_id
from twin.errors import TwinError
from twin.models.procedure.motions import Draft
from twin.store.database import Store
from twin.store.queries.lookup import count_bills, find_bill, find_member, has_bill, require_members
from twin.store.queries.outcomes import RollCall, find_rollcall, list_bill_rollcalls
from twin.store.snapshot import MAX_AS_OF, Member, Snapshot
from twin.store.writes import workspace_state
from twin.workflows.search.bill_names import resolve_bill_name
from twin.workspace.workspace import Workspace

_MIN_LOADED_BILL_COUNT = 1000
_MIN_DATE = date(1789, 3, 4)  # the first day of the First Congress


@dataclass(frozen=True)
class BillSelection:
    bill_id: str
    rollcall: RollCall | None
    as_of: date
    rollcalls: list[RollCall]
    """Every roll call on the bill, including those on or after `as_of`."""


def get_tomorrow() -> date:
    return congresses.get_today() + timedelta(days=1)


def parse_date(value: date | str | None) -> date | None:
    """Parse a user's date. Raises TwinError outside the range in which date arithmetic is safe."""
    if value is None:
        return None
    try:
        parsed_date = datetime.fromisoformat(str(value).strip()).date()
    except ValueError as error:
        raise TwinError(f"{value!r} is not a date. Write it as YYYY-MM-DD.") from error
    if not _MIN_DATE <= parsed_date <= MAX_AS_OF:
        raise TwinError(f"The date {parsed_date} is out of range. Use {_MIN_DATE} to {MAX_AS_OF}.")
    return parsed_date


def select_bill(
    workspace: Workspace,
    bill: str | None,
    congress: int | None,
    rollcall: str | None,
    chamber: str | None,
    as_of: date | str | None,
    yes: bool,
) -> BillSelection:
    """Resolve the bill and its roll call. `as_of` defaults to the roll call's date, or to tomorrow without one."""
    parsed_date, chamber = parse_date(as_of), parse_chamber(chamber)
    bill_id, vote = resolve_bill(workspace, bill, congress, rollcall, chamber, parsed_date, yes)
    rollcalls = list_bill_rollcalls(workspace.store, bill_id)
    selected = vote or _find_default_rollcall(rollcalls, chamber, parsed_date)
    return BillSelection(
        bill_id, selected, parsed_date or (selected.held_on if selected else get_tomorrow()), rollcalls
    )


def parse_chamber(chamber: str | None) -> str | None:
    if chamber and chamber.lower() not in ("house", "senate"):
        raise TwinError(f"The chamber is house or senate, not {chamber!r}.")
    return chamber and chamber.lower()


def resolve_bill(
    workspace: Workspace,
    bill: str | None,
    congress: int | None,
    rollcall: str | None,
    chamber: str | None,
    as_of: date | None,
    yes: bool,
) -> tuple[str, RollCall | None]:
    """Return the bill ID, and the roll call that `rollcall` names, if any.

    A bill of a Congress that is not loaded is fetched, without confirmation if `yes`. Raises TwinError if no bill is
    identified, or if `rollcall` conflicts with `bill` or `chamber`.
    """
    store = workspace.store
    congress, number = _parse_bill(store, bill, congress, as_of) if bill else (None, None)
    if congress and _needs_backfill(store, f"{congress}-{number}", congress):
        from twin.workflows.data.backfill import backfill_bill  # its dependencies are slow to import

        backfill_bill(workspace, f"{congress}-{number}", as_of, yes)
    require_members(store)
    vote = find_rollcall(store, rollcall) if rollcall else None
    bill_id = find_bill(store, number, congress) if number else vote and vote.bill_id
    if not bill_id:
        raise TwinError(f"Roll call {rollcall} is not on a bill." if vote else "Name a bill, with --bill.")
    if vote and (vote.bill_id != bill_id or vote.chamber != (chamber or vote.chamber)):
        raise TwinError(
            f"{vote.rollcall_id} is a {vote.chamber} vote on {vote.bill_id or 'no bill'}."
            " Leave out --bill and --chamber, or choose another roll call."
        )
    return bill_id, vote


def resolve_draft(store: Store, snapshot: Snapshot, text: str, sponsor: str, cosponsors: str | Sequence[str]) -> Draft:
    names = [sponsor, *([cosponsors] if isinstance(cosponsors, str) else cosponsors)]
    sponsor_id, *cosponsor_ids = (resolve_member(store, snapshot, name).bioguide for name in names)
    return Draft(text, sponsor_id, tuple(sorted({*cosponsor_ids} - {sponsor_id})))


def resolve_member(store: Store, snapshot: Snapshot, name: str) -> Member:
    sitting = {member.bioguide: member for member in snapshot.list_sitting_members()}
    if (bioguide := find_member(store, name, sitting)) not in sitting:
        raise TwinError(f"{name} is not in Congress on {snapshot.as_of}.")
    return sitting[bioguide]


def _needs_backfill(store: Store, bill_id: str, congress: int) -> bool:
    """Return whether the fetch of `bill_id` was interrupted, or the bill is missing and `congress` is not loaded."""
    return bill_id in (workspace_state.load_state(store, "unfinished bills") or []) or (
        congresses.MIN_CONGRESS <= congress <= congresses.get_congress(congresses.get_today())
        and not has_bill(store, bill_id)
        and not workspace_state.load_state(store, "invented")
        and str(congress) not in (workspace_state.load_state(store, "followed") or {}).get("billstatus", {})
        and count_bills(store, congress) < _MIN_LOADED_BILL_COUNT
    )


def _parse_bill(store: Store, bill: str, congress: int | None, as_of: date | None) -> tuple[int | None, str]:
    """Return the Congress, if known, and the number, such as "HR-1319". `bill` is a number or a name."""
    parsed = parse_bill_id(bill)
    if parsed is None:
        bill_congress, _, number = resolve_bill_name(store, bill, congress, as_of).partition("-")
        return int(bill_congress), number
    if congress and parsed[0] and congress != parsed[0]:
        raise TwinError(f"{bill} is not in Congress {congress}. Leave out --congress.")
    return parsed[0] or congress, parsed[1]


def _find_default_rollcall(rollcalls: list[RollCall], chamber: str | None, as_of: date | None) -> RollCall | None:
    """Return the last House passage vote before the Senate first passed the bill, or else the first passage vote.

    If `as_of` is set, return the latest passage vote on or before it. Senate votes are used if `chamber` is "senate"
    or the House has none; cloture votes are used if the Senate held no passage vote.
    """
    eligible = [vote for vote in rollcalls if as_of is None or vote.held_on <= as_of]
    house = [vote for vote in eligible if vote.chamber == "house" and vote.is_passage]
    senate = select_senate_votes(eligible)
    votes = {"house": house, "senate": senate}[chamber] if chamber else house or senate
    if as_of or not votes:
        return votes[-1] if votes else None
    senate_passage = next((vote for vote in senate if vote.is_passage and vote.passed), None)
    earlier = [vote for vote in votes if senate_passage and vote.held_at < senate_passage.held_at]
    return earlier[-1] if earlier and votes is house else votes[0]


def select_senate_votes(rollcalls: list[RollCall]) -> list[RollCall]:
    """Return the Senate passage votes in `rollcalls` or, if there are none, the Senate cloture votes."""
    senate = [vote for vote in rollcalls if vote.chamber == "senate"]
    return [vote for vote in senate if vote.is_passage] or [vote for vote in senate if vote.category == "cloture"]
