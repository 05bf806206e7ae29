"""Sentences about the agenda, for text and pages."""

from datetime import date
from textwrap import shorten

from ingest.identifiers.bill_citations import format_bill_number
from twin.render.wording import VOTE_LABELS, Row, format_percent

_MAX_TITLE_LENGTH = 150


def format_date(day: date | str) -> str:
    day = date.fromisoformat(str(day))
    return f"{day:%B} {day.day}, {day.year}"


def format_heading(row: Row) -> str:
    title = shorten(row["title"] or "", _MAX_TITLE_LENGTH, placeholder="…")
    return format_bill_number(row["bill_id"]) + f": {title}" * bool(title)


def format_vote(row: Row) -> str:
    """As in "Senate vote on cloture"."""
    label = VOTE_LABELS[row["vote_type"]]
    if row["bill_id"].split("-")[1] in ("HRES", "SRES", "HCONRES", "SCONRES"):
        label = label.replace("passage", "adoption")
    if row["vote_type"] == "concur" and row["is_conference_report"]:
        label = "the conference report"
    return f"{row['chamber'].title()} vote on {label}"


def format_outcome(row: Row) -> str:
    outcome = "succeeded" if row["passed"] else "failed"
    return f"{format_vote(row)}, {format_date(row['day'])}: {outcome}, {row['yeas']} to {row['nays']}."


def format_odds(row: Row) -> str:
    """`row["p_pass"]` must not be None."""
    return f"{format_percent(row['p_pass']).capitalize()} likely to succeed"


def format_tally(row: Row) -> str:
    return f"probably {row['yeas_low']} to {row['yeas_high']} yeas, with {row['needed']} needed"


def format_method(summary: Row, has_odds: bool) -> str:
    sentences = ["The closest votes come first. The odds are for the vote named, if it is held."] * has_odds
    if not (summary["has_schedule"] or summary["is_stale"]):
        sentences.append("No House floor schedule is on file for the week, so most votes under suspension are missing.")
    return " ".join(sentences)


def format_data_age(summary: Row) -> str:
    if not summary["data_through"]:
        return "No votes or actions are on file up to this date."
    return f"The latest vote or action on file is from {format_date(summary['data_through'])}."
