"""Select the vote to forecast. Unlike `twin.models.procedure`, this reads outcomes from the store."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

from ingest.identifiers import congresses
from twin.errors import TwinError
from twin.models.procedure.amendments import AMENDMENT, is_amendment_question
from twin.models.procedure.events import OTHER_CHAMBER, get_origin_chamber
from twin.models.procedure.motions import (
    CLOTURE_TYPES,
    PASSAGE_TYPES,
    VOTE_TYPES,
    Motion,
    classify_vote,
    resolve_threshold,
)
from twin.models.procedure.stage import BillProgress
from twin.models.procedure.status import BillStatus, load_status
from twin.store.database import Store
from twin.store.queries import cosponsorship
from twin.store.queries.lookup import require_members
from twin.store.queries.outcomes import RollCall, list_bill_rollcalls
from twin.store.queries.rollcall_sql import CONCURS_WITH_AMENDMENT
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.amendment_vote import build_amendment_motion, list_amendment_notes
from twin.workflows.forecast.request import DEFAULT_MODEL, SUPPORT_MODEL, ForecastRequest
from twin.workflows.selection import get_tomorrow, resolve_bill, resolve_draft
from twin.workspace.workspace import Workspace

_UNDER_RULE_NOTE = (
    "This takes the vote to be under a rule. Uncontroversial bills usually come under"
    " suspension instead: pass --vote-type suspension."
)
# Stage -> the state of a bill that has no vote left. Any other stage is `dead`.
_FINAL_STATES = {
    "law": "enacted",
    "vetoed": "vetoed",
    **dict.fromkeys(("to the President", "agreed to", "passed one chamber"), "passed"),
}


@dataclass(frozen=True)
class VoteSelection:
    """`state` is `replay`, `upcoming` or `draft`; with no vote, `not introduced`, `dead` or in `_FINAL_STATES`."""

    state: str
    bill_id: str | None
    motion: Motion | None = None
    rollcall: RollCall | None = None
    notes: list[str] = field(default_factory=list)
    status: BillStatus | None = None
    """As of the requested date or roll call, or else of today. None for a draft or a bill not yet introduced."""

    @property
    def has_vote(self) -> bool:
        return self.motion is not None

    @property
    def marks_subject(self) -> str | None:
        """The id that the vote's marks are stored under. None for a user's draft or amendment, which has a name."""
        if self.motion and self.motion.draft:
            return self.rollcall.rollcall_id if self.rollcall else None
        return self.bill_id


def select_vote(workspace: Workspace, request: ForecastRequest, yes: bool) -> VoteSelection:
    """Resolve `request` without loading a model. With `yes`, a missing bill is fetched without confirmation.

    With `request.as_of`, no roll call from that day on is read, unless `request.rollcall` names it.
    """
    store, as_of, chamber, vote_type = workspace.store, request.as_of, request.chamber, request.vote_type
    if not (request.bill or request.rollcall):
        return _select_draft_vote(store, request)
    bill_id, rollcall = resolve_bill(workspace, request.bill, request.congress, request.rollcall, chamber, as_of, yes)
    if not_introduced := check_introduced(store, bill_id, as_of):
        return not_introduced
    status = load_status(Snapshot(store, as_of or (rollcall.held_on if rollcall else get_tomorrow())), bill_id)
    if vote_type == AMENDMENT or (rollcall and is_amendment_question(rollcall.question)):
        return replace(_select_amendment(store, request, status, rollcall), status=status)
    if request.sponsor:
        raise TwinError("--sponsor is for a draft or for --vote-type amendment, and a bill has its own.")
    rollcalls = [] if as_of else list_bill_rollcalls(store, bill_id)
    is_cleared = not status.actions and vote_type not in ("concur", "override") and _has_passed_both(rollcalls)
    if rollcall:
        selection = _select_replay(rollcall, vote_type, as_of)
    elif not is_cleared and _has_vote_left(status, vote_type, as_of is not None):
        selection = select_upcoming(status, chamber, vote_type)
    else:
        selection = _select_finished(status, rollcalls, chamber, vote_type)
    return replace(selection, status=status)


def select_model(request: ForecastRequest, selection: VoteSelection) -> str:
    """The default model learned from the bills that reached the floor, and cannot tell a text from its opposite."""
    status, has_text = selection.status, has_user_text(request, selection)
    is_unscheduled = selection.state == "upcoming" and not request.vote_type and status and _is_unscheduled(status)
    return SUPPORT_MODEL if request.model == DEFAULT_MODEL and (has_text or is_unscheduled) else request.model


def has_user_text(request: ForecastRequest, selection: VoteSelection) -> bool:
    """Whether the forecast is of a draft, an amendment or a text that replaces the bill's."""
    return bool(request.text or (selection.motion and selection.motion.draft))


def check_introduced(store: Store, bill_id: str, as_of: date | None) -> VoteSelection | None:
    """Return the `not introduced` state if `as_of` precedes the bill's introduction, else None."""
    if as_of is None:
        return None
    bills = cosponsorship.query_bill(store, bill_id).to_pylist()
    congress = int(bill_id.split("-")[0])
    if bills and bills[0]["introduced_on"]:
        day, event = bills[0]["introduced_on"], "was introduced"
    elif congress <= congresses.get_congress(congresses.get_today()):
        day, event = congresses.get_start_date(congress), "is of the Congress that began"
    else:
        return None
    note = f"{bill_id} {event} on {day}, so it did not exist on {as_of}. Choose a later --as-of."
    return VoteSelection("not introduced", bill_id, notes=[note]) if as_of < day else None


def filter_rollcalls(rollcalls: list[RollCall], chamber: str | None, vote_types: tuple[str, ...]) -> list[RollCall]:
    """Return the roll calls of `vote_types` in `chamber`, or in both chambers if it is None."""
    return [
        rollcall
        for rollcall in rollcalls
        if chamber in (None, rollcall.chamber) and classify_vote(rollcall.category, rollcall.question) in vote_types
    ]


def _is_unscheduled(status: BillStatus) -> bool:
    """Without actions on file, a vote could be in sight unseen."""
    return bool(status.actions) and not status.progress.passed_chambers and not status.has_vote_in_sight


def _has_passed_both(rollcalls: list[RollCall]) -> bool:
    """By the stored results, which hold even where the members' votes on file are incomplete."""
    passed = [rollcall for rollcall in filter_rollcalls(rollcalls, None, PASSAGE_TYPES) if rollcall.passed]
    has_both = len({rollcall.chamber for rollcall in passed}) == 2
    return has_both and not re.match(CONCURS_WITH_AMENDMENT, passed[-1].question or "")


def _has_vote_left(status: BillStatus, vote_type: str | None, has_as_of: bool) -> bool:
    """A bill that both chambers have passed can still have a concurrence or an override, if one is asked for."""
    progress = status.progress
    if progress.chamber or status.has_expired or progress.stage != "to the President":
        return progress.chamber is not None
    return vote_type in ("concur", "override") or (has_as_of and progress.is_text_unknown and not status.actions)


def select_upcoming(status: BillStatus, chamber: str | None, vote_type: str | None) -> VoteSelection:
    """Infers `chamber` and `vote_type` where they are None. Raises TwinError if `chamber` has no vote on the bill."""
    progress, bill_id = status.progress, status.bill_id
    origin, notes = get_origin_chamber(bill_id), []
    if progress.is_simple_resolution and chamber == OTHER_CHAMBER[origin]:
        raise TwinError(f"{bill_id} is a simple resolution, on which only the {origin.title()} votes.")
    chamber = chamber or progress.chamber or origin
    if vote_type == "cloture" and len(progress.passed_chambers) < 2 and not progress.has_proceeded:
        vote_type = "cloture-to-proceed"
    elif vote_type is None:
        vote_type = _infer_vote_type(progress, chamber)
        has_rule = progress.find_recent("rule reported", "petition completed")
        if (chamber, vote_type) == ("house", "passage") and not has_rule and not _is_unscheduled(status):
            notes = [_UNDER_RULE_NOTE]
    motion = Motion(chamber, vote_type, VOTE_TYPES[vote_type], status.as_of, bill_id)
    return VoteSelection("upcoming", bill_id, motion, notes=notes)


def _infer_vote_type(progress: BillProgress, chamber: str) -> str:
    floor_event = progress.floor_event
    if chamber == progress.chamber and floor_event and floor_event.kind == "suspension moved":
        return "suspension"
    return progress.vote_type or "concur"


def _select_finished(
    status: BillStatus, rollcalls: list[RollCall], chamber: str | None, vote_type: str | None
) -> VoteSelection:
    """Return a replay of the last matching one of `rollcalls`, or else the bill's final state."""
    type_groups = (
        [CLOTURE_TYPES if vote_type == "cloture" else (vote_type,)] if vote_type else [PASSAGE_TYPES, CLOTURE_TYPES]
    )
    for vote_types in type_groups:
        if matches := filter_rollcalls(rollcalls, chamber, vote_types):
            return _select_replay(matches[-1], None, None)
    note = f"{status.bill_id} has no vote left{', and no such roll call to replay' * bool(rollcalls)}."
    note += " To forecast it as of an earlier day, pass --as-of."
    return VoteSelection(_FINAL_STATES.get(status.progress.stage, "dead"), status.bill_id, notes=[note])


def _select_replay(rollcall: RollCall, vote_type: str | None, as_of: date | None) -> VoteSelection:
    """Select a past roll call. `vote_type` overrides its recorded type and threshold."""
    motion_type = vote_type or classify_vote(rollcall.category, rollcall.question)
    if not (rollcall.bill_id and motion_type):
        raise TwinError(
            f"{rollcall.rollcall_id} is not a vote on a bill as a whole, but: {rollcall.question}."
            " Forecasts are of passage, suspension, concurrence, proceeding, cloture, overrides and amendments."
        )
    requires = VOTE_TYPES[vote_type] if vote_type else resolve_threshold(motion_type, rollcall.requires)
    motion = Motion(rollcall.chamber, motion_type, requires, _get_replay_day(rollcall, as_of), rollcall.bill_id)
    return VoteSelection("replay", rollcall.bill_id, motion, rollcall)


def _get_replay_day(rollcall: RollCall, as_of: date | None) -> date:
    if as_of and as_of > rollcall.held_on:
        raise TwinError(f"{rollcall.rollcall_id} was held on {rollcall.held_on}. Set --as-of to that date or earlier.")
    return as_of or rollcall.held_on


def _select_amendment(
    store: Store, request: ForecastRequest, status: BillStatus, rollcall: RollCall | None
) -> VoteSelection:
    """The selection's `bill_id` is the amended bill. Its motion has none, since no vote on the bill is one on this."""
    if rollcall and not (is_amendment_question(rollcall.question) and request.vote_type in (None, AMENDMENT)):
        raise TwinError(f"{rollcall.rollcall_id} is no {request.vote_type} vote, but: {rollcall.question}.")
    if not (rollcall or status.progress.chamber):
        return _select_finished(status, [], None, None)
    day = _get_replay_day(rollcall, request.as_of) if rollcall else status.as_of
    chamber = rollcall.chamber if rollcall else request.chamber
    motion = build_amendment_motion(store, request, status.bill_id, day, chamber, rollcall)
    notes = list_amendment_notes(motion, rollcall is not None)
    return VoteSelection("replay" if rollcall else "upcoming", status.bill_id, motion, rollcall, notes)


def _select_draft_vote(store: Store, request: ForecastRequest) -> VoteSelection:
    require_members(store)
    snapshot = Snapshot(store, request.as_of or get_tomorrow())
    draft = resolve_draft(store, snapshot, request.text or "", request.sponsor or "", request.cosponsors)
    vote_type = "cloture-to-proceed" if request.vote_type == "cloture" else request.vote_type or "passage"
    chamber = request.chamber or str(snapshot.load_members()[draft.sponsor].chamber)
    return VoteSelection("draft", None, Motion(chamber, vote_type, VOTE_TYPES[vote_type], snapshot.as_of, draft=draft))
