"""Build the motion on an amendment, from the user's text and sponsor or from a roll call's record."""

from datetime import date, timedelta

from twin.errors import TwinError
from twin.models.procedure import amendments
from twin.models.procedure.amendments import AMENDMENT, Amendment
from twin.models.procedure.motions import Motion, resolve_threshold
from twin.store.database import Store
from twin.store.queries import bill_history
from twin.store.queries.lookup import load_resolver
from twin.store.queries.outcomes import RollCall, list_bill_rollcalls, query_amendment_purpose
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.request import ForecastRequest
from twin.workflows.selection import resolve_draft, resolve_member


def build_amendment_motion(
    store: Store, request: ForecastRequest, bill_id: str, day: date, chamber: str | None, rollcall: RollCall | None
) -> Motion:
    """`request` overrides the record of `rollcall`. With no `chamber`, the vote is in the sponsor's.

    Raises TwinError if there is no text, or if the sponsor does not sit in `chamber`.
    """
    snapshot, purpose = Snapshot(store, day), query_amendment_purpose(store, rollcall) if rollcall else ""
    if not (text := request.text or amendments.normalize_purpose(purpose)):
        cause = f"The purpose on file, {purpose[:80]!r}, does not say" if purpose else "No purpose is on file to say"
        raise TwinError(f"{cause} what this amendment to {bill_id} does. Pass its text with --text.")
    sponsor = find_sponsor(store, rollcall, purpose) if rollcall and not request.sponsor else ""
    if request.sponsor:
        member = resolve_member(store, snapshot, request.sponsor)
        if (chamber := chamber or member.chamber) != member.chamber:
            raise TwinError(f"{member.name} cannot offer an amendment in the {str(chamber).title()}.")
        sponsor = member.bioguide
    cosponsors = resolve_draft(store, snapshot, text, sponsor, request.cosponsors).cosponsors if request.sponsor else ()
    requires = resolve_threshold("passage", rollcall.requires if rollcall else None)
    return Motion(str(chamber), AMENDMENT, requires, day, draft=Amendment(text, sponsor, cosponsors, bill_id=bill_id))


def find_sponsor(store: Store, rollcall: RollCall, purpose: str) -> str:
    """The bioguide id of the amendment's sponsor, or "" if the bill's actions do not identify one member.

    The actions of the whole debate are read, for this name alone, which was public before the vote.
    """
    bill_id, number = str(rollcall.bill_id), amendments.parse_amendment_number(rollcall.question)
    if number is None:
        return ""
    rollcalls = [other for other in list_bill_rollcalls(store, bill_id) if other.chamber == rollcall.chamber]
    debate_end = Snapshot(store, rollcalls[-1].held_on + timedelta(days=1))
    actions = [text for _, text in bill_history.query_actions(debate_end, bill_id)]
    if rollcall.chamber == "senate":
        name = amendments.find_senate_sponsor(actions, number)
    else:
        numbers = [n for other in rollcalls if (n := amendments.parse_amendment_number(other.question)) is not None]
        name = amendments.find_house_sponsor(actions, purpose, number, numbers)
    members = Snapshot(store, rollcall.held_on).list_sitting_members()
    candidates = {member.bioguide for member in members if member.chamber == rollcall.chamber}
    matches = load_resolver(store).resolve_name(name, candidates.__contains__) if name else []
    return matches[0] if len(matches) == 1 else ""


def list_amendment_notes(motion: Motion, is_replay: bool) -> list[str]:
    notes = []
    if motion.draft and not motion.draft.sponsor:
        notes.append("The bill's actions do not name this amendment's sponsor. The forecast is better with --sponsor.")
    if motion.chamber == "senate" and not is_replay:
        notes.append(
            "This takes a majority to adopt the amendment. The Senate often agrees to require 60 yeas instead."
        )
    return notes
