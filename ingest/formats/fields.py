"""Parse the bill ids and ISO dates that several formats contain."""

from datetime import date

from ingest.identifiers.bill_ids import parse_bill_id


def build_bill_id(congress: int, measure: str) -> str | None:
    """`(117, "H.R. 1319")` gives "117-HR-1319". None for a quorum call, nomination, treaty or amendment."""
    parsed = parse_bill_id(measure)
    return parsed and f"{congress}-{parsed[1]}"


def parse_iso_date(text: str | None) -> date | None:
    """The date part of an ISO 8601 date or timestamp, with no zone conversion. None if `text` is blank."""
    return date.fromisoformat(text.strip()[:10]) if text and not text.isspace() else None
