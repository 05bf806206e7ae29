"""Parse the vote and bill JSON of the unitedstates/congress scrapers."""

from collections.abc import Iterator

from ingest.formats.bill_history import build_actions, build_short_titles
from ingest.formats.billstatus import normalize_relation
from ingest.formats.fields import build_bill_id, parse_iso_date
from ingest.formats.votes.rollcalls import build_amendment, build_batches, build_rollcall
from ingest.identifiers.congresses import get_session_year
from ingest.tables.batches import Batch, Row
from ingest.text.dates import parse_eastern_time

_CHAMBERS = {"h": "house", "s": "senate"}
# This format omits `version_code`, which is part of a summary's key, so it is derived from the version name.
_VERSION_CODES = {
    "Introduced in House": "00",
    "Introduced in Senate": "00",
    "Reported to House": "07",
    "Reported to Senate": "25",
    "Passed House": "53",
    "Passed Senate": "55",
    "Public Law": "49",
}


def read_vote(vote: Row) -> Iterator[Batch]:
    chamber, congress = _CHAMBERS[vote["chamber"]], int(vote["congress"])
    session, held_at = int(vote["session"]), parse_eastern_time(vote["date"])
    if session > 1788:  # since 1941, `session` is a calendar year
        session -= get_session_year(congress, 0)
    row = build_rollcall(chamber, congress, session, int(vote["number"]), held_at)
    row |= {name: vote.get(name) for name in ("question", "category", "requires", "result")}
    if bill := vote.get("bill"):
        row["bill_id"] = build_bill_id(int(bill["congress"]), f"{bill['type']} {int(bill['number'])}")
    votes = []
    for position, voters in vote["votes"].items():
        if "VP" in voters:
            row["vp_vote"] = position
        votes += [
            {
                "bioguide" if chamber == "house" else "lis": voter.get("id"),
                "name": voter.get("last_name") or voter.get("display_name"),
                "state": voter.get("state"),
                "party": voter.get("party"),
                "position": position,
            }
            for voter in voters
            if voter != "VP"
        ]
    yield from build_batches(row, votes)
    if amendment := build_amendment(row["rollcall_id"], (vote.get("amendment") or {}).get("purpose")):
        yield Batch("amendments", amendment)


def read_bill(bill: Row) -> Iterator[Batch]:
    bill_key = {"bill_id": _parse_bill_id(bill["bill_id"])}
    introduced_titles = (
        title["title"]
        for title in bill.get("titles") or []
        if (title["type"], title["as"]) == ("official", "introduced")
    )
    row = {
        "title": bill.get("short_title") or bill.get("official_title"),
        "official_title": next(introduced_titles, None),
        "introduced_on": parse_iso_date(bill.get("introduced_at")),
        "sponsor": (bill.get("sponsor") or {}).get("bioguide_id"),
        "policy_area": bill.get("subjects_top_term"),
        "subjects": sorted({*(bill.get("subjects") or [])} - {bill.get("subjects_top_term")}),
    }
    yield Batch("bills", [bill_key | row])
    yield Batch("cosponsors", [bill_key | _parse_cosponsor(cosponsor) for cosponsor in bill.get("cosponsors") or []])
    related_bills = [entry for entry in bill.get("related_bills") or [] if "bill_id" in entry]
    yield Batch("related_bills", [bill_key | _parse_relation(entry) for entry in related_bills])
    entries = ((parse_iso_date(action["acted_at"]), action["text"]) for action in bill.get("actions") or [])
    yield Batch("actions", actions := build_actions(bill_key["bill_id"], entries))
    short_titles = (
        (title["title"], title["as"], "")
        for title in bill.get("titles") or []
        if title["type"] == "short" and not title.get("is_for_portion")
    )
    yield Batch("short_titles", build_short_titles(bill_key | row, short_titles, (), actions))
    if summary := bill.get("summary"):
        lines = (" ".join(line.split()) for line in summary["text"].splitlines())
        row = {
            "action_date": parse_iso_date(summary["date"]),
            "version_code": _VERSION_CODES.get(summary["as"]),
            "action_desc": summary["as"],
            "text": "\n".join(filter(None, lines)) or None,
        }
        yield Batch("summaries", [bill_key | row])


def _parse_cosponsor(cosponsor: Row) -> Row:
    return {
        "bioguide": cosponsor.get("bioguide_id"),
        "signed_on": parse_iso_date(cosponsor.get("sponsored_at")),
        "is_original": cosponsor.get("original_cosponsor"),
        "withdrawn_on": parse_iso_date(cosponsor.get("withdrawn_at")),
    }


def _parse_relation(entry: Row) -> Row:
    return {"related_id": _parse_bill_id(entry["bill_id"]), "relation": normalize_relation(entry["reason"])}


def _parse_bill_id(spelling: str) -> str | None:
    number, _, congress = spelling.partition("-")
    return build_bill_id(int(congress), number)
