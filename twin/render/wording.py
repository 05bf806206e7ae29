"""Format members, bills, votes and probabilities, for text, charts and pages."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ingest.identifiers.bill_citations import format_bill_number, format_ordinal
from twin.phrases import SUPPORT_TODAY
from twin.phrases import format_percent as format_percent

Row = Mapping[str, Any]

METHOD_LABELS = {
    "stances": "The twins' stances",
    "dkps": "DKPS",
    "generated": "Simulated answers alone",
    "retrieved": "Retrieved words alone",
    "record": "Legislative record alone",
    "party_line": "Party line",
    "majority": "Majority",
}
VOTE_LABELS = {
    "passage": "passage",
    "suspension": "passage under suspension",
    "concur": "agreeing to the other chamber's version",
    "proceed": "taking it up",
    "cloture": "cloture",
    "cloture-to-proceed": "cloture on taking it up",
    "override": "overriding the veto",
    "amendment": "the amendment",
}


def format_member(row: Row) -> str:
    title = {"house": "Rep. ", "senate": "Sen. "}.get(row["chamber"], "")
    return f"{title}{row['name']}" + (f" ({format_seat(row)})" if row["state"] else "")


def format_seat(row: Row) -> str:
    return f"{(row['party'] or '?')[0]}-{row['state'] or '?'}"


def get_surname(row: Row) -> str:
    return row["name"].partition(",")[0].strip().rpartition(" ")[2]


def format_bill(bill_id: str | None) -> str:
    if not bill_id:
        return "Draft"
    if not bill_id[0].isdigit():  # the marks of a past amendment are stored under its roll call
        return f"Roll call {bill_id}"
    return f"{format_bill_number(bill_id)} ({format_ordinal(int(bill_id.partition('-')[0]))})"


def format_bill_heading(summary: Row) -> str:
    heading = "An amendment to " * bool(summary.get("amendment")) + format_bill(summary["bill_id"])
    return heading + (f": {summary['short_title']}" if summary.get("short_title") else "")


def format_vote(tally: Row) -> str:
    conditions = " and ".join(["held today"] * is_support_count(tally) + ["debate ends"] * bool(tally.get("cloture")))
    return VOTE_LABELS[tally["vote_type"]] + (f", if {conditions}" if conditions else "")


def is_support_count(tally: Row) -> bool:
    return tally.get("count_basis") == SUPPORT_TODAY


def format_support(summary: Row) -> str:
    buckets = summary["buckets"]
    return (
        f"Support today: {buckets['firm yes']} of {summary['seats']} members are firmly for it, and"
        f" {buckets['lean yes']} more lean that way. This count does not assume that leaders will call a vote or"
        " whip for it."
    )


def format_amendment(summary: Row) -> str:
    sponsor_clause = f", by {format_member(summary['sponsor'])}" if summary["sponsor"] else ""
    return f"The amendment{sponsor_clause}: {summary['amendment']}."


def format_outcome(outcome: Row) -> str:
    accuracy = outcome["accuracy"]
    accuracy_clause = f", and {accuracy:.1%} of the votes went as forecast" if accuracy else ""
    return f"It {'passed' if outcome['passed'] else 'failed'} with {outcome['yeas']} yeas{accuracy_clause}."


def format_provenance(summary: Row) -> str:
    model, embedder = summary["model"], summary["embedder"]
    if engine := summary.get("engine"):
        model += f" ({engine})" * (engine != "none")
        embedder += f", {summary['retrieval']} retrieval"
    if summary.get("reader", "none") != "none":
        model += f". Question read by: {summary['reader']}"
    return f"As of {summary['as_of']}. Model: {model}. Embedder: {embedder}. Seed {summary['seed']}."


def format_age(timestamp: datetime | None) -> str:
    if timestamp is None:
        return "never"
    hours = (datetime.now(UTC) - timestamp).total_seconds() / 3600
    if hours < 1:
        return f"{hours * 60:.0f} min ago"
    return f"{hours:.0f} h ago" if hours < 48 else f"{hours / 24:.0f} days ago"
