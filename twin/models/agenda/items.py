"""List the bills on which a vote is scheduled or near, as of a snapshot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from ingest.identifiers import congresses
from ingest.identifiers.bill_ids import parse_bill_id
from twin.models.agenda.signals import (
    ACTION_PATTERN,
    FUNDING_PATTERN,
    LIFETIMES,
    BillActivity,
    Signal,
    list_cited_measures,
)
from twin.models.procedure.events import parse_actions
from twin.models.procedure.inferred_events import infer_events
from twin.models.procedure.motions import SPECIAL_RULE_PATTERN
from twin.models.procedure.stage import compute_progress
from twin.store.queries import agenda, bill_history
from twin.store.snapshot import Snapshot

_MAX_SIGNAL_AGE = timedelta(days=50)
"""Longer than the August recess, during which no voting day passes."""


@dataclass(frozen=True)
class AgendaItem:
    """`signal` is from the bill's actions, and `scheduled` is its row of the floor schedule. One of them is set."""

    bill_id: str
    chamber: str
    signal: Signal | None
    scheduled: Mapping[str, Any] | None = None


def list_agenda_items(snapshot: Snapshot, schedule: Sequence[Mapping[str, Any]] = ()) -> list[AgendaItem]:
    """One item per bill and chamber. `schedule` has rows of `query_floor_schedule`."""
    since = snapshot.as_of - _MAX_SIGNAL_AGE
    scheduled = {row["bill_id"]: row for row in reversed(schedule) if row["bill_id"]}
    voting_days = agenda.query_voting_days(snapshot, since)

    def is_current(signal: Signal) -> bool:
        age = sum(day > signal.day for day in voting_days.get(signal.chamber, ()))
        return signal.day >= since and age < LIFETIMES[signal.kind]

    bills = _load_bills(snapshot, since, list(scheduled))
    rule_signals = list(_list_rule_signals(bills))
    rejected_on = {bill_id: signal.day for bill_id, signal in rule_signals if signal.kind == "rule rejected"}
    rule_signals = [(bill_id, s) for bill_id, s in rule_signals if s.kind != "rule rejected" and is_current(s)]
    if missing_ids := [bill_id for bill_id, _ in rule_signals if bill_id not in bills]:
        bills |= _load_bills(snapshot, snapshot.as_of, missing_ids)
    signals = {
        (bill_id, "house"): signal for bill_id, signal in rule_signals if _awaits_house(bills.get(bill_id), signal)
    }
    for bill_id, bill in bills.items():
        for signal in filter(is_current, bill.list_signals()):
            if signal.kind != "rule reported" or signal.day > rejected_on.get(bill_id, date.min):
                signals[bill_id, signal.chamber] = signal
    items = {key: AgendaItem(*key, signal) for key, signal in signals.items()}
    for bill_id, row in scheduled.items():
        if _awaits_house(bills.get(bill_id), Signal("scheduled", "house", row["published_on"])):
            items[bill_id, "house"] = AgendaItem(bill_id, "house", signals.get((bill_id, "house")), row)
    return [items[key] for key in sorted(items)]


def _load_bills(snapshot: Snapshot, since: date, bill_ids: Sequence[str]) -> dict[str, BillActivity]:
    """Omits the bills of a Congress that has ended. Roll calls supply the events after a bill's last action."""
    bills, title_pattern = {}, f"{FUNDING_PATTERN}|{SPECIAL_RULE_PATTERN}"
    for row in agenda.query_active_bills(snapshot, since, ACTION_PATTERN, title_pattern, bill_ids):
        bill_id, actions = row["bill_id"], list(zip(row["days"], row["texts"], strict=True))
        if snapshot.as_of > congresses.get_start_date(int(bill_id.partition("-")[0]) + 1):
            continue
        events, last_day = parse_actions(bill_id, actions), actions[-1][0] if actions else date.min
        if row["has_later_vote"]:
            events += infer_events(bill_id, bill_history.query_tallies(snapshot, bill_id, last_day), [], last_day)
        progress = compute_progress(bill_id, events, needs_president=True, has_expired=False)
        bills[bill_id] = BillActivity(row["official_title"], actions, events, progress)
    return bills


def _list_rule_signals(bills: Mapping[str, BillActivity]) -> Iterator[tuple[str, Signal]]:
    """A signal for each measure in a special rule's title, since the measure's own actions often omit the rule."""
    kinds = {"passed": "rule adopted", "failed": "rule rejected", "petition completed": "petition completed"}
    for rule_id, rule in bills.items():
        events = [event for event in rule.events if event.kind in (*kinds, "tabled", "postponed")]
        if events and events[-1].kind in kinds:
            signal = Signal(kinds[events[-1].kind], "house", events[-1].day)
        elif not events and (reported_on := rule.find_rules_report()):
            signal = Signal("rule reported", "house", reported_on)
        else:
            continue
        for parsed in filter(None, map(parse_bill_id, list_cited_measures(rule_id, rule.title))):
            yield f"{rule_id.partition('-')[0]}-{parsed[1]}", signal


def _awaits_house(bill: BillActivity | None, signal: Signal) -> bool:
    return bill is not None and bill.progress.chamber is not None and bill.is_open(signal)
