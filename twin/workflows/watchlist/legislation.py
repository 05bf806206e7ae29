"""List the actions, votes, introductions and cosponsorships of a watched bill or member."""

import re
from collections.abc import Iterator

from ingest.identifiers.bill_citations import build_bill_url
from twin.models.procedure.events import Event, normalize_action, parse_actions
from twin.models.procedure.status import BillStatus
from twin.models.procedure.timeline import format_event, is_reportable, parse_tally
from twin.store.queries.digest import Row
from twin.workflows.watchlist.changes import Change, PeriodRecords, end_sentence, has_force_of_law, shorten_text
from twin.workflows.watchlist.votes import describe_bill_vote, is_tie_broken, list_member_votes

_MAX_ACTION_LENGTH = 200
_ROLLCALL_NUMBER = re.compile(r"(?:Roll no\.|Record Vote Number:) (\d+)")


def list_bill_changes(records: PeriodRecords, status: BillStatus) -> Iterator[Change]:
    """An action that reports a roll call on file is listed once, as that vote."""
    bill_id, url = status.bill_id, build_bill_url(status.bill_id)
    for bill in (row for row in records.introductions if row["bill_id"] == bill_id):
        sponsors = [bill["sponsor"]] if bill["sponsor"] else []
        text = "Introduced" + "".join(f" by {records.format_member(sponsor)}" for sponsor in sponsors)
        yield Change(("introduced",), bill["day"], "action", f"{text}.", url, sponsors)
    events = [event for event in parse_actions(bill_id, status.actions) if is_reportable(event)]
    votes = []
    for rollcall in (row for row in records.rollcalls if row["bill_id"] == bill_id):
        if event := next((event for event in events if _reports_rollcall(event, rollcall)), None):
            events.remove(event)
        votes.append(describe_bill_vote(records, rollcall, format_event(bill_id, event) if event else None))
    for event in events:
        text = format_event(bill_id, event)
        detail = text if event.kind in ("referred", "reported", "discharged") or "cloture" in event.kind else ""
        yield Change((event.day, event.kind, event.chamber, detail), event.day, "action", f"{text}.", url)
    yield from votes
    yield from _list_other_actions(status)
    for row in (row for row in records.cosponsorships if row["bill_id"] == bill_id):
        name, sponsor_side = records.format_member(row["bioguide"]), records.get_side(row["sponsor"])
        is_other_party = sponsor_side not in (None, records.get_side(row["bioguide"]))
        text = f"{name} withdrew as a cosponsor." if row["is_withdrawal"] else f"{name} cosponsored it."
        priority = 2 * (row["bioguide"] in records.watched_members) + is_other_party
        yield _describe_cosponsorship(row, "cosponsor", text, priority)


def list_member_changes(records: PeriodRecords, bioguide: str) -> Iterator[Change]:
    yield from list_member_votes(records, bioguide)
    for bill in (row for row in records.introductions if row["sponsor"] == bioguide):
        yield describe_introduction(bill, f"Introduced {records.format_bill(bill['bill_id'])}")
    for row in (row for row in records.cosponsorships if row["bioguide"] == bioguide):
        verb = "Withdrew from" if row["is_withdrawal"] else "Cosponsored"
        is_other_party = records.get_side(row["sponsor"]) not in (None, records.get_side(bioguide))
        text = end_sentence(f"{verb} {records.format_bill(row['bill_id'])}")
        text += f" Its sponsor is {records.format_member(row['sponsor'])}." * is_other_party
        yield _describe_cosponsorship(row, "cosponsorship", text, is_other_party + has_force_of_law(row))


def describe_introduction(bill: Row, text: str) -> Change:
    url, sponsors = build_bill_url(bill["bill_id"]), [bill["sponsor"]] if bill["sponsor"] else []
    return Change(
        (bill["bill_id"],), bill["day"], "new bill", end_sentence(text), url, sponsors, has_force_of_law(bill)
    )


def _describe_cosponsorship(row: Row, signature_type: str, text: str, priority: float) -> Change:
    identity = row["bill_id"], row["bioguide"], row["is_withdrawal"], row["day"]
    change_type = "withdrawal" if row["is_withdrawal"] else signature_type
    return Change(identity, row["day"], change_type, text, build_bill_url(row["bill_id"]), [row["bioguide"]], priority)


def _reports_rollcall(event: Event, rollcall: Row) -> bool:
    """An action can be dated by the legislative day, which is the day before a vote held after midnight."""
    if number := _ROLLCALL_NUMBER.search(event.text):  # two roll calls of one day can have the same tally
        is_same_number = rollcall["rollcall_id"].startswith(f"{event.chamber[0]}{number[1]}-")
        return is_same_number and abs((rollcall["day"] - event.day).days) <= 1 and parse_tally(event) is not None
    yeas, nays = rollcall["yeas"], rollcall["nays"]
    tallies = (yeas, nays), (yeas + is_tie_broken(rollcall), nays)  # an action can count the Vice President
    is_same_vote = event.chamber == rollcall["chamber"] and parse_tally(event) in tallies
    is_floor_event = event.kind != "ordered reported" and rollcall["category"] not in ("amendment", "recommit")
    is_same_question = ("cloture" in event.kind) == (rollcall["category"] == "cloture")
    return is_same_vote and is_floor_event and is_same_question and 0 <= (rollcall["day"] - event.day).days <= 1


def _list_other_actions(status: BillStatus) -> Iterator[Change]:
    """The actions that are not reportable events, in the source's words. A later one has a higher priority."""
    for index, (day, raw_text) in enumerate(status.actions):
        text, events = normalize_action(raw_text), parse_actions(status.bill_id, [(day, raw_text)])
        if not any(map(is_reportable, events)) and not text.startswith(("Introduced in", "Submitted in")):
            sentence = end_sentence(shorten_text(text, _MAX_ACTION_LENGTH))
            yield Change((day, text), day, "other action", sentence, build_bill_url(status.bill_id), priority=index)
