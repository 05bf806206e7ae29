"""The summary fields that say where a bill stands and what must happen next."""

from datetime import date, timedelta
from typing import TypedDict

from twin.models.procedure.cloture import has_limited_debate
from twin.models.procedure.committees import Committee, list_pending_committees
from twin.models.procedure.events import OTHER_CHAMBER, Event, get_origin_chamber, normalize_action
from twin.models.procedure.status import BillStatus
from twin.models.procedure.thresholds import amends_constitution
from twin.models.procedure.timeline import TimelineEntry, build_timeline, format_committees, format_event

_MAX_ACTIONS_AGE = timedelta(days=14)
SCHEDULING_ROLES = {"house": "Speaker of the House", "senate": "Senate Majority Leader"}


class LatestAction(TypedDict):
    date: date
    text: str


class StatusFields(TypedDict):
    """`stage` is None for a draft, and before the bill's introduction. `next_step` is None once nothing can follow."""

    title: str | None
    short_title: str | None
    stage: str | None
    stage_as_of: date | None
    stage_text: str | None
    next_step: str | None
    latest_action: LatestAction | None
    committees: list[Committee]
    timeline: list[TimelineEntry]


def describe_status(status: BillStatus | None) -> StatusFields:
    return {
        "title": (status.official_title or None) if status else None,
        "short_title": status.short_title if status else None,
        "stage": status.progress.stage if status else None,
        "stage_as_of": status.as_of if status else None,
        "stage_text": _describe_stage(status) if status else None,
        "next_step": _describe_next_step(status) if status else None,
        "latest_action": _find_latest_action(status) if status else None,
        "committees": status.committees if status else [],
        "timeline": build_timeline(status) if status else [],
    }


def list_status_notes(status: BillStatus | None) -> list[str]:
    """What the workspace lacks to be sure of the stage."""
    if status is None or status.as_of == status.introduced_on:
        return []
    progress, advice = status.progress, f"Run `twin update --congress {status.bill_id.partition('-')[0]}`."
    if not status.actions:
        return [
            "No action on this bill is on file, so its stage comes from roll calls and summaries, which can miss a"
            f" committee's vote, a voice vote, a veto or a signature. {advice}"
        ]
    can_have_moved = progress.chamber or progress.stage in ("dead", "to the President")
    required_date = status.congress_end - timedelta(days=1) if status.has_expired else status.as_of - _MAX_ACTIONS_AGE
    if can_have_moved and status.actions_end and status.actions_end < required_date:
        return [
            f"This Congress's actions on file stop on {status.actions_end}, so a later one can be missing. {advice}"
        ]
    return []


def _find_latest_action(status: BillStatus) -> LatestAction | None:
    last_day = status.actions[-1][0] if status.actions else date.min
    if status.events and (event := status.events[-1]).day > last_day:  # from a roll call or a summary
        return {"date": event.day, "text": f"{format_event(status.bill_id, event)}."}
    return {"date": last_day, "text": normalize_action(status.actions[-1][1])} if status.actions else None


def _format_dated_event(status: BillStatus, event: Event) -> str:
    return f"{format_event(status.bill_id, event)} ({event.day})."


def _describe_stage(status: BillStatus) -> str:
    progress, milestone = status.progress, status.progress.milestone
    if progress.stage == "dead":
        ending = f"Its Congress ended on {status.congress_end}"
        if milestone and progress.passed_chambers:
            return f"{_format_dated_event(status, milestone)} {ending} before it went further."
        return f"{ending}, and {'neither chamber had passed it' if status.actions else 'no passage is on file'}."
    sentences = [_format_dated_event(status, event) for event in (milestone, progress.floor_event) if event]
    if milestone and milestone.kind in ("veto sustained", "overridden"):
        sentences[:0] = [_format_dated_event(status, event) for event in status.events if event.kind == "vetoed"]
    if not milestone and not progress.floor_event:
        sentences = ["No committee has reported it." if status.actions else "No vote on it is on file."]
    if progress.is_simple_resolution and progress.passed_chambers:
        is_impeachment = status.official_title.startswith("Impeaching")
        sentences.append(
            "The Senate tries an impeachment." if is_impeachment else "A simple resolution needs nothing more."
        )
    elif progress.stage == "agreed to" and "CONRES" in status.bill_id:
        sentences.append("Both chambers have agreed, and a concurrent resolution does not go to the President.")
    elif progress.stage == "failed" and status.has_expired:
        sentences.append("Its Congress has ended.")
    return " ".join(sentences)


def _describe_next_step(status: BillStatus) -> str | None:
    progress = status.progress
    if progress.stage == "to the President":
        return _describe_presentment(status)
    if progress.stage == "agreed to" and "JRES" in status.bill_id:
        return "Three quarters of the states must ratify it."
    if not progress.chamber:
        return None
    chamber, other = progress.chamber.title(), OTHER_CHAMBER[progress.chamber].title()
    if progress.stage == "vetoed":
        sequel = f", and then two thirds of the {other}" * (progress.chamber == get_origin_chamber(status.bill_id))
        return f"Two thirds of the {chamber} must vote to override the veto{sequel}."
    if progress.stage == "resolving differences":
        return _describe_exchange(status, chamber, other)
    if progress.stage == "failed":
        was_suspension = progress.milestone and "suspend the rules" in progress.milestone.text
        if was_suspension and not progress.find_recent("rule reported"):
            return "It lacked the two thirds that suspension needs. The House can bring it back under a rule."
        if not progress.floor_event:
            return f"It goes no further unless the {chamber} votes on it again."
    sequel = "" if progress.passed_chambers or progress.is_simple_resolution else f" Then it goes to the {other}."
    return _describe_passage(status, progress.chamber) + sequel


def _describe_presentment(status: BillStatus) -> str:
    progress, milestone = status.progress, status.progress.milestone
    if status.has_expired:
        return "It cleared Congress, and the President's decision is not on file."
    if progress.is_text_unknown and milestone:
        return (
            "If both chambers passed the same text, the President must sign or veto it. If not, which nothing on file"
            f" shows, the {OTHER_CHAMBER[milestone.chamber].title()} must first agree to the changes."
        )
    if milestone and milestone.kind == "presented":
        return "The President has ten days from then, not counting Sundays, to sign or veto it."
    return "It must be enrolled and presented to the President, who can sign or veto it."


def _describe_exchange(status: BillStatus, chamber: str, other: str) -> str:
    progress, cloture = status.progress, _describe_cloture(status)
    kind = progress.milestone.kind if progress.milestone else ""
    if kind == "conference report agreed":
        return f"The {chamber} must agree to the conference report.{cloture}"
    if kind == "conference report filed":
        return "Both chambers must agree to the conference report."
    if progress.is_in_conference:
        return "The conferees must agree on one text, and both chambers must then approve it."
    if kind == "conference":
        return f"The {chamber} must agree to a conference, or accept the {other}'s text."
    return f"The {chamber} must agree to the {other}'s text, amend it again or ask for a conference.{cloture}"


def _describe_passage(status: BillStatus, chamber: str) -> str:
    progress, floor_event = status.progress, status.progress.floor_event
    verb = "agree to" if progress.is_simple_resolution or "CONRES" in status.bill_id else "pass"
    threshold = " by two thirds" * ("JRES" in status.bill_id and amends_constitution(status.official_title))
    if floor_event and floor_event.kind == "suspension moved":
        return f"The House must {verb} it by the two thirds that suspension needs."
    vote = f"{chamber.title()} must {verb} it{threshold}.{_describe_cloture(status)}"
    if floor_event and floor_event.kind != "postponed":
        return f"The {vote}"
    if pending_names := list_pending_committees(status.committees, progress):
        return f"It awaits action in {format_committees(chamber, pending_names)}. The {vote}"
    if (leader := status.leaders.get(SCHEDULING_ROLES[chamber])) and progress.find_recent("calendar"):
        return f"The {vote} The {SCHEDULING_ROLES[chamber]}, {leader}, controls whether it gets a vote."
    return f"The {vote}"


def _describe_cloture(status: BillStatus) -> str:
    if status.progress.chamber != "senate" or status.progress.cloture:
        return ""
    if has_limited_debate(status):
        return " The law limits debate, so it cannot be filibustered."
    return " Reaching a vote takes unanimous consent, or three fifths of the senators for cloture."
